"""Making a model from annotated meetings."""

from summarizer.training.pipeline import train

__all__ = ["train"]
