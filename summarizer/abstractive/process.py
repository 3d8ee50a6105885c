"""The writer in a process of its own, at low priority, so that it never delays a label or an extractive summary.

It reads batches of jobs, a line each, and stops when its standard input closes, as it does when its parent dies.
"""

import asyncio
import logging
import os
import queue
import signal
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from pydantic import BaseModel

from streams.cores import give_way
from streams.messages import Generated, Job

_LONGEST_LINE = 2**28
_CRASHED = "The abstractive writer stopped unexpectedly; its segments go without a summary."

log = logging.getLogger(__name__)


class _Batch(BaseModel):
    jobs: Sequence[Job]


class _Written(BaseModel):
    generated: list[Generated]
    notices: list[str]


class WriterProcess:
    """Started by the first job, and again after it dies."""

    def __init__(self, model: str | None, url: str | None) -> None:
        self.notices: Sequence[str] = ()
        self._environment = {
            **os.environ,
            "PLANNER_ABSTRACTIVE_MODEL": model or "",
            "PLANNER_ABSTRACTIVE_URL": url or "",
        }
        self._process: asyncio.subprocess.Process | None = None

    async def run(self, jobs: Sequence[Job]) -> list[Generated]:
        if self._process is None:
            pipe, command = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", __name__)
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, env=self._environment, limit=_LONGEST_LINE, process_group=0
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(_Batch(jobs=jobs).model_dump_json().encode() + b"\n")
        if line := await self._process.stdout.readline():
            written = _Written.model_validate_json(line)
        else:
            await self.stop()
            written = _Written(generated=[job.outcome() for job in jobs], notices=[_CRASHED])
        for notice in written.notices:
            if notice not in self.notices:
                log.warning("%s", notice)
        self.notices = written.notices
        return written.generated

    async def stop(self) -> None:
        """At once: a job that is cut short is still in the journal."""
        if process := self._process:
            self._process = None
            assert process.stdin
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), 5)
            except TimeoutError:
                with suppress(ProcessLookupError):
                    process.kill()


@asynccontextmanager
async def writer_process(model: str | None, url: str | None) -> AsyncIterator[WriterProcess]:
    writer = WriterProcess(model, url)
    try:
        yield writer
    finally:
        await writer.stop()


def _read_batches(batches: queue.Queue[bytes]) -> None:
    for line in os.fdopen(os.dup(sys.stdin.fileno()), "rb"):  # Python cannot exit while a thread reads `sys.stdin`.
        batches.put(line)
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)  # Itself, and any conversion that it has started.
    os._exit(0)


def _serve() -> None:
    give_way()
    batches: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read_batches, args=(batches,), name="parent watch", daemon=True).start()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # So that nothing a library prints is taken for an answer.

    from summarizer.abstractive.writer import Writer

    writer = Writer(os.environ["PLANNER_ABSTRACTIVE_MODEL"] or None, os.environ["PLANNER_ABSTRACTIVE_URL"] or None)
    while True:
        generated = list(map(writer.write, _Batch.model_validate_json(batches.get()).jobs))
        answers.write(
            _Written(generated=generated, notices=list(writer.notices.values())).model_dump_json().encode() + b"\n"
        )
        answers.flush()


if __name__ == "__main__":
    _serve()
