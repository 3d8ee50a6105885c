"""The whole service: the commentary worker, the summarizer's process and, if need be, a broker."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from planner.model import load_model, open_session
from streams.broker import embedded_broker
from streams.command import BROKER_VARIABLE
from streams.process import stay_up, supervise
from streams.worker import Settings, serving


@asynccontextmanager
async def running(
    settings: Settings,
    model: str | Path | None = None,
    *,
    embedded_port: int | None = None,
    meeting_model: str | None = None,
) -> AsyncIterator[Settings]:
    """Serves both kinds of session for the length of the block, and yields the settings in force.

    With an `embedded_port` (0 for any) it runs its own broker in place of `settings.broker`.
    """
    loaded = load_model(model)
    async with AsyncExitStack() as stack:
        if embedded_port is not None:
            settings = replace(settings, broker=await stack.enter_async_context(embedded_broker(embedded_port)))
        arguments = [f"--state={settings.state}", f"--prefix={settings.prefix}", f"--idle-after={settings.idle_after}"]
        if meeting_model:
            arguments.append(f"--model={meeting_model}")
        # The address may hold a password, which anyone could read on a command line.
        environment = {BROKER_VARIABLE: settings.broker.with_login()}
        summarizer = await stack.enter_async_context(
            supervise("summarizer", "summarizer", "serve", *arguments, environment=environment)
        )
        await stack.enter_async_context(serving("commentary", lambda name: open_session(name, loaded), settings))
        await summarizer.ready()
        yield settings


async def serve(settings: Settings, model: str | None, embedded_port: int | None, meeting_model: str | None) -> None:
    """Runs the service until cancelled."""
    async with running(settings, model, embedded_port=embedded_port, meeting_model=meeting_model) as settings:
        broker = f"{settings.broker}{' (embedded)' * (embedded_port is not None)}"
        await stay_up(f"Ready at {broker}. Publish to {settings.prefix}/<commentary|meeting>/<session>/in.")
