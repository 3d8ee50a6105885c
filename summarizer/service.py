"""The summarizer as a service."""

from pathlib import Path

from streams.process import stay_up
from streams.worker import Settings, serving
from summarizer.model import load_model, open_session


async def serve(settings: Settings, model: Path | None = None) -> None:
    """Serves meetings until cancelled."""
    judge = load_model(model)
    async with serving("meeting", lambda name: open_session(name, judge), settings):
        await stay_up(f"Ready: meetings on {settings.prefix}/meeting at {settings.broker}.")
