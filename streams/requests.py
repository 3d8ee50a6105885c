"""Answering requests, which read the journal and change nothing."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from streams.codec import PAYLOAD_TARGET, to_fields
from streams.journal import Journal
from streams.messages import Error, History, Minutes, MinutesFormat, MinutesRequest, Request, Sessions, Sync

if TYPE_CHECKING:
    from streams.corpus import Recording

Scribe = Callable[["Recording", MinutesFormat], str]
"""Writes a meeting's minutes."""

_PART = PAYLOAD_TARGET // 4

log = logging.getLogger(__name__)


def answer(request: Request, name: str, journal: Journal, scribe: Scribe | None) -> list[dict[str, Any]]:
    """The fields of each answer."""
    if isinstance(request, Sync):
        return [_sync(request, name, journal)]
    return [to_fields(message) for message in _minutes(request, name, journal, scribe)]


def _sync(request: Sync, name: str, journal: Journal) -> dict[str, Any]:
    if request.cursor is None and request.after_n is None:
        return to_fields(Sessions(session=name, sessions=tuple(journal.listings(request.limit))))
    head = journal.head(name)
    after = max(request.cursor or 0, journal.cursor_at_result(head, request.after_n) if request.after_n else 0)
    history = History(session=name, entries=(), last_cursor=head.cursor, seq=head.seq, last_n=head.n)
    return to_fields(history) | {"entries": journal.page(head, after, request.limit)}


def _minutes(
    request: MinutesRequest, name: str, journal: Journal, scribe: Scribe | None
) -> list[Minutes] | list[Error]:
    from streams.export import as_recording

    head = journal.head(name)
    if scribe is None or not head.cursor:
        return [Error(session=name, code="bad_message", text="There is no meeting of this name to write minutes of.")]
    recording = as_recording(name, "meeting", journal.entries(head))
    try:
        text = scribe(recording, request.format)
    except Exception as error:
        log.exception("Could not write the minutes of %r", name)
        return [Error(session=name, code="internal", text=f"The minutes failed ({type(error).__name__}).")]
    parts = [text[start : start + _PART] for start in range(0, len(text), _PART)]
    return [
        Minutes(session=name, format=request.format, part=n, parts=len(parts), text=part)
        for n, part in enumerate(parts, 1)
    ]
