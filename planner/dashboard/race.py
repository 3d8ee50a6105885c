"""A commentary as the dashboard knows it: the race, the plan, and how the labels have gone."""

import time
from collections import Counter, deque
from collections.abc import Iterable

from planner.dashboard.transcript import Row, Transcript
from planner.race import Race
from planner.scheme import content_of
from streams.messages import Entry, Label, Plan, RaceState, Result

BUCKETS = 256
NEGLECTED_AFTER = 8
"""Utterances without a mention."""
_NEVER_OWED = ("greeting", "reaction")


def certainty(label: Label) -> float:
    """The probability of the model's weakest decision, whether to give a label or to leave it out."""
    return min((p if name in label.labels else 1 - p for name, p in label.scores.items()), default=1.0)


class Timeline:
    """Counts of each content along the whole session. Its buckets widen as the session grows."""

    def __init__(self) -> None:
        self._buckets: list[Counter[str]] = []
        self._width = 1

    def count(self, number: int, labels: Iterable[str], change: int) -> None:
        while number >= BUCKETS * self._width:
            self._buckets = [sum(self._buckets[i : i + 2], Counter()) for i in range(0, len(self._buckets), 2)]
            self._width *= 2
        while len(self._buckets) <= number // self._width:
            self._buckets.append(Counter())
        for label in labels:
            self._buckets[number // self._width][content_of(label)] += change

    def columns(self, count: int) -> list[Counter[str]]:
        """The session so far, stretched or squeezed into `count` columns."""
        size = len(self._buckets)
        starts = [column * size // count for column in range(count + 1)]
        return [sum(self._buckets[starts[i] : max(starts[i + 1], starts[i] + 1)], Counter()) for i in range(count)]


class RaceRecord(Transcript):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.race = Race()
        self.plan: Plan | None = None
        self.planned_at = 0.0
        """The Unix time from which the plan's `speak_in` counts."""
        self.timeline = Timeline()
        self.counts: Counter[str] = Counter()
        self.judged = self.forecast_hits = self.baseline_hits = self.corrected = 0
        self._times: deque[tuple[float, float]] = deque(maxlen=12)

    @property
    def pace(self) -> float:
        """The session's seconds per real second. It is 1 unless a recording is played at another speed."""
        if len(self._times) < 2:
            return 1.0
        (first_t, first_arrived), (t, arrived) = self._times[0], self._times[-1]
        pace = (t - first_t) / max(arrived - first_arrived, 1e-3)
        return 1.0 if pace <= 0 or 0.75 < pace < 1.33 else pace

    def least_certain(self) -> list[Row]:
        """The utterances that nobody has corrected, the model's most doubtful first."""
        doubts = [
            (certainty(label), -row.number, row)
            for row in self.rows.values()
            if (label := row.label) and label.scores and not label.corrected
        ]
        return [row for *_, row in sorted(doubts)]

    def neglected(self, contents: Iterable[str]) -> list[tuple[str, Row | None]]:
        """The contents that have waited longest, each with its last mention if that is still kept."""
        last: dict[str, Row | None] = {content: None for content in contents if content not in _NEVER_OWED}
        missing = {content_of(label) for label in +self.counts} & last.keys()
        for row in reversed(self.rows.values()):
            if not missing:
                break
            for content in missing.intersection(map(content_of, row.labels)):
                last[content] = row
                missing.remove(content)
        waits = {content: self.spoken - (row.number + 1 if row else 0) for content, row in last.items()}
        owed = (content for content in last if waits[content] >= NEGLECTED_AFTER)
        return [(content, last[content]) for content in sorted(owed, key=lambda content: -waits[content])]

    def _take_news(self, message: RaceState, entry: Entry) -> None:
        self.race.update(message)
        if message.t is not None:
            self._times.append((message.t, entry.arrived))
        if any(isinstance(result, Plan) for result in entry.results):
            self.planned_at = min(entry.arrived, time.time())

    def _take_result(self, result: Result) -> None:
        if isinstance(result, Plan):
            self.plan = result
        elif isinstance(result, Label) and (row := self.by_id.get(result.id)):
            if row.label is None and row.number and self.plan:
                row.forecast = self.plan.labels
                row.baseline = tuple(label for label, _ in self.counts.most_common(len(row.forecast)))
            self._count(row, -1)
            row.label = result
            self._count(row, +1)

    def _count(self, row: Row, change: int) -> None:
        labels = set(row.labels)
        self.timeline.count(row.number, row.labels, change)
        for label in row.labels:
            self.counts[label] += change
        self.corrected += change * bool(row.label and row.label.corrected)
        if labels and row.forecast:
            self.judged += change
            self.forecast_hits += change * (not labels.isdisjoint(row.forecast))
            self.baseline_hits += change * (not labels.isdisjoint(row.baseline))
