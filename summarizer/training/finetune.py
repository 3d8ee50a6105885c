"""Teaching a sequence-to-sequence checkpoint to summarise briefs, with LoRA."""

import random
from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from streams.corpus import Recording
from streams.errors import CorpusError
from streams.progress import track
from streams.text.device import DEVICE, half_precision
from streams.text.language import language_of
from streams.text.lora import lora_of, warm_up_then_decay, with_lora
from streams.text.pretrained import fetch, load_generator, portable_name
from summarizer.abstractive.checkpoint import WINDOW, Checkpoint, Prompter
from summarizer.training.pairs import training_pairs

BASES = {"en": "google/flan-t5-small", "ja": "facebook/mbart-large-50"}
RANK, BATCH, RATE = 12, 12, 1.5e-3
FEWEST = 10


def finetune(recordings: Sequence[Recording], base: str | None = None, epochs: float = 2, seed: int = 0) -> Checkpoint:
    """By default the base is the one for the language of the summaries."""
    pairs = training_pairs(recordings, seed)
    if len(pairs) < FEWEST:
        raise CorpusError(
            f"Fine-tuning needs at least {FEWEST} summary sentences that the speech bears out, in .summaries.json "
            f"files beside the meetings; the corpus gives {len(pairs)}."
        )
    base = portable_name(base or BASES[language_of(" ".join(pair.summary for pair in pairs))])
    prompter, chance = Prompter(fetch(base)), random.Random(seed)
    coded = [
        (prompter.source(p.speech, language_of(p.summary)), prompter.target(p.summary, language_of(p.summary)))
        for p in pairs
    ]
    coded = sorted((pair for pair in coded if max(map(len, pair)) <= WINDOW), key=lambda pair: len(pair[0]))
    batches = [coded[start : start + BATCH] for start in range(0, len(coded), BATCH)]
    order = [batch for _ in range(int(epochs) + 1) for batch in chance.sample(batches, len(batches))]
    order = order[: max(round(epochs * len(batches)), 1)]

    torch.manual_seed(seed)
    model = with_lora(load_generator(base), RANK).to(DEVICE).eval()  # No dropout: it is slow, and the adapter is small.
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=RATE, fused=True)
    schedule = warm_up_then_decay(optimizer, len(order))
    for batch in track(order, "Fine-tuning"):
        source, target = (
            pad_sequence(list(map(torch.tensor, side)), True, -100).to(DEVICE) for side in zip(*batch, strict=True)
        )
        with half_precision():
            model(
                input_ids=source.clamp(min=0), attention_mask=source >= 0, labels=target, use_cache=False
            ).loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return Checkpoint(base, lora_of(model))
