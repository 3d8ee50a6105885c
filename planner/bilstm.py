"""The model of Ueda et al.: a BiLSTM with structured self-attention, for the current labels or the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from planner.decision import Decision
from planner.memory import EARLIER, Memory, Turn
from planner.race import quarter_of
from planner.scheme import Vector
from streams.text.tokenizer import tokenize
from streams.weights import Arrays

EMBEDDING, HIDDEN, DROPOUT = 300, 64, 0.2
ATTENTION, HOPS = 16, 3
PADDING, UNKNOWN = 0, 1
MOST_WORDS = 400


class Inputs(NamedTuple):
    """Which of the paper's inputs a network has. `context` is the viewpoint, the time and the previous labels."""

    text: bool
    context: bool
    previous_text: bool


TEXT = Inputs(True, False, False)
TEXT_AND_CONTEXT = Inputs(True, True, False)
EVERYTHING = Inputs(True, True, True)
NEXT = Inputs(False, True, True)


class Case(NamedTuple):
    text: str
    previous_text: str
    viewpoint: str | None
    elapsed: float | None
    previous_labels: Sequence[str]


def _case(text: str, viewpoint: str | None, elapsed: float | None, earlier: Sequence[Turn]) -> Case:
    labels = next((turn.labels for turn in reversed(earlier) if turn.in_history), ())
    return Case(text, earlier[-1].text if earlier else "", viewpoint, elapsed, labels)


def current_case(turn: Turn, earlier: Sequence[Turn]) -> Case:
    return _case(turn.text, turn.viewpoint, turn.elapsed, earlier)


def next_case(memory: Memory) -> Case:
    return _case("", memory.race.values.get("viewpoint"), memory.race.values.get("elapsed"), memory.turns[-EARLIER:])


def words(text: str) -> list[str]:
    return [token.surface.lower() for token in tokenize(text)[:MOST_WORDS]]


class Batch(NamedTuple):
    """Word ids, padded, with their lengths; and the three one-hot inputs side by side."""

    text: Tensor
    lengths: Tensor
    previous_text: Tensor
    previous_lengths: Tensor
    context: Tensor

    def rows(self, indexes: Tensor) -> "Batch":
        return Batch(*(part[indexes] for part in self))


class _Reader(nn.Module):
    """A = softmax(W2 tanh(W1 H)) over the BiLSTM's states H; M = A Hᵀ, flattened."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(EMBEDDING, HIDDEN, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(DROPOUT)  # nn.LSTM's own acts only between layers, and there is one.
        self.w1 = nn.Linear(2 * HIDDEN, ATTENTION, bias=False)
        self.w2 = nn.Linear(ATTENTION, HOPS, bias=False)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        states = self.dropout(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])
        padding = (torch.arange(states.shape[1]) >= lengths[:, None]).to(states.device)
        attention = self.w2(torch.tanh(self.w1(states))).masked_fill(padding[..., None], -torch.inf).softmax(dim=1)
        flat: Tensor = (attention.transpose(1, 2) @ states).flatten(1)
        return flat


class Network(nn.Module):
    def __init__(self, inputs: Inputs, vocabulary: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__()
        self.inputs, self.vocabulary, self.labels = inputs, list(vocabulary), list(labels)
        self._ids = {word: id for id, word in enumerate(vocabulary, UNKNOWN + 1)}
        self.embedding = nn.Embedding(len(vocabulary) + 2, EMBEDDING, padding_idx=PADDING)
        self.embedding.weight.data[: UNKNOWN + 1] = 0
        self.readers = nn.ModuleList(_Reader() for _ in range(inputs.text + inputs.previous_text))
        self._one_hot_sizes = [2, 4, len(labels)]
        self.context = nn.ModuleList(map(nn.Linear, self._one_hot_sizes, [2, 2, 4]) if inputs.context else [])
        self.output = nn.Linear(len(self.readers) * 2 * HIDDEN * HOPS + 8 * inputs.context, len(labels))

    def batch(self, cases: Sequence[Case]) -> Batch:
        def padded(texts: Sequence[str], used: bool) -> tuple[Tensor, Tensor]:
            ids = [
                [self._ids.get(word, UNKNOWN) for word in words(text if used else "")] or [PADDING] for text in texts
            ]
            return pad_sequence([torch.tensor(row) for row in ids], batch_first=True), torch.tensor(list(map(len, ids)))

        one_hots = [
            [case.viewpoint == viewpoint for viewpoint in ("aerial", "driver")]
            + [quarter_of(case.elapsed) == quarter for quarter in range(4)]
            + [label in case.previous_labels for label in self.labels]
            for case in cases
        ]
        return Batch(
            *padded([case.text for case in cases], self.inputs.text),
            *padded([case.previous_text for case in cases], self.inputs.previous_text),
            torch.tensor(one_hots, dtype=torch.float32),
        )

    def forward(self, batch: Batch) -> Tensor:
        device = self.output.weight.device
        texts = [(batch.text, batch.lengths)] * self.inputs.text
        texts += [(batch.previous_text, batch.previous_lengths)] * self.inputs.previous_text
        parts = [
            reader(self.embedding(ids[:, : int(lengths.max())].to(device)), lengths)
            for reader, (ids, lengths) in zip(self.readers, texts, strict=True)
        ]
        one_hots = batch.context.to(device).split(self._one_hot_sizes, dim=1)
        parts += [layer(one_hot) for layer, one_hot in zip(self.context, one_hots, strict=False)]
        logits: Tensor = self.output(torch.cat(parts, dim=1))
        return logits

    @torch.inference_mode()
    def probabilities(self, cases: Sequence[Case]) -> Vector:
        return np.asarray(self(self.batch(cases)).sigmoid().cpu(), dtype=np.float64)


@dataclass(frozen=True)
class Bilstm:
    """A labeller or a forecaster, by its network's inputs."""

    decision: Decision
    network: Network

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        return np.asarray(self.network.probabilities([current_case(turn, earlier)])[0])

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        return self.network.probabilities([next_case(memory)])[0], ()

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        network = self.network
        description = {"decision": vars(self.decision), "inputs": network.inputs, "vocabulary": network.vocabulary}
        return description, {name: weights.numpy() for name, weights in network.state_dict().items()}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        decision = Decision(**description["decision"])
        network = Network(Inputs(*description["inputs"]), description["vocabulary"], decision.labels)
        network.load_state_dict({name: torch.tensor(weights) for name, weights in arrays.items()})
        return cls(decision, network.eval())
