"""Sessions of any length, made from the bundled speech, and their results in a calm run."""

import random
from functools import cache

import planner
import summarizer
from benchmarks.rig import ROOT
from streams.corpus import read_corpus
from streams.messages import End, Kind, Result, Utterance

UTTERANCE_SECONDS = 3.6
"""About 1,000 utterances to the hour, as in real meetings."""


@cache
def _texts() -> list[str]:
    recordings = read_corpus(ROOT / "planner" / "data" / "racing", ROOT / "replay" / "samples")
    return [utterance.text for recording in recordings for utterance in recording.utterances().values()]


def speech(name: str, count: int) -> list[Utterance]:
    """Untagged speech by four people, the same for the same name."""
    chance = random.Random(name)
    start = chance.randrange(len(_texts()))
    return [
        Utterance(
            text=_texts()[(start + index) % len(_texts())],
            t=round(index * UTTERANCE_SECONDS, 1),
            end=round(index * UTTERANCE_SECONDS + 3, 1),
            speaker=chance.choice("ABCD"),
        )
        for index in range(count)
    ]


def calm_results(kind: Kind, name: str, count: int) -> list[Result]:
    session = planner.open_session(name, "racing-fast") if kind == "commentary" else summarizer.open_session(name)
    return session.run([*speech(name, count), End()])
