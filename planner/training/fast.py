"""Training the fast labeller."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from planner.decision import Decision
from planner.fast import FastLabeller, context_cues
from planner.features import Cues, Features
from planner.grams import Vocabulary
from planner.linear import Linear
from planner.scheme import Vector, halves, sigmoid
from planner.training.examples import Example, Outcome, held_out, truth_matrix
from planner.training.joint import Freedom, Problem, sharing
from planner.training.linear import blend, prior_logits, sparse_rows, with_bias
from streams.progress import track

MOST_GRAMS = 30_000
CONTINUING = (Freedom(0.3, 0.7), Freedom(0.3, 1.5), Freedom(0.5, 3))


def train_labeller(
    examples: Sequence[Example[object]], labels: Sequence[str], seed: int, base: FastLabeller | None = None
) -> tuple[FastLabeller, Outcome]:
    """The labeller, and its out-of-fold probabilities for every example, labelled or not."""
    labelled = [index for index, example in enumerate(examples) if example.truth is not None]
    texts = [example.turn.text for example in examples]
    cues = [context_cues(example.turn) for example in examples]
    features = Features(Vocabulary.of((texts[index] for index in labelled), 2, MOST_GRAMS), Cues.of(cues))
    if base:
        features = base.linear.features.extended(features)
    rows = with_bias(sparse_rows(map(features.vector, texts, cues), len(features)))
    truth, shared = truth_matrix(examples, labels), halves(labels)

    prior = prior_logits(truth[labelled])
    folds = track(list(held_out(examples, 5, seed)), "Character n-grams")
    if base:
        start = base.linear.carried(features, prior), np.zeros((0, len(labels)))
        grams = len(features.vocabulary.terms)
        problem = Problem(rows, np.zeros((len(truth), 0, len(labels))), truth, start, sharing(labels), grams)
        freedom, logits = problem.best(CONTINUING, folds)
        weights, _ = problem.part(labelled).solve(freedom)
        decision = base.decision.continued(labels, sigmoid(logits[labelled]), truth[labelled])
        labeller = FastLabeller(decision, Linear.rounded(features, weights[:-1], weights[-1]))
        return labeller, Outcome(examples, decision, sigmoid(logits))

    # Each part is a matrix of weights, so their calibrated blend is one too.
    given = np.vstack([np.zeros((len(features), len(labels))), prior])
    scores = [rows @ given, np.zeros(truth.shape), np.zeros(truth.shape)]
    for known, unseen in folds:
        for score, part in zip(scores[1:], _fit(rows[known], truth[known], shared, seed), strict=True):
            score[unseen] = rows[unseen] @ part
    mix, offset = blend([score[labelled] for score in scores], truth[labelled])
    probabilities = sigmoid(np.tensordot(mix, scores, 1) + offset)
    decision = Decision.tuned(labels, probabilities[labelled], truth[labelled])

    weights = np.tensordot(mix, [given, *_fit(rows[labelled], truth[labelled], shared, seed)], 1)
    labeller = FastLabeller(decision, Linear.rounded(features, weights[:-1], weights[-1] + offset))
    return labeller, Outcome(examples, decision, probabilities)


def _fit(rows: sparse.csr_matrix, truth: NDArray[np.bool_], shared: Vector, seed: int) -> tuple[Vector, Vector]:
    """For each label: the weights of its own classifier, and the sum of its target's and its content's."""
    columns = np.hstack([truth, truth @ shared.T > 0])
    weights = np.zeros((rows.shape[1], columns.shape[1]))
    for index, column in enumerate(columns.T):
        if column.all() or not column.any():
            weights[-1, index] = 1 if column.any() else -1
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm = LinearSVC(C=0.4, class_weight="balanced", fit_intercept=False, dual=True, tol=0.01, random_state=seed)
            weights[:, index] = svm.fit(rows, column).coef_[0]
    return weights[:, : truth.shape[1]], weights[:, truth.shape[1] :] @ shared
