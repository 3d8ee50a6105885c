"""Sparse features: a text's n-grams, and named cues."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from planner.grams import Vocabulary
from planner.scheme import Vector
from streams.weights import Arrays


class Cues:
    """Named numbers, such as `overtake: 1`, as rows of a weight matrix."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._rows = {name: row for row, name in enumerate(names)}

    @classmethod
    def of(cls, cases: Iterable[Mapping[str, float]], fewest: int = 3) -> Self:
        counts = Counter(name for cues in cases for name in cues)
        return cls([name for name, count in counts.items() if count >= fewest])

    def extended(self, other: "Cues") -> "Cues":
        return Cues(list(dict.fromkeys(self.names + other.names)))

    def known(self, cues: Mapping[str, float]) -> list[tuple[int, float]]:
        """The row and value of each cue that has a row."""
        return [(row, value) for name, value in cues.items() if (row := self._rows.get(name)) is not None]

    def vector(self, cues: Mapping[str, float]) -> tuple[NDArray[np.intp], Vector]:
        known = self.known(cues)
        return np.array([row for row, _ in known], dtype=np.intp), np.array([value for _, value in known])


@dataclass(frozen=True)
class Features:
    """A text's n-grams followed by its cues, as one sparse vector."""

    vocabulary: Vocabulary
    cues: Cues

    def __len__(self) -> int:
        return len(self.vocabulary.terms) + len(self.cues.names)

    def vector(self, text: str, cues: Mapping[str, float]) -> tuple[NDArray[np.intp], Vector]:
        gram_rows, gram_values = self.vocabulary.vector(text)
        cue_rows, cue_values = self.cues.vector(cues)
        rows = np.concatenate((gram_rows, cue_rows + len(self.vocabulary.terms)))
        return rows, np.concatenate((gram_values, cue_values))

    def extended(self, other: "Features") -> "Features":
        return Features(self.vocabulary.extended(other.vocabulary), self.cues.extended(other.cues))

    def carry(self, weights: Vector, wider: "Features", labels: int) -> Vector:
        """Weights over these features, laid out for their extension and for further labels. New places hold zero."""
        carried = np.zeros((len(wider), labels))
        rows = np.r_[: len(self.vocabulary.terms), len(wider.vocabulary.terms) + np.arange(len(self.cues.names))]
        carried[rows, : weights.shape[1]] = weights
        return carried

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return {"grams": self.vocabulary.terms, "cues": self.cues.names}, {"idf": self.vocabulary.idf}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(Vocabulary(description["grams"], arrays["idf"]), Cues(description["cues"]))
