"""The service's side of the protocol, without the network: payloads in, journalled replies out."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from streams.codec import bundle, encode, read_inputs, to_fields
from streams.journal import Head, Journal
from streams.messages import Ack, History, Idle, Input, Rejected, Sessions, Sync, Utterance
from streams.session import Session
from streams.stored_session import StoredSession
from streams.topics import Topic

IDLE_AFTER = 300.0
LOOKAHEAD = 1_000
"""How far past a gap in `seq` messages are kept until it is filled. Their producer resends any others."""


class Reply(NamedTuple):
    level: str
    type: str
    payload: bytes


class Intake:
    """Runs the sessions of one kind. Nothing that it answers may be published before `commit` hands it over.

    `now` is a steady clock for the idle timer; `arrived` is Unix time, journalled for display.
    """

    def __init__(self, journal: Journal, open_session: Callable[[str], Session], idle_after: float, now: float) -> None:
        self._journal = journal
        self._open_session = open_session
        self._idle_after = idle_after
        self._sessions: dict[str, StoredSession] = {}
        self._early: dict[str, dict[int, Input]] = {}
        # Timers start afresh, since time spent down says nothing about whether a meeting went quiet.
        self._last_heard = OrderedDict.fromkeys(journal.open_sessions(), now)
        self._replies: list[Reply] = []
        self._unacknowledged: dict[str, Head] = {}

    def receive(self, topic: Topic, payload: bytes, now: float, arrived: float) -> None:
        messages, encoding, is_array = read_inputs(payload)
        inputs = [message for message in messages if not isinstance(message, Sync)]
        name = topic.session
        if inputs or (not messages and name in self._last_heard):
            self._last_heard[name] = now
            self._last_heard.move_to_end(name)
        if inputs:
            session = self._session(name)
            session.head.level = topic.level
            session.head.encoding = encoding or session.head.encoding
            due = (ready for message in inputs for ready in self._due(session.head, message))
            self._answer(session.head, [result for ready in due for result in session.step(ready, arrived)], is_array)
            if session.head.status != "open" and name not in self._early:
                self._unload(name)
        for message in messages:
            if isinstance(message, Sync):
                fields = self._sync(name, message)
                self._replies.append(Reply(topic.level, fields["type"], encode(fields, encoding or "json")))

    def next_timer(self) -> float | None:
        """When `expire` next has work."""
        return next((heard + self._idle_after for heard in self._last_heard.values()), None)

    def expire(self, now: float, arrived: float) -> None:
        """Closes the open segment of each session that has fallen silent, and lets it leave memory."""
        while (due := self.next_timer()) is not None and due <= now:
            name = next(iter(self._last_heard))
            session = self._session(name)
            if session.head.cursor and session.head.status == "open":
                self._answer(session.head, session.step(Idle(), arrived), is_array=False)
            self._unload(name)

    def commit(self) -> list[Reply]:
        """Puts everything on disk, and returns what may now be published, in order."""
        self._journal.commit()
        replies, self._replies = self._replies, []
        for head in self._unacknowledged.values():
            ack = Ack(session=head.name, seq=head.seq, last_n=head.n)
            replies.append(Reply(head.level, ack.type, encode(to_fields(ack), head.encoding)))
        self._unacknowledged.clear()
        return replies

    def close(self) -> None:
        """Snapshots every session, which keeps the next start short."""
        for session in self._sessions.values():
            session.save()
        self._journal.commit()

    def _session(self, name: str) -> StoredSession:
        if name not in self._sessions:
            self._sessions[name] = StoredSession(name, self._journal, self._open_session)
        return self._sessions[name]

    def _unload(self, name: str) -> None:
        self._sessions.pop(name).save()
        self._early.pop(name, None)
        del self._last_heard[name]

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
        if not is_array:
            self._replies += (Reply(head.level, result["type"], encode(result, head.encoding)) for result in results)
            return
        by_type = defaultdict(list)
        for result in results:
            by_type[result["type"]].append(result)
        for type, group in sorted(by_type.items(), key=lambda item: item[1][-1]["n"]):
            self._replies += (Reply(head.level, type, payload) for payload in bundle(group, head.encoding))

    def _sync(self, name: str, request: Sync) -> dict[str, Any]:
        if request.cursor is None and request.after_n is None:
            return to_fields(Sessions(session=name, sessions=tuple(self._journal.listings(request.limit))))
        head = self._journal.head(name)
        after = max(
            request.cursor or 0, self._journal.cursor_at_result(head, request.after_n) if request.after_n else 0
        )
        history = History(session=name, entries=(), last_cursor=head.cursor, seq=head.seq, last_n=head.n)
        return to_fields(history) | {"entries": self._journal.entries(head, after, request.limit)}
