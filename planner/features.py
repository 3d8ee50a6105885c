"""Sparse features: text as TF-IDF weighted character n-grams, and named cues."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from planner.scheme import Vector
from streams.text.language import language_of
from streams.weights import Arrays

_DIGIT = re.compile(r"\d")
_LONGEST = {"ja": 3, "en": 5}


def normalise(text: str) -> str:
    """One spelling for full-width and half-width forms, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


@lru_cache(maxsize=16)
def grams(text: str) -> tuple[str, ...]:
    """The distinct n-grams of a text, in a fixed order. Every digit reads as 0."""
    text = f" {_DIGIT.sub('0', normalise(text).lower())} "
    sizes = range(1, _LONGEST[language_of(text)] + 1)
    return tuple({text[start : start + size]: None for size in sizes for start in range(len(text) - size + 1)})


class Vocabulary:
    def __init__(self, terms: Sequence[str], idf: Vector) -> None:
        self.terms = list(terms)
        self.idf = idf
        self._rows = {term: row for row, term in enumerate(terms)}

    @classmethod
    def of(cls, texts: Iterable[str], fewest: int, most: int) -> Self:
        """The `most` commonest n-grams among those that occur in at least `fewest` texts."""
        texts = list(texts)
        counts = Counter(gram for text in texts for gram in grams(text))
        kept = [(gram, count) for gram, count in counts.most_common(most) if count >= fewest]
        idf = 1 + np.log((1 + len(texts)) / (1 + np.array([count for _, count in kept])))
        return cls([gram for gram, _ in kept], idf)

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        """These terms in their rows, followed by the other's new ones."""
        new = [row for row, term in enumerate(other.terms) if term not in self._rows]
        return Vocabulary(self.terms + [other.terms[row] for row in new], np.concatenate((self.idf, other.idf[new])))

    def vector(self, text: str) -> tuple[NDArray[np.intp], Vector]:
        """The rows of the text's known n-grams, and their weights, of unit length."""
        rows = np.array([row for row in map(self._rows.get, grams(text)) if row is not None], dtype=np.intp)
        weights = self.idf[rows]
        return rows, weights / (float(weights @ weights) ** 0.5 or 1.0)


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

    def vector(self, cues: Mapping[str, float]) -> tuple[NDArray[np.intp], Vector]:
        known = [name for name in cues if name in self._rows]
        return np.array([self._rows[name] for name in known], dtype=np.intp), np.array([cues[name] for name in known])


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

    def carry(self, weights: NDArray[np.float32], wider: "Features", labels: int) -> Vector:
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
