"""Important utterances by boosted trees, over features that mean the same in any language and on any subject."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, nan

import numpy as np

from summarizer.forest import Forest, Vector
from summarizer.reading import Reading
from summarizer.remark import Remark
from summarizer.svm import CHAT_TAGS
from summarizer.windows import Blocks, around, or_nan, shifted
from summarizer.wording import Wording

NEAR, FAR = 4, 20


def features(segment: Sequence[Remark]) -> Blocks:
    readings = [remark.reading for remark in segment]
    length = np.array([reading.length for reading in readings], dtype=np.float64)
    silent = np.array([reading.says_nothing for reading in readings], dtype=np.float64)
    own = np.array([_own(remark, reading) for remark, reading in zip(segment, readings, strict=True)])
    place = np.arange(len(segment))
    neighbours = [shifted(column, step) for column in (length, own[:, 1], own[:, 2]) for step in (-1, 1, 2)]
    means = [
        around(column, *span)
        for column in (length, silent, own[:, 1])
        for span in ((-FAR, 0), (1, NEAR + 1), (1, FAR + 1))
    ]
    text = np.column_stack(
        [own, _echoes(readings), place, place[::-1], length / (length.mean() + 1), *neighbours, *means]
    )
    duration = np.array([or_nan(remark.end) - or_nan(remark.t) for remark in segment])
    pause = np.array([or_nan(remark.pause) for remark in segment])
    time = np.column_stack([duration, length / np.maximum(duration, 0.1), pause, shifted(pause, 1)])
    return Blocks(text, time, _turn_taking(segment, length, silent))


def wording_features(scores: Vector) -> Vector:
    known = np.nan_to_num(scores)
    columns = np.column_stack(
        [scores, shifted(known, -1), shifted(known, 1), around(known, -8, 0), around(known, 1, 9)]
    )
    return np.where(np.isnan(scores)[:, None], nan, columns)


def _own(remark: Remark, reading: Reading) -> tuple[float, ...]:
    nouns = len({token.lemma for token in reading.tokens if token.part == "noun"} & reading.terms)
    terms = len(reading.terms)
    return (
        reading.length,
        remark.new_terms,
        reading.is_question,
        terms,
        nouns,
        terms / (reading.length + 1),
        remark.rarity,
        remark.rarity / (terms + 0.01),
        remark.has_frequent_word,
        remark.follows_question,
        reading.says_nothing,
        "verb" in reading.parts,
        "adjective" in reading.parts,
        not CHAT_TAGS.isdisjoint(remark.tags),
        *reading.cues,
    )


def _echoes(readings: Sequence[Reading]) -> Vector:
    """How many of each utterance's terms were said just before, are taken up after, and run through the segment."""
    places: dict[str, list[int]] = {}
    for index, reading in enumerate(readings):
        for term in reading.terms:
            places.setdefault(term, []).append(index)
    rows = [[0] * 8 for _ in readings]
    for indexes in places.values():
        gaps = [inf, *(after - before for before, after in pairwise(indexes)), inf]
        for order, index in enumerate(indexes):
            row, back, ahead = rows[index], gaps[order], gaps[order + 1]
            row[0] += back <= NEAR
            row[1] += back <= FAR
            row[2] += ahead <= NEAR
            row[3] += ahead <= FAR
            row[4] += ahead <= FAR < back
            row[5] += order == 0
            row[6] += min(len(indexes) - 1, 10)
            row[7] += min(len(indexes) - 1 - order, 10) * (back > FAR)
    return np.array(rows, dtype=np.float64)


def _turn_taking(segment: Sequence[Remark], length: Vector, silent: Vector) -> Vector:
    if all(remark.speaker is None for remark in segment):
        return np.full((len(segment), 9), nan)
    codes: dict[str | None, int] = {}
    speaker = np.array([codes.setdefault(remark.speaker, len(codes)) for remark in segment], dtype=np.float64)
    spoken: Counter[float] = Counter()
    for code, amount in zip(speaker.tolist(), length.tolist(), strict=True):
        spoken[code] += amount
    share = np.array([spoken[code] for code in speaker.tolist()]) / (length.sum() + 1)

    def total(values: Vector, steps: range, same: bool) -> Vector:
        parts = [shifted(values, step) * ((shifted(speaker, step) == speaker) == same) for step in steps]
        return np.asarray(np.nansum(parts, axis=0))

    spans = (range(-6, 0), range(1, 7))
    return np.column_stack(
        [
            share,
            *(shifted(speaker, step) == speaker for step in (-1, 1)),
            *(total(length, steps, same) for steps in spans for same in (True, False)),
            *(total(silent, steps, same=False) for steps in (range(-3, 0), range(1, 4))),
        ]
    )


@dataclass(frozen=True)
class Importance:
    forest: Forest
    wording: Wording

    def scores(self, segment: Sequence[Remark]) -> Vector:
        worded = wording_features(np.array([self.wording.score(remark.reading) for remark in segment]))
        return self.forest.logits(np.hstack([*features(segment), worded]))
