"""Background tasks and signals."""

import asyncio
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import Any, TypeVar

T = TypeVar("T")


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A `TaskGroup` that raises its first failure as it is, so callers catch `BrokerError` and the like plainly."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__


@asynccontextmanager
async def background(work: Coroutine[Any, Any, object], name: str) -> AsyncIterator[None]:
    """Runs `work` for the length of the block. If it fails, so does the block."""
    async with task_group() as group:
        task = group.create_task(work, name=name)
        yield
        task.cancel()


class Stopped(BaseException):
    """A signal ended the work before it was finished."""

    def __init__(self, signum: int) -> None:
        self.signum = signum


@contextmanager
def _handling_signals(handler: Callable[[int, object], None]) -> Iterator[None]:
    former = {signum: signal.signal(signum, handler) for signum in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for signum, previous in former.items():
            signal.signal(signum, previous)


def interruptible() -> AbstractContextManager[None]:
    """For long work that blocks the event loop, where a cancellation would have to wait: a signal raises at once."""

    def stop(signum: int, _: object) -> None:
        raise Stopped(signum)

    return _handling_signals(stop) if threading.current_thread() is threading.main_thread() else nullcontext()


def run(main: Coroutine[Any, Any, T]) -> T:
    """Runs a command's coroutine. Ctrl-C or SIGTERM cancels it once, lets it clean up, and raises `Stopped`."""
    received: list[int] = []

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()

        def stop(signum: int, _: object) -> None:
            if not received and task and not loop.is_closed():
                received.append(signum)
                loop.call_soon_threadsafe(task.cancel)

        with _handling_signals(stop):
            return await main

    try:
        # aiomqtt needs the selector loop, which is not the default on Windows.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop if sys.platform == "win32" else None) as runner:
            return runner.run(guarded())
    except asyncio.CancelledError:
        raise Stopped(received[0]) from None
