"""A run's scores, where its recordings have the right answers."""

from collections.abc import Sequence

from rich.table import Table

from planner.metrics import score
from planner.scheme import content_of
from streams.corpus import Recording
from streams.messages import Label, Result
from streams.tables import score_table
from streams.tally import Tally
from summarizer.metrics import score_importance

Played = tuple[Recording, Sequence[Result]]


def scorecard(played: Sequence[Played]) -> Table | None:
    commentaries = [pair for pair in played if pair[0].kind == "commentary" and pair[0].labels()]
    comparable = [pair for pair in commentaries if _same_scheme(*pair)]
    tallies: dict[str, Tally] = {}
    for name, paired in (("", True), (", content half", False)):
        group = [pair for pair in comparable if _content_only(*pair) != paired]
        scores = score(group)
        tallies |= {f"Labels{name}": scores.labels, f"Next labels{name}": scores.forecasts}
    tallies["Important utterances"] = score_importance(pair for pair in played if pair[0].kind == "meeting")
    tallies = {name: tally for name, tally in tallies.items() if tally.cases}
    notes = ["Scores are too high on sessions that the model was trained on."] if tallies else []
    if skipped := len(commentaries) - len(comparable):
        notes.append(f"Not scored: {skipped} sessions whose labels are not the model's.")
    return score_table("Scores", tallies, " ".join(notes)) if notes else None


def _offered(results: Sequence[Result]) -> set[str]:
    return {label for result in results if isinstance(result, Label) for label in result.scores}


def _right(recording: Recording) -> set[str]:
    return {label for labels in recording.labels().values() for label in labels}


def _same_scheme(recording: Recording, results: Sequence[Result]) -> bool:
    return not set(map(content_of, _offered(results))).isdisjoint(map(content_of, _right(recording)))


def _content_only(recording: Recording, results: Sequence[Result]) -> bool:
    return any("/" in label for label in _offered(results)) and not any("/" in label for label in _right(recording))
