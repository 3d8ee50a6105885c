"""The rows of a table as messages."""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any, get_args

from streams.corpus.annotations import VIEWPOINTS, read_labels, read_mark, split_list, viewpoint_in
from streams.corpus.headers import LISTS, Headers, unit_of
from streams.corpus.numerals import Numerals, folded
from streams.corpus.recording import RACE_FIELDS
from streams.corpus.source import Row, fault
from streams.corpus.table import TOP_ROWS, Merged, Sheet
from streams.corpus.times import Timeline
from streams.corpus.turns import in_time_order, unwrap
from streams.errors import CorpusError
from streams.messages import KINDS, Event, Viewpoint

_NUMBERS = ("elapsed", "position", "lap", "laps", "gap_ahead", "gap_behind")
_CHOICES = {"kind": KINDS, "viewpoint": get_args(Viewpoint), "event": get_args(Event)}
_NOTHING = frozenset({"-", "—", "–", "na", "n/a", "#n/a", "nan", "null", "none"})
_WHISPER_TURN = 300
"""Whisper's TSV is in milliseconds and does not say so. No table of speech has typical turns of so many seconds."""

_Cells = tuple[int | str, dict[str, str]]


def read_sheets(path: Path, sheets: Sequence[Sheet], headers: Headers) -> Iterator[Row]:
    """Reads each sheet that has a header. Where several do, each is a session."""
    filled = [sheet for sheet in sheets if sheet.rows]
    found = [(sheet, headers.find(sheet.top)) for sheet in filled]
    usable = [(sheet, at) for sheet, at in found if at is not None or headers.optional]
    if filled and not usable:
        number, cells = max(filled[0].rows[:TOP_ROWS], key=lambda row: sum(map(bool, row[1])))
        cause = f"No heading, such as text or 発話, marks the speech among {reprlib.repr(cells)}"
        raise fault(path, number, f"{cause}: name its column with --column text=HEADING or text=NUMBER.")
    # A cover sheet titled "Transcript" is not a table of one column.
    usable = [(sheet, at) for sheet, at in usable if sum(map(bool, sheet.rows[at or 0][1])) > 1] or usable
    for sheet, at in usable:
        table = _Table(path, sheet, at, headers, f"{sheet.name}:" if len(filled) > 1 else "")
        for session, rows in table.sessions().items():
            name = session or (f"{path.stem} {sheet.name}" if len(usable) > 1 else None)
            yield from ((place, fields | {"session": name}) for place, fields in table.messages(rows))


class _Table:
    def __init__(self, path: Path, sheet: Sheet, at: int | None, headers: Headers, prefix: str) -> None:
        self._path, self._prefix, self._delimited = path, prefix, sheet.delimited
        number, self._header = (1, []) if at is None else sheet.rows[at]
        self._body = sheet.rows[0 if at is None else at + 1 :]
        self._viewpoint = viewpoint_in(cell for cells in sheet.top[: at or 0] for cell in cells)
        try:
            self._columns = headers.columns(self._header)
        except ValueError as error:
            raise fault(path, f"{prefix}{number}", error) from None
        self._stated_unit = self._unit_in(self._header)
        if self._body and (unit := self._unit_in(self._body[0][1])):  # A row of units under the header.
            self._stated_unit, self._body = unit, self._body[1:]

    def _unit_in(self, cells: Sequence[str]) -> float | None:
        columns = self._columns.get("t", []) + self._columns.get("end", [])
        named = (cells[at] for at in columns if at < len(cells) and not cells[at][:1].isdecimal())
        return next(filter(None, map(unit_of, named)), None)

    def sessions(self) -> dict[str, list[_Cells]]:
        """The cells that are not empty, by field, of each row that has speech or race state."""
        sessions: dict[str, list[_Cells]] = {}
        session, [text_column] = "", self._columns["text"]
        for number, cells in self._body:
            place = f"{self._prefix}{number}"
            if cells == self._header:
                continue
            if self._delimited and self._header and any(cells[len(self._header) :]):
                cause = f"The row has {len(cells)} cells and the header {len(self._header)}"
                raise fault(self._path, place, f"{cause}: put quotes around text that holds the delimiter.")
            row = {
                field: cell
                for field, columns in self._columns.items()
                if (cell := "\n".join(cells[at] for at in columns if at < len(cells) and cells[at]))
            }
            session = row.pop("session", session)
            if "text" in row and isinstance(cells[text_column], Merged):
                for _, above in sessions.get(session, [])[-1:]:
                    above |= {field: f"{above.get(field, '')}\n{row[field]}" for field in LISTS if field in row}
            elif "text" in row or any(row[field].casefold() not in _NOTHING for field in row.keys() & RACE_FIELDS):
                sessions.setdefault(session, []).append((place, row))
        return sessions

    def messages(self, rows: Sequence[_Cells]) -> list[Row]:
        timeline = Timeline([row[field] for _, row in rows for field in ("t", "end") if field in row], self._unit(rows))
        readers = self._readers(rows) | {"t": timeline.read, "end": timeline.read}
        messages = [(place, self._message(place, row, readers)) for place, row in rows]
        said = [fields for _, fields in messages if "text" in fields]
        # A column of ticks leaves the rest blank; one that also has crosses leaves blank what nobody has judged.
        if {fields.get("important") for fields in said} == {True, None}:
            for fields in said:
                fields.setdefault("important", False)
        # A repeated id would be taken for a revision, and swallow a row.
        if len({fields.get("id") for fields in said} - {None}) < len(said):
            for fields in said:
                fields.pop("id", None)
        times = [(fields, name) for _, fields in messages for name in ("t", "end") if name in fields]
        zero = min(fields[name] for fields, name in times) if timeline.is_wall_clock else 0
        for fields, name in times:
            fields[name] = round(fields[name] - zero, 3)
        return in_time_order(messages)

    def _message(self, place: int | str, row: dict[str, str], readers: dict[str, Callable[[str], Any]]) -> Any:
        fields: dict[str, Any] = {} if "text" in row else {"type": "state"}
        if self._viewpoint:
            fields["viewpoint"] = self._viewpoint
        for field, cell in row.items():
            if field not in readers:
                fields[field] = unwrap(cell)
            elif cell.casefold() not in _NOTHING or (field in LISTS and cell.casefold() == "none"):
                try:
                    fields[field] = readers[field](cell)
                except ValueError as error:
                    raise self._refusal(place, field, cell, error) from None
        return fields

    def _refusal(self, place: int | str, field: str, cell: str, error: ValueError) -> CorpusError:
        way_out = f" (--column {field}= leaves the column out)" if field in (*_CHOICES, *_NUMBERS) else ""
        return fault(self._path, place, f"{reprlib.repr(cell)} in `{field}` {error}{way_out}.")

    def _readers(self, rows: Sequence[_Cells]) -> dict[str, Callable[[str], Any]]:
        readers: dict[str, Callable[[str], Any]] = {"labels": read_labels, "tags": split_list, "important": read_mark}
        readers["id"] = lambda cell: int(cell) if cell.isdecimal() and len(cell) < 16 else None
        readers |= {field: _choice_reader(choices) for field, choices in _CHOICES.items()}
        for field in self._columns.keys() & _NUMBERS:
            readers[field] = _number_reader(Numerals(row.get(field, "").rstrip("%％") for _, row in rows))
        return readers

    def _unit(self, rows: Sequence[_Cells]) -> float:
        if self._stated_unit:
            return self._stated_unit
        spans = [(row.get("t", ""), row.get("end", "")) for _, row in rows]
        if self._header == ["start", "end", "text"] and all(t.isdecimal() and end.isdecimal() for t, end in spans):
            return 0.001 if median(float(end) - float(t) for t, end in spans) >= _WHISPER_TURN else 1.0
        return 1.0


def _choice_reader(choices: Sequence[str]) -> Callable[[str], str]:
    def read(cell: str) -> str:
        word = folded(cell)
        if (choice := VIEWPOINTS.get(word, word).replace(" ", "_")) not in choices:
            raise ValueError(f"is none of {', '.join(choices)}")
        return choice

    return read


def _number_reader(numerals: Numerals) -> Callable[[str], float]:
    def read(cell: str) -> float:
        digits = cell.rstrip("%％")
        if (number := numerals.read(digits)) is None:
            raise ValueError("is not a number")
        return number if digits == cell else round(number / 100, 12)

    return read
