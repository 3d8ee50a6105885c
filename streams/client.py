"""The Python client for producers."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streams.address import Address
from streams.channel import Channel
from streams.codec import Encoding, read_outputs
from streams.errors import BrokerError
from streams.messages import MAX_NAME, Kind
from streams.mqtt import Link, connect
from streams.tasks import background
from streams.topics import DEFAULT_PREFIX, INBOX, Topics, spell

FIRST_ANSWER = 10.0
"""How long a client waits to learn that a service is there at all."""
TICK = 0.25


def no_service(link: Link, topics: Topics, kind: str, seconds: float) -> BrokerError:
    if not link.connected:
        return BrokerError(f"The broker at {link.address} has been unreachable for {seconds:.0f} seconds.")
    return BrokerError(
        f"No service has answered on {topics.prefix}/{kind} at {link.address} for {seconds:.0f} seconds: "
        "is `planner serve` running with that broker and prefix?"
    )


class Client:
    """Any number of sessions over one connection, from `open_client`."""

    def __init__(self, link: Link, topics: Topics, encoding: Encoding, timeout: float) -> None:
        self._link = link
        self._topics = topics
        self._encoding = encoding
        self._timeout = timeout
        self._channels: dict[tuple[Kind, str], Channel] = {}
        self._answered: set[Kind] = set()
        self._silent_since: dict[Kind, float] = {}

    @asynccontextmanager
    async def open(self, kind: Kind, session: str) -> AsyncIterator[Channel]:
        """Starts a session, or carries on a stored one. Leaving the block waits until all that was sent is stored."""
        level = spell(session)
        if len(session) > MAX_NAME:
            raise ValueError(f"A session's name may have {MAX_NAME:,} characters.")
        if (kind, level) in self._channels:
            raise ValueError(f"The {kind} session {session!r} is open already.")
        inbox, everything = self._topics.join(kind, level, INBOX), self._topics.join(kind, level, "+")
        channel = Channel(session, self._encoding, lambda payload: self._link.publish(inbox, payload))
        self._channels[kind, level] = channel
        try:
            await self._link.subscribe(everything)
            channel._probe()
            await channel._opened.wait()
            yield channel
            await channel.stored()
        finally:
            del self._channels[kind, level]
            await self._link.unsubscribe(everything)

    async def _listen(self) -> None:
        connections, next_tick = self._link.connections, 0.0
        while True:
            for delivery in await self._link.receive(TICK):
                topic = self._topics.split(delivery.topic)
                if topic and topic.type != INBOX and (channel := self._channels.get(topic[:2])):
                    for answer in read_outputs(delivery.payload):
                        channel._take(answer)
                    self._answered.add(topic.kind)
                    if not channel.refusal:
                        self._silent_since.pop(topic.kind, None)
            if connections != self._link.connections:
                connections = self._link.connections
                for channel in self._channels.values():
                    channel._probe()
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + TICK
                self._chase()
            await asyncio.sleep(0)

    def _chase(self) -> None:
        now = time.monotonic()
        owing = {kind for (kind, _), channel in self._channels.items() if channel._waiting}
        self._silent_since = {kind: self._silent_since.get(kind, now) for kind in owing}
        for kind, since in self._silent_since.items():
            limit = self._timeout if kind in self._answered else min(self._timeout, FIRST_ANSWER)
            if now - since > limit:
                for channel in self._channels.values():
                    if channel.refusal:
                        raise BrokerError(
                            f"The service at {self._link.address} refuses {channel.name[:50]}: {channel.refusal}"
                        )
                raise no_service(self._link, self._topics, kind, limit)
        if self._link.connected:
            for channel in self._channels.values():
                channel._probe_if_stalled()


@asynccontextmanager
async def open_client(
    broker: str | Address = "127.0.0.1",
    *,
    prefix: str = DEFAULT_PREFIX,
    encoding: Encoding = "msgpack",
    timeout: float = 120.0,
) -> AsyncIterator[Client]:
    """Connects to the service's broker, and rides out restarts of either.

    Raises `BrokerError` from the block when an answer that is due has not come for `timeout` seconds.
    """
    topics = Topics(prefix)
    async with connect(Address.parse(broker) if isinstance(broker, str) else broker) as link:
        client = Client(link, topics, encoding, timeout)
        async with background(client._listen(), "client"):
            yield client
