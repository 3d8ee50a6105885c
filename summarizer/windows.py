"""Columns of features over a run of utterances."""

from math import nan
from typing import NamedTuple

import numpy as np

from summarizer.forest import Vector


class Blocks(NamedTuple):
    """Features by what they need. A block is NaN where a transcript lacks that, and training practises without each."""

    text: Vector
    time: Vector
    speakers: Vector


def or_nan(value: float | None) -> float:
    return nan if value is None else value


def shifted(column: Vector, step: int) -> Vector:
    """The value `step` places on, or NaN past either end."""
    padding = np.full(abs(step), nan)
    return np.concatenate((column, padding))[step:] if step >= 0 else np.concatenate((padding, column))[:step]


def around(column: Vector, start: int, stop: int) -> Vector:
    """The mean of the places from `start` up to `stop`, counted from each place, or NaN where there are none."""
    sums, place = np.concatenate(([0], column.cumsum())), np.arange(len(column))
    low, high = (np.minimum(np.maximum(place + offset, 0), len(column)) for offset in (start, stop))
    return np.asarray((sums[high] - sums[low]) / np.where(high > low, high - low, nan))
