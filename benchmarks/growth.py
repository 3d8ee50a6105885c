"""Ten times the work, through each interface."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import planner
import summarizer
from benchmarks.figures import apart, command_seconds, compared, heading, in_turns, seconds
from benchmarks.load import HOUR, meeting, speech
from benchmarks.rig import BIN, on_mosquitto
from benchmarks.transcripts import SUFFIXES, write_transcript
from benchmarks.wire import flood
from streams.corpus import read_corpus
from streams.messages import End, Kind


def _tenfold(title: str, measure: Callable[[int], float], usual: int) -> None:
    tenfold, once = in_turns(partial(measure, 10 * usual), partial(measure, usual), rounds=2)
    compared(title, tenfold, once, "s")


def _in_process(kind: Kind, topic: str | None, length: int) -> float:
    start = partial(planner.open_session, model="racing-fast") if kind == "commentary" else summarizer.open_session
    start().run([*speech("warm", 50, "ja"), *speech("warm", 50, "en"), End()])
    said = [utterance.model_copy(update={"topic": topic}) for utterance in speech("long", length)]
    return seconds(lambda: start().run([*said, End()]))


def _served(kind: Kind, topic: str | None, sessions: int, length: int) -> float:
    with on_mosquitto() as (_, broker):
        asyncio.run(flood(broker.url, kind, 1, speech("warm", 50, "ja") + speech("warm", 50, "en")))
        said = [utterance.model_copy(update={"topic": topic}) for utterance in speech("long", length)]
        return seconds(lambda: asyncio.run(flood(broker.url, kind, sessions, said)))


def _reading(path: Path) -> float:
    read_corpus(write_transcript(meeting(10, None), path.with_stem("warm")))
    return seconds(lambda: read_corpus(path))


def measure() -> None:
    heading("Ten times the size, against the usual size")
    sessions: dict[str, tuple[Kind, str | None]] = {
        "race": ("commentary", None),
        "meeting": ("meeting", None),
        "meeting on one tagged topic": ("meeting", "Budget"),
    }
    for name, (kind, topic) in sessions.items():
        _tenfold(f"A ten-hour {name}, in process", partial(apart, _in_process, kind, topic), HOUR)
        _tenfold(f"A ten-hour {name}, through Mosquitto", partial(_served, kind, topic, 1), HOUR)
    _tenfold("500 races through Mosquitto", partial(_served, "commentary", None, length=60), 50)
    _tenfold("100 meetings through Mosquitto", partial(_served, "meeting", None, length=200), 10)
    with TemporaryDirectory() as folder:

        def file(suffix: str, length: int) -> Path:
            path = Path(folder, f"{length}{suffix}")
            return path if path.exists() else write_transcript(meeting(length, None), path)

        def reading(suffix: str, length: int) -> float:
            return apart(_reading, file(suffix, length))

        def running(command: list[object], length: int) -> float:
            return command_seconds(*command, file(".vtt", length))

        for suffix in SUFFIXES:
            _tenfold(f"read_corpus, 30,000 utterances as {suffix}", partial(reading, suffix), 3 * HOUR)
        _tenfold("summarizer minutes, ten hours", partial(running, [BIN / "summarizer", "minutes"]), HOUR)
        replay = [BIN / "replay", "--speed=max", "--model=racing-fast", "--no-abstractive"]
        _tenfold("replay, ten hours", partial(running, replay), HOUR)
