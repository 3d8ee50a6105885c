"""The real dashboard, in a pseudo-terminal, while a race arrives at 1,000 messages a second."""

import asyncio
import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle, islice

from benchmarks.figures import compared, heading, percentiles
from benchmarks.rig import on_mosquitto
from replay.demo import SAMPLES
from streams.channel import Channel
from streams.client import open_client
from streams.corpus import read_corpus
from streams.messages import Utterance
from streams.tasks import background

COLUMNS, LINES = 160, 50
BETWEEN_KEYS = 0.23
IDLE_SECONDS, BUSY_SECONDS = 8.0, 30.0
RATE, BATCH = 1_000, 20


class Terminal:
    def __init__(self, descriptor: int, pid: int) -> None:
        self._descriptor, self._pid = descriptor, pid
        self._output = b""
        self._changed = asyncio.Event()
        self._names = cycle(("相対位置", "relative position"))

    def read(self) -> None:
        self._output = self._output[-100_000:] + os.read(self._descriptor, 65_536)
        self._changed.set()

    async def shows(self, text: str) -> float:
        """The seconds until the text is next drawn."""
        start, self._output = time.monotonic(), b""
        async with asyncio.timeout(120):
            while text.encode() not in self._output:
                self._changed.clear()
                await self._changed.wait()
        return time.monotonic() - start

    async def key_times(self, seconds: float) -> list[float]:
        """Milliseconds from a press of the language key to the new names being drawn, again and again."""
        times, deadline = [], time.monotonic() + seconds
        while time.monotonic() < deadline:
            os.write(self._descriptor, b"l")
            times.append(1000 * await self.shows(next(self._names)))
            await asyncio.sleep(BETWEEN_KEYS)
        return times

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self._pid)])) / 1024


@asynccontextmanager
async def _dashboard(broker: str) -> AsyncIterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
    arguments = [sys.executable, "-m", "planner", "dashboard", "--broker", broker]
    environment = os.environ | {"LC_ALL": "C.UTF-8", "COLUMNS": str(COLUMNS), "LINES": str(LINES)}
    process = await asyncio.create_subprocess_exec(
        *arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    terminal, loop = Terminal(ours, process.pid), asyncio.get_running_loop()
    loop.add_reader(ours, terminal.read)
    try:
        yield terminal
    finally:
        process.terminate()
        await process.wait()
        loop.remove_reader(ours)
        os.close(ours)
        os.close(theirs)


def _speech() -> Iterator[Utterance]:
    (race,) = read_corpus(SAMPLES / "race.jsonl")
    for index, said in enumerate(cycle(race.utterances().values())):
        yield Utterance(text=said.text, t=5.0 * index)


class Flood:
    def __init__(self, channel: Channel) -> None:
        self.sent = 0
        self._channel = channel
        self._speech = _speech()

    async def send(self, count: int) -> None:
        for utterance in islice(self._speech, count):
            await self._channel.send(utterance)
            self.sent += 1

    async def run(self) -> None:
        start, before = time.monotonic(), self.sent
        while True:
            await self.send(BATCH)
            await asyncio.sleep(start + (self.sent - before) / RATE - time.monotonic())


async def _discard(channel: Channel) -> None:
    async for _ in channel:
        pass


async def _measure(broker: str) -> None:
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        client = await enter(open_client(broker))
        channel = await enter(client.open("commentary", "flood"))
        await enter(background(_discard(channel), "results"))
        flood = Flood(channel)
        await flood.send(100)
        await channel.stored()
        terminal = await enter(_dashboard(broker))
        await terminal.shows("frequency baseline")
        idle, memory = await terminal.key_times(IDLE_SECONDS), terminal.megabytes()

        start, before = time.monotonic(), flood.sent
        async with background(flood.run(), "flood"):
            busy = await terminal.key_times(BUSY_SECONDS)
        achieved = (flood.sent - before) / (time.monotonic() - start)
        await channel.send(Utterance(text="FINISHED"))
        lag = await terminal.shows("FINISHED")
        percentiles("Key to screen", busy, idle, (50, 95))
        compared("Memory", terminal.megabytes(), memory, "MB")
    print(f"  {achieved:,.0f} utterances a second were sent, and the last was drawn after {lag:.2f} s")


def measure() -> None:
    heading(f"The dashboard showing a race of {RATE:,} utterances a second, against itself when idle")
    with on_mosquitto() as (_, broker):
        asyncio.run(_measure(broker.url))
