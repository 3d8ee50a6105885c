"""Numbers as spreadsheets write them, where a comma may be the decimal mark."""

import re
import unicodedata
from collections.abc import Iterable

_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?")
_COMMA_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_GROUP_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")


def folded(cell: str) -> str:
    """Without full-width forms or capitals."""
    return unicodedata.normalize("NFKC", cell).casefold().replace("−", "-").strip()


class Numerals:
    """Reads the numbers of one column. Its other cells decide whether `1,234` is more or less than two."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._comma = self._point = False
        for cell in map(_bare, cells):
            english = bool(_PLAIN.fullmatch(cell) or _COMMA_GROUPS.fullmatch(cell))
            if english != bool(_COMMA_DECIMAL.fullmatch(cell)):
                self._point, self._comma = self._point or english, self._comma or not english

    def read(self, cell: str) -> float | None:
        """None if the cell is not a number. Raises `ValueError` if it could be two."""
        text = _bare(cell)
        readings = []
        if _PLAIN.fullmatch(text) or _COMMA_GROUPS.fullmatch(text):
            readings.append(float(text.replace(",", "")))
        if _COMMA_DECIMAL.fullmatch(text):
            readings.append(float(text.replace(".", "").replace(",", ".")))
        if len(set(readings)) < 2:
            return readings[0] if readings else None
        if self._comma != self._point:
            return readings[self._comma]
        if not self._comma and "," not in text:
            return readings[0]
        raise ValueError(f"could be {readings[0]:g} or {readings[1]:g}: write the one that you mean")


def _bare(cell: str) -> str:
    return _GROUP_SPACE.sub("", folded(cell))
