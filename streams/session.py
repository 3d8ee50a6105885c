"""A session: the pure state machine behind the service, its recovery, the Python API and the experiments."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from typing import Any, Protocol, runtime_checkable

from pydantic import TypeAdapter

from streams.messages import (
    MAX_INTEGER,
    Correction,
    Done,
    End,
    Error,
    Generated,
    Idle,
    Input,
    Job,
    Rejected,
    Result,
    State,
    Utterance,
)

REVISABLE = 1_000
"""How many of a session's latest utterances can still be revised. It bounds a session's memory."""


class Logic(Protocol):
    """What a kind of session does with speech. No I/O and no clock: all that it knows is in `memory`.

    It makes each result anew, for the session to number.
    """

    memory: Any
    """A dataclass that pydantic can dump and restore."""

    version: int
    """Raised when `memory` changes its shape or meaning, so that older snapshots are rebuilt from the journal."""

    def hear(self, id: int, utterance: Utterance) -> Sequence[Result]: ...

    def revise(self, id: int, utterance: Utterance) -> Sequence[Result]: ...

    def correct(self, correction: Correction) -> Sequence[Result]: ...

    def observe(self, state: State) -> Sequence[Result]: ...

    def pause(self) -> Sequence[Result]:
        """The session has ended or fallen silent. It may go on later."""


@runtime_checkable
class Employer(Protocol):
    """A `Logic` that leaves slow work to be done outside it."""

    def jobs(self) -> Sequence[Job]: ...

    def finish(self, outcome: Generated) -> Sequence[Result]: ...


@dataclass
class _Numbering:
    n: int = 0
    unanswered_ends: int = 0
    highest: int | None = None
    forgotten: int | None = None
    texts: dict[int, bytes] = field(default_factory=dict)


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Session:
    """Gives utterances their ids, tells revisions from repeats, and numbers the results of its `Logic`."""

    def __init__(self, name: str, logic: Logic) -> None:
        self.name = name
        self.logic = logic
        self._employer = logic if isinstance(logic, Employer) else None
        self._numbering = _Numbering()

    @property
    def n(self) -> int:
        """The number of the latest result."""
        return self._numbering.n

    @n.setter
    def n(self, value: int) -> None:
        self._numbering.n = value

    def jobs(self) -> Sequence[Job]:
        """The work that is owed. Each one's outcome comes back through `handle`, and `Done` waits for them all."""
        return self._employer.jobs() if self._employer else ()

    def handle(self, message: Input) -> list[Result]:
        """The results of one message. The same messages always give the same results."""
        results = list(self._results(self.identify(message)))
        for result in results:
            self._numbering.n += 1
            vars(result).update(session=self.name, n=self._numbering.n)  # Nobody else has it yet, so it needs no copy.
        return results

    def run(self, messages: Iterable[Input]) -> list[Result]:
        """The results of several messages, in order."""
        return [result for message in messages for result in self.handle(message)]

    def identify(self, message: Input) -> Input:
        """The message as `handle` will understand it: an utterance with no id gets the next one."""
        if not isinstance(message, Utterance) or message.id is not None:
            return message
        if self._numbering.highest == MAX_INTEGER:
            return Rejected(code="bad_message", text="The session has used the highest `id`.", seq=message.seq)
        return message.model_copy(update={"id": (self._numbering.highest or 0) + 1})

    def _results(self, message: Input) -> Sequence[Result]:
        match message:
            case Utterance(id=int(id)):
                return self._hear(id, message)
            case State():
                return self.logic.observe(message)
            case Correction():
                return self._correct(message)
            case Idle():
                return self.logic.pause()
            case End():
                self._numbering.unanswered_ends += 1
                return [*self.logic.pause(), *self._done()]
            case Generated() if self._employer:
                return [*self._employer.finish(message), *self._done()]
            case Rejected():
                return [Error(code=message.code, text=message.text)]
        raise TypeError(f"A session takes Utterance, State, Correction, End or Idle, not {type(message).__name__}.")

    def _done(self) -> list[Done]:
        count = 0 if self.jobs() else self._numbering.unanswered_ends
        self._numbering.unanswered_ends -= count
        return [Done() for _ in range(count)]

    def _correct(self, correction: Correction) -> Sequence[Result]:
        known = self._numbering
        if correction.id in known.texts or (known.forgotten is not None and correction.id <= known.forgotten):
            return self.logic.correct(correction)
        return [Error(code="bad_message", text=f"There is no utterance {correction.id} to correct.")]

    def _hear(self, id: int, utterance: Utterance) -> Sequence[Result]:
        known = self._numbering
        digest = blake2b(utterance.text.encode(), digest_size=8).digest()
        if id in known.texts:
            repeated, known.texts[id] = known.texts[id] == digest, digest
            return [] if repeated else self.logic.revise(id, utterance)
        if known.forgotten is not None and id <= known.forgotten:
            text = f"Utterance {id} is too old to revise: only a session's last {REVISABLE:,} can change."
            return [Error(code="stale_id", text=text)]
        known.texts[id] = digest
        known.highest = id if known.highest is None else max(id, known.highest)
        if len(known.texts) > REVISABLE:
            oldest = next(iter(known.texts))
            del known.texts[oldest]
            known.forgotten = oldest if known.forgotten is None else max(oldest, known.forgotten)
        return self.logic.hear(id, utterance)

    def snapshot(self) -> list[Any]:
        """All that the session knows, as plain data."""
        return [_adapter(type(part)).dump_python(part) for part in (self._numbering, self.logic.memory)]

    def restore(self, snapshot: Sequence[Any]) -> None:
        """Carries on from a snapshot taken under the same `logic.version`."""
        self._numbering = _adapter(_Numbering).validate_python(snapshot[0])
        self.logic.memory = _adapter(type(self.logic.memory)).validate_python(snapshot[1])
