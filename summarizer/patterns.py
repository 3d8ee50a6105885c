"""Many regular expressions in one pass over a text, by RE2. Its `\\w`, `\\d` and `\\b` know only ASCII."""

from collections.abc import Iterable, Sequence

import re2


class Patterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._set = re2.Set.SearchSet()
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def found_in(self, text: str) -> Sequence[int]:
        """The indexes of those that match anywhere."""
        return self._set.Match(text.encode(errors="replace")) or ()
