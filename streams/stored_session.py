"""A session whose every step is journalled, so that it can be rebuilt."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from streams.codec import to_fields
from streams.journal import Journal
from streams.messages import Input, Job, Rejected, Result, Status
from streams.session import Session

SNAPSHOT_EVERY = 500
SNAPSHOT_BYTES = 2_000
"""A large snapshot waits for a message for each this many of its bytes, which keeps their total cost linear."""

_STATUS_AFTER: dict[str, Status] = {"end": "ended", "idle": "idle"}

_BOOKKEEPING = ("correction", "generated")
"""These reopen no session."""

log = logging.getLogger(__name__)


def _has_segment(results: Iterable[Result]) -> bool:
    return any(result.type == "segment" for result in results)


class StoredSession:
    def __init__(self, name: str, journal: Journal, open_session: Callable[[str], Session]) -> None:
        self.head = journal.head(name)
        self._journal = journal
        self._open_session = open_session
        self._recover()

    def _recover(self) -> None:
        """Restores the last snapshot and reruns what followed it. The results of that are stored already."""
        self._session = self._open_session(self.head.name)
        self._snapshot_at, self._snapshot_every = 0, SNAPSHOT_EVERY
        if snapshot := self._journal.snapshot(self.head, self._session.logic.version):
            self._snapshot_at, memory = snapshot
            self._session.restore(memory)
        self._owed: list[Result] = []
        for entry in self._journal.entries(self.head, self._snapshot_at):
            try:
                results = self._session.handle(entry.input)
            except Exception:
                log.exception(
                    "Session %r goes on without entry %d, which it cannot run again", self.head.name, entry.cursor
                )
                continue
            # Another model or setting may close a segment where the last did not, and that has yet to be published.
            if _has_segment(entry.results):
                self._owed = []
            elif _has_segment(results):
                self._owed += results
        self._session.n = self.head.n + len(self._owed)

    def jobs(self) -> Sequence[Job]:
        return self._session.jobs()

    def step(self, message: Input, arrived: float) -> list[dict[str, Any]]:
        """Runs and journals a message, and returns the fields of its results."""
        message = self._session.identify(message)
        try:
            results = self._session.handle(message)
        except Exception as error:
            log.exception("Session %r could not handle a message", self.head.name)
            self._recover()
            text = f"The service failed on this {message.type} ({type(error).__name__}) and went on without it."
            message = Rejected(code="internal", text=text, seq=message.seq)
            results = self._session.handle(message)
        owed, self._owed = self._owed, []
        results[:0] = (result.model_copy(update={"n": n}) for n, result in enumerate(owed, self.head.n + 1))
        fields = [to_fields(result) for result in results]
        if message.type not in _BOOKKEEPING or not self.head.cursor:
            self.head.status = _STATUS_AFTER.get(message.type, "open")
        had_jobs, self.head.jobs = self.head.jobs, len(self.jobs())
        self._journal.append(self.head, arrived, to_fields(message), fields)
        # Jobs live in the snapshot, so that they and their `done` outlast a restart under any settings.
        about_jobs = had_jobs != self.head.jobs or (had_jobs and message.type == "end")
        if self.head.cursor - self._snapshot_at >= self._snapshot_every or _has_segment(results) or about_jobs:
            self.save()
        return fields

    def save(self) -> None:
        """Takes a snapshot, unless the last one is still current."""
        if self.head.cursor > self._snapshot_at and not self._owed:
            size = self._journal.save_snapshot(self.head, self._session.logic.version, self._session.snapshot())
            self._snapshot_at, self._snapshot_every = self.head.cursor, max(SNAPSHOT_EVERY, size // SNAPSHOT_BYTES)
