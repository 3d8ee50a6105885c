"""The demo: a race and a meeting, side by side."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from replay.player import play
from replay.private_service import private_service
from replay.run import run
from streams.address import Address
from streams.client import open_client
from streams.corpus import Recording, read_corpus
from streams.meeting_options import MeetingOptions
from streams.tasks import background
from streams.topics import DEFAULT_PREFIX

SAMPLES = Path(__file__).parent / "samples"
SPEED = 3.0
WITHOUT_GENERATOR = MeetingOptions(no_abstractive=True)
"""The Japanese generator is a download of several gigabytes, which is too much for a first look."""


def _recordings() -> list[Recording]:
    return read_corpus(SAMPLES / "race.jsonl", SAMPLES / "meeting.jsonl")


@asynccontextmanager
async def playing(
    speed: float, model: str | None, meetings: MeetingOptions = WITHOUT_GENERATOR
) -> AsyncIterator[Address]:
    """The broker of a private service, to which the samples are played for the length of the block."""
    async with (
        private_service(model, meetings, DEFAULT_PREFIX) as broker,
        open_client(broker) as client,
        background(play(_recordings(), client, lambda *_: None, speed=speed), "player"),
    ):
        yield broker


async def demo(speed: float | None, model: str | None, meetings: MeetingOptions) -> None:
    """Shows the dashboard or, with no terminal, prints the results at full speed."""
    from planner.dashboard.terminal import has_terminal, show_dashboard

    if not (meetings.abstractive_model or meetings.abstractive_url):
        meetings = replace(meetings, no_abstractive=True)
    if has_terminal():
        async with playing(speed or SPEED, model, meetings) as broker:
            await show_dashboard(broker, DEFAULT_PREFIX)
    else:
        await run(
            _recordings(), broker=None, prefix=DEFAULT_PREFIX, speed=speed or math.inf, model=model, meetings=meetings
        )
