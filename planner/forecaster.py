"""The forecaster: a linear model of the next labels, which can therefore say why."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from planner.cues import HABITS, outlook, reason_for
from planner.decision import Decision
from planner.linear import Linear
from planner.memory import Memory
from planner.scheme import Vector, sigmoid
from streams.weights import Arrays

REASONS = 3
NOTABLE = 0.1
"""An input is a reason once it lifts the first label's logit this far above where its usual value would."""
NO_REASON = "how often this label comes"


@dataclass(frozen=True)
class LinearForecaster:
    decision: Decision
    linear: Linear
    shares: Vector
    habit_weights: Vector
    usual: Vector
    """The mean of each feature in training."""

    usual_habits: Vector

    @cached_property
    def _usual_text(self) -> Vector:
        grams = len(self.linear.features.vocabulary.terms)
        return self.usual[:grams] @ self.linear.weights[:grams]

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        cues, text, habits = outlook(memory, self.decision.labels, self.shares)
        features = self.linear.features
        rows, values = features.vector(text, cues)
        weights = self.linear.weights[rows]
        logits = values @ weights + self.linear.bias + (habits * self.habit_weights).sum(axis=0)

        first = logits.argmax()
        grams = len(features.vocabulary.terms)
        cut = int((rows < grams).sum())
        lifts: dict[str, float] = defaultdict(float)
        if text:
            lifts["the last utterance's words"] = values[:cut] @ weights[:cut, first] - self._usual_text[first]
        cue_lifts = (values[cut:] - self.usual[rows[cut:]]) * weights[cut:, first]
        for row, lift in zip(rows[cut:].tolist(), cue_lifts.tolist(), strict=True):
            lifts[reason_for(features.cues.names[row - grams])] += lift
        if memory.habits.turns:
            habit_lifts = (habits[:, first] - self.usual_habits[:, first]) * self.habit_weights[:, first]
            for name, lift in zip(HABITS, habit_lifts.tolist(), strict=True):
                lifts[name] += lift
        reasons = sorted((name for name in lifts if lifts[name] >= NOTABLE), key=lambda name: -lifts[name])
        return sigmoid(logits), tuple(reasons[:REASONS]) or (NO_REASON,)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = self.linear.dump()
        return description | {"decision": vars(self.decision)}, arrays | {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            Decision(**description["decision"]), Linear.load(description, arrays), *(arrays[name] for name in _ARRAYS)
        )


_ARRAYS = ("shares", "habit_weights", "usual", "usual_habits")
