"""Timing, and the printing of each figure beside its baseline."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import quantiles
from typing import Any, TypeVar

T = TypeVar("T")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_seconds(*command: object) -> float:
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True))


def in_turns(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """The least that each measure gives. They take turns, so that a slow spell of the machine falls on all."""
    return [min(times) for times in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)]


def apart(work: Callable[..., T], *arguments: Any) -> T:
    """Runs in a new process, where no cache holds anything of an earlier measurement."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def faster(title: str, ours: float, baseline: float, unit: str) -> None:
    _row(title, baseline / ours, "as fast", ours, baseline, unit)


def compared(title: str, ours: float, baseline: float, unit: str) -> None:
    _row(title, ours / baseline, "", ours, baseline, unit)


def against_importing_torch(measures: Mapping[str, Callable[[], float]], rounds: int) -> None:
    importing = partial(command_seconds, sys.executable, "-c", "import torch")
    baseline, *times = in_turns(importing, *measures.values(), rounds=rounds)
    for title, ours in zip(measures, times, strict=True):
        compared(title, ours, baseline, "s")


def percentiles(
    title: str, ours: Sequence[float], baseline: Sequence[float], percents: Sequence[int] = (50, 99)
) -> None:
    for percent in percents:
        ours_at, baseline_at = (quantiles(times, n=100, method="inclusive")[percent - 1] for times in (ours, baseline))
        compared(f"{title}, p{percent}", ours_at, baseline_at, "ms")


def _row(title: str, ratio: float, sense: str, ours: float, baseline: float, unit: str) -> None:
    amounts = (f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}" for amount in (ours, baseline))
    print(f"  {title:<58} x{ratio:<6.2f}{sense:<8} {' against '.join(amounts)} {unit}".rstrip(), flush=True)
