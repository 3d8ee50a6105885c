"""The stored sessions of a state folder: listing, reading and deleting them."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from streams.errors import JournalError
from streams.journal import Head, Journal, journal_path, open_journal
from streams.messages import KINDS, Kind


class Stored(NamedTuple):
    kind: Kind
    head: Head
    journal: Journal


@contextmanager
def stored_sessions(
    state: Path, names: Collection[str] = (), kind: Kind | None = None, *, to_read: bool = True
) -> Iterator[list[Stored]]:
    """The named sessions, or all, oldest first. Reading works beside a running service. Raises `JournalError`."""
    paths = {each: journal_path(state, each) for each in KINDS if kind in (None, each)}
    if not any(map(Path.exists, paths.values())):
        raise JournalError(f"There is no journal in {state}.")
    with ExitStack() as stack:
        found = []
        for each, path in paths.items():
            if path.exists():
                journal = stack.enter_context(open_journal(path, to_read=to_read))
                wanted = dict.fromkeys(names) or [listing.session for listing in journal.listings()]
                found += [Stored(each, head, journal) for head in map(journal.head, wanted) if head.cursor]
        if missing := set(names) - {stored.head.name for stored in found}:
            raise JournalError(f"There is no {kind or 'session'} {min(missing)!r} in {state}.")
        yield sorted(found, key=lambda stored: stored.head.arrived)


def delete_sessions(state: Path, names: Collection[str], kind: Kind | None = None) -> int:
    """Erases the named sessions from the disk, all or none. The service must be stopped."""
    with stored_sessions(state, names, kind, to_read=False) as found:
        if len(found) > len(set(names)):
            raise JournalError("A commentary and a meeting have the same name: say which with --kind.")
        for stored in found:
            stored.journal.delete(stored.head)
        for journal in {stored.journal for stored in found}:
            journal.compact()
        return len(found)
