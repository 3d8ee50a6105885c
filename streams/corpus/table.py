"""Spreadsheets as rows of text: xlsx, CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from streams.corpus.source import fault, past_limit, read_text

WORKBOOKS = (".xlsx", ".xlsm")
MAX_COLUMNS = 1_000
TOP_ROWS = 100
"""A header is looked for in this many rows, not counting empty ones."""

_DELIMITERS = ",\t;|"
_DECLARED = re.compile(r'"?sep=(.)"?\n')

Cells = tuple[int, list[str]]
Rating = Callable[[Sequence[str]], tuple[int, int]]
"""How much a row looks like the header: (0, 0) for not at all."""


class Sheet(NamedTuple):
    """The rows that are not empty, each with its number."""

    name: str
    rows: list[Cells]
    delimited: bool = False

    @property
    def top(self) -> list[list[str]]:
        return [cells for _, cells in self.rows[:TOP_ROWS]]


class Merged(str):
    """A cell that is merged with the one above it, and so shows the same text."""


def read_table(path: Path) -> Iterator[Cells]:
    """Each row's number and its cells as stripped text. Raises `CorpusError`.

    Empty rows are left out. Of a workbook, this reads the first visible sheet that has anything in it.
    """
    if path.suffix.lower() in WORKBOOKS:
        from streams.corpus.workbook import read_workbook

        return iter(next((sheet.rows for sheet in read_workbook(path) if sheet.rows), []))
    return iter(read_delimited(path, read_text(path)).rows)


def read_delimited(path: Path, text: str, rate: Rating = lambda cells: (0, 0)) -> Sheet:
    """The delimiter is the one that gives the best header or, failing that, the most rows of one width."""
    if declared := _DECLARED.match(text):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        usual_first = sorted(_DELIMITERS, key=lambda mark: (mark == "\t") != (path.suffix.lower() != ".csv"))
        delimiter = max(usual_first, key=lambda mark: _fit(top_rows(text, mark), rate))
    rows: list[Cells] = []
    number = 1
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"A cell is past the limit of {csv.field_size_limit():,} characters, or its quote is never closed."
            raise fault(path, number, cause) from None
        # Programs write TSV with no quoting at all, so there a stray quote is just text.
        rows = [(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        if delimiter != "\t" or len({len(cells) for _, cells in rows}) > 1:
            cause = 'A quoted cell is not closed properly: quote the whole cell, and write a quote inside it as "".'
            raise fault(path, number, cause) from None
    if any(len(cells) > MAX_COLUMNS for _, cells in rows):
        raise past_limit(path, f"{MAX_COLUMNS:,} columns")
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return Sheet("", [row for row in stripped if any(row[1])], delimited=True)


def top_rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # Reading in earnest reports it.
        reader = csv.reader(io.StringIO(text[: 2**18]), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), TOP_ROWS))
    return rows


def _fit(rows: Sequence[Sequence[str]], rate: Rating) -> tuple[tuple[int, int], int]:
    header = max(map(rate, rows), default=(0, 0))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return header, 0 if any(header) else max(widths.values(), default=0)
