"""Training the encoder labeller."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from planner.adapter import BASE
from planner.decision import Decision
from planner.encoder import EncoderLabeller
from planner.fast import context_cues
from planner.features import Cues
from planner.scheme import logit, sigmoid
from planner.training import fast
from planner.training.examples import Example, Outcome, held_out, truth_matrix
from planner.training.finetune import Student
from planner.training.linear import blend, prior_logits

MOST_EPOCHS = 6


def train_labeller(
    examples: Sequence[Example[object]],
    labels: Sequence[str],
    seed: int,
    base: EncoderLabeller | None,
    encoder: str | None,
) -> tuple[EncoderLabeller, Outcome]:
    """The labeller, and its out-of-fold probabilities for every example.

    Two students each learn half of the data and label the other half. Their average then goes on to learn from all
    of it, so the out-of-fold labels cost little time that would not have been spent anyway.
    """
    labelled = [index for index, example in enumerate(examples) if example.truth is not None]
    turns, truth = [example.turn for example in examples], truth_matrix(examples, labels)
    prior = prior_logits(truth[labelled])
    cues = Cues.of(map(context_cues, turns))
    torch.manual_seed(seed)
    if base:
        student = Student.continuing(base.adapter, labels, cues, truth[labelled])
    else:
        student = Student(encoder or BASE, labels, cues, truth[labelled])
    grams, by_grams = fast.train_labeller(examples, labels, seed, base.grams if base else None)

    # More labels take longer to learn; with few, further epochs only learn the annotators' disagreements.
    epochs = min(len(labels) ** 0.5, MOST_EPOCHS)
    start, taught, logits = student.weights(), [], np.zeros(truth.shape)
    for half, (known, unseen) in enumerate(held_out(examples, 2, seed), 1):
        student.set_weights(start)
        student.learn([turns[i] for i in known], truth[known], 0.75 * epochs, seed + half, f"Encoder, half {half} of 2")
        logits[unseen] = student.logits([turns[i] for i in unseen])
        taught.append(student.weights())
    student.set_weights({name: torch.stack([weights[name] for weights in taught]).mean(dim=0) for name in start})
    student.learn([turns[i] for i in labelled], truth[labelled], epochs, seed, "Encoder, all data")

    grams_logits = logit(by_grams.probabilities)
    if base:  # Its calibration rests on more data, and knows the labels that these examples lack.
        mix, bias = (
            np.array([base.encoder_share, base.grams_share]),
            np.pad(base.bias, (0, len(labels) - len(base.bias))),
        )
    else:
        mix, offset = blend([logits[labelled], grams_logits[labelled], prior], truth[labelled])
        bias = mix[2] * prior + offset
    probabilities = sigmoid(mix[0] * logits + mix[1] * grams_logits + bias)
    decision = (base.decision.continued if base else Decision.tuned)(labels, probabilities[labelled], truth[labelled])
    labeller = EncoderLabeller(decision, student.adapter(), grams, float(mix[0]), float(mix[1]), bias)
    return labeller, replace(by_grams, decision=decision, probabilities=probabilities)
