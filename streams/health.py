"""A worker's retained status."""

import time

from streams.codec import encode, to_fields
from streams.intake import Intake
from streams.jobs import Runner
from streams.messages import Health
from streams.mqtt import Link
from streams.topics import Topics

INTERVAL = 2.0


class Monitor:
    """Publishes the figures of each interval, if they differ from the last."""

    def __init__(self, topics: Topics, offline: Health, runner: Runner | None) -> None:
        self.will = topics.status(offline.kind, offline.worker), encode(to_fields(offline), "json")
        self._last = offline
        self._runner = runner
        self._connections = self._handled = self._backlog = 0
        self._latency = 0.0
        self._since = time.monotonic()

    def note_backlog(self, messages: int) -> None:
        self._backlog = max(self._backlog, messages)

    def note_latency(self, seconds: float) -> None:
        self._latency = max(self._latency, seconds)

    def report(self, link: Link, intake: Intake) -> float:
        """Publishes if the interval is over or the connection is new. Returns when to call again."""
        now, is_new = time.monotonic(), link.connections != self._connections
        if is_new or now >= self._since + INTERVAL:
            figures = {
                "online": True,
                "sessions": intake.open_sessions,
                "rate": round((intake.handled - self._handled) / max(now - self._since, 1e-3), 1),
                "latency_ms": round(1000 * self._latency, 1),
                "backlog": self._backlog,
                "errors": intake.errors,
                "jobs": intake.owed_jobs,
                "notices": tuple(self._runner.notices) if self._runner else (),
            }
            health = self._last.model_copy(update=figures)
            if is_new or health != self._last:
                link.retain(self.will[0], encode(to_fields(health), "json"))
            self._last, self._connections, self._since = health, link.connections, now
            self._handled, self._backlog, self._latency = intake.handled, 0, 0.0
        return self._since + INTERVAL

    def sign_off(self, link: Link) -> None:
        link.retain(*self.will)
