"""Training the timer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import QuantileRegressor

from planner.features import Cues
from planner.memory import Memory
from planner.timer import QUANTILES, LinearTimer, still_speaking, timing_cues
from planner.training.examples import Script, gather
from planner.training.linear import sparse_rows
from streams.corpus import Recording

FEWEST, MOST = 30, 6_000


class _Case(NamedTuple):
    cues: dict[str, float]
    since: float


def _cases(memory: Memory) -> list[_Case]:
    """A plan as it is, and as it would be if utterances did not say when they end: either may come live."""
    now, left = memory.race.now, still_speaking(memory)
    if now is None:
        return []
    cases = [_Case(timing_cues(memory, knows_end=False), now)]
    if left is not None:
        cases.append(_Case(timing_cues(memory, knows_end=True), now + left))
    return cases


def train_timer(recordings: Sequence[Recording], scripts: Sequence[Script], seed: int) -> LinearTimer | None:
    """None where the recordings have no times."""
    waits = [
        (case.cues, example.turn.t - case.since)
        for example in gather(recordings, scripts, _cases)
        if example.turn.t is not None
        for cases in example.seen
        for case in cases
    ]
    if len(waits) < FEWEST:
        return None
    waits = [waits[index] for index in np.random.default_rng(seed).permutation(len(waits))[:MOST]]
    cues = Cues.of((cues for cues, _ in waits), fewest=10)
    rows = sparse_rows((cues.vector(case) for case, _ in waits), len(cues.names))
    seconds = [max(wait, 0.0) for _, wait in waits]
    fits = [QuantileRegressor(quantile=q, alpha=2e-4, fit_intercept=False).fit(rows, seconds) for q in QUANTILES]
    return LinearTimer({name: [round(float(fit.coef_[row]), 4) for fit in fits] for row, name in enumerate(cues.names)})
