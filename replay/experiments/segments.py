"""Finding topic boundaries with the tags hidden."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from replay.experiments.jobs import run_jobs
from replay.experiments.report import Figure, Figures, Report, Spread
from replay.experiments.splits import Protocol, Split
from streams.corpus import Recording
from summarizer.meeting import Model, digest_all
from summarizer.metrics import pk, true_starts
from summarizer.model import load_model
from summarizer.training.pipeline import train_boundaries
from summarizer.training.transcripts import Indifferent

Starts = list[bool]
_HIDDEN = {"": ("topic", "tags"), ", without times or speakers": ("topic", "tags", "t", "end", "speaker")}


def segments_experiment(
    protocol: Protocol, *, models: Sequence[str] = (), granularity: float = 1.0, jobs: int = 1
) -> Report:
    """Measures the `models` or, with none, a segmenter trained on each split."""
    protocol = protocol.needing("topic", lambda recording: any(true_starts(recording)))
    splits, method = protocol.splits_for([] if models else ["forest"])
    measured: list[str | None] = [*models] or [None]
    plan = [(model, split, granularity) for model in measured for split in splits]
    cases: dict[str, dict[int, list[tuple[Starts, Starts]]]] = defaultdict(lambda: defaultdict(list))
    for split in splits:
        cases["No boundaries"][split.seed] += [(true, [False] * len(true)) for true in map(true_starts, split.test)]
    for (_, split, _), found in zip(plan, run_jobs(_find, plan, jobs, "Trials"), strict=True):
        for name, starts in found.items():
            cases[name][split.seed] += zip(map(true_starts, split.test), starts, strict=True)
    rows: dict[str, dict[str, Figure]] = {
        name: {
            "Pk": Spread.of(fmean(pk(*pair) for pair in pairs) for pairs in seeds.values()),
            "Segments found": Spread.of(fmean(sum(found) + 1 for _, found in pairs) for pairs in seeds.values()),
            "True": Spread.of(fmean(sum(true) + 1 for true, _ in pairs) for pairs in seeds.values()),
        }
        for name, seeds in cases.items()
    }
    method += " Means over the meetings that have a boundary; k is half a meeting's mean segment length."
    return Report(method, [Figures("segments", "Topic boundaries (lower Pk is better)", rows, ["Pk"])])


def _find(model: str | None, split: Split, granularity: float) -> dict[str, list[Starts]]:
    scorer = load_model(model).boundaries if model else train_boundaries(split.train, split.seed)

    def starts(recording: Recording, hidden: Sequence[str]) -> Starts:
        digests = digest_all(
            recording.edited(lambda _: dict.fromkeys(hidden)), Model(Indifferent(), scorer), granularity
        )
        return [index == 0 and digest.number > 1 for digest in digests for index in range(len(digest.remarks))]

    return {
        f"{model or 'Forest'}{variant}": [starts(recording, hidden) for recording in split.test]
        for variant, hidden in _HIDDEN.items()
    }
