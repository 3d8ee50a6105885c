"""Playing recordings to a service."""

import asyncio
import math
import secrets
from collections.abc import Callable, Iterator, Sequence

from streams.channel import Channel
from streams.client import Client
from streams.corpus import Recording
from streams.messages import End, Input, Result
from streams.tasks import task_group

UNTIMED_GAP = 2.0
"""Seconds between the utterances of a recording that has no times."""
KEEP_OPEN = 20.0
AT_ONCE = 16
"""At full speed, more sessions than this at a time would only queue."""


def schedule(recording: Recording) -> Iterator[tuple[float, Input]]:
    """Each message but the closing `End`, with its seconds from the first. Time never runs backwards."""
    lines = recording.lines[:-1] if isinstance(recording.lines[-1].message, End) else recording.lines
    times = [getattr(line.message, "t", None) for line in lines]
    if all(time is None for time in times):
        times = [line.arrived for line in lines]
    if all(time is None for time in times):
        times = [UNTIMED_GAP * index for index in range(len(lines))]
    start = next((time for time in times if time is not None), 0.0)
    due = 0.0
    for time, line in zip(times, lines, strict=True):
        due = due if time is None else max(due, time - start)
        yield due, line.message


async def play(
    recordings: Sequence[Recording],
    client: Client,
    on_result: Callable[[Recording, Result], None],
    *,
    speed: float = math.inf,
    on_sent: Callable[[], None] = lambda: None,
) -> None:
    """Plays the recordings side by side, and returns once every result is in.

    Sessions get fresh names on the wire, so playing twice is safe; results carry the recording's own name.
    """
    run = secrets.token_hex(4)
    room = asyncio.Semaphore(AT_ONCE if speed == math.inf else len(recordings))

    async def play_one(index: int, recording: Recording) -> None:
        name = f"{recording.name}~{run}{index}"
        async with room, client.open(recording.kind, name) as channel, task_group() as group:
            group.create_task(_send(recording, channel, speed, on_sent), name=f"send {name}")
            async for result in channel:
                on_result(recording, result.model_copy(update={"session": recording.name}))

    async with task_group() as sessions:
        for index, recording in enumerate(recordings):
            sessions.create_task(play_one(index, recording), name=f"play {recording.name}")


async def _send(recording: Recording, channel: Channel, speed: float, on_sent: Callable[[], None]) -> None:
    now = asyncio.get_running_loop().time
    start = now()
    for due, message in schedule(recording):
        # A long silence must not look like an abandoned session, or results would depend on the speed.
        while (wait := start + due / speed - now()) > KEEP_OPEN:
            await asyncio.sleep(KEEP_OPEN)
            channel.keep_open()
        if wait > 0:
            await asyncio.sleep(wait)
        await channel.send(message)
        on_sent()
    await channel.end()
