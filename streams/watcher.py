"""The Python client for consumers: every session's inputs and results, as the service stored them."""

import secrets
import time
from collections import deque
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from streams.address import Address
from streams.client import FIRST_ANSWER, no_service
from streams.codec import encode, read_inputs, read_outputs, to_fields
from streams.errors import BrokerError
from streams.messages import (
    KINDS,
    MOST_LISTED,
    Correction,
    Entry,
    Error,
    Health,
    History,
    Kind,
    Listing,
    Minutes,
    MinutesRequest,
    Request,
    Sessions,
    Sync,
)
from streams.mqtt import Delivery, Link, connect
from streams.topics import DEFAULT_PREFIX, INBOX, Topics, spell

TICK = 0.05
RETRY = 2.0
RELIST = 10.0
BROWSED = 200
"""How many of each kind's most recently active sessions a `Browser` lists."""
KEPT_ERRORS = 50


class Update(NamedTuple):
    kind: Kind
    session: str
    entry: Entry


@dataclass
class _Followed:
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
        self._level = f"watcher-{secrets.token_hex(6)}"
        self._followed: dict[tuple[Kind, str], _Followed] = {}
        self._began: dict[Kind, float] = {}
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
        interval = self._relist if len(self._began) == len(KINDS) else RETRY
        if now - self._listed_at > interval or self._connections != self.link.connections:
            self._listed_at, self._connections = now, self.link.connections
            for kind in KINDS:
                self._list(kind)
        for (kind, name), followed in self._followed.items():
            if followed.behind if followed.asked_at is None else now - followed.asked_at > RETRY:
                followed.behind, followed.asked_at = False, now
                self._send(kind, spell(name), Sync(cursor=followed.cursor))

    def _list(self, kind: Kind) -> None:
        self._send(kind, self._level, Sync(limit=min(max(self._past, 1_000), MOST_LISTED)))

    def _send(self, kind: Kind, level: str, message: Request | Correction) -> None:
        self.link.publish(self.topics.join(kind, level, INBOX), encode(to_fields(message), "msgpack"))

    def _take(self, delivery: Delivery) -> Iterator[Update]:
        topic = self.topics.split(delivery.topic)
        if self.topics.is_status(delivery.topic):
            self.health |= {(h.kind, h.worker): h for h in read_outputs(delivery.payload) if isinstance(h, Health)}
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

    def _follow(self, kind: Kind, name: str) -> _Followed:
        if self._only and name not in self._only:
            return _Followed()
        return self._followed.setdefault((kind, name), _Followed())

    def _compare(self, kind: Kind, answer: Sessions) -> None:
        """Finds, in the service's list, the sessions that have moved unseen."""
        if kind not in self._began:
            self._began[kind] = max((listing.arrived for listing in answer.sessions), default=0.0)
            for listing in reversed(answer.sessions[: self._past]):
                self._follow(kind, listing.session)
        for listing in answer.sessions:
            if listing.arrived > self._began[kind]:
                followed = self._follow(kind, listing.session)
                followed.behind |= followed.cursor < listing.last_cursor


class Browser(Watcher):
    """A watcher that lists the sessions and yields only those that it is told to `open`.

    Its memory does not grow with the number of sessions. If the service loses its journal, a session starts again
    from cursor 1.
    """

    _relist = 1.0

    def __init__(self, link: Link, topics: Topics) -> None:
        super().__init__(link, topics, past=0, only=())
        self.listings: dict[Kind, tuple[Listing, ...]] = dict.fromkeys(KINDS, ())
        self.errors: deque[tuple[float, Error]] = deque(maxlen=KEPT_ERRORS)
        """The latest errors of any session, open or not, each with the Unix time at which it was heard."""
        self.heard_at: dict[Kind, float] = {}
        """When each kind's service last answered, by `time.monotonic`."""
        self._shares: dict[Kind, dict[str, tuple[Listing, ...]]] = {kind: {} for kind in KINDS}
        self._parts: dict[tuple[str, str], dict[int, Minutes]] = {}

    def open(self, kind: Kind, name: str) -> None:
        """Follows a session from its beginning."""
        self._followed[kind, name] = _Followed()

    def close(self, kind: Kind, name: str) -> None:
        del self._followed[kind, name]

    def unread(self, kind: Kind, name: str) -> int:
        """How many of an open session's entries are known to be still to come."""
        followed = self._followed[kind, name]
        return max((followed.last_cursor or 0) - followed.cursor, 0)

    def workers(self, kind: Kind | None = None) -> list[Health]:
        """The workers that are online."""
        return [health for health in self.health.values() if health.online and kind in (None, health.kind)]

    def correct(self, name: str, correction: Correction) -> None:
        """Sends a correction. It is stored once it has come back as an update."""
        self._send("commentary", spell(name), correction)

    async def entries(self, kind: Kind, name: str) -> AsyncIterator[Entry]:
        """All that is stored of a session so far. It polls, so nothing else may use this browser meanwhile."""
        self.open(kind, name)
        followed, last = self._followed[kind, name], None
        deadline = time.monotonic() + FIRST_ANSWER
        while last is None or followed.cursor < last:
            for update in await self._poll_until(deadline, kind):
                deadline = time.monotonic() + FIRST_ANSWER
                yield update.entry
            last = followed.last_cursor if last is None else last
        self.close(kind, name)

    async def minutes(self, name: str, request: MinutesRequest) -> str:
        """A meeting's minutes so far. It polls, like `entries`."""
        parts = self._parts[name, request.format] = {}
        asked, deadline = time.time(), time.monotonic() + FIRST_ANSWER
        self._send("meeting", spell(name), request)
        while not (parts and len(parts) == parts[1].parts):
            await self._poll_until(deadline, "meeting")
            for heard, error in self.errors:
                if heard >= asked and error.session == name and not error.n:
                    raise BrokerError(error.text)
        del self._parts[name, request.format]
        return "".join(parts[number].text for number in sorted(parts))

    async def _poll_until(self, deadline: float, kind: Kind) -> list[Update]:
        if time.monotonic() > deadline:
            raise no_service(self.link, self.topics, kind, FIRST_ANSWER)
        return await self.poll()

    def _send(self, kind: Kind, level: str, message: Request | Correction) -> None:
        # A broker keeps only so much for an absent worker, and our questions must not crowd out speech.
        if self.workers(kind) or not isinstance(message, Sync) or all(kind != known for known, _ in self.health):
            super()._send(kind, level, message)

    def _list(self, kind: Kind) -> None:
        """Workers that share the sessions each know only their own, so each is asked, under a name of its own."""
        inboxes = {health.inbox for health in self.workers(kind)} - {INBOX}
        for inbox in filter(str.isdigit, inboxes):
            request = encode(to_fields(Sync(limit=BROWSED)), "msgpack")
            self.link.publish(self.topics.join(kind, f"{self._level}-{inbox}", inbox), request)
        if not inboxes:
            self._send(kind, self._level, Sync(limit=BROWSED))

    def _take(self, delivery: Delivery) -> Iterator[Update]:
        topic = self.topics.split(delivery.topic)
        if topic and topic.type in ("error", "minutes") and not delivery.retained:
            for answer in read_outputs(delivery.payload):
                if isinstance(answer, Error) and not (answer.n and any(answer == known for _, known in self.errors)):
                    self.errors.append((time.time(), answer))
                elif isinstance(answer, Minutes):
                    self._gather(topic.session, answer)
        if topic is None or topic.type == "sessions" or (topic.kind, topic.session) in self._followed:
            yield from super()._take(delivery)

    def _gather(self, name: str, part: Minutes) -> None:
        """Keeps one document's parts, though the answer to somebody else's request may have begun or may follow."""
        parts = self._parts.get((name, part.format))
        if parts is not None and part.part == len(parts) + 1:
            parts[part.part] = part

    def _compare(self, kind: Kind, answer: Sessions) -> None:
        self._began.setdefault(kind, 0.0)
        self._shares[kind][answer.session] = answer.sessions
        latest = sorted(chain(*self._shares[kind].values()), key=lambda listing: -listing.arrived)
        self.listings[kind], self.heard_at[kind] = tuple(latest[:BROWSED]), time.monotonic()
        for listing in answer.sessions:
            if followed := self._followed.get((kind, listing.session)):
                # A page of history can overtake a list, so only the cursor at the list before proves a loss.
                if listing.last_cursor < followed.listed_cursor:
                    self.open(kind, listing.session)
                followed.listed_cursor = followed.cursor
                followed.behind |= followed.cursor < listing.last_cursor


def _has_input(payload: bytes) -> bool:
    return any(not isinstance(message, Request) for message in read_inputs(payload)[0])


def _advance(followed: _Followed, history: History) -> Iterator[Entry]:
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
    async with _listen(broker, topics) as link:
        yield Watcher(link, topics, past, only)


@asynccontextmanager
async def browse(broker: str | Address = "127.0.0.1", *, prefix: str = DEFAULT_PREFIX) -> AsyncIterator[Browser]:
    """Lists the sessions, live or stored, and follows those that the caller opens."""
    topics = Topics(prefix)
    async with _listen(broker, topics) as link:
        yield Browser(link, topics)


def _listen(broker: str | Address, topics: Topics) -> AbstractAsyncContextManager[Link]:
    return connect(Address.parse(broker) if isinstance(broker, str) else broker, [topics.join("+", "+", "+")])
