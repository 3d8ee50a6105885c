"""Important utterances by the twelve-feature RBF SVM of Nakayama et al."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from summarizer.remark import Remark

CHAT_TAGS = frozenset({"chat", "vague", "chitchat"})  # The last is AMI's name for Kyutech's Chat.
_PARTS = ("demonstrative", "conjunction", "filler", "noun", "verb", "adjective")
_BLOCK = 256


def features(segment: Sequence[Remark]) -> NDArray[np.float64]:
    """A row for each utterance, in the paper's order."""
    rows = []
    for position, remark in enumerate(segment, 1):
        reading = remark.reading
        rows.append(
            (
                reading.length,
                remark.has_frequent_word,
                not CHAT_TAGS.isdisjoint(remark.tags),
                *(part in reading.parts for part in _PARTS),
                remark.follows_question,
                remark.same_speaker,
                position,
            )
        )
    return np.array(rows, dtype=np.float64)


@dataclass(frozen=True)
class Svm:
    """Features are capped at `ceiling`, then multiplied by `scale`, which includes the root of the kernel's gamma.

    Without the cap, a speech longer than any in training would be far from every support vector, and unimportant.
    """

    ceiling: NDArray[np.float64]
    scale: NDArray[np.float64]
    vectors: NDArray[np.float64]
    weights: NDArray[np.float64]
    bias: NDArray[np.float64]

    def scores(self, segment: Sequence[Remark]) -> NDArray[np.float64]:
        return self.decide(features(segment))

    def decide(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        points = np.minimum(rows, self.ceiling) * self.scale
        norms = (self.vectors**2).sum(axis=1)
        sums = [
            np.exp(2 * block @ self.vectors.T - norms - (block**2).sum(axis=1, keepdims=True)) @ self.weights
            for block in np.split(points, range(_BLOCK, len(points), _BLOCK))
        ]
        return np.asarray(np.concatenate(sums) + self.bias)
