"""What a commentary session knows."""

from dataclasses import dataclass, field

from planner.race import Race

EARLIER = 24
"""How many turns before its own a labeller is shown."""


@dataclass(slots=True)
class Turn:
    """An utterance, with the race as it stood. `news` is what had happened since the turn before."""

    id: int
    text: str
    t: float | None = None
    end: float | None = None
    speaker: str | None = None
    viewpoint: str | None = None
    elapsed: float | None = None
    news: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    corrected: bool = False
    is_context: bool = False
    """Whether its speaker is one of the model's `listeners`."""

    @property
    def in_history(self) -> bool:
        return bool(self.labels) and not self.is_context


@dataclass
class Habits:
    """How this session's commentary has gone: what it dwells on, what follows what, and when each label last came."""

    turns: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    follows: dict[str, dict[str, int]] = field(default_factory=dict)
    last_turn: dict[str, int] = field(default_factory=dict)
    last_t: dict[str, float] = field(default_factory=dict)
    latest: list[dict[str, float]] = field(default_factory=list)
    """The scores of the last three turns, newest first."""

    leading: str | None = None

    def add(self, turn: Turn) -> None:
        if not turn.in_history:
            return
        self.turns += 1
        after = self.follows.setdefault(self.leading or "", {})
        for label in turn.labels:
            self.counts[label] = self.counts.get(label, 0) + 1
            after[label] = after.get(label, 0) + 1
            self.last_turn[label] = self.turns
            if turn.t is not None:
                self.last_t[label] = turn.t
        self.latest = [turn.scores, *self.latest[:2]]
        self.leading = turn.labels[0]


@dataclass
class Memory:
    race: Race = field(default_factory=Race)
    habits: Habits = field(default_factory=Habits)
    turns: list[Turn] = field(default_factory=list)
    """The latest turns: enough for any revision to find its own and the `EARLIER` ones."""

    spoken: int = 0
    planned: bool = False
