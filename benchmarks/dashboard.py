"""The real dashboard, in a pseudo-terminal, while a race arrives at 1,000 messages a second.

python -m benchmarks.dashboard
"""

import asyncio
import fcntl
import os
import pty
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle, islice

import click

from replay.demo import SAMPLES
from replay.private_service import private_service
from streams import command
from streams.channel import Channel
from streams.client import open_client
from streams.corpus import read_corpus
from streams.messages import Utterance
from streams.tasks import background
from streams.topics import DEFAULT_PREFIX

COLUMNS, LINES = 160, 50
BETWEEN_KEYS = 0.23
IDLE_SECONDS = 8.0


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
        """From a press of the language key to the new names being drawn, again and again."""
        times, deadline = [], time.monotonic() + seconds
        while time.monotonic() < deadline:
            os.write(self._descriptor, b"l")
            times.append(await self.shows(next(self._names)))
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

    async def run(self, rate: int, batch: int) -> None:
        start, before = time.monotonic(), self.sent
        while True:
            await self.send(batch)
            await asyncio.sleep(start + (self.sent - before) / rate - time.monotonic())


async def _discard(channel: Channel) -> None:
    async for _ in channel:
        pass


async def measure(broker: str | None, seconds: float, rate: int, batch: int) -> None:
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        broker = broker or str(await enter(private_service("racing-fast", None, DEFAULT_PREFIX)))
        client = await enter(open_client(broker))
        channel = await enter(client.open("commentary", f"benchmark-{os.getpid()}"))
        await enter(background(_discard(channel), "results"))
        flood = Flood(channel)
        await flood.send(100)
        await channel.stored()
        terminal = await enter(_dashboard(broker))
        await terminal.shows("frequency baseline")
        idle, memory = await terminal.key_times(IDLE_SECONDS), [terminal.megabytes()]

        busy, start, before = [], time.monotonic(), flood.sent
        async with background(flood.run(rate, batch), "flood"):
            for _ in range(2):
                busy += await terminal.key_times(seconds / 2)
                memory.append(terminal.megabytes())
        achieved = (flood.sent - before) / (time.monotonic() - start)
        await channel.send(Utterance(text="FINISHED"))
        lag = await terminal.shows("FINISHED")

    click.echo(f"{flood.sent - before:,} utterances at {achieved:,.0f} a second; the last was drawn after {lag:.2f} s")
    for name, cut in (("median", 9), ("95th percentile", 18)):
        calm, loaded = (1000 * statistics.quantiles(times, n=20, method="inclusive")[cut] for times in (idle, busy))
        click.echo(f"Key to screen, {name}: {loaded / calm:.2f}x idle ({loaded:.0f} ms against {calm:.0f} ms)")
    for name, used in zip(("half way", "at the end"), memory[1:], strict=True):
        click.echo(f"Memory {name}: {used / memory[0]:.2f}x idle ({used:.0f} MB against {memory[0]:.0f} MB)")


@click.command(context_settings=command.SETTINGS)
@command.broker_option("The broker of a running service with no open races. Without it, a private service runs.")
@click.option("--seconds", type=click.FloatRange(min=2), default=60, show_default=True)
@click.option("--rate", type=click.IntRange(min=1), default=1_000, show_default=True, help="Utterances a second.")
@click.option("--batch", type=click.IntRange(min=1), default=20, show_default=True, help="Utterances in a payload.")
def main(broker: str | None, seconds: float, rate: int, batch: int) -> None:
    """Measure the dashboard's answer to a key and its memory under load, as ratios to the same dashboard idle."""
    with command.sentences():
        command.run_job(measure(broker, seconds, rate, batch))


if __name__ == "__main__":
    main()
