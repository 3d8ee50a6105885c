"""Fitting a forest, with a wording model stacked under it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from streams.corpus.folds import folds
from summarizer.forest import Forest, Vector
from summarizer.reading import LIGHT_WORDS, Reading
from summarizer.windows import Blocks
from summarizer.wording import Wording, phrasing

FEWEST_WORDED = 2_000
"""A language gets a wording model from this many examples on."""


@dataclass(frozen=True)
class Run:
    """Consecutive utterances of one meeting. `truth` is 1, 0, or NaN where it is not known."""

    meeting: str
    readings: Sequence[Reading]
    blocks: Blocks
    truth: Vector


def general_words(corpora: Sequence[Sequence[Reading]]) -> frozenset[str]:
    """The content words that no one corpus uses far more than the others. One corpus alone cannot show that."""
    counts = [Counter(word for reading in readings for word in reading.content) for readings in corpora]
    counts = [count for count in counts if count.total() > 20_000]
    totals = [count.total() for count in counts]

    def is_general(word: str) -> bool:
        rates = sorted(count[word] / total for count, total in zip(counts, totals, strict=True))
        return rates[-1] > 3e-5 and rates[-1] < 4 * rates[-2]

    return LIGHT_WORDS.union(filter(is_general, set().union(*counts)) if len(counts) > 1 else ())


def fit_wording(
    runs: Sequence[Run], general: frozenset[str], strength: float, seed: int
) -> tuple[Wording, list[Vector]]:
    """The wording model, and each run's scores from a model that did not see its meeting."""
    readings = [reading for run in runs for reading in run.readings]
    truth = np.concatenate([run.truth for run in runs])
    counts = Counter(reading.language for reading, right in zip(readings, truth, strict=True) if not np.isnan(right))
    languages = sorted(language for language, count in counts.items() if count >= FEWEST_WORDED)
    speaks = np.array([reading.language in languages for reading in readings])
    usable = speaks & ~np.isnan(truth)
    scores, weights = np.full(len(readings), nan), {}
    if languages:
        vectoriser = CountVectorizer(analyzer=lambda reading: phrasing(reading, general), min_df=8)
        rows = vectoriser.fit_transform(readings).astype(np.float64)

        def fit(indexes: NDArray[np.intp]) -> Vector:
            indexes = indexes[usable[indexes]]
            if len(set(truth[indexes])) < 2:
                return np.zeros(rows.shape[1])
            model = LogisticRegression(C=strength, solver="liblinear", intercept_scaling=10, random_state=seed)
            return np.asarray(model.fit(rows[indexes], truth[indexes]).coef_[0].round(3))

        for known, unseen in folds([run.meeting for run in runs for _ in run.readings], 5, seed):
            scores[unseen] = rows[unseen] @ fit(np.array(known, dtype=np.intp))
        pairs = zip(vectoriser.get_feature_names_out().tolist(), fit(np.arange(len(readings))).tolist(), strict=True)
        weights = {phrase: weight for phrase, weight in pairs if weight}
    ends = np.cumsum([len(run.readings) for run in runs])[:-1]
    return Wording(languages, general, weights), np.split(np.where(speaks, scores, nan), ends)


def stack(
    runs: Sequence[Run], scores: Sequence[Vector], columns: Callable[[Vector], Vector], seed: int
) -> tuple[Vector, Vector]:
    """The rows and answers to learn from: each example as it is, and again with some of its blocks unknown."""
    truth = np.concatenate([run.truth for run in runs])
    blocks = [np.vstack(block) for block in zip(*(run.blocks for run in runs), strict=True)]
    blocks.append(np.vstack([columns(each) for each in scores]))
    chance = np.random.default_rng(seed)
    masked = [
        np.where(chance.random((len(truth), 1)) < share, nan, block)
        for block, share in zip(blocks, (0, 0.5, 0.3, 0.7), strict=True)
    ]
    known = np.tile(~np.isnan(truth), 2)
    return np.vstack([np.hstack(blocks), np.hstack(masked)])[known], np.tile(truth, 2)[known]


def fit_forest(rows: Vector, truth: Vector, seed: int, *, trees: int, rate: float, smallest_leaf: int) -> Forest:
    rows = np.where(np.isnan(rows).all(axis=0), 0, rows)  # scikit-learn cannot bin a column that is never known.
    model = HistGradientBoostingClassifier(
        learning_rate=rate,
        max_iter=trees,
        max_depth=6,
        max_leaf_nodes=24,
        min_samples_leaf=max(min(smallest_leaf, len(rows) // 40), 2),
        l2_regularization=10,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    return to_forest(model.fit(rows, truth))


def to_forest(model: HistGradientBoostingClassifier) -> Forest:
    """scikit-learn has no public way to read these trees, so a test checks that the copy predicts the same."""
    trees = [tree.nodes for (tree,) in model._predictors]
    nodes = np.concatenate(trees)
    roots = np.cumsum([0, *map(len, trees[:-1])])
    offsets, leaf = np.repeat(roots, list(map(len, trees))), nodes["is_leaf"].astype(bool)
    children = [np.where(leaf, np.arange(len(nodes)), nodes[side] + offsets) for side in ("left", "right")]
    return Forest(
        roots=roots.astype(np.int32),
        feature=nodes["feature_idx"].astype(np.int32),
        threshold=nodes["num_threshold"].copy(),
        missing_right=~nodes["missing_go_to_left"].astype(bool),
        children=np.column_stack(children).ravel().astype(np.int32),
        value=nodes["value"].copy(),
        depth=np.array([max(nodes["depth"].max(), 1)], dtype=np.int32),
        bias=model._baseline_prediction.ravel().astype(np.float64),
    )
