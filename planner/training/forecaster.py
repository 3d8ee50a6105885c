"""Training the forecaster, on the labels that the labeller gives to speech that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from planner.cues import HABITS, outlook
from planner.decision import Decision
from planner.features import Cues, Features, Vocabulary
from planner.forecaster import LinearForecaster
from planner.linear import Linear
from planner.scheme import Vector, halves, sigmoid
from planner.training.examples import Example, Outcome, Script, gather, held_out, truth_matrix
from planner.training.linear import log_loss, prior_logits, sparse_rows, with_bias
from streams.corpus import Recording
from streams.progress import track

MOST_GRAMS = 4_000


class Freedom(NamedTuple):
    """How far the weights of cues and of n-grams may stray: the deviations of their Gaussian priors."""

    cues: float
    text: float


GRID = (Freedom(0.25, 0.15), Freedom(0.4, 0.2), Freedom(0.6, 0.7))


@dataclass(frozen=True)
class _Problem:
    """Logistic regression for all labels at once.

    Fitted jointly, which scikit-learn cannot do, because weights are shared: a label's with those of the labels
    that have its target or content, and each habit's across all labels. That is what lets rare labels be forecast.
    """

    rows: sparse.csr_matrix
    habits: Vector
    truth: NDArray[np.bool_]
    start: tuple[Vector, Vector]
    sharing: Vector
    grams: int

    def part(self, indexes: list[int]) -> "_Problem":
        return replace(self, rows=self.rows[indexes], habits=self.habits[indexes], truth=self.truth[indexes])

    def logits(self, weights: Vector, habit_weights: Vector) -> Vector:
        logits: Vector = self.rows @ weights + np.einsum("ihl,hl->il", self.habits, habit_weights)
        return logits

    def solve(self, freedom: Freedom) -> tuple[Vector, Vector]:
        width, labels = self.start[0].shape
        scale = np.where(np.arange(width) < self.grams, freedom.text, freedom.cues)[:, None]
        columns = self.rows.T.tocsr()

        def unpack(x: Vector) -> tuple[Vector, Vector]:
            plain, habit = x[: width * labels].reshape(width, labels), x[width * labels :].reshape(len(HABITS), -1)
            return self.start[0] + scale * plain @ self.sharing, self.start[1] + 0.2 * habit[:, 1:] + habit[:, :1]

        def loss(x: Vector) -> tuple[float, Vector]:
            logits = self.logits(*unpack(x))
            errors = sigmoid(logits) - self.truth
            habit = np.einsum("ihl,il->hl", self.habits, errors)
            slopes = scale * (columns @ errors) @ self.sharing.T, np.c_[habit.sum(axis=1), 0.2 * habit]
            return log_loss(logits, self.truth) + float(x @ x) / 2, np.concatenate(
                [slope.ravel() for slope in slopes]
            ) + x

        zeros = np.zeros(width * labels + len(HABITS) * (labels + 1))
        return unpack(
            optimize.minimize(loss, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 40, "maxcor": 5}).x
        )


def train_forecaster(
    recordings: Sequence[Recording], scripts: Sequence[Script], seed: int, base: LinearForecaster | None = None
) -> tuple[LinearForecaster, Outcome]:
    """The forecaster, and its out-of-fold forecasts. From a `base`, weights move only as far as the data demands."""
    labels = scripts[0].decision.labels
    known = [right for recording in recordings for right in recording.labels().values()]
    prior = prior_logits(np.array([[label in right for label in labels] for right in known]))
    shares = sigmoid(prior) if base is None else np.concatenate((base.shares, sigmoid(prior)[len(base.shares) :]))
    gathered = gather(recordings, scripts, lambda memory: outlook(memory, labels, shares))
    examples: list[Example[object]] = [example for example in gathered if example.truth is not None and example.seen]
    outlooks = [example.seen[-1] for example in gathered if example.truth is not None and example.seen]

    features = Features(Vocabulary.of((o.text for o in outlooks), 5, MOST_GRAMS), Cues.of(o.cues for o in outlooks))
    weights, habit_weights = (
        np.vstack([np.zeros((len(features), len(labels))), prior]),
        np.zeros((len(HABITS), len(labels))),
    )
    if base:
        features = base.linear.features.extended(features)
        weights = base.linear.carried(features, prior)
        habit_weights[:, : len(base.shares)] = base.habit_weights
    shared = 0.7 * halves(labels)
    problem = _Problem(
        rows=with_bias(sparse_rows((features.vector(o.text, o.cues) for o in outlooks), len(features))),
        habits=np.array([o.habits for o in outlooks]),
        truth=truth_matrix(examples, labels),
        start=(weights, habit_weights),
        sharing=np.linalg.cholesky(np.eye(len(labels)) + shared.T @ shared).T.astype(np.float64),
        grams=len(features.vocabulary.terms),
    )

    trials = {freedom: np.zeros(problem.truth.shape) for freedom in GRID}
    for learnt, unseen in track(list(held_out(examples, 4, seed)), "Forecaster"):
        for freedom, logits in trials.items():
            logits[unseen] = problem.part(unseen).logits(*problem.part(learnt).solve(freedom))
    best = min(GRID, key=lambda freedom: log_loss(trials[freedom], problem.truth))
    decision = Decision.tuned(labels, sigmoid(trials[best]), problem.truth)

    weights, habit_weights = problem.solve(best)
    usual = np.asarray(problem.rows.mean(axis=0)).ravel()[:-1]
    linear = Linear.rounded(features, weights[:-1], weights[-1])
    forecaster = LinearForecaster(decision, linear, shares, habit_weights, usual, problem.habits.mean(axis=0))
    return forecaster, Outcome(examples, decision, sigmoid(trials[best]))
