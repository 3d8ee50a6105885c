"""The ways in which speech recognisers spoil text, for a model to practise on."""

import random
import re

from streams.text.japanese import morphemes
from streams.text.language import language_of

_PUNCTUATION = re.compile(r"[、。！？!?…「」]|(?<!\d)[,.]|[,.](?!\d)")
_NAME = re.compile(r"[ァ-ヴー]{3,}(?=選手|さん|くん|君)|(?<=[a-z,] )[A-Z][a-z]{2,}")


def without_punctuation(text: str) -> str:
    return _PUNCTUATION.sub("", text).lower() or text


def in_kana(text: str, chance: random.Random, share: float) -> str:
    """A share of the Japanese words spelt out in hiragana."""
    if language_of(text) != "ja":
        return text
    return "".join(word.kana if chance.random() < share and word.kana else word.surface for word in morphemes(text))


def renamed(text: str, chance: random.Random) -> str:
    def invent(found: re.Match[str]) -> str:
        if found[0].isascii():
            return "".join(chance.choice("bdgklmnrstv") + chance.choice("aeiou") for _ in range(3)).title()
        return "".join(chance.choices("アイオカキクサシスタチトナニノハマミモヤラリルワン", k=chance.randint(3, 5)))

    return _NAME.sub(invent, text)


def spoil(text: str, chance: random.Random) -> str:
    text = renamed(text, chance)
    if chance.random() < 0.5:
        text = in_kana(text, chance, 0.3)
    return without_punctuation(text) if chance.random() < 0.8 else text
