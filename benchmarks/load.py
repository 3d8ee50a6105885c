"""Speech to measure with, and sessions of any length.

`races/` is model-written and model-labelled, and no shipped model has learnt from it. The meetings are made of the
bundled racing corpus, which the meeting models have not seen: it is the only speech here that fills hours unrepeated.
"""

import random
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import planner
import summarizer
from benchmarks.rig import ROOT
from streams.corpus import Line, Recording, read_corpus
from streams.messages import End, Kind, Result, Utterance
from streams.text.language import Language, language_of

HOUR = 1_000
"""About as many utterances as a real meeting has in one."""
TOPIC = 125
"""And about as many as one of its topics has."""
LANGUAGES: dict[Language, str] = {"ja": "Japanese", "en": "English"}
RACES = ROOT / "benchmarks" / "races"
RACING = ROOT / "planner" / "data" / "racing"


class Sample(NamedTuple):
    title: str
    recordings: Sequence[Recording]

    @property
    def size(self) -> int:
        return sum(len(recording.utterances()) for recording in self.recordings)


@cache
def _texts(language: Language | None) -> list[str]:
    texts = dict.fromkeys(said.text for race in read_corpus(RACING) for said in race.utterances().values())
    return [text for text in texts if language in (None, language_of(text))]


def speech(name: str, count: int, language: Language | None = None, start: int | None = None) -> list[Utterance]:
    """Untagged speech by four people, the same for the same name."""
    chance, texts, gap = random.Random(name), _texts(language), 3600 / HOUR
    start = chance.randrange(len(texts)) if start is None else start
    return [
        Utterance(
            text=texts[(start + index) % len(texts)],
            t=round(index * gap, 1),
            end=round(index * gap + 3, 1),
            speaker=chance.choice("ABCD"),
        )
        for index in range(count)
    ]


def meeting(count: int, language: Language | None, start: int = 0) -> Recording:
    """Tagged with its topics."""
    lines = (
        Line(said.model_copy(update={"id": index + 1, "topic": f"Item {index // TOPIC + 1}"}))
        for index, said in enumerate(speech("meeting", count, language, start))
    )
    return Recording(f"meeting {start}", "meeting", Path(), tuple(lines))


def meetings() -> list[Sample]:
    """Two hours in each language, as two meetings and as twelve."""
    return [
        Sample(f"{name}, {length}", [meeting(count, language, start) for start in range(0, 2 * HOUR, count)])
        for language, name in LANGUAGES.items()
        for length, count in (("one hour", HOUR), ("ten minutes", HOUR // 6 + 1))
    ]


def races() -> list[Sample]:
    """Each language's races as they are, and with each utterance run on into the next three."""
    samples = []
    for name in LANGUAGES.values():
        short = read_corpus(RACES / f"{name.lower()}.jsonl")
        samples += [Sample(f"{name}, short", short), Sample(f"{name}, long", list(map(_run_on, short)))]
    return samples


def _run_on(race: Recording) -> Recording:
    texts = [said.text for said in race.utterances().values()]
    longer = {id: " ".join(islice(2 * texts, index, index + 4)) for index, id in enumerate(race.utterances())}
    return race.edited(lambda said: {"text": longer[said.id or 0]}).with_labels({})


def calm_results(kind: Kind, name: str, count: int) -> list[Result]:
    session = planner.open_session(name, "racing-fast") if kind == "commentary" else summarizer.open_session(name)
    return session.run([*speech(name, count), End()])
