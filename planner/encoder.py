"""The encoder labeller: a fine-tuned transformer, quantised on ONNX Runtime, blended with the n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from planner.adapter import Adapter, cue_row, windows
from planner.decision import Decision
from planner.fast import FastLabeller
from planner.memory import Turn
from planner.parts import dump_parts, load_part
from planner.scheme import Vector, sigmoid
from streams.cores import usable_cores
from streams.text.pretrained import Encode, converted, load_tokenizer
from streams.weights import Arrays, nest, unnest

CONVERSION = 2
"""Raised whenever `planner.export` writes something else, so that cached conversions are made again."""
PIECES = "sentencepiece.bpe.model"
"""XLM-R's vocabulary. SentencePiece loads it in half the time of `tokenizers`, and a fifth of the memory."""


class Runtime:
    """An adapter merged into its base, ready to run. The first use downloads the base and converts it."""

    def __init__(self, adapter: Adapter) -> None:
        import onnxruntime

        folder = converted("planner.export", CONVERSION, adapter.base, save(adapter.lora))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(usable_cores(), 2)
        options.add_session_config_entry("session.force_spinning_stop", "1")  # Or a core stays busy between turns.
        options.log_severity_level = 3
        # That fusion's kernel is slower than the two that it replaces.
        self._graph = onnxruntime.InferenceSession(
            folder / "encoder.onnx", options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self._encode = _load_pieces(folder / PIECES) if (folder / PIECES).exists() else load_tokenizer(folder)
        self._adapter = adapter

    def logits(self, turn: Turn) -> Vector:
        """One window at a time: dynamic quantisation would make an output depend on the rest of its batch."""
        adapter = self._adapter
        context = cue_row(adapter.cues, turn) @ adapter.cue_embeddings
        pooled = [self._pooled(ids, context) for ids in windows(self._encode, turn.text)]
        return np.asarray((np.array(pooled) @ adapter.head + adapter.bias).max(axis=0), dtype=np.float64)

    def _pooled(self, ids: list[int], context: NDArray[np.float32]) -> Any:
        return self._graph.run(None, {"embedded": (self._embeddings[ids] + context)[None]})[0][0]


def _load_pieces(path: Path) -> Encode:
    from sentencepiece import SentencePieceProcessor

    encode: Encode = SentencePieceProcessor(model_proto=path.read_bytes(), add_bos=True, add_eos=True).encode
    return encode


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
