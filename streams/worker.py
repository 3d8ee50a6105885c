"""The worker loop: take what has arrived, run it, commit, publish, acknowledge."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from streams.address import Address
from streams.intake import IDLE_AFTER, Intake
from streams.journal import open_journal
from streams.messages import Kind
from streams.mqtt import Link, connect
from streams.session import Session
from streams.tasks import task_group
from streams.topics import DEFAULT_PREFIX, INBOX, Topics

QUIET = 0.05
"""A stopping worker takes messages until none has come for this long, or for `LINGER` at most."""
LINGER = 3.0


@dataclass(frozen=True)
class Settings:
    broker: Address
    state: Path
    prefix: str = DEFAULT_PREFIX
    idle_after: float = IDLE_AFTER


class _Worker:
    def __init__(self, kind: Kind, topics: Topics, link: Link, intake: Intake) -> None:
        self._kind = kind
        self._topics = topics
        self._link = link
        self._intake = intake
        self._stopping = False

    async def run(self) -> None:
        while not self._stopping:
            timer = self._intake.next_timer()
            await self._turn(None if timer is None else timer - time.monotonic())
        deadline = time.monotonic() + LINGER
        while await self._turn(QUIET) and time.monotonic() < deadline:
            pass
        self._intake.close()
        await self._link.flush()

    def stop(self) -> None:
        self._stopping = True
        self._link.wake()

    async def _turn(self, timeout: float | None) -> bool:
        deliveries = await self._link.receive(timeout)
        now, arrived = time.monotonic(), time.time()
        for delivery in deliveries:
            topic = self._topics.split(delivery.topic)
            # A retained message comes again with every subscription, and would be heard again at each start.
            if topic and not delivery.retained:
                self._intake.receive(topic, delivery.payload, now, arrived)
        self._intake.expire(now, arrived)
        for reply in self._intake.commit():
            self._link.publish(self._topics.join(self._kind, reply.level, reply.type), reply.payload)
        self._link.acknowledge(deliveries)
        return bool(deliveries)


@asynccontextmanager
async def serving(kind: Kind, open_session: Callable[[str], Session], settings: Settings) -> AsyncIterator[None]:
    """Serves one kind of session for the length of the block.

    However the block ends, the worker first finishes what has arrived, and stores and publishes it.
    """
    topics = Topics(settings.prefix)
    with open_journal(settings.state / f"{kind}.sqlite") as journal:
        identity = "cp" + blake2b(f"{journal.identity}/{topics.prefix}".encode(), digest_size=10).hexdigest()
        intake = Intake(journal, open_session, settings.idle_after, time.monotonic())
        async with connect(settings.broker, [topics.join(kind, "+", INBOX)], identity) as link, task_group() as group:
            worker = _Worker(kind, topics, link, intake)
            task = group.create_task(worker.run(), name=f"{kind} worker")
            try:
                yield
            finally:
                worker.stop()
                await asyncio.wait([task])
