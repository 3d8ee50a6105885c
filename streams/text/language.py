"""Telling Japanese from English."""

import re
from typing import Literal

Language = Literal["ja", "en"]

_JAPANESE = re.compile("[\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f]")
_LATIN_WORD = re.compile("[A-Za-zＡ-Ｚａ-ｚ]+")


def language_of(text: str) -> Language:
    """Japanese unless English words outnumber its characters, so a name or a brand does not change the language."""
    if text.isascii():
        return "en"
    characters = len(_JAPANESE.findall(text))
    return "ja" if characters and characters >= len(_LATIN_WORD.findall(text)) else "en"


def spoken_length(text: str) -> int:
    """Letters and digits, a Japanese character counting as two: about equal for a sentence and its translation."""
    return sum(map(str.isalnum, text)) + len(_JAPANESE.findall(text))
