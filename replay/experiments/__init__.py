"""Experiments: the two papers' tables, with our own methods beside theirs. Each returns a `Report`."""
