"""Spoken English to written: fillers, stammers and repeats go, and nothing that carries meaning does."""

import re
from collections.abc import Sequence

from streams.text.english import is_word

_FILLER = re.compile(
    r",? ?(?<![\w'-])(?:[Uu]h-huh|[Mm]m-hmm|[Uu][hm]m?|[Ee]rm?|[Ee]h|[Aa]h|[Hh]m+|(?<!\d )[Mm]m+)(?![\w'-]),?"
)
_ASIDE = re.compile(r"(?:^|,) ?(?:you know|I mean|like|well|okay|yeah|let's see)(?=,|[.?!]|$),?", re.I)
_OPENER = re.compile(
    r"(?:[,.\s]+|(?:and|but|or|then|so(?! far| much| many| that| long)|okay|ok|'kay|alright|yeah|oh|anyway|well(?! done| over| under| above| below)|right(?=,)|now(?=,)|I mean|you know(?=,| (?:I|we|it|if)\b))(?![\w'-]))+",
    re.I,
)
_TRAILER = re.compile(r"(?:[\s,]+(?:and|but|or|because|'cause|yeah|okay|the|you know)|,\s*(?:so|right|then))*[\s,]*$")
_REPEAT = re.compile(r"(?<![\w'-])((?:[A-Za-z][\w']* ){0,3}[A-Za-z][\w']*),? \1(?![\w'-])", re.I)
_SPELT = re.compile(r"\b(?:[A-Z]_)+")
_SPOKEN = {"gonna": "going to", "wanna": "want to", "kinda": "kind of", "'cause": "because", "'em": "them"}
# Said twice, these may well be meant twice.
_MEANT_TWICE = frozenset(
    "had very really no not never zero oh one two three four five six seven eight nine ten eleven twelve twenty thirty "
    "forty fifty sixty seventy eighty ninety hundred".split()
)
_HANGING = frozenset(
    "a an the and but or so because 'cause of to for with in on at from that which if when is are was be my our your "
    "their we i uh um".split()
)
_ASKING = re.compile(
    r"(?:(?:what|why|how|where|who|when)(?: \w+)? )?(?:do|does|did|is|are|can|could|should|shall|would|will) (?:i|you|we|they|there|anyone)\b",
    re.I,
)


def tidy(fragments: Sequence[str], is_question: bool) -> str:
    """One speaker's consecutive fragments as written sentences."""
    text = _SPELT.sub(lambda letters: letters[0].replace("_", ""), " ".join(fragments))
    parts = re.split(r"(?<=[.?!])(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|No|vs)\.)(?<!Mrs\.)\s+(?=[A-Z])", text)
    written = (_sentence(part, is_question and part is parts[-1], index == 0) for index, part in enumerate(parts))
    return " ".join(filter(None, written))


def is_unfinished(text: str) -> bool:
    """Whether the text stops at a comma or a word that calls for more."""
    return text.endswith(",") or text.rpartition(" ")[2] in _HANGING


def _sentence(text: str, asks: bool, is_first: bool) -> str:
    body = text.rstrip(".?! ")
    stop = text[len(body) :].strip()[:1]
    body = _ASIDE.sub(lambda aside: "," * aside[0].startswith(","), _FILLER.sub("", body).strip())
    words = body.split()
    body = " ".join(
        _SPOKEN.get(word, word)
        for word, after in zip(words, [*words[1:], ""], strict=False)
        if not _is_stammer(word, after)
    )
    for _ in range(3):
        body = _REPEAT.sub(_once, body)
    if (opener := _OPENER.match(body)) and (is_first or opener.end() == len(body)):
        body = body[opener.end() :]
    body = re.sub(r",(?:\s*,)+", ",", _TRAILER.sub("", body[-80:]).join([body[:-80], ""])).lstrip(", ")
    if not any(map(str.isalnum, body)):
        return ""
    if body.split()[0].islower():
        body = body[0].upper() + body[1:]
    return re.sub(r"\bi\b(?![.-])", "I", body) + (stop or ("?" if asks or _ASKING.match(body) else "."))


def _is_stammer(word: str, after: str) -> bool:
    """A piece of a word, such as the first of "th the". A letter alone is one only if the next word starts with it."""
    if not (word.isalpha() and word.islower() and after.lower().startswith(word) and after.lower() != word):
        return False
    return word not in ("a", "i") if len(word) == 1 else not is_word(word)


def _once(repeat: re.Match[str]) -> str:
    words = repeat[1].lower().split()
    meant = _MEANT_TWICE.issuperset(words) or (
        len(words) == 1 and repeat[1].istitle() and repeat[0].istitle() and words != ["i"]
    )
    return repeat[0] if meant else repeat[1]
