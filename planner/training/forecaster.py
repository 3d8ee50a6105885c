"""Training the forecaster, on the labels that the labeller gives to speech that it has not seen."""

from collections.abc import Sequence

import numpy as np

from planner.cues import HABITS, outlook
from planner.decision import Decision
from planner.features import Cues, Features
from planner.forecaster import LinearForecaster
from planner.grams import Vocabulary
from planner.linear import Linear
from planner.scheme import sigmoid
from planner.training.examples import Example, Outcome, Script, gather, held_out, truth_matrix
from planner.training.joint import Freedom, Problem, sharing
from planner.training.linear import prior_logits, sparse_rows, with_bias
from streams.corpus import Recording
from streams.progress import track

MOST_GRAMS = 4_000


GRID = (Freedom(0.25, 0.15), Freedom(0.4, 0.2), Freedom(0.6, 0.7))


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
    problem = Problem(
        rows=with_bias(sparse_rows((features.vector(o.text, o.cues) for o in outlooks), len(features))),
        habits=np.array([o.habits for o in outlooks]),
        truth=truth_matrix(examples, labels),
        start=(weights, habit_weights),
        sharing=sharing(labels),
        grams=len(features.vocabulary.terms),
    )

    best, logits = problem.best(GRID, track(list(held_out(examples, 4, seed)), "Forecaster"))
    decision = Decision.tuned(labels, sigmoid(logits), problem.truth)

    weights, habit_weights = problem.solve(best)
    usual = np.asarray(problem.rows.mean(axis=0)).ravel()[:-1]
    linear = Linear.rounded(features, weights[:-1], weights[-1])
    forecaster = LinearForecaster(decision, linear, shares, habit_weights, usual, problem.habits.mean(axis=0))
    return forecaster, Outcome(examples, decision, sigmoid(logits))
