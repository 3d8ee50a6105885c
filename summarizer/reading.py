"""What can be read from an utterance's text alone."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from streams.text.language import Language, language_of, spoken_length
from streams.text.token import Part, Token
from streams.text.tokenizer import tokenize
from summarizer.cues import find_cues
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


@dataclass(frozen=True)
class Reading:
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

    @cached_property
    def cues(self) -> tuple[bool, ...]:
        return find_cues(self.text, self.language)


@lru_cache(maxsize=4_096)
def read(text: str) -> Reading:
    plain, marks, final_mark = unmark(text)
    plain = denoise(plain)
    spoken = denoise(unmark(text, keep="L").text) if "L" in marks else plain
    tokens = tuple(tokenize(plain))
    content = tuple(token.lemma for token in tokens if token.is_content)
    parts = {token.part for token in tokens}
    if "F" in marks:
        parts.add("filler")
    return Reading(
        text=plain,
        spoken=spoken,
        language=language_of(spoken),
        tokens=tokens,
        content=content,
        terms=frozenset(word for word in content if word not in LIGHT_WORDS and (len(word) > 1 or not word.isascii())),
        parts=frozenset(parts),
        length=spoken_length(plain),
        is_question="Q" in marks or "?" in plain or "？" in plain,
        final_mark=final_mark,
        says_nothing=is_backchannel(spoken),
    )
