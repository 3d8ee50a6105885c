"""The experiment of Ueda et al.: labelling the current utterance, and forecasting the next."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from planner.baselines import by_frequency
from planner.metrics import Pairs, calibration_error
from planner.race import quarter_of
from planner.training.examples import Script, gather
from planner.training.noise import spoil
from replay.experiments.jobs import run_jobs
from replay.experiments.label_trials import BASELINES, CONTEXT_ROWS, REPEAT, Trial, run_trial
from replay.experiments.report import Figure, Figures, Report, Spread
from replay.experiments.splits import Protocol, Split
from streams.corpus import Recording
from streams.corpus.folds import folds
from streams.tally import Tally

T = TypeVar("T")
METHODS = ("bilstm", "fast", "encoder")


def labels_experiment(
    protocol: Protocol,
    methods: Sequence[str] = METHODS,
    *,
    models: Sequence[str] = (),
    by_utterance: bool = False,
    noise: bool = False,
    jobs: int = 1,
) -> Report:
    """`models` are measured as they are, beside the `methods` trained on each split."""
    protocol = protocol.needing("labels", Recording.labels)
    splits, method = _by_utterance(protocol) if by_utterance else protocol.splits_for(methods)
    if noise:
        splits = [split._replace(test=[_spoilt(recording, split.seed) for recording in split.test]) for split in splits]
    rows = [BASELINES, *(row for name in methods for row in (name, *(CONTEXT_ROWS if name == "bilstm" else ())))]
    plan = [(row, split, None) for row in rows for split in splits] + [
        (m, split, m) for m in models for split in splits
    ]
    trials = list(zip((split.seed for _, split, _ in plan), run_jobs(run_trial, plan, jobs, "Trials"), strict=True))

    current, taught, live = (
        _pooled(trials, part) for part in (lambda t: t.current, lambda t: t.taught, lambda t: t.live)
    )
    forecasts = {name: _scores(taught.get(name, [])) | _scores(live.get(name, []), "Live ") for name in taught | live}
    timing = {
        name: {"Error": Spread.of(map(fmean, seeds))} for name, seeds in _pooled(trials, lambda t: t.timing).items()
    }
    confidence = _pooled(trials, lambda t: t.confidence)
    tested = protocol.test or protocol.corpus
    count = sum(len(recording.labels()) for recording in tested)
    return Report(
        f"{method} Micro-averages over {count:,} labelled utterances{', with simulated recogniser errors' * noise}.",
        [
            Figures(
                "current", "The current utterance", {n: _scores(s) for n, s in current.items()}, ["F"], _CURRENT_NOTE
            ),
            Figures("next", "The next utterance", forecasts, ["F", "Live F"], _NEXT_NOTE),
            Figures("timing", "Mean absolute error of speak_in after an utterance, in seconds", timing),
            Figures(
                "calibration",
                "Expected calibration error of the published label scores",
                {name: {"Error": Spread.of(map(calibration_error, seeds))} for name, seeds in confidence.items()},
            ),
            Figures("per_label", "F for each label of the current utterance", _per_label(current, tested)),
            Figures(
                "shares", "The share of utterances with each label", _shares([*protocol.corpus, *(protocol.test or ())])
            ),
        ],
    )


_CURRENT_NOTE = "Context is the viewpoint, the quarter and the true previous labels."
_NEXT_NOTE = (
    "P, R and F have the true labels as history, as in the paper. Live, the history is the method's own labels."
)


def _by_utterance(protocol: Protocol) -> tuple[list[Split], str]:
    """The paper's folds. Each side hears every utterance, and has the labels of its own only."""
    answers = [(index, *item) for index, recording in enumerate(protocol.corpus) for item in recording.labels().items()]

    def side(indexes: list[int]) -> list[Recording]:
        kept: dict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
        for session, id, labels in (answers[index] for index in indexes):
            kept[session][id] = labels
        return [protocol.corpus[session].with_labels(labels) for session, labels in kept.items()]

    folded = ((seed, fold) for seed in protocol.seeds for fold in folds(range(len(answers)), protocol.folds, seed))
    method = f"{protocol.folds} folds of single utterances, {len(protocol.seeds)} seeds."
    return [Split(seed, *map(side, fold)) for seed, fold in folded], method


def _spoilt(recording: Recording, seed: int) -> Recording:
    chance = random.Random(f"{seed} {recording.name}")
    return recording.edited(lambda said: {"text": spoil(said.text, chance)})


def _pooled(
    trials: Iterable[tuple[int, Trial]], part: Callable[[Trial], Mapping[str, list[T]]]
) -> dict[str, list[list[T]]]:
    """For each row, a list for each seed, with that seed's folds joined."""
    rows: dict[str, dict[int, list[T]]] = defaultdict(lambda: defaultdict(list))
    for seed, trial in trials:
        for name, items in part(trial).items():
            if items:
                rows[name][seed] += items
    return {name: list(seeds.values()) for name, seeds in rows.items()}


def _scores(seeds: Sequence[Pairs], prefix: str = "") -> dict[str, Figure]:
    tallies = [Tally.of(pairs) for pairs in seeds]
    measures = {"P": "precision", "R": "recall", "F": "f1"} if tallies else {}
    return {
        prefix + name: Spread.of(getattr(tally, measure) for tally in tallies) for name, measure in measures.items()
    }


def _per_label(current: Mapping[str, Sequence[Pairs]], tested: Sequence[Recording]) -> dict[str, dict[str, Figure]]:
    counts = Counter(label for recording in tested for labels in recording.labels().values() for label in labels)
    shown = [
        name
        for name in current
        if name not in (REPEAT, *CONTEXT_ROWS.values()) and not name.startswith("Most frequent")
    ]

    def f1(label: str, pairs: Pairs) -> float:
        return Tally.of(({label} & set(predicted), {label} & set(right)) for predicted, right in pairs).f1

    return {
        label: {"Utterances": count, **{name: Spread.of(f1(label, pairs) for pairs in current[name]) for name in shown}}
        for label, count in counts.most_common()
    }


def _shares(recordings: Sequence[Recording]) -> dict[str, dict[str, Figure]]:
    labels = by_frequency(recordings)
    groups: dict[str, list[tuple[str, ...]]] = {
        name: [] for name in ("All", "aerial", "driver", "Q1", "Q2", "Q3", "Q4")
    }
    for example in gather(recordings, [Script.of_truth(labels, recording) for recording in recordings], lambda _: None):
        turn = example.turn
        quarter = None if (number := quarter_of(turn.elapsed)) is None else f"Q{number + 1}"
        for name in filter(None, ("All", turn.viewpoint, quarter)):
            groups[name] += [] if example.truth is None else [example.truth]
    return {
        label: {name: fmean(label in truth for truth in group) for name, group in groups.items() if group}
        for label in labels
    }
