"""Abstractive summaries: a generator writes, and only what the segment supports is published."""
