"""A service for the length of one run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from streams.address import Address
from streams.meeting_options import MeetingOptions


@asynccontextmanager
async def private_service(model: str | None, meetings: MeetingOptions | None, prefix: str) -> AsyncIterator[Address]:
    """The real service on an embedded broker, on a free port, with a journal that is deleted afterwards."""
    from planner.service import running
    from streams.worker import Settings

    with TemporaryDirectory(prefix="commentary-planner-") as state:
        settings = Settings(Address(), Path(state), prefix)
        async with running(settings, model, embedded_port=0, meetings=meetings) as settings:
            yield settings.broker
