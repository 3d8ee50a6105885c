"""The journal: every input and result of one process's sessions, in SQLite."""

import secrets
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import msgpack
from filelock import FileLock, Timeout

from streams.codec import PAYLOAD_TARGET, Encoding
from streams.errors import JournalError
from streams.messages import Entry, Kind, Listing, Status

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE journal (identity TEXT NOT NULL);
INSERT INTO journal VALUES ('{{identity}}');
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, level TEXT NOT NULL, encoding TEXT NOT NULL,
    status TEXT NOT NULL, cursor INTEGER NOT NULL, seq INTEGER NOT NULL, n INTEGER NOT NULL, arrived REAL NOT NULL,
    jobs INTEGER NOT NULL
);
CREATE INDEX open_sessions ON sessions (name) WHERE status = 'open';
CREATE INDEX owing_sessions ON sessions (name) WHERE jobs > 0;
CREATE TABLE entries (
    session INTEGER NOT NULL, cursor INTEGER NOT NULL, seq INTEGER NOT NULL, n INTEGER NOT NULL,
    arrived REAL NOT NULL, input BLOB NOT NULL, results BLOB NOT NULL, PRIMARY KEY (session, cursor)
) WITHOUT ROWID;
CREATE TABLE snapshots (
    session INTEGER PRIMARY KEY, cursor INTEGER NOT NULL, version INTEGER NOT NULL, memory BLOB NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass
class Head:
    """How far a session has come, and the topic level and encoding that it is answered in."""

    id: int | None
    name: str
    level: str = ""
    encoding: Encoding = "json"
    status: Status = "open"
    cursor: int = 0
    seq: int = 0
    n: int = 0
    arrived: float = 0.0
    jobs: int = 0


class Journal:
    """Writes join one transaction, which reads already see, until `commit` puts it on disk."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._changed: dict[str, Head] = {}
        self.identity: str = db.execute("SELECT identity FROM journal").fetchone()[0]

    def head(self, name: str) -> Head:
        """A session's head. One that has stored nothing has no `id`."""
        if name in self._changed:
            return self._changed[name]
        row = self._db.execute("SELECT * FROM sessions WHERE name = ?", (name,)).fetchone()
        return Head(*row) if row else Head(None, name)

    def open_sessions(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM sessions WHERE status = 'open'")]

    def owing_sessions(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM sessions WHERE jobs > 0")]

    def listings(self, limit: int = -1) -> list[Listing]:
        self._store_heads()
        rows = self._db.execute(
            "SELECT name, status, cursor, arrived FROM sessions ORDER BY arrived DESC LIMIT ?", (limit,)
        )
        return [Listing(session=row[0], status=row[1], last_cursor=row[2], arrived=row[3]) for row in rows]

    def append(self, head: Head, arrived: float, input: dict[str, Any], results: list[dict[str, Any]]) -> None:
        """Stores an input and its results as the session's next entry, and moves its head on."""
        if head.id is None:
            head.id = self._db.execute("INSERT INTO sessions VALUES (?,?,?,?,?,?,?,?,?,?)", astuple(head)).lastrowid
        head.cursor += 1
        head.seq = input.get("seq", head.seq)
        head.n += len(results)
        head.arrived = arrived
        row = (head.id, head.cursor, head.seq, head.n, arrived, msgpack.packb(input), msgpack.packb(results))
        self._db.execute("INSERT INTO entries VALUES (?,?,?,?,?,?,?)", row)
        self._changed[head.name] = head

    def entries(self, head: Head, after: int = 0) -> Iterator[Entry]:
        """Every entry after a cursor."""
        while page := self.page(head, after, 500):
            yield from map(Entry.model_validate, page)
            after += len(page)

    def page(self, head: Head, after: int, limit: int) -> list[dict[str, Any]]:
        """The fields of the next entries after a cursor: at most `limit`, and about one payload's worth."""
        rows = self._db.execute(
            "SELECT cursor, arrived, input, results FROM entries WHERE session = ? AND cursor > ? "
            "ORDER BY cursor LIMIT ?",
            (head.id, after, limit),
        )
        page: list[dict[str, Any]] = []
        size = 0
        for cursor, arrived, input, results in rows:
            size += len(input) + len(results)
            if page and size > PAYLOAD_TARGET:
                break
            page.append(
                {
                    "cursor": cursor,
                    "arrived": arrived,
                    "input": msgpack.unpackb(input),
                    "results": msgpack.unpackb(results),
                }
            )
        return page

    def cursor_at_result(self, head: Head, n: int) -> int:
        """The last cursor up to which no result is numbered above `n`."""
        return bisect_right(range(1, head.cursor + 1), n, key=lambda cursor: self._counts(head, cursor)[1])

    def input_at_seq(self, head: Head, seq: int) -> dict[str, Any]:
        """The fields of the input that was stored under `seq`."""
        before = bisect_left(range(1, head.cursor + 1), seq, key=lambda cursor: self._counts(head, cursor)[0])
        fields: dict[str, Any] = self.page(head, before, 1)[0]["input"]
        return fields

    def _counts(self, head: Head, cursor: int) -> tuple[int, int]:
        # Both counts only grow along a session, so bisection spares every write two indexes.
        query = "SELECT seq, n FROM entries WHERE session = ? AND cursor = ?"
        counts: tuple[int, int] = self._db.execute(query, (head.id, cursor)).fetchone()
        return counts

    def save_snapshot(self, head: Head, version: int, memory: Any) -> int:
        """Returns its size in bytes."""
        packed = msgpack.packb(memory)
        self._db.execute("REPLACE INTO snapshots VALUES (?,?,?,?)", (head.id, head.cursor, version, packed))
        return len(packed)

    def snapshot(self, head: Head, version: int) -> tuple[int, Any] | None:
        """The cursor and memory of the session's snapshot, if it has one of this version."""
        query = "SELECT cursor, memory FROM snapshots WHERE session = ? AND version = ?"
        row = self._db.execute(query, (head.id, version)).fetchone()
        return (row[0], msgpack.unpackb(row[1], strict_map_key=False)) if row else None

    def delete(self, head: Head) -> None:
        """Removes a session. Its text is gone from the disk after `compact`."""
        for table, key in (("entries", "session"), ("snapshots", "session"), ("sessions", "id")):
            self._db.execute(f"DELETE FROM {table} WHERE {key} = ?", (head.id,))
        self._db.commit()

    def compact(self) -> None:
        """Gives free space back, and with it any trace of replaced snapshots."""
        self._db.execute("VACUUM")
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def commit(self) -> None:
        self._store_heads()
        self._changed.clear()
        self._db.commit()

    def _store_heads(self) -> None:
        if not self._changed:
            return
        heads = [vars(head) for head in self._changed.values()]
        self._db.executemany(
            "UPDATE sessions SET level = :level, encoding = :encoding, cursor = :cursor, seq = :seq, n = :n, "
            "arrived = :arrived WHERE id = :id",
            heads,
        )
        # Apart, because setting these even to what they were would write their indexes' pages to disk again.
        self._db.executemany(
            "UPDATE sessions SET status = :status, jobs = :jobs "
            "WHERE id = :id AND (status != :status OR jobs != :jobs)",
            heads,
        )


def journal_path(state: Path, kind: Kind) -> Path:
    return state / f"{kind}.sqlite"


@contextmanager
def open_journal(path: Path, *, to_read: bool = False) -> Iterator[Journal]:
    """Opens or creates a journal for this process alone or, `to_read` it, beside a running service.

    Any database failure inside the block becomes a `JournalError`.
    """
    with ExitStack() as stack:
        if not to_read:
            _claim(path, stack)
        try:
            db = sqlite3.connect(f"{path.absolute().as_uri()}?mode={'ro' if to_read else 'rw'}", uri=True)
            stack.callback(db.close)
            _prepare(db, path, to_read)
            yield Journal(db)
        except sqlite3.Error as error:
            raise JournalError(f"Cannot use the journal {path}: {error}.") from None


def _claim(path: Path, stack: ExitStack) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(path.with_suffix(".lock"), timeout=2))
        path.touch(mode=0o600)
    except Timeout:
        raise JournalError(f"Another service is using {path.parent}: stop it, or choose another --state.") from None
    except OSError as error:
        raise JournalError(f"Cannot keep state in {path.parent}: {error.strerror}.") from None


def _prepare(db: sqlite3.Connection, path: Path, to_read: bool) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise JournalError(f"The journal {path} has format {version}, from a later release; this one reads {FORMAT}.")
    if not to_read:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        if version == 0:
            db.executescript(_SCHEMA.format(identity=secrets.token_hex(16)))
