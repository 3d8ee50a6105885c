"""The fast labeller: a linear model over character n-grams and the moment's context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from planner.decision import Decision
from planner.linear import Linear
from planner.memory import Turn
from planner.scheme import Vector, sigmoid
from streams.text.language import spoken_length
from streams.weights import Arrays

CUE = 0.3
"""The size of a cue, beside n-grams of unit length."""


def context_cues(turn: Turn) -> dict[str, float]:
    """What the text leaves out: who "I" is, and what has just happened."""
    cues = dict.fromkeys(turn.news, CUE)
    cues["length"] = CUE * (math.log1p(min(spoken_length(turn.text), 200)) - 3.5)
    if turn.viewpoint:
        cues[turn.viewpoint] = CUE
    if turn.elapsed is not None and not 0.03 <= turn.elapsed <= 0.95:
        cues["opening" if turn.elapsed < 0.5 else "closing"] = CUE
    return cues


@dataclass(frozen=True)
class FastLabeller:
    decision: Decision
    linear: Linear

    def logits(self, turn: Turn) -> Vector:
        return self.linear.logits(turn.text, context_cues(turn))

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        return sigmoid(self.logits(turn))

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = self.linear.dump()
        return description | {"decision": vars(self.decision)}, arrays

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(Decision(**description["decision"]), Linear.load(description, arrays))
