"""Scoring a meeting's results against the right answers."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from streams.corpus import Recording
from streams.messages import Result, Summary
from streams.tally import Tally
from streams.text.language import language_of
from streams.text.tokenizer import tokenize

ROUGES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}


def tally_ids(cases: Iterable[tuple[Iterable[int], dict[int, bool]]]) -> Tally:
    """The positive class, from each meeting's chosen ids and its answers by id."""
    tally = Tally()
    for ids, answers in cases:
        chosen = set(ids)
        for id, right in answers.items():
            tally.add([id] * (id in chosen), [id] * right)
    return tally


def judged_important(results: Iterable[Result]) -> list[int]:
    summaries = (result for result in results if isinstance(result, Summary) and result.method == "extractive")
    return [id for sources in {summary.segment: summary.sources for summary in summaries}.values() for id in sources]


def score_importance(played: Iterable[tuple[Recording, Iterable[Result]]]) -> Tally:
    return tally_ids((judged_important(results), recording.importance()) for recording, results in played)


def true_starts(recording: Recording) -> list[bool]:
    """Whether the topic changes at each utterance. An untagged stretch is a segment like any other."""
    return [False, *(before.topic != after.topic for before, after in pairwise(recording.utterances().values()))]


def pk(true: Sequence[bool], found: Sequence[bool]) -> float:
    """Beeferman's Pk: how often two utterances, half a mean segment apart, are wrongly put together or apart."""
    k = max(round(len(true) / (sum(true) + 1) / 2), 1)
    right, guessed = list(accumulate(true)), list(accumulate(found))
    probes = range(len(true) - k)
    return sum((right[i] == right[i + k]) != (guessed[i] == guessed[i + k]) for i in probes) / len(probes)


class Words:
    """Our tokenizer, in the shape that rouge-score and sumy ask for."""

    def tokenize(self, text: str) -> list[str]:
        return [token.surface.lower() for token in tokenize(text) if token.part != "symbol"]

    to_words = tokenize


@cache
def _scorer(is_japanese: bool) -> Any:
    from rouge_score.rouge_scorer import RougeScorer

    # Left to itself, rouge-score drops every Japanese character.
    return RougeScorer(list(ROUGES), use_stemmer=True, tokenizer=Words() if is_japanese else None)


def rouge(reference: str, summary: str) -> dict[str, float]:
    """ROUGE F, with Porter stemming in English and fugashi's words in Japanese."""
    scores = _scorer(language_of(reference) == "ja").score(reference, summary)
    return {name: scores[key].fmeasure for key, name in ROUGES.items()}
