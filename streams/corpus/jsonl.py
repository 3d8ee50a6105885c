"""The corpus format: one message on each line, in JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pydantic_core
from charset_normalizer import from_bytes

from streams.errors import CorpusError


def read_text(path: Path) -> str:
    """A text file as editors and spreadsheets save them, in Japan and the West."""
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"], threshold=1.0).best()
    if match is None:
        raise CorpusError(f"{path} is not text in UTF-8, UTF-16, Shift_JIS or Windows-1252.")
    return str(match)


def read_rows(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and fields."""
    # Not splitlines(), which also splits at characters that JSON allows inside a string.
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, 1):
        if line := line.lstrip("\ufeff").strip():
            try:
                yield number, pydantic_core.from_json(line)
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                raise CorpusError(f"{path}:{number}: The line is not a whole JSON object: {cause}.") from None


def format_row(fields: dict[str, Any]) -> str:
    return pydantic_core.to_json(fields).decode() + "\n"
