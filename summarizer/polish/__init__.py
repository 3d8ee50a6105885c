"""Spoken fragments to written sentences, only by joining and tidying."""

from summarizer.polish.sentences import Sentence, join_sentences, sentences

__all__ = ["Sentence", "join_sentences", "sentences"]
