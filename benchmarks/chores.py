"""Reading files, minutes, training and recovery, each beside the least work that is like it."""

import asyncio
import signal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pysubs2

from benchmarks.figures import against_importing_torch, command_seconds, compared, heading, in_turns, seconds
from benchmarks.load import HOUR, LANGUAGES, RACING, meeting, speech
from benchmarks.rig import BIN, on_mosquitto
from benchmarks.transcripts import SUFFIXES, write_transcript
from streams.client import open_client
from streams.corpus import read_corpus
from streams.messages import KINDS, Utterance

SESSIONS = 20


def reading() -> None:
    heading("read_corpus on 10,000 utterances, against pysubs2 loading them as SRT")
    with TemporaryDirectory() as folder:
        paths = {suffix: write_transcript(meeting(10 * HOUR, None), Path(folder, f"a{suffix}")) for suffix in SUFFIXES}
        for suffix, path in paths.items():
            works = partial(read_corpus, path), partial(pysubs2.load, str(paths[".srt"]))
            ours, baseline = in_turns(*(partial(seconds, work) for work in works))
            compared(suffix, ours, baseline, "s")


def commands() -> None:
    heading('Whole commands, against python -c "import torch"')
    with TemporaryDirectory() as folder:
        runs: dict[str, list[object]] = {}
        for language, name in LANGUAGES.items():
            path = write_transcript(meeting(HOUR, language), Path(folder, f"{language}.vtt"))
            runs[f"summarizer minutes, an hour of {name}"] = [BIN / "summarizer", "minutes", path]
        runs["replay demo, with no terminal"] = [BIN / "replay", "demo"]
        training = [BIN / "planner", "train", RACING / "train", "--method=fast", f"--out={folder}/model"]
        runs["planner train --method fast, 2,487 utterances"] = training
        against_importing_torch({title: partial(command_seconds, *run) for title, run in runs.items()}, rounds=2)


async def _speak_in_all(url: str, said: list[Utterance]) -> None:
    async with open_client(url) as client:
        for kind in KINDS:
            for name in map(str, range(SESSIONS // 2)):
                async with client.open(kind, name) as channel:
                    for message in said:
                        await channel.send(message)


def _recovering(length: int) -> float:
    with on_mosquitto() as (service, broker):
        asyncio.run(_speak_in_all(broker.url, speech("stored", length)))
        service.stop(signal.SIGKILL)
        return seconds(service.start) + seconds(lambda: asyncio.run(_speak_in_all(broker.url, speech("next", 1))))


def recovery() -> None:
    heading(
        f"From a restart after kill -9 to an answer in each of {SESSIONS} sessions, against the same with no history"
    )
    baseline = _recovering(0)
    for length in (HOUR - 1, 5 * HOUR - 1):  # One short of a snapshot, which leaves a race the most to run again.
        compared(f"Sessions of {length:,} utterances", _recovering(length), baseline, "s")
