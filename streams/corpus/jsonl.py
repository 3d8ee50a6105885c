"""The corpus format: one message on each line, in JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pydantic_core

from streams.corpus.source import MAX_DEPTH, Row, fault
from streams.corpus.source import read_text as read_text


def parse_json(text: str) -> Any:
    """Raises `ValueError`, with a cause that ends in the line and column."""
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        cause = str(error).replace("recursion limit exceeded", f"it is nested past the limit of {MAX_DEPTH} levels")
        raise ValueError(cause) from None


def parse_line(line: str) -> Any:
    """One line's fields. Raises `ValueError`."""
    try:
        fields = parse_json(line)
    except ValueError as error:
        raise ValueError(f"The line is not a whole JSON object: {str(error).replace('line 1 ', '')}.") from None
    return with_start_as_time(fields)


def with_start_as_time(fields: Any) -> Any:
    """Speech recognisers call `t` `start`."""
    if isinstance(fields, dict) and "start" in fields and "t" not in fields:
        fields["t"] = fields["start"]
    return fields


def read_lines(path: Path, text: str) -> Iterator[Row]:
    # Not splitlines(), which also splits at characters that JSON allows inside a string.
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            try:
                yield number, parse_line(line)
            except ValueError as error:
                raise fault(path, number, error) from None


def format_row(fields: dict[str, Any]) -> str:
    return pydantic_core.to_json(fields).decode() + "\n"
