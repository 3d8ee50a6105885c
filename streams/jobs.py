"""Work that sessions owe, done off the worker's loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from streams.intake import Intake
from streams.messages import Generated, Job

BATCH = 4
"""Waiting jobs go to the runner this many at a time."""


class Runner(Protocol):
    @property
    def notices(self) -> Sequence[str]:
        """What it is going without."""

    async def run(self, jobs: Sequence[Job]) -> list[Generated]:
        """An outcome for each job, whether or not it could be done."""


async def run_jobs(intake: Intake, runner: Runner | None, turned: asyncio.Event, wake: Callable[[], None]) -> None:
    """Runs for ever. With no runner, jobs left by an earlier run are written off, so that their `done` still comes."""
    while True:
        turned.clear()
        if not (owed := intake.jobs(BATCH)):
            await turned.wait()
            continue
        jobs = [job for _, job in owed]
        outcomes = await runner.run(jobs) if runner else [job.outcome() for job in jobs]
        for (name, _), outcome in zip(owed, outcomes, strict=True):
            intake.finish(name, outcome, time.time())
        wake()
        await asyncio.sleep(0)
