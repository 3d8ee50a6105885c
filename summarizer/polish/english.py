"""Spoken English to written: fillers, stammers and repeats go, and nothing that carries meaning does."""

import re
from collections.abc import Sequence

from streams.text.english import is_word
from streams.text.sentences import split

_FILLER = re.compile(
    r"(?:(?<![\w'])([\w']+)(,?) )?(?:(?<![\w'-])(?:[Uu]h-huh|[Mm]m-hmm|[Uu][hm]m?|[Ee]rm?|[Ee]h|[Aa]h|[Hh]m+|mm+|Mm)"
    r"(?![\w'-])(,?) ?)+"
)
_ASIDE = re.compile(r"(?:^|,) ?(?:you know|I mean|like|well|okay|yeah|let's see)(?=,|[.?!]|$),?", re.I)
_OPENER = re.compile(
    r"(?:[,.\s]+|(?:and|but|or|then|so(?! far| much| many| that| long)|okay|ok|'kay|alright|yeah|oh|anyway|"
    r"well(?! done| over| under| above| below)|right(?=,)|now(?=,)|I mean|you know(?=,| (?:I|we|it|if)\b))(?![\w'-]))+",
    re.I,
)
_TRAILER = re.compile(r"(?:[\s,]+(?:and|but|or|because|'cause|yeah|okay|the|you know)|,\s*(?:so|right|then))*[\s,]*$")
_REPEAT = re.compile(r"(?<![\w'-])((?:[A-Za-z][\w']* ){0,3}[A-Za-z][\w']*),? \1(?![\w'-])", re.I)
_RESTART = re.compile(r"\b(the|a|an|we|to|of|and|it|I) [b-hj-z] \1\b")
_SPELT = re.compile(r"\b(?:[A-Z]_)+")
_SPOKEN = {"gonna": "going to", "wanna": "want to", "kinda": "kind of", "'cause": "because", "'em": "them"}
# Said twice, these may well be meant twice.
_MEANT_TWICE = frozenset(
    "had very really no not never zero oh one two three four five six seven eight nine ten eleven twelve twenty thirty "
    "forty fifty sixty seventy eighty ninety hundred".split()
)
_SHORT_WORDS = "a i am an as at be by do go he hi id if in is it me my no of oh ok on or so to up us we".split()
_HANGING = frozenset(
    "a an the and but or so because 'cause of to for with in on at from that which if when is are was be my our your "
    "their we i uh um".split()
)
_ASKING = re.compile(
    r"(?:(?:what|why|how|where|who|when)(?: \w+)? )?(?:do|does|did|is|are|can|could|should|shall|would|will) "
    r"(?:i|you|we|they|there|anyone)\b",
    re.I,
)


def tidy(fragments: Sequence[str], is_question: bool) -> str:
    """One speaker's consecutive fragments as written sentences."""
    text = unspelt(" ".join(fragments))
    parts = split(text, "en")
    written = (_sentence(part, is_question and part is parts[-1], index == 0) for index, part in enumerate(parts))
    return " ".join(filter(None, written))


def unspelt(text: str) -> str:
    """Transcribers' `T_V_` as TV."""
    return _SPELT.sub(lambda letters: letters[0].replace("_", ""), text)


def is_unfinished(text: str) -> bool:
    """Whether the text stops at a comma or a word that calls for more."""
    return text.endswith(",") or text.rpartition(" ")[2] in _HANGING


def _sentence(text: str, asks: bool, is_first: bool) -> str:
    body = text.rstrip(".?! ")
    stop = text[len(body) :].strip()[:1]
    body = _ASIDE.sub("", _FILLER.sub(_without_filler, body).strip())
    words = body.split()
    body = " ".join(
        _SPOKEN.get(word, word)
        for word, after in zip(words, [*words[1:], ""], strict=False)
        if not _is_stammer(word, after)
    )
    body = _RESTART.sub(r"\1", body)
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


def _without_filler(found: re.Match[str]) -> str:
    """Commas on both sides belonged to the filler. One alone ends a clause, if the word before can end one."""
    word = found[1]
    if word is None:
        return ""
    if "mm" in found[0].replace(",", " ").split() and (word[-1].isdigit() or word.lower() in _MEANT_TWICE):
        return found[0]  # Millimetres.
    return word + (", " if bool(found[2]) != bool(found[3]) and word.lower() not in _HANGING else " ")


def _is_stammer(word: str, after: str) -> bool:
    """A piece of a word, such as the first of "th the"."""
    stem = word[:-1] if len(word) > 5 else word
    if not (word.isalpha() and word.islower() and after.lower().startswith(stem) and len(after) > len(word)):
        return False
    return word not in _SHORT_WORDS if len(word) <= 2 else not is_word(word)


def _once(repeat: re.Match[str]) -> str:
    words = repeat[1].lower().split()
    meant = _MEANT_TWICE.issuperset(words) or (
        len(words) == 1 and repeat[1].istitle() and repeat[0].istitle() and words != ["i"]
    )
    return repeat[0] if meant else repeat[1]
