"""An utterance in its place in a meeting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from streams.text.sentences import split
from summarizer.reading import Reading, read

LONG_TURN = 110


@dataclass
class Remark:
    """From `number` on, its fields are what the meeting knew when it was said, which no later speech can change."""

    id: int
    text: str
    t: float | None
    end: float | None
    speaker: str | None
    tags: tuple[str, ...]
    """Its topic and further tags, in lower case."""

    number: int
    """Its place in the meeting, from 1."""

    follows_question: bool
    same_speaker: bool
    pause: float | None
    """Seconds since anybody last spoke."""

    has_frequent_word: bool = False
    new_terms: int = 0
    rarity: float = 0.0
    """The sum, over its terms, of one over how often each had been said."""

    @cached_property
    def reading(self) -> Reading:
        return read(self.text)

    @cached_property
    def pieces(self) -> "Sequence[Remark]":
        """A long turn as its sentences, each under the turn's id, so that a summary can take just one."""
        if self.reading.length <= LONG_TURN or self.reading.final_mark:
            return ()
        return [replace(self, text=text) for text in split(self.reading.spoken)]

    def forget(self) -> None:
        """Drops what was worked out from its text, which has changed or is unlikely to be needed again."""
        for name in ("reading", "pieces"):
            vars(self).pop(name, None)


def speaker_codes(remarks: Sequence[Remark]) -> NDArray[np.intp]:
    """A number for each one's speaker: 0 where that is unknown."""
    codes: dict[str | None, int] = {None: 0}
    return np.array([codes.setdefault(remark.speaker, len(codes)) for remark in remarks])
