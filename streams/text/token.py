"""A word, described in the same terms for both languages."""

from typing import Literal, NamedTuple

Part = Literal["noun", "verb", "adjective", "demonstrative", "conjunction", "filler", "symbol", "other"]
CONTENT = frozenset(("noun", "verb", "adjective"))


class Token(NamedTuple):
    """`lemma` is shared by a word's inflections: the dictionary form in Japanese, the stem in English."""

    surface: str
    lemma: str
    part: Part

    @property
    def is_content(self) -> bool:
        return self.part in CONTENT
