"""Predictions that need no model."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from planner.metrics import Labels
from streams.corpus import Recording


def by_frequency(recordings: Iterable[Recording]) -> Labels:
    """The right labels of these recordings, commonest first."""
    counts = Counter(label for recording in recordings for labels in recording.labels().values() for label in labels)
    return tuple(label for label, _ in counts.most_common())


def repeated(labels: dict[int, Labels]) -> dict[int, Labels]:
    """For each of these utterances but the first, the labels of the one before it."""
    return {id: labels[before] for before, id in pairwise(labels)}
