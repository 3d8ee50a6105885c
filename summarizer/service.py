"""The summarizer as a service."""

from streams.corpus import Recording
from streams.messages import MinutesFormat
from streams.process import stay_up
from streams.worker import Settings, serving
from summarizer.model import load_model, open_session


async def serve(settings: Settings, model: str | None = None, granularity: float = 1.0) -> None:
    """Serves meetings until cancelled."""
    loaded = load_model(model)

    def scribe(recording: Recording, format: MinutesFormat) -> str:
        from summarizer.minutes import write_minutes

        return write_minutes(recording, format, loaded, granularity)

    async with serving(
        "meeting", lambda name: open_session(name, loaded, granularity=granularity), settings, scribe=scribe
    ):
        await stay_up(f"Ready: meetings on {settings.prefix}/meeting at {settings.broker}.")
