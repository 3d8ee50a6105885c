"""Values that ignore a feed's glitches."""

from collections import deque
from statistics import median_low


class Held:
    """A value that changes only once a new one has lasted `hold` seconds. The first is believed at once."""

    def __init__(self, hold: float) -> None:
        self.value: float | None = None
        self._hold = hold
        self._candidate: float | None = None
        self._since = 0.0

    @property
    def falling(self) -> bool:
        """Whether a lower value is waiting to be believed."""
        return self._candidate is not None and self.value is not None and self._candidate < self.value

    def see(self, value: float | None, now: float) -> None:
        if value != self._candidate:
            self._candidate, self._since = value, now

    def settle(self, now: float) -> None:
        if self._candidate is not None and (self.value is None or now - self._since >= self._hold):
            self.value = self._candidate


class Smoothed:
    """The median of the last `hold` seconds' values. With none so recent, the latest."""

    def __init__(self, hold: float) -> None:
        self._hold = hold
        self._samples: deque[tuple[float, float]] = deque(maxlen=256)

    def see(self, value: float | None, now: float) -> None:
        if value is not None:
            self._samples.append((now, value))

    def settle(self, now: float) -> None:
        while len(self._samples) > 1 and now - self._samples[0][0] > self._hold:
            self._samples.popleft()

    @property
    def value(self) -> float | None:
        return median_low(value for _, value in self._samples) if self._samples else None
