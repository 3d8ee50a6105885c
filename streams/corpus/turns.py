"""What every transcript format comes down to: who said what, and when."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from streams.corpus.source import Row
from streams.text.language import language_of

_SOUND = re.compile(
    r"[\[［] ?(?:音楽|拍手|笑い|歓声|music|applause|laughter|cheering|silence|blank_audio) ?[\]］] ?", re.IGNORECASE
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[A-Za-z]")


@dataclass(slots=True)
class Turn:
    place: int | str
    text: str
    t: float | None = None
    end: float | None = None
    speaker: str | None = None

    def fields(self) -> dict[str, object] | None:
        """The turn as an utterance, or None if nothing was said."""
        text = _SOUND.sub("", unwrap(self.text)).strip()
        times = {name: round(time, 3) for name, time in (("t", self.t), ("end", self.end)) if time is not None}
        speaker = self.speaker.replace("\xa0", " ") if self.speaker else None
        return {"text": text, "speaker": speaker, **times} if text else None


def uncoloured(text: str) -> str:
    """Without the codes with which recognisers colour their words on a terminal."""
    return _COLOUR.sub("", text)


def unwrap(text: str) -> str:
    """Wrapped lines as one: joined by a space in English, and by nothing in Japanese."""
    if "\n" not in text:
        return text.strip()
    lines = [stripped for line in text.split("\n") if (stripped := line.strip())]
    if language_of(text) == "en":
        return " ".join(lines)
    between_words = ((a[-1] + b[0]).isascii() and b[0].isalnum() for a, b in pairwise(lines))
    return lines[0] + "".join(" " * spaced + line for spaced, line in zip(between_words, lines[1:], strict=True))


def in_time_order(rows: Sequence[Row]) -> list[Row]:
    """A stable sort by `t`. A row with no time stays behind the row before it."""
    keys, time = [], -math.inf
    for _, fields in rows:
        time = fields.get("t", time)
        keys.append(time)
    return [rows[index] for index in sorted(range(len(rows)), key=keys.__getitem__)]


def spoken_rows(turns: Iterable[Turn]) -> list[Row]:
    return in_time_order([(turn.place, fields) for turn in turns if (fields := turn.fields())])
