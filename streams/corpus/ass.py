"""ASS and SSA subtitles."""

import io
import re
import warnings
from pathlib import Path

from pysubs2 import SSAFile

from streams.corpus.source import Row, fault
from streams.corpus.speakers import name_speakers
from streams.corpus.turns import Turn, spoken_rows

_FORMAT = re.compile(r"Format: ?(?:Layer|Marked), ?Start, ?End, ?Style, ?(?:Name|Actor),(?:[^,]*,){4} ?Text", re.I)
_OVERRIDE = re.compile(r"\{([^{}]*)\}")
_DRAWING = re.compile(r"\\p(\d)")


def read_ass(path: Path, text: str) -> list[Row]:
    turns: dict[tuple[int, int, str, str], Turn] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        # pysubs2 assumes the usual fields whatever the file says, and fills in those that a line lacks.
        if line.startswith("Format:") and "Start" in line and not _FORMAT.fullmatch(line):
            raise fault(path, number, "The events' fields are not in the standard order: save the file with Aegisub.")
        if not line.startswith("Dialogue:"):
            continue
        if line.count(",") < 9:
            raise fault(path, number, "A Dialogue line should have ten fields.")
        try:
            with warnings.catch_warnings(action="ignore"):  # They are about margins and layers.
                [event] = SSAFile.from_file(io.StringIO(line), "ass")
        except ValueError:
            raise fault(path, number, "A Dialogue line's times should read like 0:01:02.50.") from None
        turn = Turn(number, _spoken(event.text), event.start / 1000, event.end / 1000, event.name.strip())
        turns.setdefault((event.start, event.end, event.name, turn.text), turn)  # Layers repeat a line to outline it.
    said = [turn for turn in turns.values() if turn.text]
    if not any(turn.speaker for turn in said):
        name_speakers(said)
    return spoken_rows(said)


def _spoken(text: str) -> str:
    """Without overrides and drawings. pysubs2 can only drop a whole line that has a drawing in it."""
    first, *rest = _OVERRIDE.split(text)
    parts, drawing = [first], False
    for override, part in zip(rest[::2], rest[1::2], strict=True):
        for scale in _DRAWING.findall(override):
            drawing = scale != "0"
        parts.append("" if drawing else part)
    return "".join(parts).replace(r"\h", " ").replace(r"\N", "\n").replace(r"\n", "\n").strip()
