"""Training from end to end: the labeller, then the forecaster and timer on what it outputs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from planner.baselines import by_frequency, repeated
from planner.commentary import Model
from planner.forecaster import LinearForecaster
from planner.metrics import Labels
from planner.model import METHODS, method_of
from planner.training.examples import Example, Outcome, Script, gather, listeners
from planner.training.forecaster import train_forecaster
from planner.training.timer import train_timer
from streams.corpus import Recording
from streams.errors import CorpusError, ModelError
from streams.messages import Utterance
from streams.progress import track
from streams.tally import Tally

FEWEST = 50
MOST_LABELS = 200


@dataclass(frozen=True)
class Trained:
    """A model, with its held-out scores and those of the baselines, by name."""

    model: Model
    label_scores: dict[str, Tally]
    forecast_scores: dict[str, Tally]


def train(
    recordings: Iterable[Recording], method: str | None = None, *, base: Model | None = None, seed: int = 0
) -> Trained:
    """Learns the recordings' labels, whatever their scheme. Lines without labels serve as context.

    With a `base` it continues from that model, by that model's method. If then nothing is labelled, the base's own
    labels are taken as right, and only the forecast and its timing are fitted.
    """
    recordings = list(recordings)
    if base and method not in (None, method_of(base)):
        raise ModelError(f"The model to continue from uses --method {method_of(base)}, not {method}.")
    method = method_of(base) if base else method or METHODS[0]
    if method not in METHODS:
        raise ModelError(f"There is no training method {method!r}: use {', '.join(METHODS)}.")
    if base and not by_frequency(recordings):
        return _adapt(recordings, base, seed)
    labels = _scheme(recordings, base)
    examples = gather(recordings, [Script.of_truth(labels, recording) for recording in recordings], lambda _: None)
    module = import_module(f"planner.training.{method}")
    labeller, labelled = module.train_labeller(examples, labels, seed, base and base.labeller)
    scripts = labelled.scripts(len(recordings))
    forecaster, forecast = train_forecaster(recordings, scripts, seed, _forecaster_of(base))
    timer = train_timer(recordings, scripts, seed) or (base.timer if base else None)
    model = Model(labeller, forecaster, timer, listeners(recordings))
    own = labelled.chosen(len(recordings))
    return Trained(model, _scores(recordings, own), _forecast_scores(recordings, forecast, own))


def _forecaster_of(base: Model | None) -> LinearForecaster | None:
    return base.forecaster if base and isinstance(base.forecaster, LinearForecaster) else None


def _scheme(recordings: Sequence[Recording], base: Model | None) -> list[str]:
    """The labels to learn, with a base's first."""
    answers = [labels for recording in recordings for labels in recording.labels().values()]
    found = sorted(by_frequency(recordings))
    known = list(base.labeller.decision.labels) if base else []
    if len(answers) < FEWEST:
        raise CorpusError(
            f"Training needs at least {FEWEST} utterances with `labels`, and a few hundred to do well; "
            f"the corpus has {len(answers)}."
        )
    if len(Counter(map(frozenset, answers))) < 2 or len({*found, *known}) < 2:
        raise CorpusError(
            f"Training needs at least two different labels; the corpus has only {', '.join(found) or 'none'}."
        )
    if len(found) > MOST_LABELS:
        raise CorpusError(f"The corpus has {len(found):,} different labels; the limit is {MOST_LABELS}.")
    if known and set(known).isdisjoint(found):
        raise CorpusError(f"The corpus's labels, such as {found[0]}, are not the model's: train without --from.")
    return known + [label for label in found if label not in known]


def _adapt(recordings: Sequence[Recording], base: Model, seed: int) -> Trained:
    decision = base.labeller.decision
    examples: Sequence[Example[object]] = gather(recordings, [Script(decision, {})] * len(recordings), lambda _: None)
    if len(examples) < FEWEST:
        raise CorpusError(f"Fitting the forecast needs at least {FEWEST} utterances; the corpus has {len(examples)}.")
    probabilities = [base.labeller.probabilities(e.turn, e.previous) for e in track(examples, "Labelling")]
    labelled = Outcome(examples, decision, np.array(probabilities))
    own, scripts = labelled.chosen(len(recordings)), labelled.scripts(len(recordings))
    recordings = [_with_labels(recording, labels) for recording, labels in zip(recordings, own, strict=True)]
    forecaster, forecast = train_forecaster(recordings, scripts, seed, _forecaster_of(base))
    model = replace(base, forecaster=forecaster, timer=train_timer(recordings, scripts, seed) or base.timer)
    return Trained(model, {}, _forecast_scores(recordings, forecast, own))


def _with_labels(recording: Recording, labels: dict[int, Labels]) -> Recording:
    lines = [
        replace(line, labels=labels[line.message.id])
        if isinstance(line.message, Utterance) and line.message.id in labels
        else line
        for line in recording.lines
    ]
    return replace(recording, lines=tuple(lines))


def _forecast_scores(
    recordings: Sequence[Recording], forecast: Outcome, own: list[dict[int, Labels]]
) -> dict[str, Tally]:
    chosen = forecast.chosen(len(recordings))
    for forecasts, labels in zip(chosen, own, strict=True):
        forecasts.pop(next(iter(labels), 0), None)  # A session's first utterance has no forecast.
    scores = _scores(recordings, chosen)
    last = [
        repeated({id: labels[id] for id in recording.labels()})
        for recording, labels in zip(recordings, own, strict=True)
    ]
    return scores | {"Repeat the last labels": _tally(recordings, last)}


def _scores(recordings: Sequence[Recording], predicted: list[dict[int, Labels]]) -> dict[str, Tally]:
    commonest = by_frequency(recordings)
    scores = {"This model": _tally(recordings, predicted)}
    for k in (1, 2, 3)[: len(commonest)]:
        scores[f"Most frequent, k = {k}"] = _tally(recordings, [dict.fromkeys(ids, commonest[:k]) for ids in predicted])
    return scores


def _tally(recordings: Sequence[Recording], predicted: list[dict[int, Labels]]) -> Tally:
    tally = Tally()
    for recording, labels in zip(recordings, predicted, strict=True):
        for id, right in recording.labels().items():
            if id in labels:
                tally.add(labels[id], right)
    return tally
