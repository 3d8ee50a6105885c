"""Where a run's results go: the terminal, the `--out` file and the totals."""

import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TextIO

from rich.progress import Progress
from rich.segment import Segment, Segments

from replay.printer import Printer
from streams.codec import to_fields
from streams.corpus import Recording
from streams.corpus.jsonl import format_row
from streams.files import check_apart, check_writable
from streams.messages import Kind, Result
from streams.tasks import background
from streams.text.display import printable

REFRESH = 0.1


class Output:
    def __init__(self, recordings: Sequence[Recording], out: Path | None, quiet: bool) -> None:
        if out:
            check_writable(out)
            check_apart(out, (recording.path for recording in recordings))
        self.printer = None if quiet else Printer(recordings)
        self._out = out
        self._file: TextIO | None = None
        self._counts: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        self._counts[result.type] += 1
        if self.printer:
            self.printer.add(result)
        if self._out:
            if self._file is None:  # Opened late, so that a run that never starts leaves an earlier file alone.
                self._out.parent.mkdir(parents=True, exist_ok=True)
                self._file = self._out.open("w", encoding="utf-8")
            self._file.write(format_row(to_fields(result)))

    @asynccontextmanager
    async def showing(self, bars: Progress | None = None) -> AsyncIterator[None]:
        """Prints and saves what is added during the block, however it ends."""

        async def keep_showing() -> None:
            while True:
                await asyncio.sleep(REFRESH)
                self._show(bars)

        try:
            async with background(keep_showing(), "printer"):
                yield
        finally:
            if self._file:
                self._file.close()
                self._file = None
            self._show(bars)

    def totals(self, sessions: int) -> str:
        names = ("label", "plan", "segment", "summary", "error")
        totals = (_count(self._counts[name], name) for name in names if self._counts[name])
        return f"{_count(sessions, 'session')}: {', '.join(totals) or 'no results'}."

    def _show(self, bars: Progress | None) -> None:
        if self._file:
            self._file.flush()
        text = self.printer.take() if self.printer else ""
        if text and bars and sys.stdout.isatty() and bars.console.is_terminal:
            bars.console.print(Segments([Segment(text)]), end="", crop=False)  # Above the bar.
        elif text:
            print(text, end="", flush=True)


def announce(names: Sequence[str], kind: Kind) -> None:
    """Says which kind was chosen for sessions that do not state one."""
    who = printable(names[0]) + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
    reason, other = ("race state", "meeting") if kind == "commentary" else ("no race state", "commentary")
    print(f"Playing {who} as a {kind}, having found {reason}. `--as {other}` changes that.", flush=True)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else 'summaries' if noun == 'summary' else noun + 's'}"
