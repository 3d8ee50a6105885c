"""The two human measures of Nakayama et al.: a blind sheet to fill in, and its scores."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font

from replay.experiments.report import Figure, Figures, Report
from replay.experiments.summaries import Comparison
from streams.corpus.jsonl import read_text
from streams.corpus.table import read_table
from streams.errors import CorpusError, Failure
from streams.files import check_writable, replacing

COLUMNS = {"item": 8, "text": 110, "correctness": 14, "readability": 14}
CELL = 30_000
"""A spreadsheet cell holds 32,767 characters, so a long transcript takes several rows."""
GUIDE = (
    "Read each transcript, then rate the summaries under it. Correctness: 3 keeps the content, with nothing missing "
    "or added; 2 mostly; 1 partly; 0 too little. Ties are allowed. "
    "Readability: rank the summaries, 1 for the easiest to read."
)


def key_of(sheet: Path) -> Path:
    return sheet.with_suffix(".key.json")


def check_new_sheet(sheet: Path) -> None:
    if sheet.suffix.lower() != ".xlsx":
        raise Failure(f"A rating sheet is a workbook: end the name {sheet} with .xlsx.")
    for path in (sheet, key_of(sheet)):
        if path.exists():
            raise Failure(f"{path} exists already, and may hold somebody's ratings: choose another name.")
    check_writable(sheet)


def write_sheet(comparison: Comparison, methods: Sequence[str], path: Path, seed: int) -> None:
    """Segments and methods are both shuffled. Only the key, which raters must not see, says which wrote what."""
    if unknown := [name for name in methods if name not in comparison.texts]:
        raise Failure(f"There are no {unknown[0]!r} summaries to rate: choose from {'; '.join(comparison.texts)}.")
    chance, key = random.Random(seed), {}
    rows: list[Sequence[str]] = [("", GUIDE), tuple(COLUMNS)]
    for number, index in enumerate(chance.sample(range(len(comparison.segments)), len(comparison.segments)), 1):
        lines = (
            f"{said.speaker}: {said.text}" if said.speaker else said.text
            for said in comparison.segments[index].utterances
        )
        transcript = "\n".join(lines)
        rows += [(f"#{number}", transcript[start : start + CELL]) for start in range(0, len(transcript), CELL)]
        for letter, name in zip(ascii_uppercase, chance.sample(list(methods), len(methods)), strict=False):
            key[f"{number}{letter}"] = name
            rows.append((f"{number}{letter}", comparison.texts[name][index][:CELL]))
    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text))
            cell.data_type = "s"  # Or speech that starts with = would run as a formula.
            cell.alignment, cell.font = (
                Alignment(wrap_text=True, vertical="top"),
                Font(bold=row[0] in key or number == 2),
            )
    for letter, width in zip(ascii_uppercase, COLUMNS.values(), strict=False):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "A3"
    with replacing(path) as draft:
        book.save(draft)
    key_of(path).write_text(json.dumps(key, indent=0), encoding="utf-8")


def score_sheets(key_file: Path, sheets: Sequence[Path]) -> Report:
    """Each sheet is one rater's. Of n summaries, first place scores n. Segments left wholly blank are skipped."""
    try:
        key: dict[str, str] = dict(json.loads(read_text(key_file)))
    except (ValueError, TypeError):
        raise CorpusError(f"{key_file} is not the key of a rating sheet.") from None
    count = len(set(key.values()))
    scores: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for path in sheets:
        rated = _read_sheet(path, key)
        begun = {item[:-1] for item, (_, *cells) in rated.items() if any(cell is not None for cell in cells)}
        for item in (item for item in key if item[:-1] in begun):
            line, correctness, rank = rated.get(item, (0, None, None))
            where = f"{path}:{line}: item {item}"
            scores[key[item]].append(
                (
                    _number(correctness, 0, 3, f"{where}: correctness"),
                    count + 1 - _number(rank, 1, count, f"{where}: readability"),
                )
            )
    if not scores:
        raise CorpusError("No sheet has any ratings in its `correctness` and `readability` columns.")
    rows: dict[str, dict[str, Figure]] = {
        name: {
            "Ratings": len(pairs),
            "Correctness": fmean(p[0] for p in pairs),
            "Readability": fmean(p[1] for p in pairs),
        }
        for name, pairs in sorted(scores.items())
    }
    method = f"Means over {len(sheets)} sheets. Correctness runs from 0 to 3, and readability from 1 to {count}."
    return Report(method, [Figures("ratings", "Ratings", rows, ["Correctness", "Readability"])])


def _read_sheet(path: Path, key: dict[str, str]) -> dict[str, tuple[int, Any, Any]]:
    columns: list[str] = []
    rated = {}
    for line, row in read_table(path):
        cells = dict(zip(columns, row, strict=False))
        if (item := cells.get("item", "").upper()) in key:
            rated[item] = line, cells.get("correctness") or None, cells.get("readability") or None
        elif set(COLUMNS) - {"text"} <= {cell.lower() for cell in row}:
            columns = [cell.lower() for cell in row]
    if not rated:
        raise CorpusError(f"{path} has no rows of this key under the headings {', '.join(COLUMNS)}.")
    return rated


def _number(cell: str | None, low: int, high: int, where: str) -> float:
    try:
        if (value := float(cell or "")) in range(low, high + 1):
            return value
    except ValueError:
        pass
    raise CorpusError(f"{where} should be a whole number from {low} to {high} (got {cell or 'nothing'}).")
