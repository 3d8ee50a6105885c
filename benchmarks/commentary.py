"""Labels and plans through the Python API."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import planner
from benchmarks.figures import faster, heading, in_turns, seconds
from benchmarks.load import Sample
from planner.adapter import Adapter
from planner.bilstm import NEXT, TEXT, Bilstm, Network, words
from planner.commentary import Model
from planner.encoder import EncoderLabeller, Runtime
from planner.metrics import score
from planner.scheme import content_of
from streams.corpus import Recording
from streams.messages import Result
from streams.text.lora import merged
from streams.text.pretrained import load_encoder, load_tokenizer


class _Eager(Runtime):
    """The same weights in full precision, under `transformers` with its default threads."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter, self._encode = adapter, load_tokenizer(adapter.base)
        self._encoder = merged(load_encoder(adapter.base), adapter.lora).eval()

    @torch.inference_mode()
    def _pooled(self, ids: list[int], context: NDArray[np.float32]) -> Any:
        embedded = self._encoder.get_input_embeddings()(torch.tensor([ids])) + torch.from_numpy(context)
        return self._encoder(inputs_embeds=embedded).last_hidden_state[0].mean(dim=0).numpy()


def _under_transformers(model: Model) -> Model:
    assert isinstance(model.labeller, EncoderLabeller)
    labeller = replace(model.labeller)
    vars(labeller)["runtime"] = _Eager(labeller.adapter)
    return replace(model, labeller=labeller)


def _two_bilstms(like: Model, sample: Sample) -> Model:
    """The paper's sizes. Their weights make no difference to their speed, so they are random."""
    decision = like.labeller.decision
    texts = (said.text for recording in sample.recordings for said in recording.utterances().values())
    vocabulary = sorted({word for text in texts for word in words(text)})
    now, following = (Bilstm(decision, Network(inputs, vocabulary, decision.labels).eval()) for inputs in (TEXT, NEXT))
    return Model(now, following)


def _play(model: Model, sample: Sample) -> list[list[Result]]:
    return [planner.open_session(model=model).run(recording.messages()) for recording in sample.recordings]


def _contents(recording: Recording) -> set[str]:
    return {content_of(label) for labels in recording.labels().values() for label in labels}


def _milliseconds(model: Model, sample: Sample) -> float:
    return 1000 * seconds(lambda: _play(model, sample)) / sample.size


def _compare(ours: Model, baseline: Model, sample: Sample, rounds: int) -> None:
    times = in_turns(partial(_milliseconds, ours, sample), partial(_milliseconds, baseline, sample), rounds=rounds)
    faster(sample.title, times[0], times[1], "ms an utterance")


def measure(samples: Sequence[Sample]) -> None:
    heading("Label and plan in process, racing-fast, against the paper's two BiLSTMs in eager PyTorch")
    fast = planner.load_model("racing-fast")
    for sample in samples:
        _compare(fast, _two_bilstms(fast, sample), sample, rounds=5)

    heading("Label and plan in process, racing, against the same weights under transformers")
    racing = planner.load_model("racing", fall_back=False)
    eager = _under_transformers(racing)
    for sample in samples:
        _compare(racing, eager, sample, rounds=2)
    known = set(map(content_of, racing.labeller.decision.labels))
    labelled = Sample("", [each for sample in samples for each in sample.recordings if known & _contents(each)])
    ours, theirs = (score(zip(labelled.recordings, _play(m, labelled), strict=True)).labels for m in (racing, eager))
    if ours.cases:
        print(f"  Label F1 on {ours.cases:,} utterances: {ours.f1:.3f} against {theirs.f1:.3f}")
