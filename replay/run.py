"""One run of `replay`: play, show, save and score."""

import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from replay.output import Output, announce
from replay.player import play, schedule
from replay.private_service import private_service
from replay.scorecard import scorecard
from streams.address import Address
from streams.client import Client, open_client
from streams.corpus import Recording
from streams.meeting_options import MeetingOptions
from streams.messages import KINDS, Result
from streams.progress import showing_progress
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


@asynccontextmanager
async def connected(
    broker: str | None, prefix: str, model: str | None, meetings: MeetingOptions | None
) -> AsyncIterator[Client]:
    """A client of the service at `broker` or, with none, of a private one."""
    async with AsyncExitStack() as stack:
        if broker is None:
            address = await stack.enter_async_context(private_service(model, meetings, prefix))
        else:
            address = Address.parse(broker)
        yield await stack.enter_async_context(open_client(address, prefix=prefix))


async def run(
    recordings: Sequence[Recording],
    *,
    broker: str | None,
    prefix: str,
    speed: float,
    out: Path | None = None,
    model: str | None = None,
    meetings: MeetingOptions | None = None,
    quiet: bool = False,
) -> None:
    recordings = distinctly_named(recordings)
    output = Output(recordings, out, quiet)
    results: dict[str, list[Result]] = {recording.name: [] for recording in recordings}

    def on_result(recording: Recording, result: Result) -> None:
        results[recording.name].append(result)
        output.add(result)

    async with connected(broker, prefix, model, meetings) as client:
        for kind in KINDS:
            if guessed := [recording.name for recording in recordings if recording.guessed and recording.kind == kind]:
                announce(guessed, kind)
        with showing_progress() as bars:
            bar = bars.add_task("Playing", total=sum(1 for recording in recordings for _ in schedule(recording)))
            async with output.showing(bars):
                await play(recordings, client, on_result, speed=speed, on_sent=lambda: bars.advance(bar))

    print(f"\n{output.totals(len(recordings))}")
    if card := scorecard([(recording, results[recording.name]) for recording in recordings]):
        Console().print("", card)
