"""From foreign topics to the commentary sessions' input."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from planner.telemetry.mapping import Mapping
from planner.telemetry.tracker import Tracker
from streams.codec import MAX_PAYLOAD, BadInput, decode, encode, to_fields
from streams.messages import State
from streams.mqtt import Delivery, Link, connect
from streams.tasks import background
from streams.topics import INBOX, Topics, spell
from streams.worker import Settings

TICK = 0.1
MOST_SESSIONS = 1_000
FORGET_AFTER = 600.0
PATIENCE = 100
"""After this many messages with nothing to use, the user is told."""

log = logging.getLogger(__name__)


class _Feed:
    """One mapping, and a tracker for each of its sessions."""

    def __init__(self, mapping: Mapping, link: Link, topics: Topics) -> None:
        self._mapping, self._link, self._topics = mapping, link, topics
        self._trackers: dict[str, Tracker] = {}
        self._heard = self._published = 0

    def take(self, topic: str, payload: Any, now: float) -> None:
        for session, readings in self._mapping.read(topic, payload).items():
            if session not in self._trackers:
                if len(self._trackers) == MOST_SESSIONS:
                    del self._trackers[min(self._trackers, key=lambda name: self._trackers[name].heard)]
                self._trackers[session] = Tracker(self._mapping, now)
            self._publish(session, self._trackers[session].update(readings, now))
            self._heard += 1
            if self._heard == PATIENCE and not self._published:
                paths = ", ".join(source.path or name for name, source in self._mapping.fields.items())
                log.warning("Telemetry arrives on %r, but gives no race state: the mapping reads %s.", topic, paths)

    def wait(self, now: float) -> None:
        self._trackers = {name: each for name, each in self._trackers.items() if now - each.heard < FORGET_AFTER}
        for session, tracker in self._trackers.items():
            self._publish(session, tracker.wait(now))

    def _publish(self, session: str, states: Sequence[State]) -> None:
        self._published += len(states)
        for state in states:
            inbox = self._topics.join("commentary", spell(session), INBOX)
            self._link.publish(inbox, encode(to_fields(state), self._mapping.encoding))


def _payload(delivery: Delivery) -> Any:
    try:
        return decode(delivery.payload)[0]
    except BadInput:  # Some feeds give each value a topic, and send a word bare.
        return delivery.payload.decode(errors="replace").strip() or None


async def _relay(link: Link, feeds: Sequence[_Feed], topics: Topics) -> None:
    next_tick = 0.0
    while True:
        deliveries = await link.receive(TICK)
        now = time.monotonic()
        for delivery in deliveries:
            # A retained message is of some earlier race, and a wide filter also matches the service's own topics.
            own = topics.split(delivery.topic) or topics.is_status(delivery.topic)
            if not (own or delivery.retained or len(delivery.payload) > MAX_PAYLOAD):
                payload = _payload(delivery)
                for feed in feeds:
                    feed.take(delivery.topic, payload, now)
        if now >= next_tick:
            next_tick = now + TICK
            for feed in feeds:
                feed.wait(now)
        await asyncio.sleep(0)


@asynccontextmanager
async def bridging(mappings: Sequence[Mapping], settings: Settings) -> AsyncIterator[None]:
    """Publishes the feeds' race state for the length of the block. With no mappings, it does not even connect.

    The messages have no `seq`, which belongs to whoever sends the session's speech.
    """
    if not mappings:
        yield
        return
    topics = Topics(settings.prefix)
    async with connect(settings.broker, {filter for mapping in mappings for filter in mapping.filters}) as link:
        feeds = [_Feed(each, link, topics) for index, each in enumerate(mappings) if each not in mappings[:index]]
        async with background(_relay(link, feeds, topics), "telemetry"):
            yield
        await link.flush()
