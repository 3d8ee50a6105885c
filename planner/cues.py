"""What the forecaster reads from a session. Cues are named for a plan's `because` to show."""

from bisect import bisect
from collections.abc import Sequence
from itertools import chain, repeat
from math import inf
from typing import NamedTuple, get_args

import numpy as np

from planner.memory import Memory, Turn
from planner.race import Race
from planner.scheme import Vector
from streams.messages import Event

_STAGES = (
    "before the start",
    "opening",
    "first quarter",
    "second quarter",
    "third quarter",
    "last quarter",
    "closing",
    "over",
)
_STAGE_ENDS = (0.02, 0.08, 0.25, 0.5, 0.75, 0.9, 0.96)
_TURNS = ("1", "2", "3", "4", "5", "6 to 7", "8 to 11", "12 to 15", "16 to 19", "20 or later")
_TURN_ENDS = (1, 2, 3, 4, 5, 7, 11, 15, 19)
_AGES = ("last label", "label before last", "label three back")
FEW_LABELS = 12
"""With more, combinations of labels are too rare to learn from."""
CLOSE = 0.6
"""A gap of this many seconds or less is a fight."""

_RECENCY = "how long ago this last came up"
HABITS = (_RECENCY, "this session's favourite labels", "this session's usual order of labels", *[_RECENCY] * 3)
"""The names of the rows of `Outlook.habits`."""
_FADING = -np.array([[1.5], [6], [20]])
"""Recency fades over this many turns, turns again, and seconds."""


class Outlook(NamedTuple):
    cues: dict[str, float]
    text: str
    habits: Vector
    """A row for each of `HABITS`, a column for each label."""


def outlook(memory: Memory, labels: Sequence[str], shares: Vector) -> Outlook:
    """`shares` says how often each label comes in training."""
    cues = _race_cues(memory.race)
    cues[f"utterance {_TURNS[bisect(_TURN_ENDS, memory.spoken)]}"] = 1.0
    for age, scores in zip(_AGES, memory.habits.latest, strict=False):
        for label, score in scores.items():
            if score >= 0.1:
                cues[f"{age}: {label}"] = score
    if len(labels) <= FEW_LABELS:
        cues |= {f"already covered: {label}": 0.7 for label in memory.habits.counts}
        if len(memory.habits.latest) > 1:
            before_last = next(iter(memory.habits.latest[1]))
            cues[f"last two labels: {before_last}, {memory.habits.leading}"] = 0.7
    text = ""
    if memory.turns:
        cues |= _speech_cues(last := memory.turns[-1])
        # A listener's few words mean little without the end of what they answer.
        answered = memory.turns[-2].text[-25:] + " " if last.is_context and len(memory.turns) > 1 else ""
        text = answered + last.text[-200:]
    return Outlook(cues, text, _habits(memory, labels, shares))


def reason_for(cue: str) -> str:
    """Cues that always come together are one reason: apart, each would show only its share of the effect."""
    subject = cue.removeprefix("race: ").removeprefix("event: ").removesuffix(", just now")
    return f"event: {subject}" if subject in get_args(Event) else cue


def _speech_cues(last: Turn) -> dict[str, float]:
    cues = {f"last speaker: {last.speaker}": 1.0} if last.speaker else {}
    asks = not set(last.text[-3:]).isdisjoint("?？か")
    if asks:
        cues["a question was asked"] = 1.0
    if last.is_context:
        cues |= {f"{'asked' if asks else 'remarked'} about: {label}": p for label, p in last.scores.items() if p >= 0.1}
    return cues


def _race_cues(race: Race) -> dict[str, float]:
    values = race.values
    names = [f"race: {item}" for item in race.news] or ["race: nothing new"]
    if race.event and race.turns_since_event < 3:
        when = ("just now", "one utterance ago", "two utterances ago")[race.turns_since_event]
        names.append(f"event: {race.event}, {when}")
    if "viewpoint" in values:
        names.append(f"viewpoint: {values['viewpoint']}")
    if "elapsed" in values:
        names.append(f"elapsed: {_STAGES[bisect(_STAGE_ENDS, values['elapsed'])]}")
    if values.get("position") == 1:
        names.append("position: leading")
    if "lap" in values and values["lap"] == values.get("laps"):
        names.append("lap: last")
    names += (f"gap {side}: close" for side, gap in race.noted_gaps.items() if gap <= CLOSE)
    return dict.fromkeys(names, 1.0)


def _habits(memory: Memory, labels: Sequence[str], shares: Vector) -> Vector:
    habits = memory.habits
    after = habits.follows.get(habits.leading or "", {})
    columns = ((habits.counts, 0), (after, 0), (habits.last_turn, -inf), (habits.last_t, -inf))
    found = chain.from_iterable([map(values.get, labels, repeat(missing)) for values, missing in columns])
    counts, following, last_turn, last_t = np.fromiter(found, float, 4 * len(labels)).reshape(4, -1)

    share = (counts + 20 * shares) / (habits.turns + 20)
    following = (following + 10 * share) / (sum(after.values()) + 10)
    turns_ago, seconds_ago = habits.turns - last_turn, abs(last_t - (memory.race.now or 0.0))
    rows = np.array([counts == 0, share / shares, following / share, turns_ago, turns_ago, seconds_ago], float)
    np.log(rows[1:3], rows[1:3])
    np.exp(rows[3:] / _FADING, rows[3:])
    return rows
