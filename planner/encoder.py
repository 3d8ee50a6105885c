"""The encoder labeller: a fine-tuned transformer, quantised on ONNX Runtime, blended with the n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from safetensors.numpy import save

from planner.adapter import Adapter, cue_row, windows
from planner.decision import Decision
from planner.fast import FastLabeller
from planner.memory import Turn
from planner.parts import dump_parts, load_part
from planner.scheme import Vector, sigmoid
from streams.text.pretrained import converted, load_tokenizer
from streams.weights import Arrays, nest, unnest

CONVERSION = 1
"""Raised whenever `planner.export` writes something else, so that cached conversions are made again."""


class Runtime:
    """An adapter merged into its base, ready to run. The first use downloads the base and converts it."""

    def __init__(self, adapter: Adapter) -> None:
        import onnxruntime

        folder = converted("planner.export", CONVERSION, adapter.base, save(adapter.lora))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._graph = onnxruntime.InferenceSession(folder / "encoder.onnx", options, ["CPUExecutionProvider"])
        self._embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self._tokenizer = load_tokenizer(folder)
        self._adapter = adapter

    def logits(self, turn: Turn) -> Vector:
        """One window at a time: dynamic quantisation would make an output depend on the rest of its batch."""
        adapter = self._adapter
        context = cue_row(adapter.cues, turn) @ adapter.cue_embeddings
        pooled = [
            self._graph.run(None, {"embedded": (self._embeddings[ids] + context)[None]})[0][0]
            for ids in windows(self._tokenizer, turn.text)
        ]
        return np.asarray((np.array(pooled) @ adapter.head + adapter.bias).max(axis=0), dtype=np.float64)


@dataclass(frozen=True)
class EncoderLabeller:
    """A calibrated logit is a share of the encoder's, a share of the n-grams', and a bias."""

    decision: Decision
    adapter: Adapter
    grams: FastLabeller
    encoder_share: float
    grams_share: float
    bias: Vector

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.adapter)

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        return sigmoid(
            self.encoder_share * self.runtime.logits(turn) + self.grams_share * self.grams.logits(turn) + self.bias
        )

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = dump_parts({"grams": self.grams})
        description["adapter"], own = self.adapter.dump()
        description |= {"decision": vars(self.decision), "shares": [self.encoder_share, self.grams_share]}
        return description, arrays | nest("adapter", own) | {"bias": self.bias}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        adapter = Adapter.load(description["adapter"], unnest("adapter", arrays))
        encoder_share, grams_share = description["shares"]
        grams = load_part("grams", description, arrays)
        labeller = cls(Decision(**description["decision"]), adapter, grams, encoder_share, grams_share, arrays["bias"])
        _ = labeller.runtime  # Fail now, not at the first utterance.
        return labeller
