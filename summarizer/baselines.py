"""What the summarizer has to beat."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from streams.corpus import Recording
from streams.text.language import language_of
from summarizer.metrics import Words
from summarizer.reading import read

_SHORTEST = {"en": 30, "ja": 12}
KEYWORDS = {
    "decisions": re.compile(r"decid|decision|agree|go with|go for|決め|決定|合意", re.I),
    "actions": re.compile(r"\bwill\b|'ll\b|next meeting|action|します|お願い|までに", re.I),
}


def lexrank(texts: Iterable[str]) -> str:
    """Three sentences by sumy's LexRank, from the utterances that are long enough to say something."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer

    sentences = [Sentence(text, Words()) for text in texts if len(text) > _SHORTEST[language_of(text)]]
    with np.errstate(invalid="ignore"):  # sumy divides by zero when no two sentences share a word.
        return " ".join(map(str, LexRankSummarizer()(ObjectDocumentModel([Paragraph(sentences)]), 3)))


def best_length(recordings: Sequence[Recording]) -> int:
    """The length from which calling an utterance important gives these recordings their best F1."""
    pairs = [
        (read(said[id].text).length, right)
        for r in recordings
        if (said := r.utterances())
        for id, right in r.importance().items()
    ]
    lengths, truth = map(np.array, zip(*pairs, strict=True))
    return int(max(np.unique(lengths), key=lambda n: truth[lengths >= n].sum() / ((lengths >= n).sum() + truth.sum())))


def longer_than(length: int, recording: Recording) -> list[int]:
    return [id for id, said in recording.utterances().items() if read(said.text).length >= length]


def with_keyword(kind: str, recording: Recording) -> list[int]:
    return [id for id, said in recording.utterances().items() if KEYWORDS[kind].search(said.text)]
