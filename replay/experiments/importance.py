"""The first experiment of Nakayama et al.: which utterances are important."""

from collections import defaultdict
from collections.abc import Sequence

from replay.experiments.jobs import run_jobs
from replay.experiments.report import Figures, Report, Spread
from replay.experiments.splits import Protocol, Split
from streams.corpus import Recording
from summarizer.baselines import best_length, longer_than
from summarizer.meeting import Model, digest_all
from summarizer.metrics import tally_ids
from summarizer.model import load_model
from summarizer.training.pipeline import train_judge
from summarizer.training.svm import FIT_SAMPLE, SEARCH_SAMPLE
from summarizer.training.transcripts import Indifferent

NAMES = {"length": "Length alone", "svm": "SVM", "forest": "Forest"}
_MEASURES = {"Accuracy": "accuracy", "P": "precision", "R": "recall", "F1": "f1"}


def importance_experiment(
    protocol: Protocol, methods: Sequence[str] = ("svm", "forest"), *, models: Sequence[str] = (), jobs: int = 1
) -> Report:
    protocol = protocol.needing("important", Recording.importance, keep_others=True)
    splits, method = protocol.splits_for(methods)
    plan = [(name, split, name in models) for name in ("length", *methods, *models) for split in splits]
    cases: dict[str, dict[int, list[tuple[list[int], dict[int, bool]]]]] = defaultdict(lambda: defaultdict(list))
    for (name, split, _), chosen in zip(plan, run_jobs(_choose, plan, jobs, "Trials"), strict=True):
        cases[name][split.seed] += zip(chosen, map(Recording.importance, split.test), strict=True)
    tallies = {NAMES.get(name, name): list(map(tally_ids, seeds.values())) for name, seeds in cases.items()}
    rows = {
        name: {column: Spread.of(getattr(tally, measure) for tally in seeds) for column, measure in _MEASURES.items()}
        for name, seeds in tallies.items()
    }
    count = tallies[NAMES["length"]][0]
    method += f" The important class, {count.true:,} of {count.cases:,} utterances, with the true topic tags given."
    if "svm" in methods:
        method += (
            f" The SVM's grid search samples at most {SEARCH_SAMPLE:,} training utterances, and its fit {FIT_SAMPLE:,}."
        )
    return Report(method, [Figures("importance", "Important utterances", rows, ["P", "R", "F1"])])


def _choose(name: str, split: Split, is_model: bool) -> list[list[int]]:
    """The ids judged important in each tested meeting."""
    if name == "length" and not is_model:
        length = best_length(split.train)
        return [longer_than(length, recording) for recording in split.test]
    judge = load_model(name).judge if is_model else train_judge(split.train, name, split.seed)
    meetings = (digest_all(recording, Model(judge, Indifferent())) for recording in split.test)
    if name == "svm" and not is_model:  # As in the paper: without the service's filter for back-channels.
        return [
            [id for digest in digests for id, score in digest.importance.items() if score > 0] for digests in meetings
        ]
    return [
        [remark.id for digest in digests if not digest.is_small_talk for remark in digest.important]
        for digests in meetings
    ]
