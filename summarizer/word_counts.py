"""A meeting's content words so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field

TOP = 50


@dataclass
class WordCounts:
    """Keeps the `TOP` most frequent up to date as it counts. In a tie, a word that is among them stays."""

    counts: dict[str, int] = field(default_factory=dict)
    top: dict[str, int] = field(default_factory=dict)
    floor: int = 0

    def add(self, words: Iterable[str]) -> None:
        for word in words:
            count = self.counts[word] = self.counts.get(word, 0) + 1
            if word in self.top or len(self.top) < TOP:
                self.top[word] = count
            elif count > self.floor:
                weakest = min(self.top, key=self.top.__getitem__)
                self.floor = self.top[weakest]
                if count > self.floor:
                    del self.top[weakest]
                    self.top[word] = count

    def any_frequent(self, words: Iterable[str]) -> bool:
        return not self.top.keys().isdisjoint(words)
