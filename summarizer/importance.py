"""Important utterances by boosted trees, over features that mean the same in any language and on any subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from summarizer.cues import CUES
from summarizer.forest import Forest, Vector
from summarizer.reading import Reading, measures, term_keys
from summarizer.remark import Remark, speaker_codes
from summarizer.svm import CHAT_TAGS
from summarizer.windows import Blocks, Places, around, shifted
from summarizer.wording import Wording

NEAR, FAR = 4, 20
_NEIGHBOURS, _SIDES, _NEXT = np.array([-1, 1, 2]), np.array([-1, 1]), np.array([1])
_SPANS = np.array([(-FAR, 0), (1, NEAR + 1), (1, FAR + 1)])
_WORDING_SPANS = np.array([(-8, 0), (1, 9)])
_TURN_STEPS = np.r_[-6:0, 1:7]
_NEVER = 10**6


def features(segment: Sequence[Remark]) -> Blocks:
    readings = [remark.reading for remark in segment]
    places = np.arange(len(segment))
    placed = np.array([_placed(remark) for remark in segment], dtype=np.float64).T
    new_terms, rarity, frequent, follows_question, is_chat, start, end, pause = placed
    length, is_question, terms, nouns, silent, verb, adjective, *_ = own = measures(readings)
    text = np.vstack(
        [
            [length, new_terms, is_question, terms, nouns, terms / (length + 1), rarity, rarity / (terms + 0.01)],
            [frequent, follows_question, silent, verb, adjective, is_chat],
            own[-len(CUES) :],
            _echoes(readings),
            [places, places[::-1], length / (length.sum() / len(length) + 1)],
            shifted(np.array([length, new_terms, is_question]), _NEIGHBOURS, places),
            around(np.array([length, silent, new_terms]), _SPANS, places),
        ]
    )
    duration = end - start
    time = np.array([duration, length / np.maximum(duration, 0.1), pause, *shifted(pause[None], _NEXT, places)])
    return Blocks(text.T, time.T, _turn_taking(segment, length, silent, places).T)


def wording_features(scores: Vector) -> Vector:
    unknown, places = np.isnan(scores), np.arange(len(scores))
    known = np.where(unknown, 0, scores)[None]
    rows = np.concatenate([known, shifted(known, _SIDES, places), around(known, _WORDING_SPANS, places)])
    return np.where(unknown, nan, rows).T


def _placed(remark: Remark) -> tuple[float | None, ...]:
    """NumPy reads None as NaN."""
    return (
        remark.new_terms,
        remark.rarity,
        remark.has_frequent_word,
        remark.follows_question,
        not CHAT_TAGS.isdisjoint(remark.tags),
        remark.t,
        remark.end,
        remark.pause,
    )


def _echoes(readings: Sequence[Reading]) -> Vector:
    """How many of each utterance's terms were said just before, are taken up after, and run through the segment."""
    keys, counts = term_keys(readings)
    by_term = keys.argsort(kind="stable")
    keys, said_at = keys[by_term], np.arange(len(readings)).repeat(counts)[by_term]
    gaps = np.full(len(keys) + 1, _NEVER)
    gaps[1:-1] = np.where(keys[1:] == keys[:-1], said_at[1:] - said_at[:-1], _NEVER)
    back, ahead, order = gaps[:-1], gaps[1:], np.arange(len(keys))
    earlier, later = order - keys.searchsorted(keys), keys.searchsorted(keys, "right") - 1 - order
    is_fresh = back > FAR
    rows = (
        back <= NEAR,
        ~is_fresh,
        ahead <= NEAR,
        ahead <= FAR,
        (ahead <= FAR) & is_fresh,
        earlier == 0,
        np.minimum(earlier + later, 10),
        np.minimum(later, 10) * is_fresh,
    )
    return np.array([np.bincount(said_at, row, len(readings)) for row in rows], dtype=np.float64)


def _turn_taking(segment: Sequence[Remark], length: Vector, silent: Vector, places: Places) -> Vector:
    speaker = speaker_codes(segment)
    if not speaker.any():
        return np.full((9, len(segment)), nan)
    near = shifted(np.array([speaker, length, silent]), _TURN_STEPS, places).reshape(3, len(_TURN_STEPS), -1)
    same = near[0] == speaker
    lengths, silences = np.fmax(near[1:], 0)
    own, others, responses = lengths * same, lengths * ~same, silences * ~same
    return np.array(
        [
            np.bincount(speaker, length)[speaker] / (length.sum() + 1),
            same[5],
            same[6],
            *(each.sum(axis=0) for each in (own[:6], others[:6], own[6:], others[6:], responses[3:6], responses[6:9])),
        ]
    )


@dataclass(frozen=True)
class Importance:
    forest: Forest
    wording: Wording

    def scores(self, segment: Sequence[Remark]) -> Vector:
        return self.forest.logits(np.hstack([*features(segment), wording_features(self.wording.scores(segment))]))
