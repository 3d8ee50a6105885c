"""What can be read from an utterance's text alone."""

from dataclasses import dataclass
from functools import lru_cache

from streams.text.language import spoken_length
from streams.text.token import Part, Token
from streams.text.tokenizer import tokenize
from summarizer.marks import unmark


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    """The speech with no marks, and nothing that stood inside one."""

    tokens: tuple[Token, ...]
    content: tuple[str, ...]
    """The lemmas of its nouns, verbs and adjectives."""

    parts: frozenset[Part]
    length: int
    is_question: bool
    continues: bool


@lru_cache(maxsize=4_096)
def read(text: str) -> Reading:
    plain, marks, continues = unmark(text)
    tokens = tuple(tokenize(plain))
    parts = {token.part for token in tokens}
    if "F" in marks:
        parts.add("filler")
    return Reading(
        text=plain,
        tokens=tokens,
        content=tuple(token.lemma for token in tokens if token.is_content),
        parts=frozenset(parts),
        length=spoken_length(plain),
        is_question="Q" in marks or "?" in plain or "？" in plain,
        continues=continues,
    )
