"""Cross-validation folds that never split a group, such as a session."""

import random
from collections.abc import Hashable, Iterator, Sequence


def folds(groups: Sequence[Hashable], count: int, seed: int = 0) -> Iterator[tuple[list[int], list[int]]]:
    """The training and held-out indexes of each fold, given each item's group. Fewer groups give fewer folds."""
    distinct = list(dict.fromkeys(groups))
    random.Random(seed).shuffle(distinct)
    fold_of = {group: index % count for index, group in enumerate(distinct)}
    for fold in range(min(count, len(distinct))):
        yield (
            [index for index, group in enumerate(groups) if fold_of[group] != fold],
            [index for index, group in enumerate(groups) if fold_of[group] == fold],
        )
