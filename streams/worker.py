"""The worker loop: take what has arrived, run it, commit, publish, acknowledge."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from streams.address import Address
from streams.health import Monitor
from streams.intake import Intake
from streams.jobs import Runner, run_jobs
from streams.journal import journal_path, open_journal
from streams.messages import Health, Kind
from streams.mqtt import Link, connect
from streams.requests import Scribe
from streams.session import Session
from streams.tasks import task_group
from streams.topics import DEFAULT_PREFIX, INBOX, Partition, Topics

SLICE = 0.02
"""The seconds of work between commits, which is about how long a busy worker keeps another session waiting."""
QUIET = 0.05
"""A stopping worker takes messages until none has come for this long, or for `LINGER` at most."""
LINGER = 3.0
LONGEST_TOPIC = 60_000
"""MQTT allows 65,535 bytes, and a reply's topic is a little longer than its request's."""


@dataclass(frozen=True)
class Settings:
    broker: Address
    state: Path
    prefix: str = DEFAULT_PREFIX
    idle_after: float = 300.0
    partition: Partition | None = None


class _Worker:
    def __init__(self, kind: Kind, topics: Topics, link: Link, intake: Intake, monitor: Monitor) -> None:
        self._kind = kind
        self._topics = topics
        self._link = link
        self._intake = intake
        self._monitor = monitor
        self._stopping = False
        self.turned = asyncio.Event()

    async def run(self) -> None:
        while not self._stopping:
            due = min(self._monitor.report(self._link, self._intake), self._intake.next_timer() or float("inf"))
            await self._turn(max(due - time.monotonic(), 0))
        deadline = time.monotonic() + LINGER
        while await self._turn(QUIET) and time.monotonic() < deadline:
            pass
        self._intake.work()
        self._settle()
        self._intake.close()
        self._monitor.sign_off(self._link)
        await self._link.flush()

    def stop(self) -> None:
        self._stopping = True
        self._link.wake()

    async def _turn(self, timeout: float) -> bool:
        intake = self._intake
        deliveries = await self._link.receive(0 if intake.backlog else timeout)
        now, arrived = time.monotonic(), time.time()
        for delivery in deliveries:
            topic = self._topics.split(delivery.topic)
            # A retained message comes again with every subscription, and would be heard again at each start.
            if topic and topic.type == INBOX and not delivery.retained and len(delivery.topic.encode()) < LONGEST_TOPIC:
                intake.receive(topic, delivery.payload, now, arrived, delivery)
            else:
                self._link.acknowledge([delivery])
        deadline = time.monotonic() + SLICE
        intake.work(lambda: time.monotonic() < deadline)
        self._monitor.note_backlog(intake.backlog)
        intake.expire(now, arrived)
        self._settle()
        return bool(deliveries)

    def _settle(self) -> None:
        replies, deliveries = self._intake.commit()
        for reply in replies:
            self._link.publish(self._topics.join(self._kind, reply.level, reply.type), reply.payload)
        self._link.push()
        self._link.acknowledge(deliveries)
        if self._intake.owed_jobs:
            self.turned.set()
        if deliveries:
            self._monitor.note_latency(time.monotonic() - min(delivery.received for delivery in deliveries))


@asynccontextmanager
async def serving(
    kind: Kind,
    open_session: Callable[[str], Session],
    settings: Settings,
    *,
    labels: Sequence[str] = (),
    scribe: Scribe | None = None,
    runner: Runner | None = None,
) -> AsyncIterator[None]:
    """Serves one kind of session for the length of the block. Its status tells consumers the model's `labels`.

    However the block ends, the worker first finishes what has arrived, and stores and publishes it.
    """
    topics, partition = Topics(settings.prefix), settings.partition
    inbox, name = (partition.inbox, str(partition.number)) if partition else (INBOX, "1")
    monitor = Monitor(topics, Health(kind=kind, worker=name, online=False, inbox=inbox, labels=tuple(labels)), runner)
    subscription = topics.join(kind, "+", inbox)
    with open_journal(journal_path(settings.state, kind)) as journal:
        identity = "cp" + blake2b(f"{journal.identity}/{subscription}".encode(), digest_size=10).hexdigest()
        intake = Intake(journal, open_session, settings.idle_after, time.monotonic(), scribe)
        async with connect(settings.broker, [subscription], identity, monitor.will) as link, task_group() as group:
            worker = _Worker(kind, topics, link, intake, monitor)
            task = group.create_task(worker.run(), name=f"{kind} worker")
            jobs = group.create_task(run_jobs(intake, runner, worker.turned, link.wake), name=f"{kind} jobs")
            try:
                yield
            finally:
                jobs.cancel()
                worker.stop()
                await asyncio.wait([task])
