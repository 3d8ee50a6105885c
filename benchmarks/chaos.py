"""Sessions played through `kill -9`s of workers and of the broker, and compared with a calm run.

python -m benchmarks.chaos mosquitto|nats|embedded [--messages N]
"""

import asyncio
import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.load import calm_results, speech
from benchmarks.rig import Broker, Service, wait_until
from streams.broker import claim_port
from streams.client import Client, open_client
from streams.messages import KINDS, Kind, Result
from streams.tasks import task_group


class Verdict(NamedTuple):
    results: int
    lost: int
    repeated: int
    unequal_sessions: int
    seconds: float


class _Victims:
    """A broker and its workers, and the ways to kill them."""

    def __init__(self, where: str, folder: Path, stack: ExitStack) -> None:
        self._chance = random.Random(0)
        self._broker = None if where == "embedded" else Broker(where, folder).start()
        if self._broker:
            stack.callback(self._broker.kill)
        shares = [["--partition", f"{k}/2"] for k in (1, 2)] if where == "nats" else [[]]
        place = ["--broker", self._broker.url] if self._broker else ["--port", claim_port(0)]
        self._services = []
        for number, share in enumerate(shares):
            self._services.append(service := Service(folder / f"state{number}", *place, *share))
            stack.callback(service.stop)
        self.url = self._broker.url if self._broker else self._services[0].url

    def kill_worker(self) -> None:
        service = self._chance.choice(self._services)
        if self._chance.random() < 0.5:
            self._kill_child(service, "summarizer")
        else:
            service.stop(signal.SIGKILL)
            service.start()

    def kill_broker(self) -> None:
        if self._broker:
            self._broker.kill()
            self._broker.start()
        else:
            self._kill_child(self._services[0], "streams.broker_process")

    @staticmethod
    def _kill_child(service: Service, module: str) -> None:
        wait_until(lambda: module in service.family())
        os.kill(service.family()[module], signal.SIGKILL)


async def _play(
    url: str, names: list[tuple[Kind, str]], length: int, blows: list[Callable[[], None]]
) -> list[list[Result]]:
    """Each blow falls at its share of the messages, while the next share is being sent."""
    sent, allowed, progress = 0, 2, asyncio.Condition()
    share = len(names) * length / (len(blows) + 2)

    def may_send(margin: float = 0) -> bool:
        return sent < (allowed - margin) * share

    async def produce(client: Client, kind: Kind, name: str) -> list[Result]:
        nonlocal sent
        async with client.open(kind, name) as channel:
            for message in speech(name, length):
                if not may_send() or sent % 50 == 0:
                    async with progress:
                        progress.notify_all()
                        await progress.wait_for(may_send)
                await channel.send(message)
                sent += 1
            await channel.end()
            return [result async for result in channel]

    async with open_client(url, timeout=180) as client, task_group() as group:
        producers = [group.create_task(produce(client, kind, name)) for kind, name in names]
        for blow in blows:
            async with progress:
                await progress.wait_for(lambda: not may_send(margin=0.5))
            await asyncio.to_thread(blow)
            async with progress:
                allowed += 1
                progress.notify_all()
    return [producer.result() for producer in producers]


def chaos(where: str, messages: int, sessions: int, worker_kills: int, broker_kills: int) -> Verdict:
    names = [(KINDS[index % 2], f"session {index}") for index in range(sessions)]
    with TemporaryDirectory() as folder, ExitStack() as stack:
        victims = _Victims(where, Path(folder), stack)
        blows: list[Callable[[], None]] = [victims.kill_worker] * worker_kills + [victims.kill_broker] * broker_kills
        random.Random(1).shuffle(blows)
        start = time.monotonic()
        played = asyncio.run(_play(victims.url, names, messages // sessions, blows))
        seconds = time.monotonic() - start
    lost = repeated = unequal = 0
    for (kind, name), results in zip(names, played, strict=True):
        calm, numbers = calm_results(kind, name, messages // sessions), {result.n for result in results}
        lost += len({result.n for result in calm} - numbers)
        repeated += len(results) - len(numbers)
        unequal += results != calm
    return Verdict(sum(map(len, played)), lost, repeated, unequal, round(seconds, 1))


@click.command()
@click.argument("where", type=click.Choice(["mosquitto", "nats", "embedded"]))
@click.option("--messages", default=100_000, show_default=True)
def main(where: str, messages: int) -> None:
    """50 sessions of both kinds, through ten kills of workers and five of the broker. NATS has two workers."""
    verdict = chaos(where, messages, sessions=50, worker_kills=10, broker_kills=5)
    click.echo(f"{where}, {messages:,} messages: {verdict}")
    raise SystemExit(bool(verdict.lost or verdict.repeated or verdict.unequal_sessions))


if __name__ == "__main__":
    main()
