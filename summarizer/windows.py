"""Features over a run of utterances. Each feature is a row, so that one array operation serves them all."""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from summarizer.forest import Vector

Places = NDArray[np.intp]


class Blocks(NamedTuple):
    """Features by what they need. A block is NaN where a transcript lacks that, and training practises without each."""

    text: Vector
    time: Vector
    speakers: Vector


def shifted(rows: Vector, steps: Places, places: Places) -> Vector:
    """For each row, and then each step, its value that far on from each place, or NaN past either end."""
    padded = np.full((len(rows), rows.shape[1] + 2), nan)
    padded[:, 1:-1] = rows
    return padded.take(steps[:, None] + 1 + places, axis=1, mode="clip").reshape(-1, len(places))


def totals(rows: Vector, spans: Places, places: Places) -> Vector:
    """By row, span and place: the sum from the span's start up to its stop, both counted from the place."""
    sums = np.zeros((len(rows), rows.shape[1] + 1))
    rows.cumsum(axis=1, out=sums[:, 1:])
    ends = sums.take(spans.T[:, :, None] + places, axis=1, mode="clip")
    return np.asarray(ends[:, 1] - ends[:, 0])


def around(rows: Vector, spans: Places, places: Places) -> Vector:
    """For each row, and then each span, its mean over the span from each place, or NaN where that holds nothing."""
    sums = totals(np.concatenate((rows, np.ones((1, rows.shape[1])))), spans, places)
    return np.asarray(sums[:-1] / np.where(sums[-1], sums[-1], nan)).reshape(-1, len(places))
