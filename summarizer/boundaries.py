"""How likely it is that a new topic starts at an utterance, by boosted trees over the speech on either side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from summarizer.cues import CUES, announcement
from summarizer.forest import Forest, Vector
from summarizer.remark import Remark
from summarizer.windows import Blocks, around, or_nan, shifted
from summarizer.wording import Wording

BEFORE, AFTER = 40, 18
"""A score rests on this many utterances before its own, and on this many from its own on."""

SPREAD = 3
"""A boundary is taught as this many utterances wide, since people rarely agree on the very line."""

_SPANS = ((-BEFORE, 0), (-10, 0), (-3, 0), (1, 4), (1, 9), (1, AFTER))
_CUES = [CUES.index(name) for name in ("new topic", "subject", "wrapping up", "starting", "deciding")]


def features(remarks: Sequence[Remark], places: range) -> Blocks:
    """A row for each of the `places` in a run of remarks."""
    readings = [remark.reading for remark in remarks]
    own = np.array(
        [
            (
                reading.length,
                reading.says_nothing,
                remark.new_terms,
                reading.is_question,
                *(reading.cues[i] for i in _CUES),
            )
            for remark, reading in zip(remarks, readings, strict=True)
        ],
        dtype=np.float64,
    )
    numbers = [min(remark.number, 300) for remark in remarks]
    text = np.column_stack(
        [numbers, own, shifted(own[:, 0], -1), *(around(c, *span) for c in own.T for span in _SPANS)]
    )
    terms = [reading.terms for reading in readings]
    cohesion = [
        [_overlap(terms, place, *reach) for reach in ((4, 4), (10, 10), (BEFORE, AFTER), (BEFORE, 4))]
        for place in places
    ]

    pause = np.array([or_nan(remark.pause) for remark in remarks])
    silence = np.clip(np.nan_to_num(pause), 0, 20)
    time = np.column_stack([pause, shifted(pause, -1), shifted(pause, 1), *(around(silence, *span) for span in _SPANS)])
    time[np.isnan(pause)] = nan
    lengths = [reading.length + 1 for reading in readings]
    speakers = [_floor(remarks, lengths, place) for place in places]
    return Blocks(np.hstack([text[places], cohesion]), time[places], np.array(speakers))


def wording_features(scores: Vector) -> Vector:
    known = np.nan_to_num(scores)
    odds = np.exp(np.minimum(known, 5))
    near = [shifted(known, step) for step in (-2, -1, 1, 2)]
    return np.where(
        np.isnan(scores)[:, None], nan, np.column_stack([scores, *near, *(around(odds, *span) for span in _SPANS)])
    )


def _overlap(terms: Sequence[frozenset[str]], place: int, back: int, ahead: int) -> float:
    left, right = set().union(*terms[max(place - back, 0) : place]), set().union(*terms[place : place + ahead])
    return len(left & right) / sqrt(len(left) * len(right)) if left and right else nan


def _floor(remarks: Sequence[Remark], lengths: Sequence[int], place: int) -> list[float]:
    """How the shares of the speaking change here."""
    speaker = remarks[place].speaker
    if speaker is None:
        return [nan] * 11

    def shares(start: int, stop: int) -> dict[str | None, float]:
        amounts: Counter[str | None] = Counter()
        for index in range(max(start, 0), min(stop, len(remarks))):
            amounts[remarks[index].speaker] += lengths[index]
        total = amounts.total()
        return {name: amount / total for name, amount in amounts.items()}

    row: list[float] = [remarks[place].same_speaker]
    for back, ahead in ((8, 8), (BEFORE, AFTER)):
        left, right = shares(place - back, place), shares(place, place + ahead)
        kept = sum(min(share, left.get(name, 0)) for name, share in right.items())
        row += [kept, max(left.values(), default=nan), max(right.values()), left.get(speaker, 0), right[speaker]]
    return row


@dataclass(frozen=True)
class Boundaries:
    forest: Forest
    wording: Wording

    def chances(self, remarks: Sequence[Remark], places: range) -> Vector:
        worded = wording_features(np.array([self.wording.score(remark.reading) for remark in remarks]))[places]
        chances = 1 / (1 + np.exp(-self.forest.logits(np.hstack([*features(remarks, places), worded])))) / SPREAD
        unworded = np.isnan(worded[:, 0])
        return np.asarray(chances + unworded * [announcement(remarks[place].reading.text) for place in places])
