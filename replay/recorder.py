"""Saving live sessions as a corpus."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TextIO

import click

from streams.client import FIRST_ANSWER, no_service
from streams.errors import Failure
from streams.export import corpus_line
from streams.messages import MOST_LISTED
from streams.watcher import Watcher, watch

LINGER = 2.0


async def record(watcher: Watcher, file: TextIO, on_start: Callable[[], None] = lambda: None) -> None:
    """Writes the watched sessions until cancelled. Each is written from its beginning."""

    async def write_next() -> None:
        for update in await watcher.poll():
            file.write(corpus_line(update.session, update.kind, update.entry))
        file.flush()

    deadline = time.monotonic() + FIRST_ANSWER
    while not watcher.answered:
        await write_next()
        if time.monotonic() > deadline:
            raise no_service(watcher.link, watcher.topics, "commentary", FIRST_ANSWER)
    on_start()
    try:
        while True:
            await write_next()
    finally:
        deadline = time.monotonic() + LINGER
        await write_next()
        while not watcher.caught_up and time.monotonic() < deadline:
            await write_next()


async def record_file(path: Path, broker: str, prefix: str, sessions: Collection[str], everything: bool) -> None:
    """Records to a file that does not exist yet, and leaves none behind if there was nothing to record."""
    if path.exists():
        raise Failure(f"{path} exists already: choose a new name for the recording.")
    path.parent.mkdir(parents=True, exist_ok=True)
    async with watch(
        broker, prefix=prefix, past=MOST_LISTED if everything or sessions else 0, only=sessions
    ) as watcher:
        try:
            with path.open("x", encoding="utf-8") as file:
                await record(watcher, file, lambda: click.echo(f"Recording to {path}. Ctrl-C stops.", err=True))
        finally:
            if not path.stat().st_size:
                path.unlink()
                if watcher.answered:
                    click.echo("No session was heard, so nothing was saved.", err=True)
