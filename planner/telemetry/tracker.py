"""One car's readings as a thin stream of `State`. No I/O, and no clock of its own."""

from typing import Any

from planner.telemetry.mapping import COUNTED, FLAGS, MEASURED, Mapping, Quantity, Readings
from planner.telemetry.steady import Held, Smoothed
from streams.messages import Event, State

_Steady = dict[Quantity, float | None]


class Tracker:
    def __init__(self, mapping: Mapping, arrived: float) -> None:
        self.heard = arrived
        """When the last message came."""

        self._mapping = mapping
        self._held = {name: Held(mapping.hold) for name in (*COUNTED, *FLAGS)}
        self._values: dict[Quantity, Held | Smoothed] = {**self._held}
        self._values |= {name: Smoothed(mapping.hold) for name in MEASURED}
        self._now, self._updated = 0.0, arrived
        self._stamp: tuple[float, float] | None = None
        """The feed's latest time, and `_now` when it came."""

        self._sent: dict[str, Any] = {}
        self._sent_at = -mapping.every
        self._new_race()
        self._calm_until = 0.0

    def update(self, readings: Readings, arrived: float) -> list[State]:
        """Takes in a message that came at `arrived`, in seconds on any steady clock."""
        self.heard = arrived
        self._advance(readings.get("time"), arrived)
        for name, value in readings.items():
            if name != "time":
                self._values[name].see(value, self._now)
        return self._states()

    def wait(self, now: float) -> list[State]:
        """Lets time pass, so that a feed which only reports changes is believed too."""
        if now - self.heard < self._mapping.hold:
            return []
        self._advance(None, now)
        return self._states()

    def _advance(self, stamp: float | None, arrived: float) -> None:
        """The feed's own time rules where it has one, because a network delivers in bursts."""
        if stamp is not None and self._stamp and stamp >= self._stamp[0]:
            self._now = max(self._now, self._stamp[1] + stamp - self._stamp[0])
        else:
            self._now += arrived - self._updated
        self._updated = arrived
        if stamp is not None:
            self._stamp = stamp, self._now

    def _new_race(self) -> None:
        self._over = False
        self._lap_began: float | None = None
        self._lap_took: float | None = None
        self._most_left = 0.0
        self._calm_until = self._now + 2 * self._mapping.hold

    def _states(self) -> list[State]:
        before = self._steady()
        for value in self._values.values():
            value.settle(self._now)
        after = self._steady()
        events = self._events(before, after)
        if before == after and self._now - self._sent_at < self._mapping.every:
            return []
        fields = self._fields(after)
        if not events and (fields == self._sent or not fields):
            return []
        self._sent, self._sent_at = fields, self._now
        t = None
        if self._mapping.send_time and self._stamp:
            t = round(self._stamp[0] + self._now - self._stamp[1], 3)
        told: list[Event | None] = [*events] or [None]
        return [State(t=t, viewpoint=self._mapping.viewpoint, event=event, **fields) for event in told]

    def _steady(self) -> _Steady:
        return {name: held.value for name, held in self._held.items()}

    def _events(self, before: _Steady, after: _Steady) -> list[Event]:
        def step(name: Quantity) -> float:
            old, new = before[name], after[name]
            return 0 if old is None or new is None else new - old

        if step("lap") < 0 or step("racing") or (step("finished") < 0 and after["lap"] is None):
            self._new_race()
        if step("lap") > 0:
            self._lap_took = None if self._lap_began is None else (self._now - self._lap_began) / step("lap")
            self._lap_began = self._now
        if self._over or after["racing"] == 0:
            return []
        lap, laps = after["lap"], after["laps"]
        events: list[Event] = []
        # A new grid's order arrives a moment before or after the lap count falls, and is nobody's overtake.
        on_grid = lap == 0 or self._held["lap"].falling or self._now < self._calm_until
        if step("position") and not on_grid and not after["in_pit"]:
            events.append("overtake" if step("position") < 0 else "overtaken")
        if after["finished"] or (lap and laps and lap > laps):
            self._over = True
            return [*events, "finish"] if step("finished") or step("lap") > 0 else []
        if step("lap") > 0:
            events.append("start" if lap == 1 else "lap")
        if step("in_pit") > 0 and lap != 0:
            events.append("pit")
        if step("off_track") > 0:
            events.append("off_track")
        return events

    def _fields(self, steady: _Steady) -> dict[str, Any]:
        fields: dict[str, Any] = {name: int(value) for name in COUNTED if (value := steady[name]) is not None}
        if "lap" in fields and "laps" in fields:
            fields["lap"] = min(fields["lap"], fields["laps"])
        for gap in ("gap_ahead", "gap_behind"):
            if (seconds := self._values[gap].value) is not None:
                fields[gap] = round(seconds, 1)
        if steady["racing"] != 0 and (elapsed := self._elapsed(steady["lap"], steady["laps"])) is not None:
            fields["elapsed"] = round(min(max(elapsed, 0.0), 1.0), 2)
        return fields

    def _elapsed(self, lap: float | None, laps: float | None) -> float | None:
        if self._over:
            return 1.0
        if (given := self._values["elapsed"].value) is not None:
            return given
        if lap is not None and laps:
            part = 0.0
            if self._lap_took and self._lap_began is not None:  # This lap will take about as long as the last.
                part = min((self._now - self._lap_began) / self._lap_took, 0.95)
            return (lap - 1 + part) / laps
        gone, left = self._values["time_gone"].value, self._values["time_left"].value
        if left is None:
            return None
        self._most_left = max(self._most_left, left)
        if not self._most_left:  # A race with no time limit.
            return None
        return 1 - left / (self._most_left if gone is None else (gone + left) or 1)
