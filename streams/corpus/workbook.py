"""Excel workbooks, with each cell as the text that was meant."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string

from streams.corpus.source import MAX_LINES, fault, open_archive, past_limit
from streams.corpus.table import MAX_COLUMNS, Cells, Merged, Sheet
from streams.errors import CorpusError

MAX_CELLS = 10_000_000

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>')
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(path: Path) -> list[Sheet]:
    """Every visible sheet."""
    archive = open_archive(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = load_workbook(archive.fp or path, read_only=True, data_only=True, keep_links=False)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return [Sheet(sheet.title, list(_rows(path, sheet))) for sheet in visible]
    except CorpusError:
        raise
    except Exception:  # openpyxl lets through whatever its parsers raise.
        raise CorpusError(f"{path} is damaged, or is not an Excel workbook: save it again.") from None


def _rows(path: Path, sheet: Any) -> Iterator[Cells]:
    with sheet._get_source() as source:  # In its read-only mode, openpyxl tells of neither merges nor formulas.
        xml = source.read()
    if formula := _UNCOMPUTED.search(xml):
        place = f"{sheet.title}:{formula[1].decode()}{formula[2].decode()}"
        raise fault(path, place, "The formula has no saved value: open the workbook in Excel and save it.")
    merges: dict[int, list[tuple[int, int]]] = {}
    for letters, top, bottom in _MERGE.findall(xml):
        merges.setdefault(int(top), []).append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
    spans: dict[int, tuple[int, Merged]] = {}
    size = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        size += len(row) + len(spans)
        if len(row) > MAX_COLUMNS or size > MAX_CELLS or number > 2 * MAX_LINES:
            raise past_limit(path, f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells in a sheet")
        cells = [_text(cell) for cell in row]
        spans = {column: span for column, span in spans.items() if span[0] >= number}
        if not any(cells):
            continue
        for column, (_, text) in spans.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        spans |= {at: (bottom, Merged(cells[at])) for at, bottom in merges.get(number, ()) if at < len(cells)}
        yield number, cells


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).replace("\r\n", "\n").strip()
        case float():
            return f"{value:.15g}"
        case datetime() if value.year > 1904:
            return value.isoformat(" ")
        case datetime():  # A time of a day or more, in a format that hides the days.
            return _clock((value - datetime(1899, 12, 31)).total_seconds(), cell.number_format)
        case time():
            seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
            return _clock(seconds, cell.number_format)
        case timedelta():
            return _clock(value.total_seconds(), cell.number_format)
    return str(value)


def _clock(seconds: float, number_format: str) -> str:
    """Excel stores a typed 00:13 as thirteen minutes, and shows no seconds. What it shows is what was meant."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    shown = f"{minutes // 60}:{minutes % 60:02}"
    if milliseconds or re.search("s|am/pm", number_format, re.IGNORECASE):
        shown += f":{milliseconds / 1000:06.3f}".removesuffix(".000")
    return shown
