"""Training a meeting model: what matters from `important`, and where topics start from `topic`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import log, nan
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import expit

from streams.corpus import Recording
from streams.errors import CorpusError
from streams.progress import track
from summarizer import boundaries, importance
from summarizer.digest import Judge
from summarizer.meeting import Model
from summarizer.metrics import true_starts
from summarizer.model import load_model
from summarizer.reading import Reading
from summarizer.training.forest import Run, fit_forest, fit_wording, general_words, stack
from summarizer.training.svm import train_svm
from summarizer.training.transcripts import Transcript, in_sentences

FEWEST_ANSWERS = 10
FEWEST_BOUNDARIES = 20
KEPT_NEGATIVES = 0.3


def train(recordings: Iterable[Recording], method: str = "forest", seed: int = 0) -> Model:
    """What the recordings cannot teach is taken from the shipped model. `method` is `forest` or `svm`."""
    recordings = list(recordings)
    judge = train_judge(recordings, method, seed) if any(map(Recording.importance, recordings)) else None
    scorer = train_boundaries(recordings, seed) if sum(map(_topic_changes, recordings)) >= FEWEST_BOUNDARIES else None
    if judge is None and scorer is None:
        raise CorpusError(
            f"Training needs utterances with `important`, or at least {FEWEST_BOUNDARIES} changes of `topic`."
        )
    return Model(judge or load_model().judge, scorer or load_model().boundaries)


def _topic_changes(recording: Recording) -> int:
    return sum(true_starts(recording))


def _general(transcripts: Sequence[Transcript]) -> frozenset[str]:
    """Takes each folder, with its splits, for a corpus that has subjects of its own."""
    corpora: dict[Path, list[Reading]] = defaultdict(list)
    for transcript in transcripts:
        folder = transcript.recording.path.resolve().parent
        corpora[folder.parent if folder.name in ("train", "dev", "test") else folder] += transcript.readings
    return general_words(list(corpora.values()))


def train_judge(recordings: Sequence[Recording], method: str, seed: int) -> Judge:
    answers = [answer for recording in recordings for answer in recording.importance().values()]
    if min(answers.count(True), answers.count(False)) < FEWEST_ANSWERS:
        raise CorpusError(
            f"Training needs at least {FEWEST_ANSWERS} utterances with `important: true` and as many with false; "
            f"the corpus has {answers.count(True)} and {answers.count(False)}."
        )
    annotated = [recording for recording in recordings if recording.importance()]
    if method == "svm":
        return train_svm(map(Transcript.of, track(annotated, "Reading meetings")), seed)
    transcripts = [Transcript.of(recording) for recording in track(recordings, "Reading meetings")]
    general = _general(transcripts)
    transcripts += [Transcript.of(in_sentences(recording)) for recording in track(annotated, "Reading whole sentences")]
    runs = []
    for transcript in track(transcripts, "Importance features"):
        if truth := transcript.recording.importance():
            for digest in transcript.segments:
                right = np.array([truth.get(remark.id, nan) for remark in digest.remarks], dtype=np.float64)
                readings = transcript.readings[digest.remarks[0].number - 1 : digest.remarks[-1].number]
                runs.append(Run(transcript.recording.name, readings, importance.features(digest.remarks), right))
    wording, scores = fit_wording(runs, general, 0.05, seed)
    rows, right = stack(runs, scores, importance.wording_features, seed)
    forest = fit_forest(rows, right, seed, trees=250, rate=0.06, smallest_leaf=80)
    # For calibrated probabilities, F1 peaks where the threshold is half of it.
    chances = np.sort(expit(forest.logits(rows[:: max(len(rows) // 30_000, 1)])))[::-1]
    threshold = (chances.cumsum() / (np.arange(1, len(chances) + 1) + chances.sum())).max()
    return importance.Importance(replace(forest, bias=forest.bias - log(threshold / (1 - threshold))), wording)


def train_boundaries(recordings: Sequence[Recording], seed: int) -> boundaries.Boundaries:
    transcripts, runs = [], []
    for recording in track(list(filter(_topic_changes, recordings)), "Topic features"):
        transcripts.append(transcript := Transcript.of(recording))
        remarks = [remark for digest in transcript.segments for remark in digest.remarks]
        starts = np.array(true_starts(recording), dtype=np.float64)
        blocks = boundaries.features(remarks, range(len(remarks)))
        runs.append(Run(recording.name, transcript.readings, blocks, maximum_filter1d(starts, boundaries.SPREAD)))
    wording, scores = fit_wording(runs, _general(transcripts), 0.03, seed)
    rows, right = stack(runs, scores, boundaries.wording_features, seed)
    kept = (right == 1) | (np.random.default_rng([seed, 1]).random(len(right)) < KEPT_NEGATIVES)
    forest = fit_forest(rows[kept], right[kept], seed, trees=300, rate=0.035, smallest_leaf=40)
    return boundaries.Boundaries(replace(forest, bias=forest.bias + log(KEPT_NEGATIVES)), wording)
