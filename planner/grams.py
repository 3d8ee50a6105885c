"""A text as TF-IDF weighted character n-grams."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from planner.scheme import Vector
from streams.text.language import language_of

_DIGIT = re.compile(r"\d")
_WIDTH = 5
_LONGEST = {"ja": 3, "en": _WIDTH}
_FACTORS = np.array([random.Random(place).getrandbits(64) | 1 for place in range(_WIDTH)], dtype=np.uint64)
_PREFIXES = np.triu(np.repeat(_FACTORS[:, None], _WIDTH, axis=1))
"""An n-gram's key is the sum of its characters times these factors. Column n gives that of a window's first n."""


def normalise(text: str) -> str:
    """One spelling for full-width and half-width forms, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _spelt(text: str) -> tuple[str, int]:
    """The text as its n-grams spell it, with every digit as 0, and the size of the longest."""
    text = f" {_DIGIT.sub('0', normalise(text).lower())} "
    return text, _LONGEST[language_of(text)]


def grams(text: str) -> list[str]:
    """The distinct n-grams of a text, in a fixed order."""
    text, longest = _spelt(text)
    sizes = range(1, longest + 1)
    return list({text[start : start + size]: None for size in sizes for start in range(len(text) - size + 1)})


@lru_cache(maxsize=16)
def _keys(text: str) -> NDArray[np.uint64]:
    """The keys of its `grams`, in order. Making no strings is several times faster."""
    text, longest = _spelt(text)
    codes = np.array(text, f"U{len(text) + longest}")  # Past the end are zeros, which only repeat a shorter n-gram.
    windows = np.ndarray((len(text), longest), np.uint32, codes, 0, (4, 4)).astype(np.uint64)
    keys = windows.dot(_PREFIXES[:longest, :longest]).ravel()
    keys.sort()
    is_first = np.empty(len(keys), bool)
    is_first[0] = True
    np.not_equal(keys[1:], keys[:-1], is_first[1:])
    return np.asarray(keys[is_first])


class Vocabulary:
    def __init__(self, terms: Sequence[str], idf: Vector) -> None:
        self.terms = list(terms)
        self.idf = idf
        keys = np.array(self.terms, f"U{_WIDTH}").view(np.uint32).reshape(-1, _WIDTH) @ _FACTORS
        self._rows = keys.argsort(kind="stable")
        self._keys = np.append(keys[self._rows], ~np.uint64(0))  # So that every search ends on a key.
        # Where the keys with each run of leading bits start. So few share one that a step or two ends any search.
        bits = (16 * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((keys >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts, self._steps = (sizes.cumsum() - sizes).astype(np.int32), range(sizes.max() - 1)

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
        known = set(self.terms)
        new = [row for row, term in enumerate(other.terms) if term not in known]
        return Vocabulary(self.terms + [other.terms[row] for row in new], np.concatenate((self.idf, other.idf[new])))

    def vector(self, text: str) -> tuple[NDArray[np.intp], Vector]:
        """The rows of the text's known n-grams, and their weights, of unit length."""
        keys = _keys(text)
        places = self._starts.take((keys >> self._shift).view(np.int64)).astype(np.intp)
        for _ in self._steps:
            places += self._keys.take(places) < keys
        rows = self._rows.take(places.compress(self._keys.take(places) == keys))
        weights = self.idf.take(rows)
        weights /= float(weights.dot(weights)) ** 0.5 or 1.0
        return rows, weights
