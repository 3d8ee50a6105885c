"""Recordings as the service would see them, so that training can know nothing that serving cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from streams.corpus import Line, Recording
from streams.messages import Utterance
from summarizer.digest import Digest
from summarizer.forest import Vector
from summarizer.meeting import Model, digest_all
from summarizer.reading import Reading
from summarizer.remark import Remark


class Indifferent:
    """A judge that finds nothing important, and a scorer that finds no boundary."""

    def scores(self, segment: Sequence[Remark]) -> Vector:
        return np.full(len(segment), -1.0)

    def chances(self, remarks: Sequence[Remark], places: range) -> Vector:
        return np.zeros(len(places))


@dataclass(frozen=True)
class Transcript:
    recording: Recording
    segments: Sequence[Digest]
    readings: Sequence[Reading]

    @classmethod
    def of(cls, recording: Recording) -> "Transcript":
        digests = digest_all(recording, Model(Indifferent(), Indifferent()))
        readings = [remark.reading for digest in digests for remark in digest.remarks]
        return cls(recording, digests, readings)


def in_sentences(recording: Recording) -> Recording:
    """The meeting as a recogniser that waits for whole sentences would send it, and important if any part was."""
    lines: list[Line] = []
    unfinished: dict[tuple[str | None, str | None], tuple[int, Utterance]] = {}
    truth = recording.importance()
    for id, said in recording.utterances().items():
        key, important = (said.speaker, said.topic), truth.get(id)
        index, start = unfinished.pop(key, (len(lines), None))
        if start is None or index < len(lines) - 3:
            index = len(lines)
            lines.append(Line(said, important=important))
        else:
            said = start.model_copy(update={"text": f"{start.text} {said.text}", "end": said.end})
            lines[index] = Line(said, important=lines[index].important or important)
        if not said.text.endswith(tuple(".?!。？！/")) and len(said.text) < 300:
            unfinished[key] = index, said
    return replace(recording, lines=tuple(lines))
