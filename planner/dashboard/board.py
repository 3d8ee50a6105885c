"""All that the dashboard knows: the sessions on offer, the few that it has open, and what it is sending."""

import copy
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from planner.dashboard.meeting import MeetingRecord
from planner.dashboard.race import RaceRecord
from planner.dashboard.transcript import Transcript, clipped
from streams.browser import KEPT_ERRORS, Browser
from streams.messages import Correction, Entry, Kind, Listing

OPEN_AT_ONCE = 4
RESEND = 3.0
SILENT = 5.0
"""A service that has not answered for this many seconds is shown as away."""

Record = TypeVar("Record", bound=Transcript)


class Shelf(Generic[Record]):
    """One kind's sessions. The last few that were shown stay open; any other is fetched again from the journal."""

    def __init__(self, kind: Kind, browser: Browser, new: Callable[[str], Record]) -> None:
        self.kind = kind
        self.names: list[str] = []
        """The listed sessions, in an order that activity does not change."""
        self.records: dict[str, Record] = {}
        self.chosen = False
        """Whether the user is working in the shown session, so that a newer one must not take its place."""
        self._browser = browser
        self._new = new
        self._frozen: Record | None = None
        self._listings: tuple[Listing, ...] = ()

    @property
    def live(self) -> Record | None:
        return next(reversed(self.records.values()), None)

    @property
    def shown(self) -> Record | None:
        return self._frozen or self.live

    @property
    def paused(self) -> bool:
        return self._frozen is not None

    def toggle_pause(self) -> None:
        self._frozen = None if self._frozen else copy.deepcopy(self.live)

    def show(self, name: str) -> None:
        if name not in self.records:
            self._browser.open(self.kind, name)
        self.records[name] = self.records.pop(name, None) or self._new(name)
        self._frozen = None
        if len(self.records) > OPEN_AT_ONCE:
            self._browser.close(self.kind, self.records.pop(next(iter(self.records))).name)

    def step(self, by: int) -> None:
        if self.live and self.names:
            index = self.names.index(self.live.name) if self.live.name in self.names else 0
            self.show(self.names[(index + by) % len(self.names)])
            self.chosen = True

    def take(self, name: str, entry: Entry) -> None:
        if entry.cursor == 1 and self.records[name].cursor:
            self.records[name] = self._new(name)
        self.records[name].take(entry)
        if self._frozen and self._frozen.name == name and isinstance(entry.input, Correction):
            self._frozen.take(entry)

    def relist(self) -> None:
        """Takes in the service's list, and moves on from a finished session when another becomes active."""
        before, listings = self._listings, self._browser.listings[self.kind]
        if listings is before or not listings:
            return
        self._listings = listings
        statuses = {listing.session: listing.status for listing in reversed(listings)}
        self.names = [name for name in dict.fromkeys([*self.names, *statuses]) if name in statuses]
        if self.live is None:
            self.show(next((listing for listing in listings if listing.status == "open"), listings[0]).session)
        elif not (self.chosen or self.paused or statuses.get(self.live.name) == "open" or listings[0] in before):
            self.show(listings[0].session)


class Board:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.races = Shelf("commentary", browser, RaceRecord)
        self.meetings = Shelf("meeting", browser, MeetingRecord)
        self.notes: deque[tuple[float, str]] = deque(maxlen=KEPT_ERRORS)
        self.unconfirmed: dict[tuple[str, int], Correction] = {}
        """The corrections that the service has not yet stored, by session and utterance."""
        self._resend_at = 0.0

    def note(self, text: str) -> None:
        self.notes.append((time.time(), clipped(text)))

    def answering(self, kind: Kind) -> bool:
        heard_at = self.browser.heard_at.get(kind)
        return self.browser.link.connected and heard_at is not None and time.monotonic() - heard_at < SILENT

    def correct(self, name: str, correction: Correction) -> None:
        """Sends a correction, and again until it is stored: a broker's word is not enough, and it has no `seq`."""
        self.unconfirmed[name, correction.id] = correction
        self._resend_at = time.monotonic() + RESEND
        self.browser.correct(name, correction)

    async def settle(self) -> None:
        """Waits a moment for the corrections that are on their way."""
        deadline = time.monotonic() + RESEND
        while self.unconfirmed and self.answering("commentary") and time.monotonic() < deadline:
            await self.poll()

    async def poll(self) -> int:
        """Takes in the next moment's entries, and says how many there were."""
        updates = await self.browser.poll()
        for kind, name, entry in updates:
            (self.races if kind == "commentary" else self.meetings).take(name, entry)
            if isinstance(entry.input, Correction) and self.unconfirmed.get((name, entry.input.id)) == entry.input:
                del self.unconfirmed[name, entry.input.id]
        self.races.relist()
        self.meetings.relist()
        self._resend()
        return len(updates)

    def _resend(self) -> None:
        if self.answering("commentary") and time.monotonic() > self._resend_at:
            for (name, id), correction in list(self.unconfirmed.items()):
                if name not in self.races.records:
                    self.note(f"The correction of utterance {id} in {name} was sent but never confirmed.")
                    del self.unconfirmed[name, id]
                elif not self.browser.unread("commentary", name):
                    self.correct(name, correction)
