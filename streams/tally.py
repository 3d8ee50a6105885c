"""Micro-averaged precision, recall and F1."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass


@dataclass
class Tally:
    cases: int = 0
    exact: int = 0
    hits: int = 0
    predicted: int = 0
    true: int = 0

    @classmethod
    def of(cls, cases: Iterable[tuple[Iterable[Hashable], Iterable[Hashable]]]) -> "Tally":
        tally = cls()
        for predicted, true in cases:
            tally.add(predicted, true)
        return tally

    def add(self, predicted: Iterable[Hashable], true: Iterable[Hashable]) -> None:
        """Counts one case: the set of things predicted for it against the set that is right."""
        predicted, true = set(predicted), set(true)
        self.cases += 1
        self.exact += predicted == true
        self.hits += len(predicted & true)
        self.predicted += len(predicted)
        self.true += len(true)

    @property
    def accuracy(self) -> float:
        return self.exact / max(self.cases, 1)

    @property
    def precision(self) -> float:
        return self.hits / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.predicted + self.true, 1)
