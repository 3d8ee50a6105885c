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


def repeated(recording: Recording, labels: dict[int, Labels]) -> dict[int, Labels]:
    """For each utterance but the first: the given labels of the last one before it, skipping unannotated ones."""
    forecasts = {}
    last: Labels = ()
    annotated = recording.labels()
    for before, id in pairwise(recording.utterances()):
        if before in annotated:
            last = labels.get(before, ())
        if id in labels:
            forecasts[id] = last
    return forecasts
