"""Making a model from labelled recordings."""

from planner.training.pipeline import Trained, train

__all__ = ["Trained", "train"]
