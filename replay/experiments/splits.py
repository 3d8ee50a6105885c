"""What an experiment learns from, and what it is tested on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from streams.corpus import Recording
from streams.corpus.folds import folds
from streams.errors import CorpusError

FEW_MEETINGS = 12


class Split(NamedTuple):
    seed: int
    train: Sequence[Recording]
    test: Sequence[Recording]


@dataclass(frozen=True)
class Protocol:
    """Cross-validation over `corpus` or, given a `test`, one fixed pair. Each seed has its own folds."""

    corpus: Sequence[Recording]
    test: Sequence[Recording] | None = None
    folds: int = 5
    seeds: Sequence[int] = (0,)
    others: Sequence[Recording] = ()

    @classmethod
    def chosen(
        cls, corpus: Sequence[Recording], test: Sequence[Recording] | None, folds: int | None, seeds: Sequence[int]
    ) -> "Protocol":
        """Leaves out any session of the corpus that has the name of a tested one, such as its translation.

        By default there are five folds, except that a few meetings are left out one at a time, as in their paper.
        """
        tested = {recording.name for recording in test or ()}
        corpus = [recording for recording in corpus if recording.name not in tested]
        if not corpus:
            raise CorpusError("Every session to train on has the name of one to test on, so none is left.")
        few_meetings = corpus[0].kind == "meeting" and len(corpus) <= FEW_MEETINGS
        return cls(corpus, test, folds or (FEW_MEETINGS if few_meetings else 5), seeds)

    def needing(self, field: str, has: Callable[[Recording], object], keep_others: bool = False) -> "Protocol":
        """The same protocol over the sessions that have a field. Raises `CorpusError` if none does.

        With `keep_others`, those without it are still there to train on, as unannotated speech.
        """
        others = [recording for recording in self.corpus if keep_others and not has(recording)]
        test = self.test and having(self.test, field, has)
        return replace(self, corpus=having(self.corpus, field, has), test=test, others=others)

    def splits_for(self, trained: Sequence[str]) -> tuple[list[Split], str]:
        """The splits, and a sentence about them. With no method to train there is no need for folds."""
        if not trained and self.test is None:
            return [Split(0, self.corpus, self.corpus)], "Baselines are fitted to the measured sessions themselves."
        return [split._replace(train=[*split.train, *self.others]) for split in self._splits()], str(self)

    def _splits(self) -> list[Split]:
        if self.test is not None:
            return [Split(seed, self.corpus, self.test) for seed in self.seeds]
        names = [recording.name for recording in self.corpus]  # So a meeting and its translation stay together.
        if len(set(names)) < 2:
            raise CorpusError("Folds by session need at least two sessions: add more, or name a --test corpus.")
        return [
            Split(seed, [self.corpus[i] for i in known], [self.corpus[i] for i in unseen])
            for seed in self.seeds
            for known, unseen in folds(names, self.folds, seed)
        ]

    def __str__(self) -> str:
        seeds = f"{len(self.seeds)} seed{'s' * (len(self.seeds) > 1)}"
        sessions = len({recording.name for recording in self.corpus})
        if self.test is not None:
            return f"Trained on {len(self.corpus)} sessions and tested on {len(self.test)} others, {seeds}."
        if self.folds >= sessions:
            return f"Each of {sessions} sessions left out in turn, {seeds}."
        return f"{self.folds} folds of whole sessions, from {sessions}, {seeds}."


def having(
    recordings: Sequence[Recording], field: str, has: Callable[[Recording], object], where: str = ""
) -> list[Recording]:
    if kept := [recording for recording in recordings if has(recording)]:
        return kept
    raise CorpusError(f"This experiment needs `{field}`{where}, which nothing in {recordings[0].path.parent} has.")
