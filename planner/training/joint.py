"""Fitting all labels at once, from a starting point that the weights leave only as far as the data demands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from threadpoolctl import threadpool_limits

from planner.scheme import Vector, halves, sigmoid
from planner.training.linear import log_loss


class Freedom(NamedTuple):
    """How far the weights of cues and of n-grams may stray: the deviations of their Gaussian priors."""

    cues: float
    text: float


@dataclass(frozen=True)
class Problem:
    """Logistic regression for all labels at once.

    Fitted jointly, which scikit-learn cannot do, because weights are shared: a label's with those of the labels
    that have its target or content, and each habit's across all labels. That is what lets rare labels be learnt.
    """

    rows: sparse.csr_matrix
    habits: Vector
    truth: NDArray[np.bool_]
    start: tuple[Vector, Vector]
    sharing: Vector
    grams: int

    def part(self, indexes: list[int]) -> "Problem":
        return replace(self, rows=self.rows[indexes], habits=self.habits[indexes], truth=self.truth[indexes])

    def logits(self, weights: Vector, habit_weights: Vector) -> Vector:
        logits: Vector = self.rows @ weights + np.einsum("ihl,hl->il", self.habits, habit_weights)
        return logits

    def solve(self, freedom: Freedom) -> tuple[Vector, Vector]:
        width, labels = self.start[0].shape
        scale = np.where(np.arange(width) < self.grams, freedom.text, freedom.cues)[:, None]
        columns = self.rows.T.tocsr()

        def unpack(x: Vector) -> tuple[Vector, Vector]:
            plain, habit = x[: width * labels].reshape(width, labels), x[width * labels :].reshape(-1, labels + 1)
            return self.start[0] + scale * plain @ self.sharing, self.start[1] + 0.2 * habit[:, 1:] + habit[:, :1]

        def loss(x: Vector) -> tuple[float, Vector]:
            logits = self.logits(*unpack(x))
            errors = sigmoid(logits) - self.truth
            habit = np.einsum("ihl,il->hl", self.habits, errors)
            slopes = scale * (columns @ errors) @ self.sharing.T, np.c_[habit.sum(axis=1), 0.2 * habit]
            return log_loss(logits, self.truth) + float(x @ x) / 2, np.concatenate(
                [slope.ravel() for slope in slopes]
            ) + x

        zeros = np.zeros(width * labels + self.habits.shape[1] * (labels + 1))
        with threadpool_limits(1, "blas"):  # NumPy and SciPy have a pool each, and the two get in each other's way.
            found = optimize.minimize(loss, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 40, "maxcor": 5})
        return unpack(found.x)

    def best(self, grid: Sequence[Freedom], folds: Iterable[tuple[list[int], list[int]]]) -> tuple[Freedom, Vector]:
        """The freedom with the least held-out loss over the folds, and its held-out logits for every row."""
        trials = {freedom: np.zeros(self.truth.shape) for freedom in grid}
        scored: list[int] = []
        for learnt, unseen in folds:
            scored += learnt
            for freedom, logits in trials.items():
                logits[unseen] = self.part(unseen).logits(*self.part(learnt).solve(freedom))
        scored = sorted(set(scored))
        return min(trials.items(), key=lambda trial: log_loss(trial[1][scored], self.truth[scored]))


def sharing(labels: Sequence[str]) -> Vector:
    """Ties each label's weights to those of the labels that have its target or content."""
    shared = 0.7 * halves(labels)
    return np.linalg.cholesky(np.eye(len(labels)) + shared.T @ shared).T.astype(np.float64)
