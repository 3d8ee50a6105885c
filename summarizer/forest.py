"""Gradient-boosted trees as plain arrays, so that serving needs neither scikit-learn nor a pickle."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
_BLOCK = 64
_LARGEST = np.finfo(np.float64).max
"""A split on whether a value is known at all has an infinite threshold, which nothing would exceed."""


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

    @cached_property
    def _walk(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], Vector, Vector]:
        """With each node twice, so that it and a step to the right add up to an index, and NaN as two features."""
        sides = 2 * self.feature.astype(np.intp) + self.missing_right
        roots, children = (2 * nodes.astype(np.intp) for nodes in (self.roots, self.children))
        return roots, children, sides.repeat(2), np.minimum(self.threshold, _LARGEST).repeat(2), self.value.repeat(2)

    def logits(self, cases: Vector) -> Vector:
        """A case is a row, which may hold NaN for what is not known."""
        return np.concatenate([self._logits(cases[start : start + _BLOCK]) for start in range(0, len(cases), _BLOCK)])

    def _logits(self, cases: Vector) -> Vector:
        roots, children, sides, threshold, value = self._walk
        both = np.empty((*cases.shape, 2))
        both[..., 0], both[..., 1] = cases, np.where(np.isnan(cases), np.inf, cases)  # NaN itself is never greater.
        flat, starts = both.ravel(), np.arange(0, both.size, both[0].size)[:, None]
        nodes = roots[None]
        for _ in range(self.depth[0]):
            right = flat.take(starts + sides.take(nodes)) > threshold.take(nodes)
            nodes = children.take(nodes + right)
        return np.asarray(value.take(nodes).sum(axis=1) + self.bias)
