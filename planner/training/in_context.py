"""Finding out whether earlier turns help the labeller, and by how much."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planner.commentary import Labeller
from planner.decision import Decision
from planner.in_context import InContext, evidence
from planner.scheme import logit, sigmoid
from planner.training.examples import Outcome, gather, truth_matrix
from planner.training.linear import blend, log_loss, prior_logits
from streams.corpus import Recording

WORTHWHILE = 0.03
"""The share of held-out loss that context must save, since it lets one wrong label spread."""


def put_in_context(labeller: Labeller, alone: Outcome, recordings: Sequence[Recording]) -> tuple[Labeller, Outcome]:
    """The labeller and its out-of-fold outcome: in context if that pays, otherwise as they are."""
    labels, scripts = alone.decision.labels, alone.scripts(len(recordings))
    labelled = [index for index, example in enumerate(alone.examples) if example.truth is not None]
    truth = truth_matrix(alone.examples, labels)[labelled]
    shares = sigmoid(prior_logits(truth))
    examples = gather(recordings, scripts, lambda _: None)
    for _ in range(2):  # Live, the earlier turns' scores are themselves in context; the second pass learns from those.
        rows = [
            evidence(alone.probabilities[i], examples[i].turn, examples[i].earlier, labels, shares) for i in labelled
        ]
        wrapper = InContext(alone.decision, labeller, shares, *blend(list(np.swapaxes(rows, 0, 1)), truth))
        examples = gather(recordings, [replace(wrapper, inner=script) for script in scripts], lambda _: None)
    probabilities = np.array([example.probabilities for example in examples])
    before, after = (log_loss(logit(each[labelled]), truth) for each in (alone.probabilities, probabilities))
    if after + 2 * len(wrapper.weights) > (1 - WORTHWHILE) * before:  # Each weight would save a little by chance.
        return labeller, alone
    decision = Decision.tuned(labels, probabilities[labelled], truth)
    return replace(wrapper, decision=decision), Outcome(examples, decision, probabilities)
