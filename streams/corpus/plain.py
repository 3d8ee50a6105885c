"""Text: the exports of Zoom, Teams, Otter and Google Meet, and plain lines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from streams.corpus.source import Row, fault
from streams.corpus.speakers import is_name, name_speakers
from streams.corpus.times import CLOCK, Midnight, clock_seconds
from streams.corpus.turns import Turn, spoken_rows, uncoloured

_TIME = rf"(?P<time>{CLOCK})"
_BARE = re.compile(_TIME)
_ZOOM = re.compile(rf"\[(?P<name>.{{1,200}})\]\s{{1,9}}{_TIME}")
_SPACED = re.compile(rf"(?P<name>\S.{{0,200}}?)(?:\s{{2,20}}|\t|　){_TIME}")
_CLOSE = re.compile(rf"(?P<name>\S.{{0,80}})\s{_TIME}")
_BRACKETED = re.compile(rf"[\[(]{_TIME}(?: ?--?> ?(?P<end>{CLOCK}))?[\])]\s*")
_LEADING = re.compile(rf"{_TIME}\s+(?:[-–] )?")
_AFTER_NAME = re.compile(rf"(?P<name>[^:：\[(]{{1,80}})[\[(]{_TIME}[\])][:：]\s*")
_MEET_START = re.compile(r"Transcript|文字起こし")
_MEET_END = re.compile(
    rf"(?:Meeting|Transcription) ended after {CLOCK}.{{0,5}}"
    rf"|.{{0,9}}{CLOCK}.{{0,12}}終了しました.{{0,5}}"
)
_NOTICE = re.compile(
    r"Transcribed by https://otter\.ai|.{1,100} (?:started|stopped) transcription"
    r"|.{1,100}文字起こしを(?:開始|停止)しました。?"
)
_LONGEST_HEADER = 12


class _Line(NamedTuple):
    number: int
    text: str
    opens: bool
    """Whether it starts a paragraph."""


def read_plain(path: Path, text: str) -> list[Row]:
    raw = [line.strip() for line in uncoloured(text).split("\n")]
    lines = [_Line(n, line, n == 1 or not raw[n - 2]) for n, line in enumerate(raw, 1) if line]
    for pattern in (_ZOOM, _SPACED, _CLOSE):
        if headings := _headings(lines, pattern):
            return spoken_rows(_headed(path, lines, headings, wall_clock=pattern is _ZOOM))
    turns = list(_blocks(lines) if _has_blocks(lines) else _single_lines(lines))
    name_speakers(turns)
    return spoken_rows(turns)


def read_line(text: str) -> dict[str, object] | None:
    """One line on its own, with its bracketed time and its `Name:` if it has them."""
    turns = list(_single_lines([_Line(1, text.strip(), True)]))
    name_speakers(turns)
    return turns[0].fields()


def _headings(lines: Sequence[_Line], pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
    """The lines that give a turn's speaker and time, if the file is laid out that way."""
    found = {
        line.number: match for line in lines if line.text[-1].isdigit() and (match := pattern.fullmatch(line.text))
    }
    if pattern is _CLOSE:
        # One space is also how a sentence ends in a time, so this takes a name at the start of most paragraphs.
        starts = [line.number for line in lines if line.opens]
        found = {n: found[n] for n in starts if n in found and is_name(found[n]["name"])}
        return found if len(found) > 1 and 2 * len(found) >= len(starts) else {}
    found = {number: match for number, match in found.items() if not re.search(r"[:：]\s", match["name"])}
    opening = {line.number for line in lines if line.opens} & found.keys()
    found = {number: match for number, match in found.items() if number in opening or is_name(match["name"])}
    if not found or lines[0].number in found or any(_NOTICE.fullmatch(line.text) for line in lines):
        return found
    # What comes before the first is dropped as a title, so a timetable in the middle of a talk must not count.
    return found if len(found) > 1 and (len(opening) > 1 or lines[1].number in found) else {}


def _headed(path: Path, lines: Sequence[_Line], headings: dict[int, re.Match[str]], wall_clock: bool) -> Iterator[Turn]:
    turns: list[tuple[int, re.Match[str], list[str]]] = []
    for index, line in enumerate(lines):
        awaited = bool(turns) and not turns[-1][2]
        bare = _BARE.fullmatch(line.text) if line.opens and not awaited else None
        if heading := headings.get(line.number) or bare:
            turns.append((line.number, heading, []))
        elif not turns and index >= _LONGEST_HEADER:
            cause = f"More than {_LONGEST_HEADER} lines come before the first speaker and time: remove or head them."
            raise fault(path, line.number, cause)
        elif turns and not (line.opens and not awaited and _NOTICE.fullmatch(line.text)):
            turns[-1][2].append(line.text)
    midnight, zero = Midnight(), None
    for number, heading, said in turns:
        time = clock_seconds(heading["time"])
        if wall_clock:
            time = midnight.roll(time)
            zero = time if zero is None else zero
        yield Turn(number, "\n".join(said), time - (zero or 0), speaker=heading.groupdict().get("name", "").strip())


def _has_blocks(lines: Sequence[_Line]) -> bool:
    """Whether times stand on lines of their own, as in Meet's transcripts. One such line may just be an answer."""
    stamps = [index for index, line in enumerate(lines) if _BARE.fullmatch(line.text)]
    return _meet_start(lines) > 0 or (len(stamps) > 1 and stamps[0] <= 1) or stamps == [0]


def _meet_start(lines: Sequence[_Line]) -> int:
    """The index of the first line after Meet's title and attendees, or 0."""
    for index, line in enumerate(lines[: min(_LONGEST_HEADER, len(lines) - 1)]):
        attendees = any(above.text in ("Attendees", "参加者", "出席者") for above in lines[:index])
        if _MEET_START.fullmatch(line.text) and (attendees or _BARE.fullmatch(lines[index + 1].text)):
            return index + 1
    return 0


def _blocks(lines: Sequence[_Line]) -> Iterator[Turn]:
    start = _meet_start(lines)
    time = 0.0 if start else None
    for line in lines[start:]:
        if _MEET_END.fullmatch(line.text) and ": " not in line.text:
            return
        if _BARE.fullmatch(line.text):
            time = clock_seconds(line.text)
        else:
            yield Turn(line.number, line.text, time)


def _single_lines(lines: Sequence[_Line]) -> Iterator[Turn]:
    leading = sum(1 for line in lines if _LEADING.match(line.text))
    timed = leading > 1 and 2 * leading > len(lines)  # Otherwise a line just starts by naming a time.
    midnight = Midnight()
    for number, text, _ in lines:
        stamp = _BRACKETED.match(text) or (_LEADING.match(text) if timed else None)
        if not stamp and (stamp := _AFTER_NAME.match(text)) and not is_name(stamp["name"]):
            stamp = None
        if stamp:
            parts = stamp.groupdict()
            start = midnight.roll(clock_seconds(parts["time"]))
            end = midnight.roll(clock_seconds(parts["end"])) if parts.get("end") else None
            yield Turn(number, text[stamp.end() :], start, end, parts.get("name", "").strip())
        else:
            yield Turn(number, text)
