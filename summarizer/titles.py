"""A segment's key phrases."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from streams.text.token import Token
from summarizer.reading import Reading
from summarizer.remark import Remark

PHRASES = 3
_LONGEST = 3


def is_counting(token: Token) -> bool:
    return token.surface.isnumeric() or token.lemma in _NUMBERS


_NUMBERS = frozenset(
    "two three four five six seven eight nine ten twelv twenti thirti forti fifti hundr thousand million".split()
)


_EVERYDAY = frozenset(
    "場合 最初 最後 今日 明日 昨日 去年 今年 来年 前日 当日 今回 前回 次回 全員 全て 以上 結局 実際 感じ 部分 問題 "
    "today tomorrow yesterday everyon everybodi anybodi somebodi someon anyon everyth noth point fact cours case "
    "thank part end cent exampl question minut idea moment".split()
)


def _is_name(token: Token, reading: Reading) -> bool:
    return token.part == "noun" and token.lemma in reading.terms and token.lemma not in _EVERYDAY


def _phrases(reading: Reading) -> Iterator[tuple[Token, ...]]:
    for is_name, run in groupby(reading.tokens, key=lambda t: _is_name(t, reading) or is_counting(t)):
        tokens = tuple(run)
        if is_name and not any(map(is_counting, tokens)):
            yield tokens[-_LONGEST:]


def title(segment: Sequence[Remark], meeting_counts: Mapping[str, int]) -> str:
    """The noun phrases that this segment uses most, and the rest of the meeting so far least."""
    counts: Counter[tuple[str, ...]] = Counter()
    words: Counter[str] = Counter()
    spellings: dict[tuple[str, ...], str] = {}
    for remark in segment:
        reading = remark.reading
        words.update(reading.terms)
        for tokens in () if reading.says_nothing else _phrases(reading):
            spelling = ("" if reading.language == "ja" else " ").join(token.surface for token in tokens)
            if len(spelling) > (2 if spelling.isascii() else 1):
                key = tuple(token.lemma for token in tokens)
                counts[key] += 1
                spellings.setdefault(key, spelling)

    def weight(key: tuple[str, ...]) -> float:
        ownership = max(words[word] / max(meeting_counts.get(word, 1), words[word]) for word in key)
        return float(counts[key] * (ownership + 0.1) * min(len(key), 2) ** 0.7)

    chosen: list[tuple[str, ...]] = []
    for key in sorted(counts, key=weight, reverse=True):
        if len(chosen) == PHRASES or (chosen and counts[key] == 1 < counts[chosen[0]]):
            break
        if all(set(key).isdisjoint(other) for other in chosen):
            chosen.append(key)
    names = [spellings[key] for key in chosen]
    text = (", " if all(map(str.isascii, names)) else "・").join(names)
    return text[:1].upper() + text[1:] if names and names[0].islower() else text
