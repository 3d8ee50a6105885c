"""People's summaries of a meeting, from the `<meeting>.summaries.json` beside its recording."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from streams.codec import explain
from streams.corpus import Line, Recording
from streams.corpus.jsonl import read_text
from streams.errors import CorpusError
from streams.messages import Utterance
from streams.text.language import language_of
from summarizer.digest import Digest
from summarizer.meeting import Model, digest_all


class Linked(BaseModel):
    text: str
    sources: list[int] = []


class _Segment(BaseModel):
    first: int
    last: int
    summary: str | list[str] = []


class _Span(BaseModel):
    query: str
    ranges: list[tuple[int, int]]
    text: str


class References(BaseModel):
    abstract: list[Linked] = []
    decisions: list[Linked] = []
    actions: list[Linked] = []
    problems: list[Linked] = []
    segments: list[_Segment] = []
    spans: list[_Span] = []


class Summarised(NamedTuple):
    """A stretch of a meeting and a person's summary of it."""

    meeting: str
    utterances: list[Utterance]
    reference: str


def references_of(recording: Recording) -> References:
    """Empty where there is no such file."""
    path = recording.path.with_suffix(".summaries.json")
    try:
        return References.model_validate_json(read_text(path)) if path.exists() else References()
    except ValidationError as error:
        raise CorpusError(f"{path}: {explain(error)}") from None


def summarised(recording: Recording, every_span: bool = False) -> Iterator[Summarised]:
    """Its summarised segments, and its spans of one range whose query starts "Summarize", or with any query.

    A summary in another language than the speech is of no use, and is left out.
    """
    references, said = references_of(recording), recording.utterances()
    ranges = [
        (s.first, s.last, s.summary if isinstance(s.summary, str) else " ".join(s.summary)) for s in references.segments
    ]
    ranges += [
        (*span.ranges[0], span.text)
        for span in references.spans
        if len(span.ranges) == 1 and (every_span or span.query.startswith("Summarize"))
    ]
    for first, last, text in ranges:
        utterances = [utterance for id, utterance in said.items() if first <= id <= last]
        if text and utterances and language_of(text) == language_of(" ".join(u.text for u in utterances)):
            yield Summarised(recording.name, utterances, text)


def digest_of(segment: Summarised, model: Model) -> Digest:
    """The segment as a meeting of its own, with one topic."""
    lines = tuple(Line(said.model_copy(update={"topic": "one", "tags": None})) for said in segment.utterances)
    return digest_all(Recording(segment.meeting, "meeting", Path(), lines), model)[0]
