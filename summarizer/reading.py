"""What can be read from an utterance's text alone."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streams.text.language import Language, language_of, spoken_length
from streams.text.token import CONTENT, Part, Token
from streams.text.tokenizer import tokenize
from summarizer.cues import CUES, find_cues
from summarizer.marks import unmark
from summarizer.noise import denoise, is_backchannel

# Content words that belong to no subject. The English ones are stems.
LIGHT_WORDS = frozenset(
    "為る 有る 居る 成る 言う 思う 出来る 行く 来る 見る 遣る 無い 良い 事 物 所 方 時 為 訳 筈 感じ 今 一 "
    "下さる 頂く 貰う 呉れる 御座る 致す 仕舞う 置く 分かる 考える 知れる つく 因る 皆 自分 本当 話 必要 "
    "think know mean thing go get got say said see want make made like just one lot kind sort bit way someth anyth "
    "stuff good other put look come take use need let guess tri wanna gotta kinda dunno realli caus peopl time "
    "sure".split()
)


class Reading(NamedTuple):
    text: str
    """The speech with no marks, nothing that stood inside one, and no recogniser's noise."""

    spoken: str
    """The same, but with what was said while laughing."""

    language: Language
    tokens: tuple[Token, ...]
    content: tuple[str, ...]
    """The lemmas of its nouns, verbs and adjectives."""

    terms: frozenset[str]
    """Those of them that could tell one subject from another."""

    parts: frozenset[Part]
    length: int
    is_question: bool
    final_mark: str
    says_nothing: bool
    cues: Sequence[int]
    measures: bytes
    term_keys: bytes
    wording: dict[object, float]
    """The scores that wording models have given it."""


_MEASURES = Struct(f"{7 + len(CUES)}f")


def measures(readings: Sequence[Reading]) -> NDArray[np.float64]:
    """Rows of length, is a question, terms, nouns, says nothing, has a verb, has an adjective, and each of `CUES`.

    Every draft needs them again, so each reading keeps its own packed.
    """
    packed = np.frombuffer(b"".join([reading.measures for reading in readings]), np.float32)
    return packed.reshape(len(readings), -1).T.astype(np.float64, order="C")


def term_keys(readings: Sequence[Reading]) -> tuple[NDArray[np.int64], list[int]]:
    """Every reading's terms as numbers, end to end, and how many each has."""
    packed = b"".join([reading.term_keys for reading in readings])
    return np.frombuffer(packed, np.int64), [len(reading.terms) for reading in readings]


@lru_cache(maxsize=2_048)
def read(text: str) -> Reading:
    plain, marks, final_mark = unmark(text)
    plain = denoise(plain)
    spoken = denoise(unmark(text, keep="L").text) if "L" in marks else plain
    tokens = tuple(tokenize(plain))
    content = tuple([lemma for _, lemma, part in tokens if part in CONTENT])
    terms = frozenset([word for word in content if word not in LIGHT_WORDS and (len(word) > 1 or not word.isascii())])
    nouns = terms.intersection([lemma for _, lemma, part in tokens if part == "noun"])
    parts = {part for _, _, part in tokens}
    if "F" in marks:
        parts.add("filler")
    language, length, says_nothing = language_of(spoken), spoken_length(plain), is_backchannel(spoken)
    is_question, cues = "Q" in marks or "?" in plain or "？" in plain, find_cues(plain, language)
    measured = (length, is_question, len(terms), len(nouns), says_nothing, "verb" in parts, "adjective" in parts)
    return Reading(
        text=plain,
        spoken=spoken,
        language=language,
        tokens=tokens,
        content=content,
        terms=terms,
        parts=frozenset(parts),
        length=length,
        is_question=is_question,
        final_mark=final_mark,
        says_nothing=says_nothing,
        cues=cues,
        measures=_MEASURES.pack(*measured, *cues),
        term_keys=array("q", map(hash, terms)).tobytes(),
        wording={},
    )
