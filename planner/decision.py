"""From probabilities to a set of labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from planner.scheme import Vector

RUNNERS_UP = 5
ENOUGH = 500


@dataclass(frozen=True)
class Decision:
    """Outputs the labels at or above `threshold`, and never fewer than `at_least`."""

    labels: Sequence[str]
    threshold: float
    at_least: int = 1

    def apply(self, probabilities: Vector) -> tuple[tuple[str, ...], list[tuple[str, float]]]:
        """The chosen labels, and the ranking from which they come, best first."""
        chances, labels = probabilities.tolist(), self.labels
        order = sorted(range(len(chances)), key=chances.__getitem__, reverse=True)
        count = self.at_least
        while count < len(order) and chances[order[count]] >= self.threshold:
            count += 1
        ranked = [(labels[i], round(chances[i] * 1e4) / 1e4) for i in order[: max(count, RUNNERS_UP)]]
        return tuple([labels[i] for i in order[:count]]), ranked

    def continued(self, labels: Sequence[str], probabilities: Vector, truth: NDArray[np.bool_]) -> "Decision":
        """For a model that has learnt further. A few examples would tune the threshold worse than it is."""
        return self.tuned(labels, probabilities, truth) if len(truth) >= ENOUGH else replace(self, labels=tuple(labels))

    @classmethod
    def tuned(
        cls, labels: Sequence[str], probabilities: Vector, truth: NDArray[np.bool_], at_least: int = 1
    ) -> "Decision":
        """The decision with the best micro-F1 on these held-out probabilities."""
        forced = (-probabilities).argsort(axis=1).argsort(axis=1) < at_least

        def f1(threshold: float) -> float:
            chosen = forced | (probabilities >= threshold)
            return float(2 * (chosen & truth).sum() / max(chosen.sum() + truth.sum(), 1))

        thresholds = sorted((step / 100 for step in range(1, 100)), key=lambda value: abs(value - 0.5))  # For ties.
        return cls(tuple(labels), max(thresholds, key=f1), at_least)
