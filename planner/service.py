"""The whole service: the commentary worker, the summarizer's process and, if need be, a broker and telemetry."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner.model import load_model, open_session
from streams.address import LOOPBACK
from streams.broker import embedded_broker
from streams.command import BROKER_VARIABLE
from streams.logs import child_environment
from streams.meeting_options import MeetingOptions
from streams.process import stay_up, supervise
from streams.tasks import interruptible
from streams.worker import Settings, serving


@asynccontextmanager
async def running(
    settings: Settings,
    model: str | Path | None = None,
    *,
    embedded_port: int | None = None,
    listen: str = LOOPBACK,
    meetings: MeetingOptions | None = None,
    telemetry: Sequence[str] = (),
) -> AsyncIterator[Settings]:
    """Serves both kinds of session for the length of the block, and yields the settings in force.

    With an `embedded_port` (0 for any) it runs its own broker in place of `settings.broker`.
    """
    async with AsyncExitStack() as stack:
        if embedded_port is not None:
            settings = replace(settings, broker=await stack.enter_async_context(embedded_broker(embedded_port, listen)))
        options = {
            "state": settings.state,
            "prefix": settings.prefix,
            "idle-after": settings.idle_after,
            "partition": settings.partition and "/".join(map(str, settings.partition)),
        }
        arguments = [f"--{name}={value}" for name, value in options.items() if value]
        arguments += meetings.arguments() if meetings else []
        # The address may hold a password, which anyone could read on a command line.
        environment = {BROKER_VARIABLE: settings.broker.with_login(), **child_environment()}
        summarizer = await stack.enter_async_context(
            supervise("summarizer", "summarizer", "serve", *arguments, environment=environment)
        )
        with interruptible():  # A first use downloads and converts.
            loaded = load_model(model)
        labels = loaded.labeller.decision.labels
        await stack.enter_async_context(
            serving("commentary", lambda name: open_session(name, loaded), settings, labels=labels)
        )
        if telemetry:
            from planner.telemetry import bridging, load_mapping

            await stack.enter_async_context(bridging([load_mapping(name) for name in telemetry], settings))
        await summarizer.ready()
        yield settings


async def serve(settings: Settings, model: str | None, **options: Any) -> None:
    """Runs the service until cancelled. The options are those of `running`."""
    async with running(settings, model, **options) as settings:
        broker = f"{settings.broker}{' (embedded)' * (options.get('embedded_port') is not None)}"
        await stay_up(f"Ready at {broker}. Publish to {settings.prefix}/<commentary|meeting>/<session>/in.")
