"""Merging an adapter into its base encoder, and converting that to int8 ONNX. Runs as a process of its own.

The word embeddings stay outside the graph, in a file that is mapped, so only the rows in use take memory.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from safetensors.numpy import load
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AttentionInterface

from planner.encoder import PIECES
from streams.text.lora import merged
from streams.text.pretrained import load_encoder
from streams.weights import Arrays


class _Pooled(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, embedded: Tensor) -> Any:
        return self.encoder(inputs_embeds=embedded).last_hidden_state.mean(dim=1)


class _TokenByToken(torch.nn.Module):
    """A linear layer that brings each token to one size first.

    Quantisation has one scale for a whole input, and a few tokens are so large that the rest would lose most of their
    bits, which changes the labels of one utterance in twenty.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, tokens: Tensor) -> Tensor:
        is_activated = self.linear.in_features > self.linear.out_features  # Then nothing is far below zero.
        size = (tokens if is_activated else tokens.abs()).amax(dim=-1, keepdim=True).clamp(min=0.1)
        scaled = (tokens * size.reciprocal()) @ self.linear.weight.T * size
        return scaled if self.linear.bias is None else scaled + self.linear.bias


def _attend(_: Any, query: Tensor, key: Tensor, value: Tensor, *__: Any, scaling: float, **___: Any) -> Any:
    """Attention with no mask, in the one spelling that ONNX Runtime fuses: it looks for a division."""
    return ((query @ key.transpose(2, 3) / (1 / scaling)).softmax(dim=-1) @ value).transpose(1, 2), None


def _copy_vocabulary(base: Path, folder: Path) -> list[int] | slice:
    """Returns the embeddings' rows in the order of its ids, since SentencePiece numbers its pieces in its own way."""
    if not (base / PIECES).exists():
        shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")
        return slice(None)
    shutil.copyfile(base / PIECES, folder / PIECES)
    pieces = SentencePieceProcessor(model_proto=(base / PIECES).read_bytes())
    rows = Tokenizer.from_file(str(base / "tokenizer.json")).get_vocab()
    return [rows[pieces.id_to_piece(id)] for id in range(len(pieces))]


def export(base: Path, lora: Arrays, folder: Path) -> None:
    encoder = merged(load_encoder(str(base), attn_implementation="eager"), lora)
    AttentionInterface.register("fusible", _attend)
    encoder.set_attn_implementation("fusible")
    for name, layer in list(encoder.named_modules()):
        if isinstance(layer, torch.nn.Linear) and layer.in_features != layer.out_features:  # The feed-forward ones.
            encoder.set_submodule(name, _TokenByToken(layer))
    embeddings = encoder.get_input_embeddings().weight.detach()
    folder.mkdir()
    np.save(folder / "embeddings.npy", embeddings.half().numpy()[_copy_vocabulary(base, folder)])
    with TemporaryDirectory(dir=folder) as scratch:
        full = Path(scratch) / "full.onnx"
        axes = {"embedded": {1: "tokens"}}
        example = (embeddings[None, :8],)
        torch.onnx.export(
            _Pooled(encoder).eval(), example, full, input_names=["embedded"], dynamic_axes=axes, dynamo=False
        )
        fusions, config = FusionOptions("bert"), encoder.config
        fusions.enable_skip_layer_norm = False
        fused = optimize_model(str(full), "bert", config.num_attention_heads, config.hidden_size, fusions, opt_level=0)
    fused.model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    quantize_dynamic(
        fused.model,
        folder / "encoder.onnx",
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        reduce_range=True,  # Seven-bit weights cannot overflow on processors without VNNI. Eight-bit ones silently do.
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )


if __name__ == "__main__":
    export(Path(sys.argv[1]), load(sys.stdin.buffer.read()), Path(sys.argv[2]))
