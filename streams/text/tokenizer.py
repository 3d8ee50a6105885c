"""Text to words, in whichever language it is."""

from streams.text import english, japanese
from streams.text.language import language_of
from streams.text.token import Token


def tokenize(text: str) -> list[Token]:
    return japanese.tokenize(text) if language_of(text) == "ja" else english.tokenize(text)
