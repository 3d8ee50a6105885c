"""Training examples, gathered by running recordings through the logic that serves them.

So a model is never shown anything in training that it could not know live.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from planner.commentary import Commentary, Labeller, Model
from planner.decision import Decision
from planner.memory import EARLIER, Memory, Turn
from planner.scheme import Vector
from streams.corpus import Recording
from streams.corpus.folds import folds
from streams.session import Session

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Example(Generic[T]):
    """A turn, its right labels if any, its labeller's answer, and what was `seen` at each plan that led up to it."""

    session: int
    turn: Turn
    earlier: Sequence[Turn]
    truth: tuple[str, ...] | None
    probabilities: Vector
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

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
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
    """Stands between a session and its labeller, and in the forecaster's place, noting what passes."""

    def __init__(self, labeller: Labeller, look: Callable[[Memory], T]) -> None:
        self.decision = labeller.decision
        self.noted: list[tuple[Turn, list[Turn], list[T]]] = []
        self.answers: dict[int, Vector] = {}
        self.nothing = np.zeros(len(self.decision.labels))
        self._labeller = labeller
        self._look = look
        self._seen: list[T] = []

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        self.answers[turn.id] = self._labeller.probabilities(turn, earlier)
        return self.answers[turn.id]

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        if memory.spoken > len(self.noted):
            self.noted.append((memory.turns[-1], memory.turns[-EARLIER - 1 : -1], self._seen))
            self._seen = []
        self._seen.append(self._look(memory))
        return self.nothing, ()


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


def gather(
    recordings: Sequence[Recording], labellers: Iterable[Labeller], look: Callable[[Memory], T]
) -> list[Example[T]]:
    """An example for every turn, with each recording labelled by its own labeller."""
    examples = []
    unlabelled = listeners(recordings)
    for number, (recording, labeller) in enumerate(zip(recordings, labellers, strict=True)):
        observer = _Observer(labeller, look)
        Session(recording.name, Commentary(Model(observer, observer, listeners=unlabelled))).run(recording.messages())
        truth = recording.labels()
        examples += [
            Example(number, turn, earlier, truth.get(turn.id), observer.answers.get(turn.id, observer.nothing), seen)
            for turn, earlier, seen in observer.noted
        ]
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
