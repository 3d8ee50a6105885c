"""Recorded streams."""

from streams.corpus.reader import read_corpus
from streams.corpus.recording import Line, Recording

__all__ = ["Line", "Recording", "read_corpus"]
