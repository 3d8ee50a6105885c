"""Stored entries as a corpus."""

from collections.abc import Iterable
from pathlib import Path

from streams.codec import to_fields
from streams.corpus import Line, Recording
from streams.corpus.jsonl import format_row
from streams.messages import Correction, Entry, Error, Generated, Kind, Label, Rejected


def _was_used(entry: Entry) -> bool:
    return not any(isinstance(result, Error) for result in entry.results)


def corpus_line(session: str, kind: Kind, entry: Entry) -> str:
    """An entry as a line of a corpus, or nothing if its message was refused.

    The model's labels stand as `model_labels`, which training ignores. Only a person's correction gives `labels`.
    """
    message = entry.input
    if isinstance(message, Rejected | Generated) or not _was_used(entry):
        return ""
    if isinstance(message, Correction):
        return format_row({"session": session, "kind": kind} | to_fields(message.model_copy(update={"seq": None})))
    labels = [result.labels for result in entry.results if isinstance(result, Label) and not result.corrected]
    made = {"model_labels": labels[0]} if labels else {}
    return format_row(Line(message, arrived=round(entry.arrived, 3)).fields(session, kind) | made)


def as_recording(session: str, kind: Kind, entries: Iterable[Entry]) -> Recording:
    """What a session heard, to run again."""
    messages = (entry.input for entry in entries if _was_used(entry))
    lines = tuple(Line(message) for message in messages if not isinstance(message, Rejected | Correction | Generated))
    return Recording(session, kind, Path(session), lines)
