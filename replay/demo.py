"""The demo: a race and a meeting, side by side."""

import math
import sys
from pathlib import Path

from replay.player import play
from replay.private_service import private_service
from replay.run import run
from streams.client import open_client
from streams.corpus import read_corpus
from streams.tasks import background
from streams.topics import DEFAULT_PREFIX

SAMPLES = Path(__file__).parent / "samples"
SPEED = 3.0


async def demo(speed: float | None, model: str | None) -> None:
    """Shows the dashboard or, with no terminal, prints the results at full speed."""
    recordings = read_corpus(SAMPLES / "race.jsonl", SAMPLES / "meeting.jsonl")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        await run(recordings, broker=None, prefix=DEFAULT_PREFIX, speed=speed or math.inf, model=model)
        return

    from planner.dashboard import show_dashboard

    async with (
        private_service(model, None, DEFAULT_PREFIX) as broker,
        open_client(broker) as client,
        background(play(recordings, client, lambda *_: None, speed=speed or SPEED), "player"),
    ):
        await show_dashboard(broker, DEFAULT_PREFIX)
