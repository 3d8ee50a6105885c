"""What the dashboard keeps of any session, in bounded memory."""

from dataclasses import dataclass

from streams.messages import (
    Correction,
    Done,
    Entry,
    Error,
    Generated,
    Idle,
    Label,
    RaceState,
    Result,
    State,
    Status,
    Utterance,
)
from streams.text.display import printable

KEPT = 2_000
"""Utterances of a session that can be scrolled back to."""
LONGEST = 1_000


def clipped(text: str, limit: int = LONGEST) -> str:
    """Users' text, safe to show and short enough to keep."""
    return printable(text[:limit]) + "…" * (len(text) > limit)


@dataclass(slots=True)
class Row:
    """An utterance. `number` is its place in the session, from 0."""

    number: int
    id: int
    t: float | None
    speaker: str
    topic: str
    text: str
    label: Label | None = None
    forecast: tuple[str, ...] = ()
    baseline: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.label.labels if self.label else ()


class Transcript:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: dict[int, Row] = {}
        self.by_id: dict[int, Row] = {}
        self.spoken = 0
        self.cursor = 0
        self.status: Status = "open"

    @property
    def numbers(self) -> range:
        """The keys of `rows`."""
        return range(self.spoken - len(self.rows), self.spoken)

    def take(self, entry: Entry) -> None:
        self.cursor = entry.cursor
        if any(isinstance(result, Error) for result in entry.results):
            return
        if not isinstance(entry.input, Correction | Generated):
            self.status = "idle" if isinstance(entry.input, Idle) else "open"
        if isinstance(entry.input, State):
            self._take_news(entry.input, entry)
        elif isinstance(entry.input, Utterance) and entry.input.id is not None:
            if entry.input.id in self.by_id:
                self.by_id[entry.input.id].text = clipped(entry.input.text)
            else:
                self._hear(entry.input.id, entry.input)
                self._take_news(entry.input, entry)
        for result in entry.results:
            if isinstance(result, Done):
                self.status = "ended"
            self._take_result(result)

    def _hear(self, id: int, said: Utterance) -> None:
        speaker, topic = clipped(said.speaker or "", 40), clipped(said.topic or "", 80)
        self.rows[self.spoken] = self.by_id[id] = Row(self.spoken, id, said.t, speaker, topic, clipped(said.text))
        self.spoken += 1
        if len(self.rows) > KEPT:
            del self.by_id[self.rows.pop(self.numbers.start).id]

    def _take_news(self, message: RaceState, entry: Entry) -> None:
        """What a kind of session makes of race state. Revisions and corrections are about the past, and bring none."""

    def _take_result(self, result: Result) -> None:
        """What a kind of session makes of a result."""
