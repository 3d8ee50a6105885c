"""Latency and throughput through Mosquitto, with the journal on."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice

from benchmarks import echo
from benchmarks.figures import compared, heading, in_turns, percentiles, seconds
from benchmarks.load import HOUR, TOPIC, Sample, meeting
from benchmarks.rig import on_mosquitto
from streams.client import open_client
from streams.codec import encode, to_fields
from streams.messages import Kind, Summary, Utterance
from streams.tasks import background, task_group
from summarizer.abstractive.checkpoint import DEFAULTS

GAP = 0.01
PROBES, BLOCK = 1_000, 100
SESSIONS = 50
_names = (f"s{number}" for number in count())


def said_in(sample: Sample, length: int) -> list[Utterance]:
    """One long session of the sample's speech, repeated as need be."""
    heard = (said for recording in sample.recordings for said in recording.utterances().values())
    return [
        Utterance(text=said.text, t=4.0 * index, elapsed=said.elapsed)
        for index, said in enumerate(islice(cycle(heard), length))
    ]


def _payloads(sample: Sample) -> list[bytes]:
    return [encode(to_fields(said), "json") for said in said_in(sample, PROBES)]


async def _round_trips(port: int, topic: str, answer: str, payloads: Sequence[bytes]) -> list[float]:
    """Milliseconds from each publication to its answer, at a hundred a second."""
    times = []
    async with echo.bare_client(port) as client:
        await client.subscribe(f"{topic}/{answer}", qos=1)
        for payload in payloads:
            start = time.perf_counter()
            await client.publish(f"{topic}/in", payload, qos=1)
            await anext(client.messages)
            times.append(1000 * (time.perf_counter() - start))
            await asyncio.sleep(start + GAP - time.perf_counter())
    return times


async def _flood_echo(port: int, payloads: Sequence[bytes]) -> None:
    async with echo.bare_client(port) as client:
        await client.subscribe(f"{echo.TOPIC}/plan", qos=1)
        for payload in payloads:
            await client.publish(f"{echo.TOPIC}/in", payload, qos=1)
        for _ in payloads:
            await anext(client.messages)


async def flood(url: str, kind: Kind, sessions: int, said: Sequence[Utterance]) -> None:
    """Plays new sessions side by side through the Python client, which sends arrays, and takes every result."""
    async with open_client(url) as client, task_group() as group:

        async def produce() -> None:
            async with client.open(kind, next(_names)) as channel:
                for message in said:
                    await channel.send(message)
                await channel.results()

        for _ in range(sessions):
            group.create_task(produce())


@contextmanager
def _echoing(port: int) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-m", echo.__name__, str(port)], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline()
            yield
        finally:
            process.kill()


def latency(samples: Sequence[Sample]) -> None:
    heading("Publish to plan at 100 a second, racing-fast, against a bare aiomqtt echo")
    with on_mosquitto() as (_, broker), _echoing(broker.port):
        for sample in samples:
            payloads = _payloads(sample)
            ours = f"live/commentary/{next(_names)}"
            times: dict[str, list[float]] = {ours: [], echo.TOPIC: []}
            for start in range(0, PROBES, BLOCK):
                for topic in times:
                    times[topic] += asyncio.run(_round_trips(broker.port, topic, "plan", payloads[start:][:BLOCK]))
            percentiles(sample.title, times[ours], times[echo.TOPIC])


def throughput(samples: Sequence[Sample]) -> None:
    heading(f"Utterances a second, {SESSIONS} sessions in arrays, racing-fast, against that echo of single messages")
    with on_mosquitto() as (_, broker), _echoing(broker.port):

        def ours(said: Sequence[Utterance]) -> float:
            return seconds(lambda: asyncio.run(flood(broker.url, "commentary", SESSIONS, said))) / SESSIONS / len(said)

        def bare(payloads: Sequence[bytes]) -> float:
            return seconds(lambda: asyncio.run(_flood_echo(broker.port, payloads))) / len(payloads)

        for sample in samples:
            each = in_turns(partial(ours, said_in(sample, 300)), partial(bare, _payloads(sample)))
            compared(sample.title, 1 / each[0], 1 / each[1], "a second")


async def _beside_generation(url: str, port: int, payloads: Sequence[bytes]) -> tuple[list[float], list[float]]:
    topic = f"live/commentary/{next(_names)}"
    idle = await _round_trips(port, topic, "label", payloads)
    async with open_client(url) as client, client.open("meeting", next(_names)) as channel:
        for message in meeting(10 * HOUR, "en").messages():
            await channel.send(message)
        await channel.stored()
        generated: asyncio.Queue[Summary] = asyncio.Queue()

        async def collect() -> None:
            async for result in channel:
                if isinstance(result, Summary) and result.method == "abstractive":
                    generated.put_nowait(result)

        async with background(collect(), "summaries"):
            await asyncio.wait_for(generated.get(), 600)  # The first use downloads and converts.
            busy = await _round_trips(port, topic, "label", payloads)
        assert 0 < generated.qsize() < 10 * HOUR // TOPIC - 1, "The generator was not at work throughout."
    return busy, idle


def beside_generation(sample: Sample) -> None:
    heading("Publish to label while abstractive summaries are being generated, against the same when idle")
    for model in ("racing-fast", "racing"):
        with on_mosquitto("--model", model, "--abstractive-model", DEFAULTS["en"]) as (_, broker):
            percentiles(model, *asyncio.run(_beside_generation(broker.url, broker.port, _payloads(sample))))
