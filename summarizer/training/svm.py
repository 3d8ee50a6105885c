"""Fitting the SVM of Nakayama et al."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from os import cpu_count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from sklearn.svm import SVC

from streams.corpus.folds import folds
from streams.progress import track
from summarizer.svm import Svm, features
from summarizer.training.transcripts import Transcript

SEARCH_SAMPLE = 6_000
FIT_SAMPLE = 20_000
"""An RBF SVM's training time grows with the square of its examples, so larger corpora are sampled."""


class Setting(NamedTuple):
    c: float
    gamma: float
    standardised: bool


GRID = [Setting(*values) for values in product((1, 10, 100), (1e-4, 1e-3, 1e-2), (False, True))]


def train_svm(transcripts: Iterable[Transcript], seed: int) -> Svm:
    """Chooses C and gamma by a grid search over folds of whole meetings, then fits on all of them."""
    examples = [
        (row, answers[remark.id], number)
        for number, transcript in enumerate(transcripts)
        if (answers := transcript.recording.importance())
        for digest in transcript.segments
        for remark, row in zip(digest.remarks, features(digest.remarks), strict=True)
        if remark.id in answers
    ]
    rows, truth, meetings = map(np.array, zip(*examples, strict=True))
    order = np.random.default_rng(seed).permutation(len(rows))
    search, fit = order[:SEARCH_SAMPLE], order[:FIT_SAMPLE]
    groups = meetings[search] if meetings.any() else search
    return _fit(rows[fit], truth[fit], _search(rows[search], truth[search], groups.tolist(), seed))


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
