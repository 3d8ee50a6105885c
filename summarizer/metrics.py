"""Scoring a meeting's results against the right answers."""

from collections.abc import Iterable

from streams.corpus import Recording
from streams.messages import Result, Summary
from streams.tally import Tally


def score_importance(played: Iterable[tuple[Recording, Iterable[Result]]]) -> Tally:
    """The important class, over the annotated utterances. The judged ones are the extractive summaries' sources."""
    tally = Tally()
    for recording, results in played:
        summaries = (result for result in results if isinstance(result, Summary) and result.method == "extractive")
        latest = {summary.segment: summary.sources for summary in summaries}
        chosen = {id for sources in latest.values() for id in sources}
        for id, important in recording.importance().items():
            tally.add([id] * (id in chosen), [id] * important)
    return tally
