"""Scoring a commentary's results against the right labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from planner.scheme import content_of
from streams.corpus import Recording
from streams.messages import Label, Plan, Result
from streams.tally import Tally

Labels = tuple[str, ...]
Pairs = list[tuple[Labels, Labels]]


def predictions(results: Iterable[Result]) -> tuple[dict[int, Labels], dict[int, Labels]]:
    """By id: each utterance's final labels, and the last plan before it. A session's first has no forecast."""
    labels: dict[int, Labels] = {}
    forecasts: dict[int, Labels] = {}
    plan: Labels = ()
    for result in results:
        if isinstance(result, Plan):
            plan = result.labels
        elif isinstance(result, Label):
            if labels and result.id not in labels:
                forecasts[result.id] = plan
            labels[result.id] = result.labels
    return labels, forecasts


def after_first(recording: Recording, predicted: dict[int, Labels]) -> dict[int, Labels]:
    """The predictions that count as forecasts: a session's first utterance has none."""
    first = next(iter(recording.utterances()), None)
    return {id: labels for id, labels in predicted.items() if id != first}


def side_by_side(recordings: Iterable[Recording], predicted: Iterable[dict[int, Labels]]) -> Pairs:
    """Predicted and right labels for each annotated utterance. Where no right one has a target, contents alone."""
    pairs = []
    for recording, guesses in zip(recordings, predicted, strict=True):
        truth = recording.labels()
        paired = any("/" in label for labels in truth.values() for label in labels)
        for id in (id for id in guesses if id in truth):
            pairs.append((guesses[id] if paired else tuple(map(content_of, guesses[id])), truth[id]))
    return pairs


@dataclass
class Scores:
    labels: Tally = field(default_factory=Tally)
    forecasts: Tally = field(default_factory=Tally)


def score(played: Iterable[tuple[Recording, Iterable[Result]]]) -> Scores:
    scores = Scores()
    for recording, results in played:
        for tally, predicted in zip((scores.labels, scores.forecasts), predictions(results), strict=True):
            for pair in side_by_side([recording], [predicted]):
                tally.add(*pair)
    return scores


def timing_errors(recording: Recording, results: Iterable[Result]) -> list[float]:
    """How many seconds out `speak_in` was, in each plan that directly follows an utterance."""
    waits: dict[int | None, float | None] = {}
    for result in results:
        if isinstance(result, Plan):
            waits.setdefault(result.after, result.speak_in)
    return [
        abs(after.t - before.t - wait)
        for before, after in pairwise(recording.utterances().values())
        if before.t is not None and after.t is not None and (wait := waits.get(before.id)) is not None
    ]


def calibration_error(claims: Sequence[tuple[float, bool]]) -> float:
    """How far probabilities are from how often they came true, averaged over ten bins by their size."""
    surplus = [0.0] * 10
    for probability, came_true in claims:
        surplus[min(int(10 * probability), 9)] += probability - came_true
    return sum(map(abs, surplus)) / len(claims)
