"""Speed through each interface, beside a baseline from the same run. Needs Mosquitto.

python -m benchmarks.speed
"""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import aiomqtt

import planner
from benchmarks.load import speech
from benchmarks.rig import BIN, Broker, Service
from planner.bilstm import NEXT, TEXT, Bilstm, Network, words
from planner.commentary import Model
from streams.client import open_client
from streams.messages import Utterance
from streams.tasks import task_group

NO_DELAY = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
SAID = speech("speed", 1_000)
PAYLOADS = [json.dumps({"text": said.text, "t": said.t}) for said in SAID]


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_process() -> None:
    decision = planner.load_model("racing-fast").labeller.decision
    vocabulary = sorted({word for said in SAID for word in words(said.text)})
    now, following = (Bilstm(decision, Network(inputs, vocabulary, decision.labels).eval()) for inputs in (TEXT, NEXT))
    paper = Model(now, following)

    def each(model: Model) -> float:
        return 1000 * _seconds(lambda: planner.open_session(model=model).run(SAID), 2) / len(SAID)

    baseline = each(paper)
    for name in ("racing-fast", "racing"):
        ours = each(planner.load_model(name))
        times = f"{ours:.2f} and {baseline:.2f} ms"
        print(f"Label and plan, {name}: x{baseline / ours:.2f} the speed of two BiLSTMs ({times})")


async def _echo(port: int) -> None:
    async with aiomqtt.Client("127.0.0.1", port, socket_options=NO_DELAY) as client:
        await client.subscribe("echo/in", qos=1)
        print("ready", flush=True)
        async for message in client.messages:
            await client.publish("echo/plan", message.payload, qos=1)


async def _round_trips(port: int, topic: str, gap: float) -> list[float]:
    """Milliseconds from each publication to its answer, at one every `gap` seconds."""
    times = []
    async with aiomqtt.Client("127.0.0.1", port, socket_options=NO_DELAY) as client:
        await client.subscribe(f"{topic}/plan", qos=1)
        for payload in PAYLOADS:
            start = time.perf_counter()
            await client.publish(f"{topic}/in", payload, qos=1)
            await anext(client.messages)
            times.append(1000 * (time.perf_counter() - start))
            await asyncio.sleep(max(start + gap - time.perf_counter(), 0))
    return times


async def _flood_echo(port: int) -> None:
    async with aiomqtt.Client("127.0.0.1", port, socket_options=NO_DELAY) as client:
        await client.subscribe("echo/plan", qos=1)
        for _ in range(5):
            for payload in PAYLOADS:
                await client.publish("echo/in", payload, qos=1)
            for _ in PAYLOADS:
                await anext(client.messages)


async def _flood(url: str, said: Sequence[Utterance]) -> None:
    async with open_client(url) as client, task_group() as group:

        async def produce(name: str) -> None:
            async with client.open("commentary", name) as channel:
                for message in said:
                    await channel.send(message)
                await channel.results()

        for number in range(50):
            group.create_task(produce(f"flood {number}"))


def through_mosquitto(folder: Path) -> None:
    broker = Broker("mosquitto", folder).start()
    service = Service(folder / "state", "--broker", broker.url)
    echo = subprocess.Popen([sys.executable, "-m", __spec__.name, str(broker.port)], stdout=subprocess.PIPE)
    try:
        assert echo.stdout and echo.stdout.readline()
        bare, ours = (
            quantiles(asyncio.run(_round_trips(broker.port, t, 0.01)), n=100) for t in ("echo", "live/commentary/s")
        )
        for name, index in (("p50", 49), ("p99", 98)):
            times = f"{ours[index]:.2f} and {bare[index]:.2f} ms"
            print(f"Publish to plan, {name}: x{ours[index] / bare[index]:.2f} a bare echo ({times})")
        echoed = 5 * len(PAYLOADS) / _seconds(lambda: asyncio.run(_flood_echo(broker.port)))
        rate = 50 * 400 / _seconds(lambda: asyncio.run(_flood(broker.url, SAID[:400])))
        print(f"Utterances a second, 50 sessions: x{rate / echoed:.2f} a bare echo ({rate:,.0f} and {echoed:,.0f})")
    finally:
        echo.kill()
        service.stop()
        broker.kill()


def starting(folder: Path) -> None:
    torch = _seconds(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True), 3)
    helping = _seconds(lambda: subprocess.run([BIN / "replay", "--help"], check=True, capture_output=True), 3)
    print(f"--help: x{helping / torch:.2f} the time of importing PyTorch ({helping:.2f} and {torch:.2f} s)")
    for name in ("racing-fast", "racing"):
        start = time.perf_counter()
        service = Service(folder / name, "--port", 0, "--model", name)
        ready, memory = time.perf_counter() - start, sum(service.memory().values())
        service.stop()
        print(f"Ready to serve {name}: x{ready / torch:.2f} that time ({ready:.2f} s), in {memory:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(_echo(int(sys.argv[1])))
    else:
        in_process()
        with TemporaryDirectory() as scratch:
            through_mosquitto(Path(scratch))
            starting(Path(scratch))
