"""A linear score for how an utterance is worded, whatever it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import nan

from summarizer.reading import Reading


def phrasing(reading: Reading, general: frozenset[str]) -> dict[str, None]:
    """Its words and word pairs, in order. Content words that are not `general` stand as their part of speech."""
    words = [t.part.upper() if t.is_content and t.lemma not in general else t.surface.lower() for t in reading.tokens]
    return dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))])


@dataclass(frozen=True)
class Wording:
    languages: Sequence[str]
    """Those that it had enough examples of. In any other it has no opinion."""

    general: frozenset[str]
    weights: Mapping[str, float]

    def score(self, reading: Reading) -> float:
        if reading.language not in self.languages:
            return nan
        return sum(self.weights.get(phrase, 0.0) for phrase in phrasing(reading, self.general))
