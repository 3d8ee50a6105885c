"""One run of `replay`: play, show, save and score."""

import asyncio
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from rich.segment import Segment, Segments

from replay.player import play, schedule
from replay.printer import Printer
from replay.private_service import private_service
from replay.scorecard import scorecard
from streams.address import Address
from streams.client import open_client
from streams.codec import to_fields
from streams.corpus import Recording
from streams.corpus.jsonl import format_row
from streams.errors import Failure
from streams.files import check_writable
from streams.messages import Result
from streams.progress import showing_progress
from streams.tasks import background
from streams.text.display import printable


def distinctly_named(recordings: Sequence[Recording]) -> list[Recording]:
    """Sessions of one name in different files stay apart: the later ones become `name (2)` and so on."""
    taken, used = {recording.name for recording in recordings}, set()
    named = []
    for recording in recordings:
        name, copy = recording.name, 1
        while name in used or (copy > 1 and name in taken):
            copy += 1
            name = f"{recording.name} ({copy})"
        if copy > 1:
            print(
                printable(f"The name {recording.name} is taken: the one in {recording.path} plays as {name}."),
                file=sys.stderr,
            )
        used.add(name)
        named.append(replace(recording, name=name))
    return named


async def run(
    recordings: Sequence[Recording],
    *,
    broker: str | None,
    prefix: str,
    speed: float,
    out: Path | None = None,
    model: str | None = None,
    meeting_model: str | None = None,
    quiet: bool = False,
) -> None:
    recordings = distinctly_named(recordings)
    if out:
        check_writable(out)
        if out.exists() and any(recording.path.exists() and out.samefile(recording.path) for recording in recordings):
            raise Failure(f"--out {out} is one of the files to play, and would be overwritten.")
    results: dict[str, list[Result]] = {recording.name: [] for recording in recordings}
    printer = Printer(recordings)
    async with AsyncExitStack() as stack:
        if broker is None:
            address = await stack.enter_async_context(private_service(model, meeting_model, prefix))
        else:
            address = Address.parse(broker)
        client = await stack.enter_async_context(open_client(address, prefix=prefix))
        bars = stack.enter_context(showing_progress())
        bar = bars.add_task("Playing", total=sum(1 for recording in recordings for _ in schedule(recording)))
        file = None

        def on_result(recording: Recording, result: Result) -> None:
            nonlocal file
            results[recording.name].append(result)
            if not quiet:
                printer.add(result)
            if out:
                if file is None:  # Opened late, so that a run that never starts leaves an earlier file alone.
                    out.parent.mkdir(parents=True, exist_ok=True)
                    file = stack.enter_context(out.open("w", encoding="utf-8"))
                file.write(format_row(to_fields(result)))

        async def keep_showing() -> None:
            while True:
                await asyncio.sleep(0.1)
                _show(printer.take(), bars)
                if file:
                    file.flush()

        stack.callback(lambda: _show(printer.take(), bars))
        async with background(keep_showing(), "printer"):
            await play(recordings, client, on_result, speed=speed, on_sent=lambda: bars.advance(bar))

    counts = Counter(result.type for session in results.values() for result in session)
    totals = (_count(counts[name], name) for name in ("label", "plan", "segment", "summary", "error") if counts[name])
    print(f"\n{_count(len(recordings), 'session')}: {', '.join(totals) or 'no results'}.")
    if card := scorecard([(recording, results[recording.name]) for recording in recordings]):
        Console().print("", card)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else 'summaries' if noun == 'summary' else noun + 's'}"


def _show(text: str, bars: Progress) -> None:
    if text and sys.stdout.isatty() and bars.console.is_terminal:
        bars.console.print(Segments([Segment(text)]), end="", crop=False)  # Above the bar.
    elif text:
        print(text, end="", flush=True)
