"""One method trained on one split, and what it then predicted. Predictions come first, answers afterwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from planner.baselines import by_frequency, repeated
from planner.commentary import Model
from planner.metrics import Labels, Pairs, after_first, predictions, side_by_side, timing_errors
from planner.model import load_model, open_session
from planner.training.examples import Script, gather
from planner.training.pipeline import scheme, train
from replay.experiments.splits import Split
from streams.corpus import Recording
from streams.messages import Label, Result
from streams.text.pretrained import passing_cache

BASELINES = "baselines"
NAMES = {"bilstm": "BiLSTM", "fast": "Fast", "encoder": "Encoder"}
CONTEXT_ROWS = {"bilstm+context": "BiLSTM: text, context", "bilstm+previous": "BiLSTM: text, context, previous text"}
REPEAT = "Repeat the last labels"


@dataclass
class Trial:
    """Each of its parts is keyed by the name of a table row."""

    current: dict[str, Pairs] = field(default_factory=dict)
    taught: dict[str, Pairs] = field(default_factory=dict)
    live: dict[str, Pairs] = field(default_factory=dict)
    timing: dict[str, list[float]] = field(default_factory=dict)
    confidence: dict[str, list[tuple[float, bool]]] = field(default_factory=dict)


def run_trial(method: str, split: Split, model: str | None = None) -> Trial:
    """With a `model`, that is measured in place of one trained on the split."""
    if method == BASELINES:
        return _baselines(split)
    if method in CONTEXT_ROWS:
        return _bilstm_with_context(method, split)
    if model:
        return _measure(method, load_model(model, fall_back=False), split.test)
    with passing_cache():
        trial = _measure(NAMES[method], train(split.train, method, seed=split.seed).model, split.test)
    if method == "bilstm":
        trial.current = {"BiLSTM: text": trial.current[NAMES[method]]}
    return trial


def _play(model: Model, recording: Recording) -> list[Result]:
    return open_session(recording.name, model).run(recording.messages())


def _measure(name: str, model: Model, test: Sequence[Recording]) -> Trial:
    played = [_play(model, recording) for recording in test]
    labels, forecasts = zip(*map(predictions, played), strict=True)
    trial = Trial(current={name: side_by_side(test, labels)})
    trial.live = {
        f"{REPEAT}, by {name}": side_by_side(test, map(repeated, test, labels)),
        name: side_by_side(test, forecasts),
    }
    if model.timer:
        trial.timing[name] = [error for pair in zip(test, played, strict=True) for error in timing_errors(*pair)]
    known = model.labeller.decision.labels
    if not set(known).isdisjoint(by_frequency(test)):
        taught = (_play(replace(model, labeller=Script.of_truth(known, r)), r) for r in test)
        trial.taught[name] = side_by_side(test, (predictions(results)[1] for results in taught))
        trial.confidence[name] = [
            (probability, label in truth[result.id])
            for truth, results in zip(map(Recording.labels, test), played, strict=True)
            for result in results
            if isinstance(result, Label) and result.id in truth
            for label, probability in result.scores.items()
        ]
    return trial


def _bilstm_with_context(method: str, split: Split) -> Trial:
    from planner.bilstm import EVERYTHING, TEXT_AND_CONTEXT
    from planner.training.bilstm import train_network

    labels = scheme(split.train)
    inputs = TEXT_AND_CONTEXT if method == "bilstm+context" else EVERYTHING
    labeller, _ = train_network(split.train, labels, inputs, split.seed)
    predicted: list[dict[int, Labels]] = [{} for _ in split.test]
    for example in gather(split.test, [Script.of_truth(labels, recording) for recording in split.test], lambda _: None):
        probabilities = labeller.probabilities(example.turn, example.earlier)
        predicted[example.session][example.turn.id] = labeller.decision.apply(probabilities)[0]
    return Trial(current={CONTEXT_ROWS[method]: side_by_side(split.test, predicted)})


def _baselines(split: Split) -> Trial:
    commonest, test, trial = by_frequency(split.train), split.test, Trial()
    for k in (1, 2, 3, None):
        name = f"Most frequent, k = {k or 'true number'}"
        guesses = [{id: commonest[: k or len(right)] for id, right in r.labels().items()} for r in test]
        trial.current[name] = side_by_side(test, guesses)
        trial.taught[name] = side_by_side(test, map(after_first, test, guesses))
        if k:
            trial.live[name] = trial.taught[name]
    trial.current[REPEAT] = trial.taught[REPEAT] = side_by_side(test, (repeated(r, r.labels()) for r in test))
    for name, from_end in (("Median gap", False), ("Its own length and the median pause", True)):
        if (learnt := _gaps(split.train, from_end)) and (tested := _gaps(test, from_end)):
            usual = median(learnt)
            trial.timing[name] = [abs(gap - usual) for gap in tested]
    return trial


def _gaps(recordings: Iterable[Recording], from_end: bool) -> list[float]:
    pairs = (pair for recording in recordings for pair in pairwise(recording.utterances().values()))
    times = ((before.end if from_end else before.t, after.t) for before, after in pairs)
    return [after - before for before, after in times if before is not None and after is not None]
