"""Lines from a pipe or a terminal, as they arrive."""

import asyncio
import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

MAX_LINE = 2**20
_CHUNK = 2**16
_LINE_END = re.compile(rb"\r?\n")


async def arriving_lines(descriptor: int) -> AsyncIterator[bytes]:
    """A line past `MAX_LINE` bytes is cut just beyond it, so that the reader can tell."""
    loop = asyncio.get_running_loop()
    chunks: asyncio.Queue[bytes] = asyncio.Queue()
    wanted = threading.Semaphore()

    def read() -> None:
        chunk = b"\n"
        while chunk and wanted.acquire():
            try:
                chunk = os.read(descriptor, _CHUNK)
            except OSError:  # A terminal that has hung up.
                chunk = b""
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(chunks.put_nowait, chunk)

    # The event loop cannot wait on a file, nor on any pipe on Windows; and an executor's thread would hold up the exit.
    threading.Thread(target=read, name="standard input", daemon=True).start()
    rest = b""
    while chunk := await chunks.get():
        *lines, rest = _LINE_END.split(rest + chunk)
        rest = rest[: MAX_LINE + 1]
        for line in lines:
            yield line
        wanted.release()
    if rest:
        yield rest
