"""Meetings to extractive and polished summaries, through the Python API."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import summarizer
from benchmarks.figures import apart, faster, heading, in_turns, seconds
from benchmarks.load import RACES, Sample
from replay.demo import SAMPLES
from streams.corpus import Recording, read_corpus
from summarizer.baselines import lexrank

Method = Callable[[Recording], object]


def _lexrank(recording: Recording) -> object:
    segments = groupby(recording.utterances().values(), lambda said: said.topic)
    return [lexrank(said.text for said in segment) for _, segment in segments]


def _summaries(recording: Recording) -> object:
    return summarizer.open_session(drafts=False).run(recording.messages())


def _live(recording: Recording) -> object:
    return summarizer.open_session().run(recording.messages())


def _timed(method: Method, recordings: Sequence[Recording]) -> float:
    """Milliseconds a meeting, once other speech in both languages has loaded the models and dictionaries."""
    for other in read_corpus(SAMPLES / "meeting.jsonl", RACES):
        method(other)
    return 1000 * seconds(lambda: list(map(method, recordings))) / len(recordings)


def measure(samples: Sequence[Sample]) -> None:
    heading("A meeting to extractive and polished summaries, against sumy's LexRank on its tagged segments")
    for sample in samples:
        untagged = [recording.edited(lambda _: {"topic": None, "tags": None}) for recording in sample.recordings]
        ways = {
            "the same segments": (_summaries, sample.recordings),
            "live, with drafts": (_live, sample.recordings),
            "live, finding the topics too": (_live, untagged),
        }
        measures = (partial(apart, _timed, *way) for way in ((_lexrank, sample.recordings), *ways.values()))
        baseline, *times = in_turns(*measures, rounds=2)
        for name, ours in zip(ways, times, strict=True):
            faster(f"{sample.title}: {name}", ours, baseline, "ms")
