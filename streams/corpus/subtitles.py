"""WebVTT and SRT.

Read here because pysubs2 loses Teams' speakers, and webvtt-py passes over a damaged cue without a word.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from streams.corpus.source import Row, fault
from streams.corpus.speakers import name_speakers
from streams.corpus.times import clock_seconds
from streams.corpus.turns import Turn, spoken_rows, uncoloured
from streams.errors import CorpusError

_STAMP = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]?\d(?:[.,]\d{1,3})?"
TIMING = re.compile(rf"({_STAMP})\s*-->\s*({_STAMP})(?:\s|$)")
_BROKEN_TIMING = re.compile(r"-?\d[\d:.,]{3,20} ?[-–—]{1,3} ?>|.{0,20}--> ?\d+:\d")
_UNPADDED = re.compile(r":\d[:.]")
_ASIDE = re.compile(r"NOTE(?:\s|$)|STYLE$|REGION$")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?[ \t]([^<>]{1,1000})>")
_MARKUP = re.compile(
    r"<rt>[^<>]*(?:</rt>)?|</?(?:[biusv]|c|font|lang|ruby|span)(?:\.[^\s<>]*| [^<>=]*=[^<>]*| [a-z]{2}(?:-\w+)?)?>"
    rf"|<{_STAMP}>|\{{\\[^{{}}]*\}}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\N")
_ENTITY = re.compile(r"&#?\w{1,32};")
_FLASH = 0.0101
"""YouTube repeats each finished line in a cue of ten milliseconds."""


@dataclass(slots=True)
class _Cue:
    line: int
    start: float
    end: float
    lines: list[str]
    from_top: bool
    """Whether its text starts on its first line. Rolling captions put new speech on the second."""


def read_subtitles(path: Path, text: str, *, speaker_first: bool = False) -> list[Row]:
    """With `speaker_first`, a cue's first line is its speaker, as in older Teams documents."""
    cues = list(_cues(path, [line.strip() for line in uncoloured(text).split("\n")]))
    if any(_is_flash(cue) and _plain(cue.lines) == _plain(last.lines[-1:]) for last, cue in pairwise(cues)):
        _remove_repeats(cues)
    turns = []
    for cue in cues:
        speaker = cue.lines.pop(0) if speaker_first and len(cue.lines) > 1 else None
        unvoiced, *voiced = _VOICE.split("\n".join(cue.lines))
        for name, said in [(speaker, unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]:
            if said := _plain([said]):
                turns.append(Turn(cue.line, said, cue.start, cue.end, name and _plain([name])))
    if not any(turn.speaker for turn in turns):
        name_speakers(turns)
    return spoken_rows(turns)


def _cues(path: Path, lines: Sequence[str]) -> Iterator[_Cue]:
    timings = {}
    for index, line in enumerate(lines):
        if match := TIMING.match(line):
            timings[index] = match
        elif _BROKEN_TIMING.match(line):
            raise fault(path, index + 1, "A cue's times should read like 00:01:02.500 --> 00:01:04.000.")
    if not timings:
        raise CorpusError(f"{path} holds no utterances: no line has times like 00:01:02.500 --> 00:01:04.000.")
    unpadded = any(_UNPADDED.search(match[0]) for match in timings.values())
    counter = next((line for line in reversed(lines[: min(timings)]) if line), "")
    for index, following in pairwise([*timings, len(lines)]):
        block = list(lines[index + 1 : following])
        if following < len(lines):
            counter = _take_identifier(block, counter)
        start, end = (_seconds(stamp, unpadded) for stamp in timings[index].groups())
        yield _Cue(index + 1, start, end, list(_payload(path, index + 2, block)), bool(block and block[0]))


def _take_identifier(block: list[str], previous: str) -> str:
    """Removes the next cue's identifier from the end of a cue's lines, and returns it."""
    if len(block) > 1 and block[-1] and not block[-2]:
        return block.pop()
    last = max((index for index, line in enumerate(block) if line), default=None)
    if last is not None and previous.isdecimal() and len(previous) < 10 and block[last] == str(int(previous) + 1):
        return block.pop(last)
    return ""


def _payload(path: Path, first: int, block: Sequence[str]) -> Iterator[str]:
    aside = said = False
    for number, (above, line) in enumerate(pairwise(["-->", *block]), first):
        if line and not above:
            aside = bool(_ASIDE.match(line))
            if said and line.isdecimal():
                raise fault(path, number, f"Cue {line[:20]} has no times.")
        if line and not aside:
            said = True
            yield line


def _seconds(stamp: str, unpadded: bool) -> float:
    """Old Teams files pad no field, so their `0:0:4.70` is 4 seconds and 70 milliseconds."""
    whole, point, fraction = stamp.partition(".")
    return clock_seconds(f"{whole}.{fraction:0>3}" if unpadded and point else stamp)


def _plain(lines: Sequence[str]) -> str:
    text = _MARKUP.sub("", _BREAK.sub("\n", "\n".join(lines)))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()


def _is_flash(cue: _Cue) -> bool:
    return bool(cue.lines) and cue.end - cue.start <= _FLASH


def _remove_repeats(cues: Sequence[_Cue]) -> None:
    """Rolling captions show the last line again above the new one."""
    shown = None
    for cue in cues:
        if cue.lines:
            repeats = (cue.from_top or _is_flash(cue)) and _plain(cue.lines[:1]) == shown
            shown = _plain(cue.lines[-1:])
            del cue.lines[:repeats]
