"""A linear model over text and cues, with an output for each label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from planner.features import Features
from planner.scheme import Vector
from streams.weights import Arrays


@dataclass(frozen=True, eq=False)
class Linear:
    features: Features
    weights: Vector
    bias: Vector

    @classmethod
    def rounded(cls, features: Features, weights: Vector, bias: Vector) -> Self:
        """With the half precision of its file, so that saving a model changes no result."""
        return cls(features, weights.astype(np.float16).astype(np.float64), bias)

    @cached_property
    def cue_weights(self) -> Vector:
        return self.weights[len(self.features.vocabulary.terms) :]

    def text_logits(self, text: str) -> Vector:
        rows, values = self.features.vocabulary.vector(text)
        logits: Vector = values.dot(self.weights.take(rows, axis=0))
        return logits

    def cue_logits(self, known: Sequence[tuple[int, float]]) -> Vector:
        """With the bias."""
        rows, values = zip(*known, strict=True) if known else ((), ())
        logits: Vector = np.array(values).dot(self.cue_weights.take(rows, axis=0)) + self.bias
        return logits

    def logits(self, text: str, cues: Mapping[str, float]) -> Vector:
        return self.cue_logits(self.features.cues.known(cues)) + self.text_logits(text)

    def carried(self, wider: Features, prior: Vector) -> Vector:
        """Its weights, then a row for its bias, over more features and labels. A new label starts at its `prior`."""
        bias = np.concatenate((self.bias, prior[len(self.bias) :]))
        return np.vstack([self.features.carry(self.weights, wider, len(prior)), bias])

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        description, arrays = self.features.dump()
        return description, arrays | {"weights": self.weights.astype(np.float16), "bias": self.bias}

    @classmethod
    def load(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        features = Features.load(description, arrays)
        weights = arrays["weights"].astype(np.float64).reshape(len(features), len(arrays["bias"]))
        return cls(features, weights, arrays["bias"])
