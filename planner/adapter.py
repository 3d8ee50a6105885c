"""What fine-tuning adds to a pretrained encoder: LoRA matrices, embeddings for the context cues, and a head."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from planner.fast import context_cues
from planner.features import Cues
from planner.grams import normalise
from planner.memory import Turn
from streams.text.pretrained import Encode
from streams.weights import Arrays, nest, unnest

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WINDOW = 96
"""The most tokens that the encoder reads at once."""
MOST_WINDOWS = 12


@dataclass(frozen=True)
class Adapter:
    base: str
    lora: Arrays
    cues: Cues
    cue_embeddings: NDArray[np.float32]
    head: NDArray[np.float32]
    bias: NDArray[np.float32]

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"cue_embeddings": self.cue_embeddings, "head": self.head, "bias": self.bias}
        return {"base": self.base, "cues": self.cues.names}, arrays | nest("lora", self.lora)

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        lora, cues = unnest("lora", arrays), Cues(description["cues"])
        return cls(description["base"], lora, cues, arrays["cue_embeddings"], arrays["head"], arrays["bias"])


def cue_row(cues: Cues, turn: Turn) -> NDArray[np.float32]:
    row = np.zeros(len(cues.names), dtype=np.float32)
    columns, values = cues.vector(context_cues(turn))
    row[columns] = values
    return row


def windows(encode: Encode, text: str) -> list[list[int]]:
    """A text's token ids, in even pieces that each fit the encoder. Of a very long turn, a spread of them."""
    first, *ids, last = encode(normalise(text))
    count = -(-len(ids) // (WINDOW - 2)) or 1
    picks = range(count) if count <= MOST_WINDOWS else np.linspace(0, count - 1, MOST_WINDOWS, dtype=int).tolist()
    return [[first, *ids[len(ids) * pick // count : len(ids) * (pick + 1) // count], last] for pick in picks]
