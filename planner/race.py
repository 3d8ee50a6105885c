"""The race as last reported, and which changes in it are news."""

from dataclasses import dataclass, field
from typing import Any

from streams.messages import RaceState

_LASTING = ("viewpoint", "elapsed", "position", "lap", "laps", "gap_ahead", "gap_behind")
_NEWSWORTHY = ("viewpoint", "position", "lap")
SAME_EVENT = 2.0
"""An event that telemetry repeats within this many seconds is still the same one."""
FRESH = 8.0
"""News that nobody has spoken after gives way to later news after this many seconds."""
GAP_STEP, GAP_RATIO = 0.5, 1.5
"""A gap is news once it has moved by both this many seconds and this factor, so jitter never is."""


def quarter_of(elapsed: float | None) -> int | None:
    """From 0 to 3, if known."""
    return None if elapsed is None else min(int(4 * elapsed), 3)


@dataclass
class Race:
    values: dict[str, Any] = field(default_factory=dict)
    now: float | None = None
    news: list[str] = field(default_factory=list)
    """The events and changes since the last utterance."""

    news_t: float | None = None
    noted_gaps: dict[str, float] = field(default_factory=dict)
    event: str | None = None
    event_t: float | None = None
    turns_since_event: int = 0

    def update(self, message: RaceState) -> bool:
        """Takes in a message's state, and says whether it holds news."""
        if message.t is not None:
            self.now = message.t
        reported = {name: value for name in _LASTING if (value := getattr(message, name)) is not None}
        changes = [
            f"new {name}" for name in _NEWSWORTHY if name in reported and reported[name] != self.values.get(name)
        ]
        self.values |= reported
        if message.event is not None:
            if changes or not self._repeats(message):
                changes.append(message.event)
                self.turns_since_event = 0
            self.event, self.event_t = message.event, message.t
        changes += self._gap_news(reported, other_car="new position" in changes)
        if changes:
            fresh = message.t is not None and self.news_t is not None and abs(message.t - self.news_t) <= FRESH
            self.news = [item for item in self.news if fresh and item not in changes] + changes
            self.news_t = message.t
        return bool(changes)

    def spoken_of(self) -> tuple[str, ...]:
        """Notes that somebody has spoken, and returns the news that they had."""
        news, self.news = tuple(self.news), []
        self.turns_since_event += 1
        return news

    def _repeats(self, message: RaceState) -> bool:
        if message.event != self.event:
            return False
        if message.t is None or self.event_t is None:
            return self.turns_since_event == 0
        return abs(message.t - self.event_t) <= SAME_EVENT

    def _gap_news(self, reported: dict[str, Any], other_car: bool) -> list[str]:
        news = []
        for side in ("ahead", "behind"):
            if f"gap_{side}" not in reported:
                continue
            gap = abs(reported[f"gap_{side}"])
            if other_car or side not in self.noted_gaps:
                self.noted_gaps[side] = gap
            low, high = sorted((gap, self.noted_gaps[side]))
            if high - low >= GAP_STEP and high >= GAP_RATIO * low:
                news.append(f"gap {side} {'closing' if gap == low else 'opening'}")
                self.noted_gaps[side] = gap
        return news
