"""A producer's side of one session: numbering, resending, dropping repeats and catching up."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from streams.codec import Encoding, bundle, encode, to_fields
from streams.messages import Ack, Done, End, Error, Health, History, Input, Minutes, Output, Result, Sessions, Sync

WINDOW = 256
FIRST_PROBE, LAST_PROBE = 1.0, 4.0


class Channel:
    """One session, from `Client.open`. Iterate over it for its results: each comes once, in order.

    A session has one producer at a time, since the producer owns its `seq`.
    """

    def __init__(self, name: str, encoding: Encoding, publish: Callable[[bytes], None]) -> None:
        self.name = name
        self.refusal: str | None = None
        """Why the service last turned a payload away, until it takes one."""
        self._encoding = encoding
        self._publish = publish
        self._opened = asyncio.Event()
        self._changed = asyncio.Event()
        self._seq = 0
        self._unacknowledged: deque[dict[str, Any]] = deque()
        self._unsent: list[dict[str, Any]] = []
        self._n = self._last_n = self._done_n = 0
        self._early: dict[int, Result] = {}
        self._ready: deque[Result] = deque()
        self._ending = False
        self._probed_seq: int | None = None
        self._patience = FIRST_PROBE
        self._probe_at = 0.0

    async def send(self, message: Input) -> None:
        """Sends a message, and keeps it until the service has it on disk. Waits while too many are on their way."""
        await self._until(lambda: len(self._unacknowledged) < WINDOW)
        if not self._waiting:
            self._progress()
        self._seq += 1
        self._ending = False
        fields = to_fields(message) | {"seq": self._seq}
        self._unacknowledged.append(fields)
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._send_unsent)
        self._unsent.append(fields)

    async def end(self) -> None:
        """Ends the session. Iteration stops after its last result."""
        await self.send(End())
        self._ending = True

    async def stored(self) -> None:
        """Waits until the service has all that was sent on disk."""
        await self._until(lambda: not self._unacknowledged)

    async def results(self) -> list[Result]:
        """Waits for the results of all that was sent, and returns those that have not been taken yet."""
        await self._until(lambda: not self._unacknowledged and self._n >= self._last_n)
        ready, self._ready = self._ready, deque()
        return list(ready)

    def keep_open(self) -> None:
        """Restarts the service's idle timer without saying anything."""
        self._publish(encode([], self._encoding))

    async def __aiter__(self) -> AsyncIterator[Result]:
        while True:
            await self._until(lambda: bool(self._ready) or self._finished)
            if not self._ready:
                return
            yield self._ready.popleft()

    @property
    def _finished(self) -> bool:
        return self._ending and not self._unacknowledged and self._last_n <= self._done_n

    @property
    def _waiting(self) -> bool:
        """Whether the service owes this session anything."""
        owed = not self._opened.is_set() or self._unacknowledged or self._n < self._last_n
        return bool(owed or (self._ending and not self._finished))

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def _send_unsent(self) -> None:
        unsent, self._unsent = self._unsent, []
        self._send(unsent)

    def _send(self, messages: Iterable[dict[str, Any]]) -> None:
        for payload in bundle(messages, self._encoding):
            self._publish(payload)

    def _progress(self) -> None:
        self._patience = FIRST_PROBE
        self._probe_at = time.monotonic() + self._patience

    def _probe_if_stalled(self) -> None:
        if self._waiting and time.monotonic() >= self._probe_at:
            self._probe()

    def _probe(self) -> None:
        """Asks where the service stands. It answers in order, so what it then lacks was lost, not merely slow."""
        request = Sync(after_n=self._n) if self._opened.is_set() else Sync(cursor=0, limit=0)
        self._publish(encode(to_fields(request), self._encoding))
        self._probed_seq = self._seq - len(self._unsent)
        self._probe_at = time.monotonic() + self._patience
        self._patience = min(2 * self._patience, LAST_PROBE)

    def _take(self, answer: Output) -> None:
        if isinstance(answer, Error) and not answer.n:
            self.refusal = answer.text  # What was refused is not acknowledged either, so it is sent again.
            return
        if not self._opened.is_set():
            if isinstance(answer, History):
                self._seq, self._probed_seq = answer.seq, None
                self._n = self._last_n = answer.last_n
                self._opened.set()
            return
        match answer:
            case History():
                self._catch_up(answer)
            case Ack():
                self._acknowledged(answer)
            case Sessions() | Minutes() | Health():
                pass
            case _:
                self._collect(answer)
        self._changed.set()

    def _acknowledged(self, answer: Ack | History) -> None:
        self._last_n = max(self._last_n, answer.last_n)
        while self._unacknowledged and self._unacknowledged[0]["seq"] <= answer.seq:
            self._unacknowledged.popleft()
            self.refusal = None
            self._progress()

    def _collect(self, result: Result) -> None:
        if result.n > self._n:
            self._early[result.n] = result
            self._last_n = max(self._last_n, result.n)
        while due := self._early.pop(self._n + 1, None):
            self._n = due.n
            self._ready.append(due)
            self._progress()
            if isinstance(due, Done):
                self._done_n = due.n

    def _catch_up(self, history: History) -> None:
        before = self._n
        self._acknowledged(history)
        for entry in history.entries:
            for result in entry.results:
                self._collect(result)
        if self._probed_seq is not None:
            probed, self._probed_seq = self._probed_seq, None
            self._send(fields for fields in self._unacknowledged if fields["seq"] <= probed)
            if before < self._n < history.last_n:
                self._probe()
