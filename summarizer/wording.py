"""A linear score for how an utterance is worded, whatever it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from math import nan

import numpy as np

from streams.text.token import CONTENT
from summarizer.forest import Vector
from summarizer.reading import Reading
from summarizer.remark import Remark


def phrasing(reading: Reading, general: frozenset[str]) -> dict[str, None]:
    """Its words and word pairs, in order. Content words that are not `general` stand as their part of speech."""
    words = [
        part.upper() if part in CONTENT and lemma not in general else surface.lower()
        for surface, lemma, part in reading.tokens
    ]
    return dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))])


@dataclass(frozen=True, eq=False)
class Wording:
    languages: Sequence[str]
    """Those that it had enough examples of. In any other it has no opinion."""

    general: frozenset[str]
    weights: Mapping[str, float]

    def scores(self, remarks: Sequence[Remark]) -> Vector:
        readings = [remark.reading for remark in remarks]
        return np.array([each.wording[self] if self in each.wording else self._score(each) for each in readings])

    def _score(self, reading: Reading) -> float:
        score = nan
        if reading.language in self.languages:
            score = sum(map(self.weights.get, phrasing(reading, self.general), repeat(0.0)))
        reading.wording[self] = score
        return score
