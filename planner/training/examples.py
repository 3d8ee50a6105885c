"""Training examples, gathered by running recordings through the logic that serves them.

So a model is never shown anything in training that it could not know live.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from planner.commentary import Commentary, Model
from planner.decision import Decision
from planner.memory import Memory, Turn
from planner.scheme import Vector
from streams.corpus import Recording
from streams.corpus.folds import folds
from streams.session import Session

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Example(Generic[T]):
    """A turn, its right labels if it has any, and what was `seen` at each plan since the turn before."""

    session: int
    turn: Turn
    previous: Turn | None
    truth: tuple[str, ...] | None
    seen: Sequence[T]


@dataclass(frozen=True)
class Script:
    """A labeller that reads its answers from a table, by utterance id."""

    decision: Decision
    answers: Mapping[int, Vector]

    @classmethod
    def of_truth(cls, labels: Sequence[str], recording: Recording) -> "Script":
        answers = {id: np.isin(labels, right).astype(np.float64) for id, right in recording.labels().items()}
        return cls(Decision(labels, 0.5, at_least=0), answers)

    def probabilities(self, turn: Turn, previous: Turn | None) -> Vector:
        return self.answers.get(turn.id, np.zeros(len(self.decision.labels)))


@dataclass(frozen=True)
class Outcome:
    """Probabilities for each example, from models that did not learn from it."""

    examples: Sequence[Example[object]]
    decision: Decision
    probabilities: Vector

    def scripts(self, sessions: int) -> list[Script]:
        answers: list[dict[int, Vector]] = [{} for _ in range(sessions)]
        for example, probabilities in zip(self.examples, self.probabilities, strict=True):
            answers[example.session][example.turn.id] = probabilities
        return [Script(self.decision, table) for table in answers]

    def chosen(self, sessions: int) -> list[dict[int, tuple[str, ...]]]:
        """For each session, the labels decided on, by utterance id."""
        return [
            {id: self.decision.apply(p)[0] for id, p in script.answers.items()} for script in self.scripts(sessions)
        ]


class _Observer(Generic[T]):
    """Takes the forecaster's place, and notes each new turn with what `look` saw at the plans before it."""

    decision = Decision((), 1.0, at_least=0)

    def __init__(self, look: Callable[[Memory], T]) -> None:
        self.noted: list[tuple[Turn, Turn | None, list[T]]] = []
        self._look = look
        self._seen: list[T] = []

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        if memory.spoken > len(self.noted):
            self.noted.append((memory.turns[-1], memory.turns[-2] if memory.spoken > 1 else None, self._seen))
            self._seen = []
        self._seen.append(self._look(memory))
        return np.zeros(0), ()


def listeners(recordings: Sequence[Recording]) -> list[str]:
    """The speakers who say a good deal, none of it labelled, in recordings where others are."""
    turns: Counter[str] = Counter()
    labelled = set()
    for recording in recordings:
        if truth := recording.labels():
            for id, utterance in recording.utterances().items():
                turns.update([utterance.speaker] if utterance.speaker else [])
                labelled |= {utterance.speaker} if id in truth else set()
    return [speaker for speaker, count in turns.items() if count >= 50 and speaker not in labelled]


def gather(recordings: Sequence[Recording], scripts: Sequence[Script], look: Callable[[Memory], T]) -> list[Example[T]]:
    """An example for every turn, with each recording labelled by its script."""
    examples = []
    unlabelled = listeners(recordings)
    for number, (recording, script) in enumerate(zip(recordings, scripts, strict=True)):
        observer = _Observer(look)
        Session(recording.name, Commentary(Model(script, observer, listeners=unlabelled))).run(recording.messages())
        truth = recording.labels()
        examples += [Example(number, turn, before, truth.get(turn.id), seen) for turn, before, seen in observer.noted]
    return examples


def truth_matrix(examples: Sequence[Example[object]], labels: Sequence[str]) -> NDArray[np.bool_]:
    rows = [[label in (example.truth or ()) for label in labels] for example in examples]
    return np.array(rows, dtype=bool).reshape(len(examples), len(labels))


def held_out(examples: Sequence[Example[object]], count: int, seed: int) -> Iterator[tuple[list[int], list[int]]]:
    """For each fold: the labelled examples to learn from, and all that are held out.

    Sessions are held out whole. Where they are too few or too uneven for that, runs of turns are.
    """
    labelled = np.array([example.truth is not None for example in examples])
    groups = [example.session for example in examples]
    if np.bincount(groups, labelled).max() > labelled.sum() / count:
        groups = (np.maximum(labelled.cumsum() - 1, 0) * 2 * count // labelled.sum()).tolist()
    for known, unseen in folds(groups, count, seed):
        yield [index for index in known if labelled[index]], unseen
