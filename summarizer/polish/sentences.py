"""Rejoining what a speaker said in pieces."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from summarizer.polish import english, japanese
from summarizer.remark import Remark

MOST_FRAGMENTS = 5
LONGEST_PAUSE = 8.0


class Sentence(NamedTuple):
    """Consecutive remarks of one speaker, with nothing between them but other people's back-channels."""

    remarks: tuple[Remark, ...]
    terms: frozenset[str]
    place: int
    """Its place among its segment's sentences."""

    @property
    def text(self) -> str:
        readings = [remark.reading for remark in self.remarks]
        is_japanese = any(reading.language == "ja" for reading in readings)
        return _tidy(tuple(reading.spoken for reading in readings), is_japanese, readings[-1].is_question)

    @property
    def sources(self) -> tuple[int, ...]:
        return tuple(remark.id for remark in self.remarks)

    @property
    def speaker(self) -> str | None:
        return self.remarks[0].speaker

    @property
    def is_unfinished(self) -> bool:
        return _goes_on(self.remarks[-1])


@lru_cache(maxsize=1_024)
def _tidy(fragments: tuple[str, ...], is_japanese: bool, is_question: bool) -> str:
    return (japanese.tidy if is_japanese else english.tidy)(fragments, is_question)


def sentences(segment: Sequence[Remark]) -> list[Sentence]:
    found: list[Sentence] = []
    for turn in segment:
        for remark in turn.pieces or (turn,):
            if remark.reading.says_nothing:
                continue
            if found and len((last := found[-1]).remarks) < MOST_FRAGMENTS and _continues(last.remarks[-1], remark):
                found[-1] = Sentence((*last.remarks, remark), last.terms | remark.reading.terms, last.place)
            else:
                found.append(Sentence((remark,), remark.reading.terms, len(found)))
    return found


def _continues(before: Remark, remark: Remark) -> bool:
    if before.speaker != remark.speaker:
        return False
    if before.reading.final_mark:
        return before.reading.final_mark == "+"
    if before.speaker is None:  # Nothing shows that the same person is speaking.
        return False
    paused = remark.t is not None and before.end is not None and remark.t - before.end > LONGEST_PAUSE
    return not paused and _goes_on(before)


def _goes_on(remark: Remark) -> bool:
    reading = remark.reading
    if reading.final_mark:
        return reading.final_mark == "+"
    return (japanese.is_unfinished if reading.language == "ja" else english.is_unfinished)(reading.spoken)


def join_sentences(texts: Iterable[str]) -> str:
    return "".join(text if text.endswith(("。", "？")) else f"{text} " for text in texts).rstrip()
