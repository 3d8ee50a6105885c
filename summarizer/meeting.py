"""A meeting's logic: utterances in, segments and summaries out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from streams.messages import Result, Segment, State, Summary, Utterance
from streams.session import REVISABLE
from summarizer.extractive import extract
from summarizer.reading import read
from summarizer.remark import Remark
from summarizer.word_counts import WordCounts

UNSUMMARISED_TAGS = frozenset({"chat", "meeting", "vague"})


class Judge(Protocol):
    def scores(self, segment: Sequence[Remark]) -> NDArray[np.float64]:
        """How important each utterance of a segment is. Above zero is important."""


@dataclass
class Stretch:
    number: int
    topic: str | None
    remarks: list[Remark] = field(default_factory=list)
    closed: bool = False


@dataclass
class Memory:
    stretches: list[Stretch] = field(default_factory=list)
    """The open segment, and the closed ones that a revision can still reach."""

    words: WordCounts = field(default_factory=WordCounts)


class Meeting:
    version = 1

    def __init__(self, judge: Judge) -> None:
        self.memory = Memory()
        self._judge = judge

    def hear(self, id: int, utterance: Utterance) -> Sequence[Result]:
        stretches = self.memory.stretches
        topic = (utterance.topic or "").strip() or None
        previous = stretches[-1].remarks[-1] if stretches else None
        results = self.pause() if stretches and stretches[-1].topic != topic else []
        if not stretches or stretches[-1].closed:
            self._open(topic)
        content = read(utterance.text).content
        self.memory.words.add(content)
        stretches[-1].remarks.append(
            Remark(
                id=id,
                text=utterance.text,
                speaker=utterance.speaker,
                tags=tuple(tag.strip().lower() for tag in (topic, *(utterance.tags or ())) if tag),
                has_frequent_word=self.memory.words.any_frequent(content),
                follows_question=previous is not None and previous.reading.is_question,
                same_speaker=previous is not None and previous.speaker == utterance.speaker,
            )
        )
        return results

    def revise(self, id: int, utterance: Utterance) -> Sequence[Result]:
        stretch, remark, following = self._find(id)
        counted, reading = set(remark.reading.content), read(utterance.text)
        self.memory.words.add(word for word in reading.content if word not in counted)
        remark.text = utterance.text
        remark.has_frequent_word = self.memory.words.any_frequent(reading.content)
        if following:
            following.follows_question = reading.is_question
        return self._summarise(stretch) if stretch.closed else []

    def observe(self, state: State) -> Sequence[Result]:
        return []

    def pause(self) -> Sequence[Result]:
        if not self.memory.stretches or self.memory.stretches[-1].closed:
            return []
        stretch = self.memory.stretches[-1]
        stretch.closed = True
        first, last = stretch.remarks[0].id, stretch.remarks[-1].id
        return [Segment(segment=stretch.number, topic=stretch.topic, first=first, last=last), *self._summarise(stretch)]

    def _open(self, topic: str | None) -> None:
        stretches = self.memory.stretches
        stretches.append(Stretch(stretches[-1].number + 1 if stretches else 1, topic))
        while sum(len(stretch.remarks) for stretch in stretches[1:]) >= REVISABLE:
            del stretches[0]

    def _find(self, id: int) -> tuple[Stretch, Remark, Remark | None]:
        following = None
        for stretch in reversed(self.memory.stretches):
            for remark in reversed(stretch.remarks):
                if remark.id == id:
                    return stretch, remark, following
                following = remark
        raise LookupError(id)

    def _summarise(self, stretch: Stretch) -> list[Summary]:
        if stretch.topic and all(UNSUMMARISED_TAGS.issuperset(remark.tags) for remark in stretch.remarks):
            return []
        important = _choose(stretch.remarks, self._judge.scores(stretch.remarks))
        sources = tuple(remark.id for remark in important)
        return [
            Summary(segment=stretch.number, method="extractive", text=extract(important), sources=sources, final=True)
        ]


def _choose(remarks: Sequence[Remark], scores: NDArray[np.float64]) -> list[Remark]:
    """The important utterances or, in a segment with none, the best one that names anything."""
    scored = list(zip(remarks, scores, strict=True))
    if important := [remark for remark, score in scored if score > 0 and remark.reading.length]:
        return important
    named = [pair for pair in scored if "noun" in pair[0].reading.parts]
    return [max(named, key=lambda pair: pair[1])[0]] if named else []
