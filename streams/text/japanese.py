"""Japanese words, by MeCab (fugashi) with unidic-lite."""

import shlex
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from streams.text.token import Part, Token

_PARTS: dict[str, Part] = {
    "名詞": "noun",
    "動詞": "verb",
    "形容詞": "adjective",
    "形状詞": "adjective",
    "接続詞": "conjunction",
    "補助記号": "symbol",
    "空白": "symbol",
}
# UniDic has no class for the ko-so-a words: it spreads them over pronouns, adnominals and adverbs.
_DEMONSTRATIVES = (
    "此れ 其れ 彼れ 此処 其処 彼処 此方 其方 彼方 此の 其の 彼の こんな そんな あんな こう そう ああ".split()
)
_PIECE = 2_000
_FORM, _LEMMA, _KANA = 5, 7, 17
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    # Named outright, because fugashi would otherwise prefer a full UniDic if one is installed.
    folder = Path(unidic_lite.DICDIR)
    return fugashi.GenericTagger(shlex.join(["-r", (folder / "mecabrc").as_posix(), "-d", folder.as_posix()]))


@lru_cache(maxsize=50_000)
def _token(surface: str, raw_features: str) -> Token:
    features = raw_features.split(",")
    lemma = features[_LEMMA].partition("-")[0] if len(features) > _LEMMA else ""
    part = _PARTS.get(features[0], "other")
    if features[1] == "フィラー":
        part = "filler"
    elif features[1] == "助動詞語幹":
        part = "other"
    elif lemma in _DEMONSTRATIVES and features[0] != "感動詞":
        part = "demonstrative"
    elif not any(map(str.isalnum, surface)):
        part = "symbol"
    return Token(surface, lemma or surface, part)


def _parse(text: str) -> Iterator[Any]:
    """MeCab would stop at a NUL, and takes quadratic time over a long run of unknown characters."""
    for start in range(0, len(text), _PIECE):
        yield from _tagger()(text[start : start + _PIECE].replace("\0", " "))


def tokenize(text: str) -> list[Token]:
    return [_token(word.surface, word.feature_raw) for word in _parse(text)]


class Morpheme(NamedTuple):
    """A word in UniDic's own terms. `surface` starts with any space before it; `kana` is its reading in hiragana."""

    surface: str
    lemma: str = ""
    part: str = ""
    subpart: str = ""
    form: str = ""
    kana: str = ""


@lru_cache(maxsize=50_000)
def _morpheme(surface: str, raw_features: str) -> Morpheme:
    feature = [*raw_features.split(","), *[""] * _KANA]
    kana = feature[_KANA].translate(_HIRAGANA)
    return Morpheme(surface, feature[_LEMMA], feature[0], feature[1], feature[_FORM].partition("-")[0], kana)


def morphemes(text: str) -> list[Morpheme]:
    return [_morpheme(word.white_space + word.surface, word.feature_raw) for word in _parse(text)]
