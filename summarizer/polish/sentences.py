"""Rejoining what a speaker said in pieces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from streams.text.language import language_of
from summarizer.polish import english, japanese
from summarizer.remark import Remark

MOST_FRAGMENTS = 5
LONG_TURN = 110
LONGEST_PAUSE = 8.0


@dataclass(frozen=True)
class Sentence:
    """Consecutive remarks of one speaker, with nothing between them but other people's back-channels."""

    remarks: tuple[Remark, ...]
    place: int
    """Its place among its segment's sentences."""

    @cached_property
    def text(self) -> str:
        readings = [remark.reading for remark in self.remarks]
        tidy = japanese.tidy if any(reading.language == "ja" for reading in readings) else english.tidy
        return tidy([reading.spoken for reading in readings], readings[-1].is_question)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(remark.reading.terms for remark in self.remarks))

    @property
    def sources(self) -> tuple[int, ...]:
        return tuple(remark.id for remark in self.remarks)

    @property
    def speaker(self) -> str | None:
        return self.remarks[0].speaker

    @property
    def is_unfinished(self) -> bool:
        return _goes_on(self.remarks[-1])


def sentences(segment: Sequence[Remark]) -> list[Sentence]:
    groups: list[list[Remark]] = []
    for remark in chain.from_iterable(map(_pieces, segment)):
        if remark.reading.says_nothing:
            continue
        if groups and len(groups[-1]) < MOST_FRAGMENTS and _continues(groups[-1][-1], remark):
            groups[-1].append(remark)
        else:
            groups.append([remark])
    return [Sentence(tuple(group), place) for place, group in enumerate(groups)]


def _pieces(remark: Remark) -> list[Remark]:
    """A long turn as its sentences, each under the turn's id, so that a summary can take just one."""
    reading = remark.reading
    if reading.length <= LONG_TURN or reading.final_mark:
        return [remark]
    return [replace(remark, text=text) for text in split(reading.spoken)]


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


def split(text: str) -> list[str]:
    """A text's sentences, in whichever language it is."""
    return [part.strip() for part in (japanese.split if language_of(text) == "ja" else english.split)(text)]


def join_sentences(texts: Iterable[str]) -> str:
    return "".join(text if text.endswith(("。", "？")) else f"{text} " for text in texts).rstrip()
