"""Fitting linear models with scikit-learn."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from planner.scheme import Vector


def sparse_rows(vectors: Iterable[tuple[NDArray[np.intp], Vector]], width: int) -> sparse.csr_matrix:
    columns, values = zip(*vectors, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), starts), shape=(len(columns), width))


def with_bias(rows: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.hstack([rows, np.ones((rows.shape[0], 1))], format="csr")


def blend(parts: list[Vector], truth: NDArray[np.bool_]) -> tuple[Vector, float]:
    """The weights and offset that turn several held-out scores for each label into one calibrated logit.

    All labels share them, so that a label with three examples is calibrated too.
    """
    stacked = np.stack([np.broadcast_to(part, truth.shape).ravel() for part in parts], axis=1)
    fitted = LogisticRegression(C=10, max_iter=500).fit(stacked, truth.ravel())
    return fitted.coef_[0], float(fitted.intercept_[0])


def prior_logits(truth: NDArray[np.bool_]) -> Vector:
    counts = truth.sum(axis=0)
    logits: Vector = np.log((counts + 0.5) / (len(truth) - counts + 0.5))
    return logits


def log_loss(logits: Vector, truth: NDArray[np.bool_]) -> float:
    return float((np.logaddexp(0, logits) - truth * logits).sum())
