"""The service under malformed payloads, a very long meeting, and many open sessions."""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from statistics import median

import msgpack

from benchmarks.figures import compared, heading
from benchmarks.load import HOUR, speech
from benchmarks.rig import Service, on_mosquitto
from streams.address import Address
from streams.channel import Channel
from streams.client import open_client
from streams.codec import read_outputs
from streams.messages import KINDS, Error, Kind, Utterance
from streams.mqtt import connect

PROBES = 300


def malformed(count: int) -> Iterator[bytes]:
    """Payloads of which each deserves exactly one error."""
    chance = random.Random(0)
    whole = ('{"text": "スタートしました", "t": 1.5}'.encode(), msgpack.packb({"text": "スタートしました", "t": 1.5}))
    fields = (b'"t": NaN', b'"elapsed": 7', b'"id": 1e99', b'"type": []', b'"tags": 3', b'"event": "goal"', b'"seq": 0')
    for index in range(count):
        yield (
            b"\xff" + chance.randbytes(chance.randrange(200)),
            chance.choice(whole)[: -chance.randint(1, 20)],
            chance.choice((b"[", b'{"a":', b"\x91")) * chance.randrange(1, 3_000),
            b'{"text": "a", %s}' % chance.choice(fields),
            msgpack.packb({"text": chance.choice((None, 5, {}, [], msgpack.ExtType(1, b"")))}),
        )[index % 5]


async def errors_answered(url: str, count: int) -> int:
    """Sends malformed payloads, counts their errors, and then has a good utterance labelled in the same session."""
    errors = 0
    async with connect(Address.parse(url), ["live/commentary/fuzz/error"]) as link:
        for sent, payload in enumerate(malformed(count), 1):
            link.publish("live/commentary/fuzz/in", payload)
            while sent - errors > (100 if sent < count else 0):
                deliveries = await asyncio.wait_for(link.receive(), 30)
                errors += sum(isinstance(answer, Error) for d in deliveries for answer in read_outputs(d.payload))
    async with open_client(url) as client, client.open("commentary", "fuzz") as channel:
        await channel.send(Utterance(text="スタートしました"))
        assert (await anext(aiter(channel))).type == "label"
    return errors


async def _latency(channel: Channel, messages: Sequence[Utterance]) -> float:
    """The median milliseconds from sending an utterance to its acknowledgement, which follows its results."""
    times = []
    for message in messages:
        start = time.perf_counter()
        await channel.send(message)
        await channel.stored()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def _memory(service: Service, kind: Kind) -> list[float]:
    return [service.memory(mapped)["planner" if kind == "commentary" else "summarizer"] for mapped in (True, False)]


async def long_meeting(service: Service, url: str) -> list[tuple[float, ...]]:
    said = speech("long", 10 * HOUR)
    figures: list[tuple[float, ...]] = []
    async with open_client(url) as client, client.open("meeting", "long") as channel:
        for start, stop in ((0, HOUR), (HOUR, 10 * HOUR)):
            for message in said[start : stop - PROBES]:
                await channel.send(message)
            await channel.stored()
            figures.append((await _latency(channel, said[stop - PROBES : stop]), *_memory(service, "meeting")))
    return figures


async def many_sessions(service: Service, url: str, kind: Kind) -> list[tuple[float, ...]]:
    figures: list[tuple[float, ...]] = []
    async with open_client(url) as client:
        for start, stop in ((0, 100), (100, 1_000)):
            for name in map(str, range(start, stop)):
                async with client.open(kind, name) as channel:
                    for message in speech(name, 20):
                        await channel.send(message)
            async with client.open(kind, str(start)) as channel:
                latency = await _latency(channel, speech("probe", PROBES))
            figures.append((latency, *_memory(service, kind)))
    return figures


def _show(title: str, figures: list[tuple[float, ...]]) -> None:
    measures = (("latency", "ms"), ("memory", "MB"), ("without mapped files", "MB"))
    for (name, unit), early, late in zip(measures, *figures, strict=True):
        compared(f"{title}: {name}", late, early, unit)


def measure() -> None:
    heading("One worker under strain, against itself at a tenth of the load")
    with on_mosquitto() as (service, broker):
        _show("A meeting at ten hours", asyncio.run(long_meeting(service, broker.url)))
    for kind in KINDS:
        with on_mosquitto() as (service, broker):
            _show(f"1,000 open {kind} sessions", asyncio.run(many_sessions(service, broker.url, kind)))
    with on_mosquitto() as (_, broker):
        errors = asyncio.run(errors_answered(broker.url, 10_000))
        print(f"  10,000 malformed payloads got {errors:,} errors, and the session went on")
