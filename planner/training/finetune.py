"""Fine-tuning a pretrained encoder with LoRA."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from planner.adapter import Adapter, cue_row, windows
from planner.features import Cues
from planner.memory import Turn
from planner.scheme import Vector, halves
from planner.training.linear import prior_logits
from planner.training.noise import spoil
from streams.progress import track
from streams.text.device import DEVICE, half_precision
from streams.text.lora import lora_of, set_lora, warm_up_then_decay, with_lora
from streams.text.pretrained import load_encoder, load_tokenizer, portable_name

RANK, BATCH = 16, 16
RATE, HEAD_RATE = 1.2e-3, 3e-3
CONTINUING = 0.1
"""The share of those rates at which a trained adapter goes on learning, so that it keeps what it knows."""
NOISY_SHARE = 0.3
FEWEST_STEPS = 60


class Student(nn.Module):
    """An encoder that is being taught a label scheme. A label's logit is its own plus its target's and content's."""

    def __init__(self, base: str, labels: Sequence[str], cues: Cues, truth: NDArray[np.bool_]) -> None:
        super().__init__()
        self.base, self.cues, self.pace = portable_name(base), cues, 1.0
        self.encode = load_tokenizer(base)
        encoder = load_encoder(base, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        self.encoder: Any = with_lora(encoder, RANK)
        shared, width = halves(labels), encoder.config.hidden_size
        self.shared = torch.tensor(shared, dtype=torch.float32, device=DEVICE)
        self.cue_embeddings = nn.Parameter(torch.zeros(len(cues.names), width))
        self.head = nn.Parameter(torch.zeros(width, len(labels) + len(shared)))
        self.bias = nn.Parameter(torch.tensor(prior_logits(truth), dtype=torch.float32))
        self.halves_bias = nn.Parameter(torch.tensor(prior_logits(truth @ shared.T > 0), dtype=torch.float32))
        self.to(DEVICE)

    @classmethod
    def continuing(cls, adapter: Adapter, labels: Sequence[str], cues: Cues, truth: NDArray[np.bool_]) -> Self:
        """A student that starts as the adapter, whose labels come first in `labels`."""
        student = cls(adapter.base, labels, adapter.cues.extended(cues), truth)
        student.pace = CONTINUING
        set_lora(student.encoder, adapter.lora)
        weights = student.weights()
        weights["cue_embeddings"][: len(adapter.cues.names)] = torch.tensor(adapter.cue_embeddings)
        weights["head"][:, : len(adapter.bias)] = torch.tensor(adapter.head)
        weights["bias"][: len(adapter.bias)] = torch.tensor(adapter.bias)
        student.set_weights(weights)
        return student

    def adapter(self) -> Adapter:
        weights = {name: weight.numpy() for name, weight in self.weights().items()}
        own, of_halves = np.split(weights["head"], [len(self.bias)], axis=1)
        head = own + of_halves @ self.shared.cpu().numpy()
        return Adapter(self.base, lora_of(self.encoder), self.cues, weights["cue_embeddings"], head, weights["bias"])

    def _trainable(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def weights(self) -> dict[str, Tensor]:
        """A copy of all that training changes."""
        return {name: weight.detach().cpu().clone() for name, weight in self._trainable().items()}

    def set_weights(self, weights: dict[str, Tensor]) -> None:
        for name, weight in self._trainable().items():
            weight.data.copy_(weights[name])

    def forward(self, ids: Sequence[Sequence[int]], cue_rows: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
        padded = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in ids], batch_first=True, padding_value=-1)
        padded = padded.to(DEVICE)
        mask = padded >= 0
        context = torch.tensor(cue_rows, device=DEVICE) @ self.cue_embeddings
        embedded = self.encoder.get_input_embeddings()(padded.clamp(min=0)) + context[:, None]
        with half_precision():
            states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        outputs = ((states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)) @ self.head
        own, of_halves = outputs.split([len(self.bias), len(self.shared)], dim=1)
        return own + of_halves @ self.shared + self.bias, of_halves + self.halves_bias

    def learn(self, turns: Sequence[Turn], truth: NDArray[np.bool_], epochs: float, seed: int, title: str) -> None:
        chance = random.Random(seed)
        steps = max(round(epochs * len(turns) / BATCH), round(self.pace * FEWEST_STEPS))
        named = self._trainable()
        groups = [
            {"params": [weight for name, weight in named.items() if "lora_" in name], "lr": self.pace * RATE},
            {"params": [self.cue_embeddings], "lr": self.pace * RATE / 2},
            {"params": [self.head, self.bias, self.halves_bias], "lr": self.pace * HEAD_RATE},
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        schedule = warm_up_then_decay(optimizer, steps)
        cue_rows = np.array([cue_row(self.cues, turn) for turn in turns])
        answers = torch.tensor(truth, dtype=torch.float32, device=DEVICE)
        # A continuing model must not unlearn a label just because these examples never call for it.
        taught = answers.amax(dim=0) if self.pace < 1 else None
        batches = self._batches(turns, chance)
        self.train()
        for _ in track(range(steps), title):
            indexes, ids = next(batches)
            known = np.array([chance.random() > 0.15 for _ in indexes])  # Some producers send no race state.
            logits, of_halves = self(ids, cue_rows[indexes] * known[:, None])
            wanted = answers[indexes]
            loss = cross_entropy(logits, wanted, taught, reduction="sum")
            loss += 0.5 * cross_entropy(of_halves, (wanted @ self.shared.T).clamp(max=1), reduction="sum")
            (loss / BATCH).backward()
            nn.utils.clip_grad_norm_(named.values(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()

    def _batches(self, turns: Sequence[Turn], chance: random.Random) -> Iterator[tuple[list[int], list[Sequence[int]]]]:
        """Epoch after epoch of batches, each of similar lengths so that little is spent on padding."""
        while True:
            texts = (spoil(turn.text, chance) if chance.random() < NOISY_SHARE else turn.text for turn in turns)
            ids = [chance.choice(windows(self.encode, text)) for text in texts]
            order = sorted(range(len(ids)), key=lambda index: len(ids[index]) * chance.uniform(0.85, 1.15))
            starts = list(range(0, len(order), BATCH))
            chance.shuffle(starts)
            for start in starts:
                indexes = order[start : start + BATCH]
                yield indexes, [ids[index] for index in indexes]

    @torch.no_grad()
    def logits(self, turns: Sequence[Turn]) -> Vector:
        self.eval()
        pieces = [(index, ids) for index, turn in enumerate(turns) for ids in windows(self.encode, turn.text)]
        pieces.sort(key=lambda piece: len(piece[1]))
        logits = np.full((len(turns), len(self.bias)), -np.inf)
        for start in range(0, len(pieces), 64):
            indexes, ids = zip(*pieces[start : start + 64], strict=True)
            cue_rows = np.array([cue_row(self.cues, turns[index]) for index in indexes])
            np.maximum.at(logits, list(indexes), self(ids, cue_rows)[0].cpu().numpy())
        return logits
