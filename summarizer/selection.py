"""Choosing the few sentences that stand for a segment."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import inf, sqrt
from operator import attrgetter
from typing import NamedTuple

from streams.text.language import spoken_length
from summarizer.cues import CUES
from summarizer.polish import Sentence

SAME = 0.6
"""A sentence that shares this much of its terms with a chosen one says nothing new."""
BUDGET, BUDGET_PER_REMARK = 120, 1.0
"""Sentences are added until the summary is this long, in `spoken_length`."""
MOST, REMARKS_PER_EXTRA, VERY_MOST = 3, 80, 12
LONG = 130
_DECIDING = CUES.index("deciding")


class Point(NamedTuple):
    sentence: Sentence
    merit: float


def rank(sentences: Sequence[Sentence], importance: Mapping[int, float]) -> list[Point]:
    """The sentences that name anything, best first. `importance` is each remark's logit, by id."""
    counts = Counter(chain.from_iterable([sentence.terms for sentence in sentences]))
    shared = {term: count - 1 if count < 7 else 6 for term, count in counts.items()}.__getitem__
    named = [sentence for sentence in sentences if sentence.terms]
    central = [sum(map(shared, sentence.terms)) / sqrt(len(sentence.terms) + 2) for sentence in named]
    most_central = max(central, default=0) or 1
    points = []
    for sentence, centrality in zip(named, central, strict=True):
        merit, deciding, length = -inf, 0, 0
        for remark in sentence.remarks:
            merit = max(merit, importance[remark.id])
            deciding |= remark.reading.cues[_DECIDING]
            length += remark.reading.length
        merit += centrality / most_central + 0.7 * deciding
        merit -= 0.7 * sentence.remarks[-1].reading.is_question + 0.8 * sentence.is_unfinished
        points.append(Point(sentence, merit - (length - LONG) / LONG if length > LONG else merit))
    return sorted(points, key=attrgetter("merit"), reverse=True)


def is_new(terms: frozenset[str], seen: Iterable[frozenset[str]]) -> bool:
    return all(len(terms & other) < SAME * len(terms) for other in seen)


def distinct(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Those that survive tidying, less any that repeats an earlier one."""
    seen: list[frozenset[str]] = []
    for sentence in sentences:
        if is_new(sentence.terms, seen) and sentence.text:
            seen.append(sentence.terms)
            yield sentence


def in_order(sentences: Iterable[Sentence]) -> list[Sentence]:
    return sorted(sentences, key=lambda sentence: (sentence.remarks[0].number, sentence.place))


def choose(points: Sequence[Point], remarks: int) -> list[Sentence]:
    """The best points that fit a segment of this many remarks, in the order spoken."""
    room, most = BUDGET + BUDGET_PER_REMARK * remarks, min(MOST + remarks // REMARKS_PER_EXTRA, VERY_MOST)
    chosen = []
    worthy = (
        point for point in points[1:] if point.merit > max(points[0].merit - 2.5, 0) and len(point.sentence.terms) > 1
    )
    for sentence in distinct(point.sentence for point in (*points[:1], *worthy)):
        chosen.append(sentence)
        room -= spoken_length(sentence.text)
        if room <= 0 or len(chosen) == most:
            break
    return in_order(chosen)
