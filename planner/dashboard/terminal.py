"""Taking over the terminal, and giving it back."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from planner.dashboard.app import Dashboard
from streams.address import Address
from streams.browser import browse
from streams.errors import Failure


class _Forwarder(logging.Handler):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._write = write

    def emit(self, record: logging.LogRecord) -> None:
        self._write(record.getMessage())


@contextmanager
def _logging_to(write: Callable[[str], None]) -> Iterator[None]:
    root = logging.getLogger()
    handlers, root.handlers = root.handlers, [_Forwarder(write)]
    try:
        yield
    finally:
        root.handlers = handlers


def has_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


async def show_dashboard(broker: str | Address, prefix: str) -> None:
    """Shows the dashboard until the user quits or the task is cancelled. Log lines go to its health page."""
    async with browse(broker, prefix=prefix) as browser:
        if not has_terminal():
            raise Failure("The dashboard needs a terminal: to save sessions without one, use `replay record`.")
        app, loop = Dashboard(browser), asyncio.get_running_loop()
        task_factory = loop.get_task_factory()
        with _logging_to(app.board.note):
            # Textual swallows a cancellation, so it gets a task of its own and is asked to leave.
            running = asyncio.create_task(app.run_async(), name="dashboard")
            try:
                await asyncio.shield(running)
            finally:
                if not running.done():
                    app.call_later(app.exit)
                    await running
                loop.set_task_factory(task_factory)
        if app.return_code:
            raise Failure("The dashboard stopped on the error above.")
        await app.board.settle()
    if lost := app.board.unconfirmed:
        raise Failure(f"The service did not confirm {len(lost)} of your corrections, so they may not be stored.")
