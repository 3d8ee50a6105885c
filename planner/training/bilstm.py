"""Training the model of Ueda et al., as they did."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import count

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from planner.bilstm import NEXT, TEXT, Bilstm, Case, Inputs, Network, current_case, next_case, words
from planner.decision import Decision
from planner.training.examples import Outcome, Script, gather, held_out, truth_matrix
from streams.corpus import Recording
from streams.progress import track
from streams.text.device import DEVICE

RATE, BATCH, PATIENCE = 1e-3, 64, 20
MOST_EPOCHS = 300
"""On data that a network can learn perfectly, the development loss would never stop falling."""


def train_network(
    recordings: Sequence[Recording], labels: Sequence[str], inputs: Inputs, seed: int
) -> tuple[Bilstm, Outcome]:
    """A network, with the true labels as its history, and its output for the quarter kept as the development set."""
    scripts = [Script.of_truth(labels, recording) for recording in recordings]
    examples = [e for e in gather(recordings, scripts, next_case) if e.truth is not None and (inputs.text or e.seen)]
    cases: list[Case] = [current_case(e.turn, e.earlier) if inputs.text else e.seen[-1] for e in examples]
    learning, development = next(held_out(examples, 4, seed))
    texts = [cases[i].text for i in learning] + [cases[i].previous_text for i in learning if inputs.previous_text]

    torch.manual_seed(seed)
    network = Network(inputs, sorted({word for text in texts for word in words(text)}), labels).to(DEVICE)
    everything, truth = network.batch(cases), truth_matrix(examples, labels)
    answers = torch.tensor(truth, dtype=torch.float32, device=DEVICE)
    optimizer = torch.optim.Adam(network.parameters(), lr=RATE, fused=True)

    def development_logits() -> torch.Tensor:
        with torch.no_grad():
            return torch.cat([network.eval()(everything.rows(rows)) for rows in torch.tensor(development).split(512)])

    best_loss, best_epoch, best_weights = np.inf, 0, network.state_dict()
    for epoch in track(count(), "BiLSTM epochs"):
        network.train()
        for rows in torch.tensor(learning)[torch.randperm(len(learning))].split(BATCH):
            cross_entropy(network(everything.rows(rows)), answers[rows]).backward()
            optimizer.step()
            optimizer.zero_grad()
        loss = cross_entropy(development_logits(), answers[development]).item()
        if loss < best_loss:
            best_loss, best_epoch, best_weights = loss, epoch, deepcopy(network.state_dict())
        if epoch - best_epoch >= PATIENCE or epoch >= MOST_EPOCHS:
            break
    network.load_state_dict(best_weights)
    probabilities = development_logits().sigmoid().double().cpu().numpy()
    decision = Decision.tuned(labels, probabilities, truth[development], at_least=0)
    return Bilstm(decision, network.cpu()), Outcome([examples[i] for i in development], decision, probabilities)


def train_pair(recordings: Sequence[Recording], labels: Sequence[str], seed: int) -> list[tuple[Bilstm, Outcome]]:
    """The paper's best labeller, which reads the text alone, and its forecaster."""
    return [train_network(recordings, labels, inputs, seed) for inputs in (TEXT, NEXT)]
