"""Whether abstractive summaries say only what was said."""

import random
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from replay.experiments.report import Figure, Figures
from streams.messages import Job, Passage
from streams.progress import track
from streams.text.language import language_of
from streams.text.pretrained import fetch, passing_cache, quiet_transformers
from streams.text.sentences import split
from summarizer.abstractive.grounding import invented_names
from summarizer.abstractive.writer import Writer, windows
from summarizer.polish import join_sentences
from summarizer.polish.english import unspelt
from summarizer.reading import read
from summarizer.references import Summarised

JUDGE = "facebook/bart-large-mnli"
EVIDENCE = 5


class Written(NamedTuple):
    segment: Summarised
    job: Job
    sentences: list[Passage]


class Claim(NamedTuple):
    text: str
    sources: list[str]
    segment: Summarised


def unguarded(writer: Writer, texts: Sequence[str]) -> str:
    """What the generator makes of the texts, window by window, with no constraint and no check."""
    if not any(texts):
        return ""
    language = language_of(" ".join(texts))
    generator = writer.generator(language)
    return join_sentences(best for best, *_ in generator.generate(windows(texts, generator, language), language, False))


def faithfulness(written: Sequence[Written], writer: Writer, judged: int, seed: int) -> Figures:
    """With `judged`, also the share of that many sentences that their sources entail, beside two baselines."""
    claims = {"Abstractive": [_claim(each.segment, s.text, s.sources) for each in written for s in each.sentences]}
    if judged:
        briefs = [(each.segment, brief) for each in written for brief in each.job.briefs]
        stock = writer.stock()
        with passing_cache():
            claims["Stock model, unguarded"] = [
                _claim(segment, text, [id for passage in brief for id in passage.sources])
                for segment, brief in track(_sample(briefs, judged, seed), "Stock model")
                for text in split(unguarded(stock, [passage.text for passage in brief]))
            ]
        claims["References"] = [
            _nearest(each.segment, text) for each in written for text in split(each.segment.reference)
        ]
    rows: dict[str, dict[str, Figure]] = {}
    for name, made in claims.items():
        invented = sum(bool(invented_names(c.text, [unspelt(u.text) for u in c.segment.utterances])) for c in made)
        rows[name] = {"Sentences": len(made), "With a new name or number": invented}
        if judged and made:
            sample = _sample(made, judged, seed)
            rows[name] |= {
                "Judged": len(sample),
                "Entailed": fmean(map(_is_entailed, track(sample, f"Judging: {name}"))),
            }
    rows["Abstractive"]["Segments falling back"] = fmean(not each.sentences for each in written)
    note = f"A reference's sources are the {EVIDENCE} utterances that share most of its words." if judged else ""
    return Figures("grounding", "Grounding", rows, note=note)


def _sample(items: Sequence[Any], count: int, seed: int) -> list[Any]:
    return random.Random(seed).sample(items, min(count, len(items)))


def _claim(segment: Summarised, text: str, ids: Sequence[int]) -> Claim:
    return Claim(text, [read(said.text).spoken for said in segment.utterances if said.id in ids], segment)


def _nearest(segment: Summarised, text: str) -> Claim:
    terms = read(text).terms
    nearest = sorted(segment.utterances, key=lambda said: -len(read(said.text).terms & terms))[:EVIDENCE]
    return _claim(segment, text, [said.id or 0 for said in nearest])


@cache
def _judge() -> tuple[Any, Any]:
    from streams.text.device import DEVICE

    transformers, folder = quiet_transformers(), fetch(JUDGE)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True)
    return transformers.AutoTokenizer.from_pretrained(folder), model.to(DEVICE).eval().requires_grad_(False)


def _is_entailed(claim: Claim) -> bool:
    from streams.text.device import half_precision

    tokenizer, model = _judge()
    pair = tokenizer(" ".join(claim.sources), claim.text, truncation=True, return_tensors="pt").to(model.device)
    with half_precision():
        return bool(model.config.id2label[int(model(**pair).logits.argmax())] == "entailment")
