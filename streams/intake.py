"""The service's side of the protocol, without the network: payloads in, journalled replies out."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from streams.codec import Encoding, bundle, encode, read_inputs, to_fields
from streams.journal import Head, Journal
from streams.messages import MAX_NAME, Ack, Error, ErrorCode, Generated, Idle, Input, Job, Rejected, Request, Utterance
from streams.requests import Scribe, answer
from streams.session import Session
from streams.stored_session import StoredSession
from streams.topics import Topic

LOOKAHEAD = 1_000
"""How far past a gap in `seq` messages are kept until it is filled. Their producer resends any others."""
MOST_SESSIONS = 10_000
MOST_WAITING, MOST_WAITING_IN_ALL = 20_000, 200_000
MOST_WAITING_BYTES = 256 * 2**20


class Reply(NamedTuple):
    level: str
    type: str
    payload: bytes


@dataclass
class _Parcel:
    """A payload whose messages are waiting their turn."""

    level: str
    messages: deque[Input | Request]
    encoding: Encoding | None
    is_array: bool
    size: int
    arrived: float
    receipt: Any


class Intake:
    """Runs the sessions of one kind, in turns, so that a flood in one does not hold up the others.

    `now` is a steady clock for the idle timer; `arrived` is Unix time, journalled for display.
    """

    def __init__(
        self,
        journal: Journal,
        open_session: Callable[[str], Session],
        idle_after: float,
        now: float,
        scribe: Scribe | None = None,
    ) -> None:
        self.backlog = self.handled = self.errors = 0
        self._journal = journal
        self._open_session = open_session
        self._idle_after = idle_after
        self._scribe = scribe
        self._sessions: dict[str, StoredSession] = {}
        self._queues: dict[str, deque[_Parcel]] = {}
        self._waiting_bytes = 0
        self._early: dict[str, dict[int, Input]] = {}
        # Timers start afresh, since time spent down says nothing about whether a meeting went quiet.
        self._last_heard = OrderedDict.fromkeys(journal.open_sessions(), now)
        self._owing = {name: journal.head(name).jobs for name in journal.owing_sessions()}
        self._replies: list[Reply] = []
        self._receipts: list[Any] = []
        self._unacknowledged: dict[str, Head] = {}

    @property
    def open_sessions(self) -> int:
        return len(self._last_heard)

    @property
    def owed_jobs(self) -> int:
        return sum(self._owing.values())

    def jobs(self, most: int) -> list[tuple[str, Job]]:
        """Some of the jobs that are owed, by session. They stay owed until each is given to `finish`."""
        owed = ((name, job) for name in list(self._owing) for job in self._session(name).jobs())
        return list(islice(owed, most))

    def finish(self, name: str, outcome: Generated, arrived: float) -> None:
        session = self._session(name)
        self._answer(session.head, session.step(outcome, arrived), is_array=False)
        if name not in self._last_heard and name not in self._owing:
            self._unload(name)

    def receive(self, topic: Topic, payload: bytes, now: float, arrived: float, receipt: Any = None) -> None:
        """Queues a payload for `work`, or refuses it at once. `commit` hands back its receipt when it is dealt with."""
        messages, encoding, is_array = read_inputs(payload)
        name = topic.session
        has_input = not all(isinstance(message, Request) for message in messages)
        if refusal := self._refusal(name, len(messages), has_input):
            self.errors += 1
            error = Error(session=name[:MAX_NAME], code=refusal[0], text=refusal[1])
            self._replies.append(Reply(topic.level, error.type, encode(to_fields(error), encoding or "json")))
        elif has_input or (not messages and name in self._last_heard):
            self._touch(name, now)
        if refusal or not messages:
            self._receipts.append(receipt)
            return
        parcel = _Parcel(topic.level, deque(messages), encoding, is_array, len(payload), arrived, receipt)
        self._queues.setdefault(name, deque()).append(parcel)
        self.backlog += len(messages)
        self._waiting_bytes += parcel.size

    def _refusal(self, name: str, count: int, has_input: bool) -> tuple[ErrorCode, str] | None:
        if len(name) > MAX_NAME:
            return "too_large", f"The session's name has {len(name):,} characters; the limit is {MAX_NAME:,}."
        if has_input and name not in self._last_heard and len(self._last_heard) >= MOST_SESSIONS:
            return "busy", f"The limit of {MOST_SESSIONS:,} open sessions is reached: end one, or try again later."
        if self.backlog + count > MOST_WAITING:
            own = sum(len(parcel.messages) for parcel in self._queues.get(name, ()))
            if own + count > MOST_WAITING or self.backlog + count > MOST_WAITING_IN_ALL:
                limits = f"{MOST_WAITING:,} for a session and {MOST_WAITING_IN_ALL:,} in all"
                return "busy", f"Too many messages are waiting (the limits are {limits}): send these again later."
        if self._waiting_bytes > MOST_WAITING_BYTES and name in self._queues:
            return "busy", f"More than {MOST_WAITING_BYTES >> 20} MiB are waiting: send this again later."
        return None

    def work(self, has_time: Callable[[], bool] = lambda: True) -> None:
        """Runs waiting messages, a session at a time, for as long as `has_time`. It always runs one."""
        while self._queues:
            name = next(iter(self._queues))
            queue = self._queues.pop(name)
            self._run(name, queue[0], has_time)
            if not queue[0].messages:
                self._waiting_bytes -= queue[0].size
                self._receipts.append(queue.popleft().receipt)
            if queue:
                self._queues[name] = queue
            elif (session := self._sessions.get(name)) and session.head.status != "open" and name not in self._early:
                self._unload(name)
            if not has_time():
                return

    def _run(self, name: str, parcel: _Parcel, has_time: Callable[[], bool]) -> None:
        results: list[dict[str, Any]] = []
        while parcel.messages:
            message = parcel.messages.popleft()
            self.backlog -= 1
            if isinstance(message, Request):
                for fields in answer(message, name, self._journal, self._scribe):
                    self._replies.append(Reply(parcel.level, fields["type"], encode(fields, parcel.encoding or "json")))
            else:
                session = self._session(name)
                session.head.level, session.head.encoding = parcel.level, parcel.encoding or session.head.encoding
                for due in self._due(session.head, message):
                    results += session.step(due, parcel.arrived)
                    self.handled += 1
            if not has_time():
                break
        if results:
            self._answer(self._session(name).head, results, parcel.is_array)

    def next_timer(self) -> float | None:
        """When `expire` next has work."""
        return next((heard + self._idle_after for heard in self._last_heard.values()), None)

    def expire(self, now: float, arrived: float) -> None:
        """Closes the open segment of each session that has fallen silent, and lets it leave memory."""
        while (due := self.next_timer()) is not None and due <= now:
            name = next(iter(self._last_heard))
            if name in self._queues:
                self._touch(name, now)
                continue
            session = self._session(name)
            if session.head.cursor and session.head.status == "open":
                self._answer(session.head, session.step(Idle(), arrived), is_array=False)
            self._unload(name)

    def commit(self) -> tuple[list[Reply], list[Any]]:
        """Puts everything on disk. Returns what may now be published, in order, and the receipts to acknowledge."""
        self._journal.commit()
        replies, receipts, self._replies, self._receipts = self._replies, self._receipts, [], []
        for head in self._unacknowledged.values():
            ack = Ack(session=head.name, seq=head.seq, last_n=head.n)
            replies.append(Reply(head.level, ack.type, encode(to_fields(ack), head.encoding)))
        self._unacknowledged.clear()
        return replies, receipts

    def close(self) -> None:
        """Snapshots every session, which keeps the next start short."""
        for session in self._sessions.values():
            session.save()
        self._journal.commit()

    def _touch(self, name: str, now: float) -> None:
        self._last_heard[name] = now
        self._last_heard.move_to_end(name)

    def _session(self, name: str) -> StoredSession:
        if name not in self._sessions:
            self._sessions[name] = StoredSession(name, self._journal, self._open_session)
        return self._sessions[name]

    def _unload(self, name: str) -> None:
        self._sessions.pop(name).save()
        self._early.pop(name, None)
        self._last_heard.pop(name, None)

    def _due(self, head: Head, message: Input) -> Iterator[Input]:
        """What a message lets the session run: itself, nothing, or itself and those that waited for it."""
        if message.seq is None:
            yield message
            return
        self._unacknowledged[head.name] = head
        if message.seq <= head.seq:
            if isinstance(message, Utterance) and self._is_reuse(head, message.seq, message.text):
                text = f"`seq` {message.seq} is stored already, with other content: go on from {head.seq + 1}."
                yield Rejected(code="seq_reused", text=text)
            return
        early = self._early.pop(head.name, {})
        if message.seq <= head.seq + LOOKAHEAD:
            early[message.seq] = message
        while head.seq + 1 in early:
            yield early.pop(head.seq + 1)
        if early:
            self._early[head.name] = early

    def _is_reuse(self, head: Head, seq: int, text: str) -> bool:
        stored = self._journal.input_at_seq(head, seq)
        return bool(stored["type"] != "rejected" and stored.get("text") != text)

    def _answer(self, head: Head, results: list[dict[str, Any]], is_array: bool) -> None:
        """A lone message is answered result by result; an array gets an array for each type of result."""
        self._owing.pop(head.name, None)  # To the back of the queue, so that sessions take turns.
        if head.jobs:
            self._owing[head.name] = head.jobs
        self.errors += sum(result["type"] == "error" for result in results)
        if not is_array:
            self._replies += (Reply(head.level, result["type"], encode(result, head.encoding)) for result in results)
            return
        by_type = defaultdict(list)
        for result in results:
            by_type[result["type"]].append(result)
        for type, group in sorted(by_type.items(), key=lambda item: item[1][-1]["n"]):
            self._replies += (Reply(head.level, type, payload) for payload in bundle(group, head.encoding))
