"""Label schemes. A label is any string; `target/content` labels share what they learn through their halves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
_HALF: Vector = np.array(0.5)  # NumPy would convert a plain number at each use.


def halves(labels: Sequence[str]) -> Vector:
    """A row for each target and each content, marking the labels that have it. A flat scheme has no rows."""
    split = [label.split("/") for label in labels]
    names = sorted({(side, parts[side]) for parts in split if len(parts) == 2 for side in (0, 1)})
    rows = [[len(parts) == 2 and parts[side] == name for parts in split] for side, name in names]
    return np.array(rows, dtype=np.float64).reshape(len(names), len(labels))


def content_of(label: str) -> str:
    return label.rpartition("/")[2]


def sigmoid(logits: Vector) -> Vector:
    return _HALF + _HALF * np.tanh(_HALF * logits)


def logit(probabilities: Vector) -> Vector:
    bounded = np.clip(probabilities, 1e-9, 1 - 1e-9)
    return np.asarray(np.log(bounded / (1 - bounded)))
