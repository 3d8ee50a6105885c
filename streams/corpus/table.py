"""Spreadsheets."""

from collections.abc import Iterator
from pathlib import Path

from openpyxl import load_workbook


def read_table(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's number and its cells as text."""
    for number, row in enumerate(load_workbook(path, data_only=True).worksheets[0].values, 1):
        yield number, ["" if cell is None else str(cell).strip() for cell in row]
