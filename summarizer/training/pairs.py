"""Short pairs to fine-tune on: a sentence that a person wrote, and the speech that bears it out."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streams.corpus import Recording
from streams.progress import track
from streams.text.language import language_of
from streams.text.sentences import split
from summarizer.abstractive.briefs import related
from summarizer.abstractive.grounding import unsupported
from summarizer.polish import Sentence, join_sentences, sentences
from summarizer.reading import read
from summarizer.references import references_of, summarised
from summarizer.selection import in_order
from summarizer.training.transcripts import Transcript

NEARBY = 15
BRIEF = 3
"""One sentence more than the briefs that it will get, since people's summaries often draw on three."""
# Who spoke is in the references but not in the speech, so a model must not learn to guess it.
_ROLE = re.compile(
    r"\b(?:[Tt]he )?(?:[Pp]roject [Mm]anager|[Ii]ndustrial [Dd]esigner|"
    r"(?:[Uu]ser )?[Ii]nterface (?:[Dd]esigner|[Ss]pecialist)|"
    r"[Mm]arketing(?: [Ee]xpert| [Ss]pecialist)|Marketing|User Interface|"
    r"[Pp]rofessor(?: [A-H]\b)?|(?:Grad|PhD|Postdoc) [A-H]\b)"
    r"(?P<owns>'s)?|^(?:He|She)\b|^(?:Dr )?[A-Z][a-z]+ [A-Z][\w-]+(?: AM)?(?= [a-z]+(?:ed|id|ght)\b)"
)
_LEAD_IN = re.compile(
    r"^(?:Then|Also|However|Besides|Moreover|Additionally|Finally|Lastly|Firstly|Secondly|Thus|Therefore|So|And|But),? "
)
_CLAUSE = re.compile(
    r"[,;] (?:and |but |which |so |because )?| (?:and|but|because|which|since|so that|such as|in order to) |、"
)


class Pair(NamedTuple):
    speech: str
    summary: str


def training_pairs(recordings: Sequence[Recording], seed: int) -> list[Pair]:
    """Where it can, a pair comes again with its subject swapped, so that no corpus's subject is learnt."""
    chance = random.Random(seed)
    pairs = list(dict.fromkeys(pair for recording in track(recordings, "Pairing") for pair in _pairs(recording)))
    nouns = sorted({noun for pair in pairs for noun in _nouns(pair.summary)})
    return list(dict.fromkeys([*pairs, *(_swapped(pair, nouns, chance) for pair in pairs)]))


def _pairs(recording: Recording) -> Iterator[Pair]:
    references = references_of(recording)
    linked = (*references.abstract, *references.decisions, *references.actions, *references.problems)
    written = [(item.text, {id + step for id in item.sources for step in range(-NEARBY, NEARBY)}) for item in linked]
    written += [(part.reference, {said.id or 0 for said in part.utterances}) for part in summarised(recording, True)]
    if not written:
        return
    said = sentences([remark for digest in Transcript.of(recording).segments for remark in digest.speech])
    for text, ids in written:
        near = [sentence for sentence in said if sentence.sources[0] in ids and len(sentence.terms) > 1]
        for target in split(text):
            if pair := _supported(_anonymous(target), near):
                yield pair


def _anonymous(text: str) -> str:
    text = _ROLE.sub(lambda role: "the speaker" + (role["owns"] or ""), _LEAD_IN.sub("", text))
    return text[:1].upper() + text[1:]


def _supported(target: str, near: Sequence[Sentence]) -> Pair | None:
    """The longest start of the sentence that a brief bears out, give or take a word."""
    stop = "。" if language_of(target) == "ja" else "."
    for end in (len(target), *reversed([clause.start() for clause in _CLAUSE.finditer(target)])):
        start = target[:end].rstrip(".。") + stop
        missing, brief = set(read(start).terms), list[Sentence]()
        if len(missing) < 3 or start.lower().count("the speaker") > 1:
            return None
        while len(brief) < BRIEF and (best := max(near, key=lambda s: len(s.terms & missing), default=None)):
            if len(best.terms & missing) < 1 + (not brief):
                break
            brief.append(best)
            missing -= best.terms
        if brief:
            brief += [other for other in related(brief[0], near) if other not in brief][: BRIEF - len(brief)]
            texts = [sentence.text for sentence in in_order(brief)]
            if len(unsupported(start, texts)) <= (len(read(start).terms) > 3) + (len(read(start).terms) > 8):
                return Pair(join_sentences(texts), start)
    return None


def _nouns(text: str) -> list[str]:
    """The words that an article shows to be nouns, other than those that any summary may use."""
    return [word for word in re.findall(r"\b(?:the|a|their) ([a-z]{3,}[a-rt-z])\b", text) if unsupported(word, [""])]


def _swapped(pair: Pair, nouns: Sequence[str], chance: random.Random) -> Pair:
    swaps = {noun: chance.choice(nouns) for noun in _nouns(pair.summary) if noun in _nouns(pair.speech)}
    word = re.compile(r"(?<!will )(?<!to )(?<!uld )(?<!can )(?<!we )\b([a-z]+?)(s?)\b")
    return Pair(*(word.sub(lambda found: swaps.get(found[1], found[1]) + found[2], text) for text in pair))
