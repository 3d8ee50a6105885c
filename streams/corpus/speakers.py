"""Telling `Name: text` from a sentence that has a colon in it."""

import re
from collections import Counter
from collections.abc import Sequence

from streams.corpus.turns import Turn

_PREFIX = re.compile(r"【([^【】\n]{1,40})】[:：]?|([^:：\n]{1,80})(?:：|(?<!\d):(?![/\\])|:(?![\d/\\]))")
_ASIDE = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]")
_SENTENCE = re.compile(r"[!?！？。、「」\"“”]|を|です|ます|[一-鿿ァ-ー][はが]")
_PARTICLES = frozenset("al bin da de del della den der di dos du el la le of van von y".split())
_MOST_WORDS = 6
_LONGEST_WORD = 40


def is_name(text: str) -> bool:
    """Whether this could be a display name: short, and neither punctuated nor cased like a sentence."""
    words = _ASIDE.sub(" ", text).split()
    if not 0 < len(words) <= _MOST_WORDS or max(map(len, words)) > _LONGEST_WORD or _SENTENCE.search("".join(words)):
        return False
    return len(words) == 1 or not any(word.islower() and word not in _PARTICLES for word in words)


def name_speakers(turns: Sequence[Turn]) -> None:
    """Moves each `Name:` from a turn's text to its speaker, if the file as a whole names its speakers that way.

    It does if half its turns start with a name, or if its first turn does and another name follows.
    """
    found = [None if turn.speaker else _PREFIX.match(turn.text) for turn in turns]
    prefixes = [match and _unbracketed(match[1] or match[2]) for match in found]
    counts = Counter(filter(None, prefixes))
    names = {prefix for prefix in counts if is_name(prefix)}
    if counts.total() >= 0.9 * len(turns):  # Nobody starts nearly every sentence with a colon.
        names |= {prefix for prefix, count in counts.items() if count > 1 or (names and len(prefix.split()) <= 2)}
    named = sum(counts[name] for name in names)
    if not named or not (2 * named >= len(turns) or (prefixes[0] in names and len(names) > 1)):
        return
    alone = None
    for turn, match, prefix in zip(turns, found, prefixes, strict=True):
        if match and prefix in names:
            turn.speaker, turn.text = prefix, turn.text[match.end() :].strip()
        elif alone:
            turn.speaker = turn.speaker or alone
        alone = None if turn.text else turn.speaker


def _unbracketed(name: str) -> str:
    """WhisperX writes `[SPEAKER_00]:`."""
    name = name.strip()
    return name[1:-1] if name.startswith("[") and name.endswith("]") else name
