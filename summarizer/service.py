"""The summarizer as a service."""

from streams.corpus import Recording
from streams.meeting_options import MeetingOptions
from streams.messages import MinutesFormat
from streams.process import stay_up
from streams.session import Session
from streams.worker import Settings, serving
from summarizer.abstractive.process import writer_process
from summarizer.model import load_model, open_session


async def serve(settings: Settings, options: MeetingOptions) -> None:
    """Serves meetings until cancelled."""
    model, abstractive = load_model(options.model), not options.no_abstractive

    def meeting(name: str) -> Session:
        return open_session(name, model, granularity=options.granularity, abstractive=abstractive)

    def scribe(recording: Recording, format: MinutesFormat) -> str:
        from summarizer.minutes import write_minutes

        return write_minutes(recording, format, model, options.granularity)

    async with (
        writer_process(options.abstractive_model, options.abstractive_url) as writer,
        serving("meeting", meeting, settings, scribe=scribe, runner=writer if abstractive else None),
    ):
        await stay_up(f"Ready: meetings on {settings.prefix}/meeting at {settings.broker}.")
