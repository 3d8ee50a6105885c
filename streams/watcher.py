"""The Python client for consumers: every session's inputs and results, as the service stored them."""

import secrets
import time
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

from streams.address import Address
from streams.codec import encode, read_inputs, read_outputs, to_fields
from streams.messages import (
    KINDS,
    MOST_LISTED,
    Correction,
    Entry,
    Health,
    History,
    Kind,
    Request,
    Sessions,
    Sync,
)
from streams.mqtt import Delivery, Link, connect
from streams.topics import DEFAULT_PREFIX, INBOX, Topics, spell

TICK = 0.05
RETRY = 2.0
RELIST = 10.0


class Update(NamedTuple):
    kind: Kind
    session: str
    entry: Entry


@dataclass
class Followed:
    cursor: int = 0
    last_cursor: int | None = None
    listed_cursor: int = 0
    behind: bool = True
    asked_at: float | None = None


class Watcher:
    """Iterate over it for `Update`s: each session from its beginning, every entry once and in order.

    Live traffic only tells it which sessions to ask about. What it yields comes from the journal, so ids are filled
    in, resent messages appear once, and an outage leaves no hole.
    """

    _relist = RELIST

    def __init__(self, link: Link, topics: Topics, past: int, only: Collection[str]) -> None:
        self.link = link
        self.topics = topics
        self.health: dict[tuple[Kind, str], Health] = {}
        """The latest status of each worker, by kind and name."""
        self._past = past
        self._only = only
        self._list_limit = min(max(past, 1_000), MOST_LISTED)
        self._level = f"watcher-{secrets.token_hex(6)}"
        self._followed: dict[tuple[Kind, str], Followed] = {}
        self._began: dict[tuple[Kind, str], float] = {}
        """When each worker had last heard anything, at its first list."""
        self._listed_at = -RELIST
        self._connections = link.connections

    @property
    def answered(self) -> bool:
        """Whether a service has been heard from."""
        return bool(self._began)

    @property
    def caught_up(self) -> bool:
        return not any(followed.behind or followed.asked_at for followed in self._followed.values())

    async def __aiter__(self) -> AsyncIterator[Update]:
        while True:
            for update in await self.poll():
                yield update

    async def poll(self) -> list[Update]:
        """The updates of the next moment, which may be none."""
        if self.link.connected:
            self._ask()
        return [update for delivery in await self.link.receive(TICK) for update in self._take(delivery)]

    def _ask(self) -> None:
        now = time.monotonic()
        interval = self._relist if len(self._began) >= len(KINDS) else RETRY
        if now - self._listed_at > interval or self._connections != self.link.connections:
            self._listed_at, self._connections = now, self.link.connections
            for kind in KINDS:
                self._list(kind)
        for (kind, name), followed in self._followed.items():
            if followed.behind if followed.asked_at is None else now - followed.asked_at > RETRY:
                followed.behind, followed.asked_at = False, now
                self._send(kind, spell(name), Sync(cursor=followed.cursor))

    def workers(self, kind: Kind | None = None) -> list[Health]:
        """The workers that are online."""
        return [health for health in self.health.values() if health.online and kind in (None, health.kind)]

    def _list(self, kind: Kind) -> None:
        """Workers that share the sessions each know only their own, so each is asked, under a name of its own."""
        request = Sync(limit=self._list_limit)
        inboxes = {health.inbox for health in self.workers(kind) if health.inbox.isdigit()}
        for inbox in inboxes:
            payload = encode(to_fields(request), "msgpack")
            self.link.publish(self.topics.join(kind, f"{self._level}-{inbox}", inbox), payload)
        if not inboxes:
            self._send(kind, self._level, request)

    def _send(self, kind: Kind, level: str, message: Request | Correction) -> None:
        self.link.publish(self.topics.join(kind, level, INBOX), encode(to_fields(message), "msgpack"))

    def _take(self, delivery: Delivery) -> Iterator[Update]:
        topic = self.topics.split(delivery.topic)
        if self.topics.is_status(delivery.topic):
            known = len(self.workers())
            self.health |= {(h.kind, h.worker): h for h in read_outputs(delivery.payload) if isinstance(h, Health)}
            if len(self.workers()) > known:
                self._listed_at = -RELIST
        if topic is None or delivery.retained or topic.type == "minutes":
            return
        followed = self._followed.get((topic.kind, topic.session))
        if topic.type in ("history", "sessions"):
            for answer in read_outputs(delivery.payload):
                if isinstance(answer, History) and followed:
                    yield from (Update(topic.kind, topic.session, entry) for entry in _advance(followed, answer))
                elif isinstance(answer, Sessions) and topic.level.startswith(self._level):
                    self._compare(topic.kind, answer)
        elif not (followed and followed.behind) and (topic.type != INBOX or _has_input(delivery.payload)):
            self._follow(topic.kind, topic.session).behind = True

    def _follow(self, kind: Kind, name: str) -> Followed:
        if self._only and name not in self._only:
            return Followed()
        return self._followed.setdefault((kind, name), Followed())

    def _compare(self, kind: Kind, answer: Sessions) -> None:
        """Finds, in the service's list, the sessions that have moved unseen."""
        if (worker := (kind, answer.session)) not in self._began:
            self._began[worker] = max((listing.arrived for listing in answer.sessions), default=0.0)
            for listing in reversed(answer.sessions[: self._past]):
                self._follow(kind, listing.session)
        for listing in answer.sessions:
            if listing.arrived > self._began[worker]:
                followed = self._follow(kind, listing.session)
                followed.behind |= followed.cursor < listing.last_cursor


def _has_input(payload: bytes) -> bool:
    return any(not isinstance(message, Request) for message in read_inputs(payload)[0])


def _advance(followed: Followed, history: History) -> Iterator[Entry]:
    for entry in history.entries:
        if entry.cursor == followed.cursor + 1:
            followed.cursor = entry.cursor
            yield entry
    followed.asked_at, followed.last_cursor = None, history.last_cursor
    followed.behind |= followed.cursor < history.last_cursor


@asynccontextmanager
async def watch(
    broker: str | Address = "127.0.0.1", *, prefix: str = DEFAULT_PREFIX, past: int = 0, only: Collection[str] = ()
) -> AsyncIterator[Watcher]:
    """Follows every session that is active from now on, and the `past` most recent stored ones of each kind.

    `only` narrows that to the sessions with these names.
    """
    topics = Topics(prefix)
    async with listen(broker, topics) as link:
        yield Watcher(link, topics, past, only)


def listen(broker: str | Address, topics: Topics) -> AbstractAsyncContextManager[Link]:
    return connect(Address.parse(broker) if isinstance(broker, str) else broker, [topics.join("+", "+", "+")])
