"""Training from end to end: the labeller, then the forecaster and timer on what it outputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from planner.baselines import by_frequency, repeated
from planner.commentary import Forecaster, Labeller, Model
from planner.decision import ENOUGH
from planner.forecaster import LinearForecaster
from planner.in_context import InContext, text_labeller
from planner.metrics import Labels, after_first, side_by_side
from planner.parts import name_of
from planner.training.examples import Outcome, Script, gather, listeners
from planner.training.forecaster import train_forecaster
from planner.training.in_context import put_in_context
from planner.training.timer import train_timer
from streams.corpus import Recording
from streams.errors import CorpusError, ModelError
from streams.progress import track
from streams.tally import Tally

METHODS = ("encoder", "fast", "bilstm")
FEWEST = 50
MOST_LABELS = 200


@dataclass(frozen=True)
class Trained:
    """A model, with its held-out scores and those of the baselines, by name."""

    model: Model
    label_scores: dict[str, Tally]
    forecast_scores: dict[str, Tally]


def train(
    recordings: Iterable[Recording],
    method: str | None = None,
    *,
    base: Model | None = None,
    encoder: str | None = None,
    seed: int = 0,
) -> Trained:
    """Learns the recordings' labels, whatever their scheme. Lines without labels serve as context.

    `encoder` names another pretrained encoder to start from, on the hub or in a folder. With a `base`, training
    continues from that model, by that model's method. If then nothing is labelled, the base's own labels are taken
    as right, and only the forecast and its timing are fitted.
    """
    recordings = list(recordings)
    method = _method(method, base, encoder)
    if base and not by_frequency(recordings):
        return _adapt(recordings, base, seed)
    labels = scheme(recordings, base)
    scripts = [Script.of_truth(labels, recording) for recording in recordings]
    labeller: Labeller
    forecaster: Forecaster
    if method == "bilstm":
        from planner.training.bilstm import train_pair

        (labeller, labelled), (forecaster, forecast) = train_pair(recordings, labels, seed)
    else:
        examples = gather(recordings, scripts, lambda _: None)
        start = text_labeller(base.labeller) if base else None
        options = {"encoder": encoder} if method == "encoder" else {}
        labeller, labelled = import_module(f"planner.training.{method}").train_labeller(
            examples, labels, seed, start, **options
        )
        kept = base.labeller if base and sum(len(r.labels()) for r in recordings) < ENOUGH else None
        if kept is None:
            labeller, labelled = put_in_context(labeller, labelled, recordings)
        elif isinstance(kept, InContext) and list(kept.decision.labels) == labels:
            labeller = replace(kept, inner=labeller)
        scripts = labelled.scripts(len(recordings))
        forecaster, forecast = train_forecaster(recordings, scripts, seed, _forecaster_of(base))
    timer = train_timer(recordings, scripts, seed) or (base.timer if base else None)
    model = Model(labeller, forecaster, timer, listeners(recordings))
    own = labelled.chosen(len(recordings))
    return Trained(model, _scores(recordings, own), _forecast_scores(recordings, forecast, own))


def _method(method: str | None, base: Model | None, encoder: str | None) -> str:
    if base:
        theirs = name_of(text_labeller(base.labeller))
        if theirs == "bilstm":
            raise ModelError("Training cannot continue from a BiLSTM, whose vocabulary is fixed.")
        if encoder or method not in (None, theirs):
            raise ModelError(f"The model to continue from decides the method ({theirs}) and the encoder.")
        return theirs
    if method not in (None, *METHODS):
        raise ModelError(f"There is no training method {method!r}: use {', '.join(METHODS)}.")
    if encoder and method not in (None, "encoder"):
        raise ModelError(f"The method {method} uses no pretrained encoder.")
    return method or "encoder"


def _forecaster_of(base: Model | None) -> LinearForecaster | None:
    return base.forecaster if base and isinstance(base.forecaster, LinearForecaster) else None


def scheme(recordings: Sequence[Recording], base: Model | None = None) -> list[str]:
    """The labels to learn, with a base's first."""
    answers = [labels for recording in recordings for labels in recording.labels().values()]
    found = sorted(by_frequency(recordings))
    known = list(base.labeller.decision.labels) if base else []
    if len(answers) < FEWEST:
        raise CorpusError(
            f"Training needs at least {FEWEST} utterances with `labels`, and a few hundred to do well; "
            f"the corpus has {len(answers)}."
        )
    if len(set(map(frozenset, answers))) < 2 or len({*found, *known}) < 2:
        raise CorpusError(
            f"Training needs at least two different labels; the corpus has only {', '.join(found) or 'none'}."
        )
    if len(found) > MOST_LABELS:
        raise CorpusError(f"The corpus has {len(found):,} different labels; the limit is {MOST_LABELS}.")
    if known and set(known).isdisjoint(found):
        raise CorpusError(f"The corpus's labels, such as {found[0]}, are not the model's: train without --from.")
    return known + [label for label in found if label not in known]


def _adapt(recordings: Sequence[Recording], base: Model, seed: int) -> Trained:
    if (count := sum(len(recording.utterances()) for recording in recordings)) < FEWEST:
        raise CorpusError(f"Fitting the forecast needs at least {FEWEST} utterances; the corpus has {count}.")
    examples = gather(recordings, (base.labeller for _ in track(recordings, "Labelling")), lambda _: None)
    labelled = Outcome(examples, base.labeller.decision, np.array([example.probabilities for example in examples]))
    own, scripts = labelled.chosen(len(recordings)), labelled.scripts(len(recordings))
    recordings = [
        recording.with_labels(
            {id: own[index][id] for id, said in recording.utterances().items() if said.speaker not in base.listeners}
        )
        for index, recording in enumerate(recordings)
    ]
    forecaster, forecast = train_forecaster(recordings, scripts, seed, _forecaster_of(base))
    model = replace(base, forecaster=forecaster, timer=train_timer(recordings, scripts, seed) or base.timer)
    return Trained(model, {}, _forecast_scores(recordings, forecast, own))


def _forecast_scores(
    recordings: Sequence[Recording], forecast: Outcome, own: list[dict[int, Labels]]
) -> dict[str, Tally]:
    scores = _scores(recordings, list(map(after_first, recordings, forecast.chosen(len(recordings)))))
    last = [repeated(recording, labels) for recording, labels in zip(recordings, own, strict=True)]
    return scores | {"Repeat the last labels": _tally(recordings, last)}


def _scores(recordings: Sequence[Recording], predicted: list[dict[int, Labels]]) -> dict[str, Tally]:
    commonest = by_frequency(recordings)
    scores = {"This model": _tally(recordings, predicted)}
    for k in (1, 2, 3)[: len(commonest)]:
        scores[f"Most frequent, k = {k}"] = _tally(recordings, [dict.fromkeys(ids, commonest[:k]) for ids in predicted])
    return scores


def _tally(recordings: Sequence[Recording], predicted: list[dict[int, Labels]]) -> Tally:
    return Tally.of(side_by_side(recordings, predicted))
