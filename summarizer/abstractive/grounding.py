"""Checking a generated sentence against the speech that it was made from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from streams.text.language import language_of
from streams.text.token import Token
from streams.text.tokenizer import tokenize
from summarizer.abstractive.stance import keeps_stance, only_names_subjects
from summarizer.titles import is_counting

REPORTING = (
    "group team meeting participants speaker discussed discussion discussing talked presented presentation explained "
    "described mentioned suggested proposed asked said thought noted reported include including "
    "会議 参加者 議論 検討 説明 提案 報告 質問 話題 述べる 話し合う する ある いる なる こと について"
)
"""The only content words that a summary may add. None of them claims that anything was decided."""
_NEGATORS = frozenset(["not", "no", "never", "without", "neither", "nor", "cannot", "nobody", "nothing", "none"])
_NEGATING_ENDINGS = frozenset(["ない", "無い", "ず", "へん", "まい"])
# Read as function words, but a sentence that adds one says something else.
_LOADED = frozenset("all every only always most more less too must over under before after again".split())


def _tokens(text: str) -> list[Token]:
    return tokenize(unicodedata.normalize("NFKC", text))


_FREE = frozenset(token.lemma for word in REPORTING.split() for token in tokenize(word))


def _claims(tokens: Sequence[Token]) -> list[Token]:
    """The words that need support: content words, numbers, names, and a few that change a claim's strength."""
    return [
        token
        for index, token in enumerate(tokens)
        if token.lemma not in _FREE
        and (token.is_content or is_counting(token) or token.surface in _LOADED or _is_name(token, index))
    ]


def _is_name(token: Token, index: int) -> bool:
    return index > 0 and token.surface[0].isupper() and token.lemma != "i"


def _numbers(tokens: Sequence[Token]) -> set[str]:
    """Whole numbers, so that a twenty and a five do not vouch for twenty five, nor 12 and 50 for 12.50."""
    runs = groupby(tokens, lambda token: is_counting(token) or token.surface in ".,-")
    spelt = ("".join(token.surface.lower() for token in run) for is_number, run in runs if is_number)
    return {number.strip(".,-").replace("-", "").replace(",", "") for number in spelt} - {""}


def _polarities(tokens: Sequence[Token]) -> Iterator[tuple[str, bool]]:
    """Each claimed word, and whether it is the one that a negation bears on."""
    negated = set()
    for index, token in enumerate(tokens):
        if token.surface.lower() in _NEGATORS or token.surface.lower().endswith(("n't", "n’t")):
            near = range(index + 1, min(index + 5, len(tokens)))
        elif token.lemma in _NEGATING_ENDINGS:
            near = range(index - 1, max(index - 7, -1), -1)
        else:
            continue
        negated.add(next((at for at in near if tokens[at].is_content and tokens[at].lemma not in _FREE), -1))
    claimed = set(_claims(tokens))
    yield from ((token.lemma, index in negated) for index, token in enumerate(tokens) if token in claimed)
    if -1 in negated:
        yield "", True


def unsupported(sentence: str, sources: Sequence[str]) -> set[str]:
    """The sentence's words and numbers that none of the sources has."""
    tokens, said = _tokens(sentence), [_tokens(source) for source in sources]
    words = {token.lemma for token in _claims(tokens)} - {token.lemma for source in said for token in source}
    return words | _numbers(tokens).difference(*map(_numbers, said))


def invented_names(sentence: str, sources: Sequence[str]) -> set[str]:
    """Just the names and numbers among those."""
    tokens = _tokens(sentence)
    named = {token.lemma for index, token in enumerate(tokens) if _is_name(token, index) or is_counting(token)}
    return unsupported(sentence, sources) & (named | _numbers(tokens))


def _clauses(sentence: str, words: list[str]) -> list[list[str]]:
    """The words of each claim. In a list of what was discussed, each item stands alone."""
    if not only_names_subjects(sentence):
        return [words]
    items = (
        [token.lemma for token in _tokens(item) if token.lemma in words]
        for item in re.split(r",|\band\b|、|や", sentence)
    )
    return [item for item in items if item]


def _quantities(tokens: Sequence[Token], reach: int = 2) -> Iterator[tuple[set[str], str]]:
    """The words just before each number, which say what it counts, and its first word."""
    claims = _claims(tokens)
    for index, token in enumerate(claims):
        if is_counting(token) and not (index and is_counting(claims[index - 1])):
            yield {word.lemma for word in claims[max(index - reach, 0) : index]}, token.lemma


def _leads_to(lead: set[str], number: str, source: Sequence[Token]) -> bool:
    """So that a sentence with two prices cannot lend one's figure to the other."""
    return any(number == theirs and lead <= before for before, theirs in _quantities(source, reach=5))


def support(sentence: str, sources: Sequence[str]) -> list[int]:
    """The indexes of the sources that a sentence rests on, or none if it fails a check.

    Its words and numbers must be theirs, with the same negation, stance and language. It must not repeat itself,
    and any three words that it puts in a row must have been said in one sentence, so that two claims are not spliced.
    """
    tokens, said = _tokens(sentence), [_tokens(source) for source in sources]
    words = [token.lemma for token in _claims(tokens)]
    if len(words) < 2 or len(set(words)) < len(words):
        return []
    if language_of(sentence) != language_of(" ".join(sources)) or unsupported(sentence, sources):
        return []
    lemmas = [{token.lemma for token in source} for source in said]
    runs = [
        set(claim[start : start + 3]) for claim in _clauses(sentence, words) for start in range(max(len(claim) - 2, 1))
    ]
    if not all(any(run <= known for known in lemmas) for run in runs):
        return []
    used = [index for index, known in enumerate(lemmas) if any(run <= known for run in runs)]
    if not all(any(_leads_to(lead, number, said[index]) for index in used) for lead, number in _quantities(tokens)):
        return []
    polarities = {pair for index in used for pair in _polarities(said[index])}
    stated = {(word, negated) for word, negated in _polarities(tokens) if negated or (word, True) in polarities}
    return used if stated <= polarities and keeps_stance(sentence, [sources[index] for index in used]) else []
