"""Deciding, as a meeting goes, where its untagged topics start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

from summarizer.boundaries import AFTER, BEFORE
from summarizer.forest import Vector
from summarizer.remark import Remark

STRIDE = 5
"""Utterances are scored this many at a time, which costs little more than scoring one."""
PEAK = 8
"""A start must be likelier than this many utterances on either side.

So at most `AFTER + STRIDE + PEAK - 2` follow a start before it is announced, and the protocol promises 30.
"""
LONGEST = 600
THRESHOLD = 0.35
"""The chances around a start must add up to this."""
SHORTEST = 10


class Scorer(Protocol):
    def chances(self, remarks: Sequence[Remark], places: range) -> Vector:
        """For each of the `places` in a run of remarks, the chance that a topic starts there."""


@dataclass
class Undecided:
    """The chances of the latest scored utterances, by their number, and the last that has been ruled on."""

    chances: dict[int, float] = field(default_factory=dict)
    ruled: int = 0


class Segmenter:
    """Above 1, `granularity` gives more and shorter topics."""

    def __init__(self, scorer: Scorer, granularity: float) -> None:
        self._scorer = scorer
        self._threshold = THRESHOLD / granularity
        self._shortest = max(round(SHORTEST / granularity), 2)

    def starts(self, state: Undecided, newest_first: Iterator[Remark], opened: int, flush: bool) -> list[int]:
        """The numbers of the utterances now known to start a topic. The open one began at number `opened`.

        With `flush` no more speech is coming, so everything is ruled on with what there is.
        """
        newest = next(newest_first)
        scored = next(reversed(state.chances), opened)
        ready = newest.number if flush else newest.number - AFTER + 1
        if ready - scored < (1 if flush else STRIDE):
            return []
        remarks = [newest, *islice(newest_first, newest.number - scored - 1 + BEFORE)][::-1]
        places = range(scored + 1 - remarks[0].number, ready + 1 - remarks[0].number)
        state.chances |= zip(range(scored + 1, ready + 1), self._scorer.chances(remarks, places).tolist(), strict=True)

        starts = []
        last = newest.number - self._shortest // 2 if flush else ready - PEAK
        for number in range(max(state.ruled, opened) + 1, last + 1):
            near = [state.chances.get(other, 0.0) for other in range(number - PEAK, number + PEAK + 1)]
            is_peak = near.index(max(near)) == PEAK
            size = number - opened
            # Near the size limit any local peak will do, and at the limit anything.
            if (
                is_peak and size >= self._shortest and sum(near) >= self._threshold
            ) or size >= LONGEST - 3 * PEAK * is_peak:
                starts.append(opened := number)
            state.ruled = number
        state.chances = {number: chance for number, chance in state.chances.items() if number > state.ruled - PEAK}
        return starts
