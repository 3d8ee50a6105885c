"""Child processes that are restarted when they die, and that never outlive their parent.

A child learns that it should stop from its standard input closing, which also happens when the parent is killed.
It tells the parent that it is ready with a line on standard output.
"""

import asyncio
import gc
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from streams.errors import Failure
from streams.tasks import background

SUPERVISED = "PLANNER_SUPERVISED"
_READY, _FAILED = "ready", "failed: "
STOP_TIMEOUT = 20.0
FIRST_RETRY, LAST_RETRY = 0.2, 10.0

log = logging.getLogger(__name__)


class Child:
    """A Python module running as a process of its own."""

    def __init__(self, name: str, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self._name = name
        # -P keeps a folder called `streams` or `planner` in the working directory from being imported instead.
        self._command = [sys.executable, "-P", "-m", *arguments]
        self._environment = {**os.environ, **environment, SUPERVISED: "1"}
        self._ready = asyncio.Event()
        self._spawn()

    async def ready(self) -> None:
        await self._ready.wait()

    def _spawn(self) -> None:
        # In a group of its own it does not get the terminal's Ctrl-C, so the parent can stop things in order.
        # A session of its own would go too far: Linux compares priorities only within a session.
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            encoding="utf-8",
            process_group=0,
        )

    async def _keep_running(self) -> None:
        delay = FIRST_RETRY
        while True:
            assert self._process.stdout
            line = (await asyncio.to_thread(self._process.stdout.readline)).strip()
            if line == _READY:
                self._ready.set()
                delay = FIRST_RETRY
                line = (await asyncio.to_thread(self._process.stdout.readline)).strip()
            await self._stop()
            cause = line.removeprefix(_FAILED) or f"The {self._name} exited with status {self._process.returncode}."
            if not self._ready.is_set():
                raise Failure(cause)
            log.warning("%s Starting the %s again.", cause, self._name)
            await asyncio.sleep(delay)
            delay = min(2 * delay, LAST_RETRY)
            self._spawn()

    async def _stop(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        try:
            await asyncio.to_thread(self._process.wait, STOP_TIMEOUT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process.stdout.close()


@asynccontextmanager
async def supervise(name: str, *arguments: str, environment: Mapping[str, str] | None = None) -> AsyncIterator[Child]:
    """Keeps `python -m arguments…` running for the length of the block. If it cannot start, the block fails."""
    child = Child(name, arguments, environment or {})
    try:
        async with background(child._keep_running(), name):
            yield child
    finally:
        await child._stop()


def is_supervised() -> bool:
    return SUPERVISED in os.environ


def report_failure(sentence: str) -> None:
    """Hands a supervised process's last words to its parent, which prints them once."""
    _report(_FAILED + " ".join(sentence.splitlines()))


async def stay_up(announcement: str) -> None:
    """Says that this process is ready, and waits to be cancelled by a signal or by the loss of its parent."""
    # Sessions make few cycles, and looking for them among all that the models hold would keep stalling a worker.
    gc.freeze()
    gc.set_threshold(20_000)
    if is_supervised():
        threading.Thread(target=_stop_with_parent, name="parent watch", daemon=True).start()
        _report(_READY)
    else:
        print(announcement, flush=True)
        if not sys.stderr.isatty():
            log.info("%s", announcement)
    try:
        await asyncio.Future()
    finally:
        if not is_supervised():
            log.info("Stopping.")


def _report(line: str) -> None:
    try:
        os.write(sys.stdout.fileno(), f"{line}\n".encode(errors="replace"))
    except OSError:
        log.debug("The parent is gone.")


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
