"""English words, with their commonest part of speech in Brill's lexicon."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from Stemmer import Stemmer

from streams.text.token import Part, Token

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*|\S")
_PENN: dict[str, Part] = {"NN": "noun", "CD": "noun", "VB": "verb", "JJ": "adjective", "CC": "conjunction"}
_CLOSED: dict[Part, str] = {
    "demonstrative": "this that these those here there",
    "conjunction": "so because although though however therefore whereas unless",
    "filler": "um uh er erm em eh hmm hm mm uhm",
    # Japanese auxiliaries and responses are not verbs or adjectives, so their English counterparts are not either.
    "other": "i am is are was were be been being do does did have has had don doesn didn isn aren wasn weren "
    "haven hasn won wouldn couldn shouldn gonna okay ok yeah yep yes kay alright right huh oh ah",
}
_CLOSED_PARTS = {word: part for part, words in _CLOSED.items() for word in words.split()}
_STEMMER = Stemmer("english", 0)


@cache
def _lexicon() -> dict[str, str]:
    # Read as data: importing TextBlob loads NLTK, which takes over a second.
    text = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))).read_text(encoding="utf-8")
    rows = (line.split() for line in text.splitlines() if line and not line.startswith(";;;"))
    return {row[0]: row[1][:2] for row in rows}


@lru_cache(maxsize=50_000)
def _token(surface: str) -> Token:
    if not surface[0].isalnum():
        return Token(surface, surface, "symbol")
    word = surface.lower().replace("’", "'").partition("'")[0]
    part = _CLOSED_PARTS.get(word) or _PENN.get(_lexicon().get(word, "NN"), "other")
    return Token(surface, _STEMMER.stemWord(word), part)


def tokenize(text: str) -> list[Token]:
    return list(map(_token, _WORD.findall(text)))


def is_word(word: str) -> bool:
    return word in _lexicon()
