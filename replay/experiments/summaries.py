"""The second experiment of Nakayama et al.: summaries of topic segments."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from replay.experiments.faithfulness import Written, faithfulness, unguarded
from replay.experiments.report import Figure, Figures, Report
from replay.experiments.splits import having
from streams.corpus import Recording
from streams.progress import track
from summarizer.abstractive.briefs import job_for
from summarizer.abstractive.writer import Writer
from summarizer.baselines import lexrank
from summarizer.metrics import ROUGES, rouge
from summarizer.model import load_model
from summarizer.polish import join_sentences
from summarizer.reading import read
from summarizer.references import Summarised, digest_of, summarised


@dataclass(frozen=True)
class Comparison:
    """Segments, with each method's summary of each, and its seconds for all of them."""

    segments: list[Summarised]
    texts: dict[str, list[str]]
    seconds: dict[str, float]
    tables: list[Figures] = field(default_factory=list)

    def report(self) -> Report:
        rows: dict[str, dict[str, Figure]] = {}
        for name, texts in self.texts.items():
            scores = [rouge(segment.reference, text) for segment, text in zip(self.segments, texts, strict=True)]
            rows[name] = {measure: fmean(score[measure] for score in scores) for measure in ROUGES.values()}
            rows[name] |= {
                "Characters": round(fmean(map(len, texts))),
                "ms a segment": 1000 * self.seconds[name] / len(texts),
            }
        rows["References"] = {"Characters": round(fmean(len(segment.reference) for segment in self.segments))}
        meetings = len({segment.meeting for segment in self.segments})
        method = f"Mean ROUGE F over {len(self.segments):,} true segments of {meetings} meetings."
        return Report(method, [Figures("summaries", "Segment summaries", rows, list(ROUGES.values())), *self.tables])


def compare_summaries(
    recordings: Sequence[Recording],
    *,
    model: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    writer: Writer | None = None,
    paper: bool = False,
    entailment: int = 0,
) -> Comparison:
    """`sample` keeps that many segments, drawn at random.

    A `writer` adds our abstractive summaries, and `paper` the paper's two pipelines on the same generator. `entailment`
    is how many sentences of each an NLI model is to judge.
    """
    recordings = having(
        recordings, "segments", lambda recording: any(summarised(recording)), " in a .summaries.json file"
    )
    segments = [segment for recording in recordings for segment in summarised(recording)]
    if sample and sample < len(segments):
        segments = [segments[index] for index in sorted(random.Random(seed).sample(range(len(segments)), sample))]
    comparison = Comparison(segments, {}, {})
    ours, svm = load_model(model), load_model("svm")

    def measure(name: str, summarise: Callable[[Summarised], str]) -> None:
        summarise(segments[0])  # Loads dictionaries and libraries, which is no part of a summary's time.
        read.cache_clear()
        start = time.perf_counter()
        comparison.texts[name] = [summarise(segment) for segment in track(segments, name)]
        comparison.seconds[name] = time.perf_counter() - start

    measure("LexRank", lambda segment: lexrank(utterance.text for utterance in segment.utterances))
    measure("Extractive, SVM", lambda segment: digest_of(segment, svm).extractive().text)
    measure("Extractive", lambda segment: digest_of(segment, ours).extractive().text)
    measure("Polished", lambda segment: digest_of(segment, ours).polished(final=True).text)
    if writer:
        written: list[Written] = []

        def abstractive(segment: Summarised) -> str:
            job = job_for(digest_of(segment, ours))
            written.append(Written(segment, job, writer.sentences(job)))
            return join_sentences(sentence.text for sentence in written[-1].sentences) or job.polished.text

        measure("Abstractive", abstractive)
        comparison.tables.append(faithfulness(written[-len(segments) :], writer, entailment, seed))
    if writer and paper:
        measure(
            "Paper: extract, then generate",
            lambda s: unguarded(writer, [r.reading.text for r in digest_of(s, svm).important]),
        )
        measure(
            "Paper: generate from all", lambda s: unguarded(writer, [read(said.text).text for said in s.utterances])
        )
    return comparison
