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
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load

from streams.text.lora import merged
from streams.text.pretrained import load_encoder
from streams.weights import Arrays


class _Pooled(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, embedded: torch.Tensor) -> Any:
        return self.encoder(inputs_embeds=embedded).last_hidden_state.mean(dim=1)


def export(base: Path, lora: Arrays, folder: Path) -> None:
    encoder = merged(load_encoder(str(base), attn_implementation="eager"), lora)
    embeddings = encoder.get_input_embeddings().weight.detach()
    folder.mkdir()
    np.save(folder / "embeddings.npy", embeddings.numpy().astype(np.float16))
    shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")
    with TemporaryDirectory(dir=folder) as scratch:
        full = Path(scratch) / "full.onnx"
        axes = {"embedded": {1: "tokens"}}
        example = (embeddings[None, :8],)
        torch.onnx.export(
            _Pooled(encoder).eval(), example, full, input_names=["embedded"], dynamic_axes=axes, dynamo=False
        )
        # Seven-bit weights cannot overflow on processors without VNNI, where eight-bit ones silently do.
        quantize_dynamic(
            full, folder / "encoder.onnx", op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )


if __name__ == "__main__":
    export(Path(sys.argv[1]), load(sys.stdin.buffer.read()), Path(sys.argv[2]))
