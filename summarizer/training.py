"""Fitting the SVM of Nakayama et al."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from os import cpu_count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from sklearn.svm import SVC

from streams.corpus import Recording
from streams.corpus.folds import folds
from streams.errors import CorpusError
from streams.progress import track
from streams.session import Session
from summarizer.meeting import Meeting
from summarizer.remark import Remark
from summarizer.svm import Svm, features

SEARCH_SAMPLE = 6_000
FIT_SAMPLE = 20_000
"""An RBF SVM's training time grows with the square of its examples, so larger corpora are sampled."""
FEWEST = 10


class Setting(NamedTuple):
    c: float
    gamma: float
    standardised: bool


GRID = [Setting(*values) for values in product((1, 10, 100), (1e-4, 1e-3, 1e-2), (False, True))]


class _Collector:
    """A judge that only notes what it is asked, so training sees exactly what the service would."""

    def __init__(self) -> None:
        self.rows: dict[int, NDArray[np.float64]] = {}

    def scores(self, segment: Sequence[Remark]) -> NDArray[np.float64]:
        self.rows.update(zip((remark.id for remark in segment), features(segment), strict=True))
        return np.zeros(len(segment))


def train(recordings: Iterable[Recording], seed: int = 0) -> Svm:
    """Chooses C and gamma by a grid search over folds of whole meetings, then fits on all of them."""
    rows, truth, meetings = _examples(list(recordings))
    if min(truth.sum(), (~truth).sum()) < FEWEST:
        raise CorpusError(
            f"Training needs at least {FEWEST} utterances with `important: true` and as many with false; "
            f"the corpus has {truth.sum()} and {(~truth).sum()}."
        )
    order = np.random.default_rng(seed).permutation(len(rows))
    search, fit = order[:SEARCH_SAMPLE], order[:FIT_SAMPLE]
    groups = meetings[search] if meetings.any() else search
    return _fit(rows[fit], truth[fit], _search(rows[search], truth[search], groups.tolist(), seed))


def _examples(recordings: Sequence[Recording]) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.int_]]:
    rows, truth, meetings = [], [], []
    for number, recording in enumerate(track([r for r in recordings if r.importance()], "Reading meetings")):
        collector = _Collector()
        Session(recording.name, Meeting(collector)).run(recording.messages())
        for id, important in recording.importance().items():
            if id in collector.rows:
                rows.append(collector.rows[id])
                truth.append(important)
                meetings.append(number)
    return np.array(rows), np.array(truth, dtype=bool), np.array(meetings)


def _search(rows: NDArray[np.float64], truth: NDArray[np.bool_], groups: list[int], seed: int) -> Setting:
    def held_out_f1(setting: Setting) -> float:
        predicted = np.zeros_like(truth)
        for known, unseen in folds(groups, 3, seed):
            if 0 < truth[known].sum() < len(known):
                predicted[unseen] = _fit(rows[known], truth[known], setting).decide(rows[unseen]) > 0
        return float(f1_score(truth, predicted, zero_division=0))

    with ThreadPoolExecutor(cpu_count()) as pool:
        scores = list(track(pool.map(held_out_f1, GRID), "Grid search", len(GRID)))
    return GRID[int(np.argmax(scores))]


def _fit(rows: NDArray[np.float64], truth: NDArray[np.bool_], setting: Setting) -> Svm:
    ceiling = np.maximum(np.quantile(rows, 0.99, axis=0), 1)
    capped = np.minimum(rows, ceiling)
    spread = np.where(capped.std(axis=0) > 0, capped.std(axis=0), 1) if setting.standardised else np.ones_like(ceiling)
    scale = np.sqrt(setting.gamma) / spread
    svc = SVC(C=setting.c, gamma=1, class_weight={True: 3, False: 1}).fit(capped * scale, truth)
    return Svm(ceiling, scale, svc.support_vectors_, svc.dual_coef_[0], svc.intercept_)
