"""Sharing the machine's cores."""

import os
from contextlib import suppress


def usable_cores() -> int:
    """Those that this process may run on, or fewer if `OMP_NUM_THREADS` says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(wanted) or cores) if wanted.isdecimal() else cores


def give_way() -> None:
    """From now on, this process and those that it starts run only when nothing else wants to."""
    if hasattr(os, "nice"):
        os.nice(19)
    if hasattr(os, "SCHED_IDLE"):  # A nice process may still finish its turn, which outlasts a label.
        with suppress(OSError):  # Some sandboxes allow no other policy.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
