"""A labeller that also weighs what was said before, for speech that stays on a subject or speakers who keep to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planner.commentary import Labeller
from planner.decision import Decision
from planner.memory import Turn
from planner.parts import dump_parts, load_part
from planner.scheme import Vector, logit, sigmoid
from streams.weights import Arrays

RUN_ON = 1.0
"""A speaker who pauses for less than this many seconds is still making the same point."""


def evidence(
    probabilities: Vector, turn: Turn, earlier: Sequence[Turn], labels: Sequence[str], shares: Vector
) -> Vector:
    """A row for each kind of evidence, a column for each label."""
    history = [before for before in reversed(earlier) if before.in_history]
    scores = np.array([[before.scores.get(label, 0.0) for label in labels] for before in history])
    surplus = scores.reshape(len(history), len(labels)) - shares
    age = np.arange(len(history))
    own = np.array([before.speaker == turn.speaker for before in history], dtype=bool)
    last = history[0] if history else turn
    runs_on = last.end is not None and turn.t is not None and turn.t - last.end < RUN_ON
    weights = [age == 0, (age == 0) & own & runs_on, 0.6**age, own / (own.sum() + 2), age * 0 + 1 / (len(age) + 2)]
    return np.vstack([logit(probabilities), logit(shares), np.array(weights) @ surplus])


@dataclass(frozen=True)
class InContext:
    decision: Decision
    inner: Labeller
    shares: Vector
    weights: Vector
    offset: float

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        rows = evidence(self.inner.probabilities(turn, earlier), turn, earlier, self.decision.labels, self.shares)
        return sigmoid(self.weights @ rows + self.offset)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = dump_parts({"inner": self.inner})
        description |= {"decision": vars(self.decision), "offset": self.offset}
        return description, arrays | {"shares": self.shares, "weights": self.weights}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        inner = load_part("inner", description, arrays)
        return cls(
            Decision(**description["decision"]), inner, arrays["shares"], arrays["weights"], description["offset"]
        )


def text_labeller(labeller: Labeller) -> Labeller:
    """The part that reads the utterance itself."""
    return labeller.inner if isinstance(labeller, InContext) else labeller
