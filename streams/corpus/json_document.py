"""Whole JSON documents: the output of Whisper, WhisperX and whisper.cpp, or an array of corpus lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from streams.codec import explain
from streams.corpus import jsonl
from streams.corpus.source import MAX_LINES, Row, fault, past_limit
from streams.corpus.turns import Turn, spoken_rows
from streams.errors import CorpusError
from streams.messages import Name, Seconds

_LISTS = ("segments", "transcription")


class _Offsets(BaseModel, allow_inf_nan=False, defer_build=True, alias_generator=lambda name: name.rstrip("_")):
    """whisper.cpp's times, in milliseconds."""

    from_: float
    to: float


class _Segment(BaseModel, allow_inf_nan=False, defer_build=True):
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    offsets: _Offsets | None = None
    speaker: Name | None = None


def read_json(path: Path, text: str) -> Iterable[Row]:
    """Also reads JSON Lines, which are often saved under the same suffix."""
    if not text.strip():
        return []
    try:
        document = jsonl.parse_json(text)
    except ValueError as error:
        if str(error).startswith("trailing characters") and text.lstrip().partition("\n")[0].rstrip().endswith("}"):
            return jsonl.read_lines(path, text)
        raise CorpusError(f"{path} is not valid JSON: {error}.") from None
    items, recognised = document, False
    if isinstance(document, dict):
        if lists := [document[key] for key in _LISTS if key in document]:
            items, recognised = lists[0], True
        elif "text" in document:
            items = [document]
    if not isinstance(items, list):
        raise CorpusError(f"{path} holds neither Whisper's list of `segments` nor a list of messages.")
    if len(items) > MAX_LINES:
        raise past_limit(path, f"{MAX_LINES:,} items")
    if recognised:
        return spoken_rows(_turns(path, items))
    return ((f"item {number}", jsonl.with_start_as_time(item)) for number, item in enumerate(items, 1))


def _turns(path: Path, segments: list[Any]) -> Iterator[Turn]:
    for number, fields in enumerate(segments, 1):
        place = f"segment {number}"
        if not isinstance(fields, dict):
            raise fault(path, place, "A segment should be an object with `text`.")
        try:
            segment = _Segment.model_validate(fields)
        except ValidationError as error:
            raise fault(path, place, explain(error)) from None
        start, end = segment.start, segment.end
        if segment.offsets:
            start, end = segment.offsets.from_ / 1000, segment.offsets.to / 1000
        yield Turn(place, segment.text, start, end, segment.speaker)
