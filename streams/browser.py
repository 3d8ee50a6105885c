"""A consumer that lists the sessions and follows only those that it opens, as the dashboard does."""

import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import chain

from streams.address import Address
from streams.client import FIRST_ANSWER, no_service
from streams.codec import read_outputs
from streams.errors import BrokerError
from streams.messages import (
    KINDS,
    Correction,
    Entry,
    Error,
    Kind,
    Listing,
    Minutes,
    MinutesRequest,
    Request,
    Sessions,
    Sync,
)
from streams.mqtt import Delivery, Link
from streams.topics import DEFAULT_PREFIX, Topics, spell
from streams.watcher import Followed, Update, Watcher, listen

BROWSED = 200
"""How many of each kind's most recently active sessions a `Browser` lists."""
KEPT_ERRORS = 50


class Browser(Watcher):
    """A watcher that lists the sessions and yields only those that it is told to `open`.

    Its memory does not grow with the number of sessions. If the service loses its journal, a session starts again
    from cursor 1.
    """

    _relist = 1.0

    def __init__(self, link: Link, topics: Topics) -> None:
        super().__init__(link, topics, past=0, only=())
        self._list_limit = BROWSED
        self.listings: dict[Kind, tuple[Listing, ...]] = dict.fromkeys(KINDS, ())
        self.errors: deque[tuple[float, Error]] = deque(maxlen=KEPT_ERRORS)
        """The latest errors of any session, open or not, each with the Unix time at which it was heard."""
        self.heard_at: dict[Kind, float] = {}
        """When each kind's service last answered, by `time.monotonic`."""
        self._shares: dict[Kind, dict[str, tuple[Listing, ...]]] = {kind: {} for kind in KINDS}
        self._parts: dict[tuple[str, str], dict[int, Minutes]] = {}

    def open(self, kind: Kind, name: str) -> None:
        """Follows a session from its beginning."""
        self._followed[kind, name] = Followed()

    def close(self, kind: Kind, name: str) -> None:
        del self._followed[kind, name]

    def unread(self, kind: Kind, name: str) -> int:
        """How many of an open session's entries are known to be still to come."""
        followed = self._followed[kind, name]
        return max((followed.last_cursor or 0) - followed.cursor, 0)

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
        self._began.setdefault((kind, answer.session), 0.0)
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


@asynccontextmanager
async def browse(broker: str | Address = "127.0.0.1", *, prefix: str = DEFAULT_PREFIX) -> AsyncIterator[Browser]:
    """Lists the sessions, live or stored, and follows those that the caller opens."""
    topics = Topics(prefix)
    async with listen(broker, topics) as link:
        yield Browser(link, topics)
