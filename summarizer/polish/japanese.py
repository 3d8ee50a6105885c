"""整文: spoken Japanese to written. Only function words change, and only where the morphology leaves no doubt."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from streams.text.japanese import Morpheme, morphemes

# MeCab's own filler tag also lands on あの店 and あかん, so fillers are matched by their shape and their commas.
_SURE_FILLER = re.compile(
    r"(?:え[えーぇ]*ーっ?と|えっと|ええっ?と(?=[、\s])|あの[ーぉ]+|その[ーぉ]+|うー+ん|(?<![ぁ-ん])[えあまん]ー+)[ー、\s]*"
)
_FILLER = re.compile(
    r"あ|あっ|ああ|あの|あのう|あのね|え|ええ|えっ|お|おお|その|ま|まあ|なんか|こう|はい|うん|ふむ|ね|ほら|さあ|ですね|なんというか|そうですね|"
)
_OPENER = re.compile(
    r"で|それで|そして|それから|では|それでは|じゃ|じゃあ|さて|あと|でも|しかし|ですが|だけど|ただ|"
    r"なので|ですから|だから|そこで|そういうことで|次に|まず|また|一方|一方で|さらに|"
    r"ですので|ということで|それでもって"
)
_OPENING = re.compile(
    r"(?:それでは|じゃあ|では(?![なあ])|それで(?![はもいよ])|でも|まあ(?!まあ)|(?:で|ただ|あと)(?=[\u4e00-\u9fffァ-ヶ]))(?=.{5})"
)
_NUMERAL = re.compile(r"[\d〇一二三四五六七八九十百千万億]")

_WORDS = {
    **dict.fromkeys(["やっぱ", "やっぱり", "やっぱし"], "やはり"),
    **{
        "あんまり": "あまり",
        "あんま": "あまり",
        "どっち": "どちら",
        "こっち": "こちら",
        "そっち": "そちら",
        "ほんま": "本当",
    },
}
# By lemma, then by the spoken form.
_AUXILIARIES = {
    "とる": {
        "とる": "ている",
        "とっ": "てい",
        "とら": "てい",
        "とり": "てい",
        "とれ": "ていれ",
        "どる": "でいる",
        "どっ": "でい",
        "どら": "でい",
    },
    "てる": {"てる": "ている", "て": "てい", "てれ": "ていれ", "でる": "でいる", "で": "でい"},
    "とく": {
        "とく": "ておく",
        "とき": "ておき",
        "とい": "ておい",
        "とこう": "ておこう",
        "とか": "ておか",
        "とけ": "ておけ",
        "どく": "でおく",
        "どこう": "でおこう",
    },
    "ちゃう": {
        spoken + ending: written + ending
        for spoken, written in (("ちゃ", "てしま"), ("じゃ", "でしま"))
        for ending in ("う", "っ", "い", "わ", "え", "おう")
    },
    "ない": {"なきゃ": "なければ", "なけりゃ": "なければ", "んかっ": "なかっ"},
    "や": {"や": "だ", "やっ": "だっ", "やろ": "だろう", "やろう": "だろう"},
    "です": {"っす": "です", "でしょ": "でしょう"},
}
_CONNECTIVES = {
    "けん": "ので",
    "さかい": "ので",
    "ばってん": "が",
    "けど": "が",
    "けども": "が",
    "けれど": "が",
    "けれども": "が",
}
_SOFTENERS = frozenset(["ね", "ねえ", "ねー", "よ", "わ", "さ", "ぞ", "ぜ", "ねん", "もん"])
_TELLING = frozenset(["言う", "思う", "聞く", "考える", "書く", "話す"])
_NONE = Morpheme("")


def tidy(fragments: Sequence[str], is_question: bool) -> str:
    """One speaker's consecutive fragments as written sentences."""
    pieces = [piece for fragment in fragments if (piece := _SURE_FILLER.sub("", fragment).strip())]
    if len(pieces) > 1 and _OPENER.fullmatch(pieces[0].rstrip("、")):
        del pieces[0]
    text = "".join(piece + "、" * _ends_clause(piece) for piece in pieces[:-1]) + "".join(pieces[-1:])
    parts = re.findall(r"([^。？！?!]+)([。？！?!]*)", re.sub(r"(?<=[^\x00-\x7f])[,，]|，(?!\d)", "、", text))
    return "".join(
        _sentence(body, asks=bool(set(stop) & set("?？")) or (is_question and not stop), is_first=index == 0)
        for index, (body, stop) in enumerate(parts)
    )


@lru_cache(maxsize=4_096)
def is_unfinished(text: str) -> bool:
    """Whether the text stops at a comma or a particle that calls for more."""
    if text.endswith(("、", ",")):
        return True
    last = (morphemes(text[-12:]) or [_NONE])[-1]
    return last.part == "助詞" and last.subpart in ("格助詞", "係助詞", "接続助詞")


def _ends_clause(piece: str) -> bool:
    last = (morphemes(piece[-12:]) or [_NONE])[-1]
    return last.subpart not in ("格助詞", "係助詞", "読点", "句点") or piece.endswith("ので")


def _sentence(body: str, asks: bool, is_first: bool) -> str:
    chunks = [chunk.strip() for chunk in body.split("、")]
    chunks = [chunk for chunk in chunks if not _FILLER.fullmatch(chunk)]
    while is_first and chunks and _OPENER.fullmatch(chunks[0]):
        del chunks[0]
    chunks = [chunk for chunk, following in pairwise([*chunks, ""]) if not _is_false_start(chunk, following)]
    chunks = [chunk for before, chunk in pairwise(["", *chunks]) if not _is_echo(before, chunk)]
    text = "、".join(chunks)
    if is_first and (opening := _OPENING.match(text)) and _starts_word(text, opening.end()):
        text = text[opening.end() :]
    words = morphemes(text)
    if not any(word.part not in ("感動詞", "補助記号", "接続詞") for word in words):
        return ""
    words = _without_softeners(words, asks)
    written = [_written(*window) for window in zip([_NONE, *words], words, [*words[1:], _NONE], strict=False)]
    if [word.lemma for word in words[-2:]] in (["とる", "て"], ["てる", "て"]):
        written[-1] = "る"  # 思っとって, trailing off, means 思っている.
    text = "".join(written).strip()
    return text + ("？" if asks and not text.endswith("か") else "。")


def _starts_word(text: str, position: int) -> bool:
    ends = 0
    for word in morphemes(text[: position + 10]):
        ends += len(word.surface)
        if ends >= position:
            return ends == position and word.part != "名詞"
    return False


def _is_false_start(chunk: str, following: str) -> bool:
    """Words that the next chunk starts with again. 二、二十 may be two numbers, and 山、山道 two things."""
    if not following.startswith(chunk) or _NUMERAL.match(chunk[-1]):
        return False
    return following == chunk or morphemes(chunk)[-1].part != "名詞"


def _is_echo(before: str, chunk: str) -> bool:
    """Words that only repeat the end of the chunk before."""
    return len(chunk) > 2 and before.endswith(chunk) and morphemes(chunk)[-1].part == "助詞"


def _without_softeners(words: list[Morpheme], asks: bool) -> list[Morpheme]:
    """Drops よ, ね and their like, unless they ask for an answer, as よね and のですね do. Never な, which forbids."""
    ending = "".join(word.surface for word in words[-4:])
    if asks or ending.endswith(("よね", "よねえ", "んですね", "のですね", "わけですね", "ことですね")):
        return words
    kept: list[Morpheme] = []
    for word in words:
        is_softener = word.subpart == "終助詞" and word.surface in _SOFTENERS
        if not (is_softener and kept and kept[-1].part in ("助動詞", "動詞", "形容詞")):
            kept.append(word)
    return kept


def _written(before: Morpheme, word: Morpheme, after: Morpheme) -> str:
    surface = word.surface
    if word.part == "助動詞":
        if word.lemma in ("や", "だ") and surface in ("や", "だ") and _CONNECTIVES.get(after.surface) == "ので":
            return "な"
        if word.lemma == "だ" and surface == "じゃ" and after.lemma in ("無い", "有る"):
            return "では"
        if word.lemma == "ず" and surface == "ん" and before.lemma != "ます" and before.surface != "せ":
            return "ない"
        if word.lemma == "てる" and before.form != "連用形":
            return surface
        return _AUXILIARIES.get(word.lemma, {}).get(surface, surface)
    if word.subpart == "接続助詞":
        if surface == "ちゃ" and before.lemma == "ない":
            return "ては"
        if surface in _CONNECTIVES and after.lemma != "も":
            return _CONNECTIVES[surface] + "、" * (after is not _NONE and after.part not in ("補助記号", "助詞"))
        if surface == "から" and before.form == "終止形" and after.part in ("名詞", "代名詞", "副詞"):
            return "から、"
    if word.subpart == "準体助詞" and surface == "ん":
        return "の"
    if word.subpart == "副助詞" and surface == "って" and after.lemma in _TELLING:
        return "と"
    return _WORDS.get(surface, surface)
