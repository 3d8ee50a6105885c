"""Telling Japanese from English."""

import re
from typing import Literal

Language = Literal["ja", "en"]

_JAPANESE = "\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
_NOT_JAPANESE = re.compile(f"[^{_JAPANESE}]+")
_LATIN_WORD = re.compile("[A-Za-zＡ-Ｚａ-ｚ]+")
_NOT_SPOKEN = re.compile(r"[\W_]+")
_NOT_SPOKEN_ASCII = bytes(code for code in range(128) if not chr(code).isalnum())


def language_of(text: str) -> Language:
    """Japanese unless English words outnumber its characters, so a name or a brand does not change the language."""
    if text.isascii():
        return "en"
    if not _LATIN_WORD.search(text):
        return "en" if _NOT_JAPANESE.fullmatch(text) else "ja"
    characters = len(_NOT_JAPANESE.sub("", text))
    return "ja" if characters and characters >= len(_LATIN_WORD.findall(text)) else "en"


def spoken_length(text: str) -> int:
    """Letters and digits, a Japanese character counting as two: about equal for a sentence and its translation."""
    if text.isascii():
        return len(text.encode().translate(None, _NOT_SPOKEN_ASCII))
    return len(_NOT_SPOKEN.sub("", text)) + len(_NOT_JAPANESE.sub("", text))
