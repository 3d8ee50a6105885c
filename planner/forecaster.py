"""The forecaster: a linear model of the next labels, which can therefore say why."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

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
_EACH = np.ones(len(HABITS))
_text_logits = lru_cache(maxsize=16)(Linear.text_logits)  # A change of race state asks about the same words again.


class _Grounds(NamedTuple):
    """What explains one label, as plain numbers: a dozen of them are quicker to add up than an array is to index."""

    usual_text: float
    cue_weights: list[float]
    habit_weights: list[float]
    usual_habits: list[float]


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
    def _grounds(self) -> list[_Grounds]:
        linear, grams = self.linear, len(self.linear.features.vocabulary.terms)
        texts = self.usual[:grams] @ linear.weights[:grams]
        columns = (texts, linear.cue_weights.T, self.habit_weights.T, self.usual_habits.T)
        return [_Grounds(*each) for each in zip(*(column.tolist() for column in columns), strict=True)]

    @cached_property
    def _cues(self) -> list[tuple[str, float]]:
        """Each cue's reason and usual value."""
        names = self.linear.features.cues.names
        return list(zip(map(reason_for, names), self.usual[len(self.usual) - len(names) :].tolist(), strict=True))

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        cues, text, habits = outlook(memory, self.decision.labels, self.shares)
        known, by_text = self.linear.features.cues.known(cues), _text_logits(self.linear, text)
        logits = self.linear.cue_logits(known) + by_text + _EACH.dot(habits * self.habit_weights)

        first = int(logits.argmax())
        grounds = self._grounds[first]
        lifts = {"the last utterance's words": by_text.item(first) - grounds.usual_text} if text else {}
        for row, value in known:
            reason, usual = self._cues[row]
            lifts[reason] = lifts.get(reason, 0.0) + (value - usual) * grounds.cue_weights[row]
        if memory.habits.turns:
            rows = zip(HABITS, habits[:, first].tolist(), grounds.usual_habits, grounds.habit_weights, strict=True)
            for reason, value, usual, weight in rows:
                lifts[reason] = lifts.get(reason, 0.0) + (value - usual) * weight
        strongest = sorted(lifts, key=lifts.__getitem__, reverse=True)[:REASONS]
        return sigmoid(logits), tuple([reason for reason in strongest if lifts[reason] >= NOTABLE]) or (NO_REASON,)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = self.linear.dump()
        return description | {"decision": vars(self.decision)}, arrays | {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            Decision(**description["decision"]), Linear.load(description, arrays), *(arrays[name] for name in _ARRAYS)
        )


_ARRAYS = ("shares", "habit_weights", "usual", "usual_habits")
