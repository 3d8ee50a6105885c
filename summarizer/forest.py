"""Gradient-boosted trees as plain arrays, so that serving needs neither scikit-learn nor a pickle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
_BLOCK = 512


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, end to end. A leaf leads to itself, so every row can take the same number of steps."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Vector
    missing_right: NDArray[np.bool_]
    children: NDArray[np.int32]
    """Left, then right, for each node in turn."""

    value: Vector
    depth: NDArray[np.int32]
    bias: Vector

    def logits(self, rows: Vector) -> Vector:
        """A row may hold NaN for what is not known."""
        return np.concatenate([self._logits(rows[start : start + _BLOCK]) for start in range(0, len(rows), _BLOCK)])

    def _logits(self, rows: Vector) -> Vector:
        flat, starts = rows.ravel(), np.arange(0, rows.size, rows.shape[1])[:, None]
        nodes = self.roots[None]
        for _ in range(self.depth[0]):
            seen = flat.take(starts + self.feature.take(nodes))
            right = (seen > self.threshold.take(nodes)) | (np.isnan(seen) & self.missing_right.take(nodes))
            nodes = self.children.take(2 * nodes + right)
        return np.asarray(self.value.take(nodes).sum(axis=1) + self.bias)
