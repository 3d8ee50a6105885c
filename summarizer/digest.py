"""A segment, and all that is made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from streams.messages import Summary
from summarizer.extractive import extract
from summarizer.forest import Vector
from summarizer.polish import Sentence, join_sentences, sentences
from summarizer.remark import Remark
from summarizer.selection import Point, choose, rank

UNSUMMARISED_TAGS = frozenset({"chat", "meeting", "vague"})


class Judge(Protocol):
    def scores(self, segment: Sequence[Remark]) -> Vector:
        """How important each utterance of a segment is. Above zero is important."""


@dataclass(frozen=True)
class Digest:
    """Each part is worked out when it is first asked for."""

    number: int
    topic: str | None
    title: str
    remarks: Sequence[Remark]
    judge: Judge

    @property
    def is_small_talk(self) -> bool:
        return self.topic is not None and all(UNSUMMARISED_TAGS.issuperset(remark.tags) for remark in self.remarks)

    @cached_property
    def importance(self) -> Mapping[int, float]:
        return dict(zip((remark.id for remark in self.remarks), self.judge.scores(self.remarks).tolist(), strict=True))

    @cached_property
    def speech(self) -> list[Remark]:
        """The remarks that say something, each once. A line that comes three times in a row is a recogniser's loop."""
        texts = [remark.reading.spoken for remark in self.remarks]
        seen = {
            text for text, second, third in zip(texts, texts[1:], texts[2:], strict=False) if text == second == third
        }
        speech = []
        for remark, text in zip(self.remarks, texts, strict=True):
            if text not in seen and not remark.reading.says_nothing:
                speech.append(remark)
                seen.add(text)
        return speech

    @cached_property
    def important(self) -> list[Remark]:
        """The important remarks or, in a segment with none, the best one that names anything."""
        if found := [remark for remark in self.speech if self.importance[remark.id] > 0 and remark.reading.length]:
            return found
        named = [remark for remark in self.speech if "noun" in remark.reading.parts]
        return [max(named, key=lambda remark: self.importance[remark.id])] if named else []

    @cached_property
    def points(self) -> list[Point]:
        return rank(sentences(self.speech), self.importance)

    @cached_property
    def chosen(self) -> list[Sentence]:
        return choose(self.points, len(self.remarks))

    def extractive(self) -> Summary:
        sources = tuple(remark.id for remark in self.important)
        return Summary(
            segment=self.number, method="extractive", text=extract(self.important), sources=sources, final=True
        )

    def polished(self, final: bool) -> Summary:
        text = join_sentences(sentence.text for sentence in self.chosen)
        sources = tuple(dict.fromkeys(id for sentence in self.chosen for id in sentence.sources))
        return Summary(segment=self.number, method="polished", text=text, sources=sources, final=final)
