"""When the next utterance is due: two quantiles of the wait, each linear in a few cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any, Self

from planner.memory import Memory, Turn
from streams.text.language import spoken_length
from streams.weights import Arrays

QUANTILES = (0.5, 0.9)
"""`speak_in` is the median wait; by `expires_in`, nine speakers in ten have spoken."""
SHORTEST_LIFE = 1.0
LONGEST_GAP = 30.0


def still_speaking(memory: Memory) -> float | None:
    """The seconds left of the last utterance, if it said when it ends."""
    last = memory.turns[-1] if memory.turns else None
    if last is None or last.end is None or memory.race.now is None:
        return None
    return max(last.end - memory.race.now, 0.0)


def timing_cues(memory: Memory, knows_end: bool) -> dict[str, float]:
    """Where the last utterance's end is known, the cues foretell the pause after it; otherwise, the whole wait."""
    race, turns = memory.race, memory.turns
    if race.news or not turns:
        return {"after news": 1.0} | {f"after {item}": 1.0 for item in race.news}
    last = turns[-1]
    cues = {"base": 1.0, "length": min(spoken_length(last.text), 300) / 50}
    cues[f"ends with {last.text[-1:] if last.text[-1:] in '.。!！?？' else 'a word'}"] = 1.0
    cues |= dict.fromkeys(last.labels[:1], 1.0)
    gaps = _gaps(turns[-13:], knows_end)
    cues |= {"pace": median(gaps), "last gap": gaps[-1]} if gaps else {"no pace yet": 1.0}
    prefix = "pause: " if knows_end else "wait: "
    return {prefix + name: value for name, value in cues.items()}


def _gaps(turns: Sequence[Turn], knows_end: bool) -> list[float]:
    return [
        0.0 if after.t < since else LONGEST_GAP if after.t > since + LONGEST_GAP else after.t - since
        for before, after in pairwise(turns)
        if (since := before.end if knows_end else before.t) is not None and after.t is not None
    ]


@dataclass(frozen=True)
class LinearTimer:
    weights: dict[str, list[float]]
    """For each cue, a weight for each of `QUANTILES`."""

    def wait(self, memory: Memory) -> tuple[float, float]:
        left = still_speaking(memory)
        knows_end = left is not None and "pause: base" in self.weights
        due = stale = (left or 0.0) if knows_end else 0.0
        for name, value in timing_cues(memory, knows_end).items():
            if weights := self.weights.get(name):
                due += value * weights[0]
                stale += value * weights[1]
        due = max(due, left or 0.0)
        return round(due, 2), round(max(stale, due + SHORTEST_LIFE), 2)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return {"weights": self.weights}, {}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(description["weights"])
