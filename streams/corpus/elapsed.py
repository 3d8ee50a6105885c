"""How far through a recorded commentary each message is, where the recording does not say."""

from collections.abc import Sequence
from dataclasses import replace

from streams.corpus.recording import Line
from streams.messages import RaceState


def with_elapsed(lines: Sequence[Line], *, by_count: bool) -> tuple[Line, ...]:
    """Fills in `elapsed` from the times or, with none and `by_count`, from each message's place."""
    states = {index: line.message for index, line in enumerate(lines) if isinstance(line.message, RaceState)}
    if any(state.elapsed is not None for state in states.values()):
        return tuple(lines)
    marks = {index: state.t for index, state in states.items() if state.t is not None}
    ends = [end for state in states.values() if marks and (end := getattr(state, "end", None)) is not None]
    if not marks and by_count:
        marks = {index: place for place, index in enumerate(states)}
    first = min(marks.values(), default=0)
    length = max([*marks.values(), *ends], default=0) - first
    filled = list(lines)
    for index, mark in marks.items() if length > 0 else ():
        update = {"elapsed": round((mark - first) / length, 4)}
        filled[index] = replace(lines[index], message=states[index].model_copy(update=update))
    return tuple(filled)
