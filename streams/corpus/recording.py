"""A recorded session, with the right answers where it has them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from streams.codec import to_fields
from streams.messages import End, Idle, Kind, RaceState, State, Utterance

RACE_FIELDS = frozenset(RaceState.model_fields.keys() - {"type", "seq", "t"})


@dataclass(frozen=True, slots=True)
class Line:
    """A message. `labels` and `important` are its right answers, None where it was not annotated.

    `arrived` is the Unix time at which a recorded message reached the service. It paces playback if there is no `t`.
    """

    message: Utterance | State | End | Idle
    labels: tuple[str, ...] | None = None
    important: bool | None = None
    arrived: float | None = None

    def fields(self, session: str, kind: Kind) -> dict[str, Any]:
        """The line as it stands in a corpus."""
        message = to_fields(self.message)
        message.pop("seq", None)
        if isinstance(self.message, Utterance):
            del message["type"]
        extras = {"labels": self.labels, "important": self.important, "arrived": self.arrived}
        first = {key: message[key] for key in ("type", "id", "t", "end", "speaker", "text") if key in message}
        return {"session": session, "kind": kind} | first | message | {k: v for k, v in extras.items() if v is not None}


@dataclass(frozen=True)
class Recording:
    """One session of one file. Every utterance has its id. `guessed` means that nobody stated its kind."""

    name: str
    kind: Kind
    path: Path
    lines: tuple[Line, ...]
    guessed: bool = False

    def messages(self) -> Iterator[Utterance | State | End | Idle]:
        """What `replay` sends: the messages without their answers, and a closing `End`."""
        yield from (line.message for line in self.lines)
        if not (self.lines and isinstance(self.lines[-1].message, End)):
            yield End()

    def utterances(self) -> dict[int, Utterance]:
        """The utterances by id, in the order first heard, each as last revised."""
        messages = (line.message for line in self.lines)
        return {
            message.id: message for message in messages if isinstance(message, Utterance) and message.id is not None
        }

    def labels(self) -> dict[int, tuple[str, ...]]:
        """The right labels by id, for the utterances that have them."""
        return {id: line.labels for id, line in self._spoken() if line.labels is not None}

    def edited(self, changes: Callable[[Utterance], Mapping[str, Any]]) -> "Recording":
        """The same session with some fields of each utterance replaced."""
        lines = (
            replace(line, message=said.model_copy(update=changes(said)))
            if isinstance(said := line.message, Utterance)
            else line
            for line in self.lines
        )
        return replace(self, lines=tuple(lines))

    def with_labels(self, labels: Mapping[int, tuple[str, ...]]) -> "Recording":
        """The same session with these right labels, by id, and no others."""
        lines = (
            replace(line, labels=labels.get(line.message.id))
            if isinstance(line.message, Utterance) and line.message.id is not None
            else line
            for line in self.lines
        )
        return replace(self, lines=tuple(lines))

    def importance(self) -> dict[int, bool]:
        """Whether each annotated utterance is important, by id."""
        return {id: line.important for id, line in self._spoken() if line.important is not None}

    def _spoken(self) -> Iterator[tuple[int, Line]]:
        for line in self.lines:
            if isinstance(line.message, Utterance) and line.message.id is not None:
                yield line.message.id, line
