"""Running an experiment's independent jobs side by side."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from streams.progress import track

T = TypeVar("T")


def run_jobs(work: Callable[..., T], arguments: Sequence[Sequence[Any]], jobs: int, title: str) -> list[T]:
    """`work(*each)` for each, in order, in `jobs` processes of one thread apiece."""
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(min(jobs, len(arguments)), return_as="generator", batch_size=1)(
            delayed(work)(*each) for each in arguments
        )
        return list(track(results, title, len(arguments)))
