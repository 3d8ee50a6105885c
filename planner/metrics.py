"""Scoring a commentary's results against the right labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from planner.scheme import content_of
from streams.corpus import Recording
from streams.messages import Label, Plan, Result
from streams.tally import Tally

Labels = tuple[str, ...]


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


def compared(predicted: dict[int, Labels], truth: dict[int, Labels]) -> Iterator[tuple[Sequence[str], Labels]]:
    """Predicted and right labels side by side. Where the right ones have no target, only contents are compared."""
    paired = any("/" in label for labels in truth.values() for label in labels)
    for id, labels in predicted.items():
        if id in truth:
            yield labels if paired else [content_of(label) for label in labels], truth[id]


@dataclass
class Scores:
    labels: Tally = field(default_factory=Tally)
    forecasts: Tally = field(default_factory=Tally)


def score(played: Iterable[tuple[Recording, Iterable[Result]]]) -> Scores:
    scores = Scores()
    for recording, results in played:
        for tally, predicted in zip((scores.labels, scores.forecasts), predictions(results), strict=True):
            for pair in compared(predicted, recording.labels()):
                tally.add(*pair)
    return scores
