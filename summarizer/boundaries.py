"""How likely it is that a new topic starts at an utterance, by boosted trees over the speech on either side."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from summarizer.cues import CUES, announcement
from summarizer.forest import Forest, Vector
from summarizer.reading import measures
from summarizer.remark import Remark, speaker_codes
from summarizer.windows import Blocks, Places, around, shifted, totals
from summarizer.wording import Wording

BEFORE, AFTER = 40, 18
"""A score rests on this many utterances before its own, and on this many from its own on."""

SPREAD = 3
"""A boundary is taught as this many utterances wide, since people rarely agree on the very line."""

_SPANS = np.array([(-BEFORE, 0), (-10, 0), (-3, 0), (1, 4), (1, 9), (1, AFTER)])
_FLOOR_SPANS = np.array([(-8, 0), (-BEFORE, 0), (0, 8), (0, AFTER)])
_SIDES, _NEAR = np.array([-1, 1]), np.array([-2, -1, 1, 2])
_CUES = [CUES.index(name) - len(CUES) for name in ("new topic", "subject", "wrapping up", "starting", "deciding")]


def features(remarks: Sequence[Remark], places: range) -> Blocks:
    """A row for each of the `places` in a run of remarks."""
    readings, at = [remark.reading for remark in remarks], np.array(places)
    length, is_question, _, _, silent, *_ = measured = measures(readings)
    own = np.array([length, silent, [remark.new_terms for remark in remarks], is_question, *measured[_CUES]])
    terms = [reading.terms for reading in readings]
    text = np.vstack(
        [
            [min(remarks[place].number, 300) for place in places],
            own[:, at],
            shifted(own[:1], _SIDES[:1], at),
            around(own, _SPANS, at),
            np.array([_cohesion(terms, place) for place in places]).T,
        ]
    )
    pause = np.array([[remark.pause for remark in remarks]], dtype=np.float64)
    silence = np.minimum(np.fmax(pause, 0), 20)
    time = np.concatenate([pause[:, at], shifted(pause, _SIDES, at), around(silence, _SPANS, at)])
    return Blocks(text.T, np.where(np.isnan(time[0]), nan, time).T, _floor(remarks, length + 1, at).T)


def wording_features(scores: Vector, places: range | None = None) -> Vector:
    unknown, at = np.isnan(scores), np.array(places or range(len(scores)))
    known = np.where(unknown, 0, scores)[None]
    rows = np.concatenate([known[:, at], shifted(known, _NEAR, at), around(np.exp(np.minimum(known, 5)), _SPANS, at)])
    return np.where(unknown[at], nan, rows).T


def _cohesion(terms: Sequence[frozenset[str]], place: int) -> list[float]:
    """How many terms the speech on either side shares, at several reaches."""
    left = [set().union(*terms[max(place - reach, 0) : place]) for reach in (4, 10, BEFORE)]
    right = [set().union(*terms[place : place + reach]) for reach in (4, 10, AFTER)]
    pairs = (*zip(left, right, strict=True), (left[2], right[0]))
    return [len(a & b) / sqrt(len(a) * len(b)) if a and b else nan for a, b in pairs]


def _floor(remarks: Sequence[Remark], lengths: Vector, at: Places) -> Vector:
    """How the shares of the speaking change at each place."""
    speaker = speaker_codes(remarks)
    blocks = []
    for start in range(0, len(at), BEFORE):  # A stretch at a time, since a long run may have any number of speakers.
        here = at[start : start + BEFORE]
        low, high = max(here[0] - BEFORE, 0), here[-1] + AFTER
        codes = speaker[low:high]
        present = np.unique(codes)
        amounts = totals((codes == present[:, None]) * lengths[low:high], _FLOOR_SPANS, here - low)
        spoken = amounts.sum(axis=0)
        shares = amounts / np.maximum(spoken, 1)
        own = shares[present.searchsorted(speaker[here]), :, np.arange(len(here))].T
        kept, most = np.minimum(shares[:, :2], shares[:, 2:]).sum(axis=0), np.where(spoken, shares.max(axis=0), nan)
        rows = [row for reach in (0, 1) for row in (kept[reach], *most[reach::2], *own[reach::2])]
        blocks.append([[remarks[place].same_speaker for place in here.tolist()], *rows])
    return np.where(speaker[at], np.concatenate(blocks, axis=1), nan)


@dataclass(frozen=True)
class Boundaries:
    forest: Forest
    wording: Wording

    def chances(self, remarks: Sequence[Remark], places: range) -> Vector:
        worded = wording_features(self.wording.scores(remarks), places)
        chances = 1 / (1 + np.exp(-self.forest.logits(np.hstack([*features(remarks, places), worded])))) / SPREAD
        for index in np.flatnonzero(np.isnan(worded[:, 0])).tolist():
            chances[index] += announcement(remarks[places[index]].reading.text)
        return np.asarray(chances)
