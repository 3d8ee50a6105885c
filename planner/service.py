"""The whole service: the commentary worker, the summarizer's process and, if need be, a broker and telemetry."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from planner.model import load_model, open_session
from streams.address import LOOPBACK
from streams.broker import embedded_broker
from streams.logs import child_environment
from streams.meeting_options import MeetingOptions
from streams.options import variable
from streams.process import stay_up, supervise
from streams.tasks import interruptible
from streams.worker import Settings, serving


def _summarizer_environment(settings: Settings, meetings: MeetingOptions) -> dict[str, str]:
    """Every setting, so that it inherits none. On a command line, anyone could read the broker's password."""
    values = vars(settings) | vars(meetings)
    values["meeting_model"] = values.pop("model")
    values["broker"] = settings.broker.with_login()
    values["partition"] = settings.partition and "/".join(map(str, settings.partition))
    return {variable(name): "" if value is None else str(value) for name, value in values.items()} | child_environment()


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
        environment = _summarizer_environment(settings, meetings or MeetingOptions())
        summarizer = await stack.enter_async_context(
            supervise("summarizer", "summarizer", "serve", environment=environment)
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
