"""Saving a session's corpus or minutes. Each is fetched whole from the service, over a connection of its own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

from planner.dashboard.names import session_title
from streams.address import Address
from streams.browser import browse
from streams.errors import Failure
from streams.export import corpus_line
from streams.messages import MinutesRequest

_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def file_stem(session: str) -> str:
    """A session's name as a file name that is visible, short, and allowed on every system."""
    stem = re.sub(r"[^\w-]+", "_", session_title(session))[:50].strip("_-") or "session"
    return f"{stem}_" if _DEVICE.fullmatch(stem) else stem


@contextmanager
def _new_file(folder: Path, session: str, suffix: str) -> Iterator[tuple[Path, TextIO]]:
    """A file under the first name that is free. It is removed again if the block fails."""
    for number in count(1):
        path = folder / f"{file_stem(session)}{f'-{number}' if number > 1 else ''}{suffix}"
        try:
            file = path.open("x", encoding="utf-8")
        except FileExistsError:
            continue
        try:
            with file:
                yield path, file
        except BaseException:
            path.unlink()
            raise
        return


async def save_corpus(broker: Address, prefix: str, session: str, folder: Path) -> Path:
    async with browse(broker, prefix=prefix) as browser:
        with _new_file(folder, session, ".jsonl") as (path, file):
            async for entry in browser.entries("commentary", session):
                file.write(corpus_line(session, "commentary", entry))
            if not file.tell():
                raise Failure("The service has nothing stored of this session.")
    return path


async def save_minutes(broker: Address, prefix: str, session: str, folder: Path) -> Path:
    async with browse(broker, prefix=prefix) as browser:
        text = await browser.minutes(session, MinutesRequest())
    with _new_file(folder, session, ".md") as (path, file):
        file.write(text)
    return path
