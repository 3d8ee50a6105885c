"""Times as people and programs write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from streams.corpus.numerals import Numerals, folded

DAY = 86_400
CLOCK = r"(?:[0-9]{1,3}:[0-5][0-9]|[0-9]{1,3}):[0-5][0-9](?:[.,][0-9]{1,6})?"
"""A pattern for `m:ss` and `h:mm:ss`, with any fraction."""

_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,5}):([0-5]?\d(?:[.,]\d{1,9})?)")
_UNITS = re.compile(
    r"(?:(\d{1,4}) ?(?:h|時間|時) ?)?(?:(\d{1,5}) ?(?:min|m|分) ?)?(?:(\d{1,9}(?:\.\d{1,9})?) ?(?:sec|s|秒))?"
)
_HALF_DAY = re.compile(r"(午前|午後)? ?(\d{1,2})(:[0-5]\d)(:[0-5]\d(?:\.\d{1,9})?)? ?(am|pm)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?[ t]+(\d{1,2})(:.*)")
_YEAR_LAST = re.compile(r"(\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}),? +(.+)")
_LONG_FRACTION = re.compile(r"(\d{1,5})[.,]\d{6,}")
_UNIX_MILLISECONDS = 1e11
_PAST_A_DAY = re.compile(r"(?:2[4-9]|[3-9]\d|\d{3}):\d\d:00")


def clock_seconds(text: str) -> float:
    """`m:ss` or `h:mm:ss`, with any fraction. Raises `ValueError`."""
    if not (match := _CLOCK.fullmatch(text)):
        raise ValueError("is not a time: write seconds, mm:ss, h:mm:ss, or an ISO date with its time")
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))


class Midnight:
    """Keeps times of day rising past midnight."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._rolled = False

    def roll(self, seconds: float) -> float:
        if self._last is not None and seconds < DAY:
            days = round((self._last - seconds) / DAY)
            # Only a step from late evening to early morning: a column may just as well be in no order.
            if abs(seconds + days * DAY - self._last) < DAY / 4 or self._rolled:
                seconds += max(days, 0) * DAY
                self._rolled = self._rolled or days > 0
        self._last = seconds
        return seconds


class Timeline:
    """Reads the time cells of one session, in order. Plain numbers count in `unit` seconds."""

    def __init__(self, cells: Sequence[str], unit: float = 1.0) -> None:
        self._unit = unit
        self._numerals = Numerals(cells)
        self._midnight = Midnight()
        self._form: str | None = None
        self._day: str | None = None
        wholes = [match[1] for cell in set(cells) if (match := _LONG_FRACTION.fullmatch(cell))]
        self._serials = unit == 1 and len(wholes) > max(2, len(set(cells)) / 2) and len(set(wholes)) == 1
        # Excel takes a typed 25:13 for hours and shows 25:13:00, yet leaves 23:59 looking as it was typed.
        long = [cell for cell in cells if cell.count(":") == 2]
        self._retyped = any(cell.count(":") == 1 for cell in cells) and all(map(_PAST_A_DAY.fullmatch, long))

    @property
    def is_wall_clock(self) -> bool:
        """Whether the times so far were dates or times of day, which have no zero of their own."""
        return self._form not in (None, "an offset")

    def read(self, cell: str) -> float:
        """Raises `ValueError`, whose text follows the cell in a sentence."""
        form, seconds = self._parse(folded(cell))
        if self._form not in (None, form):
            raise ValueError(f"is {form}, but an earlier time is {self._form}")
        self._form = form
        return seconds

    def _parse(self, text: str) -> tuple[str, float]:
        if ":" not in text:
            if (number := self._numerals.read(text)) is not None:
                if self._serials:
                    raise ValueError("could be seconds or Excel's count of days: format the column as a time")
                if number >= _UNIX_MILLISECONDS:
                    return "a Unix time", number / 1000
                return "an offset", number * self._unit
            if units := _UNITS.fullmatch(text):
                return "an offset", int(units[1] or 0) * 3600 + int(units[2] or 0) * 60 + float(units[3] or 0)
        if date := _YEAR_FIRST.fullmatch(text):
            return _moment(*date.groups())
        if dated := _YEAR_LAST.fullmatch(text):
            if self._day not in (None, dated[1]):  # Within one day, it does not matter which number is the month.
                raise ValueError("could have its day or its month first: write dates as 2026-03-10")
            self._day, text = dated[1], dated[2]
        if (half := _HALF_DAY.fullmatch(text)) and (dated or half[1] or half[5]):
            hour = int(half[2])
            if half[1] or half[5]:
                hour = hour % 12 + 12 * (half[1] == "午後" or half[5] == "pm")
            return "a time of day", self._midnight.roll(clock_seconds(f"{hour}{half[3]}{half[4] or ':00'}"))
        if self._retyped and text.count(":") == 2:
            text = text.removesuffix(":00")
        if self._unit == 3600 and text.count(":") == 1:
            text += ":00"
        return "an offset", self._midnight.roll(clock_seconds(text))


def _moment(year: str, month: str, day: str, hour: str, rest: str) -> tuple[str, float]:
    try:
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest.upper().replace(' ', '')}")
    except ValueError:
        raise ValueError("is not a valid ISO date and time") from None
    if moment.tzinfo:
        return "a date with a time zone", moment.timestamp()
    return "a date with no time zone", moment.replace(tzinfo=UTC).timestamp()
