"""How the three commands start and end."""

import logging
import os
import sys
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streams.errors import Failure
from streams.text.display import printable

if TYPE_CHECKING:
    from streams.corpus import Recording
    from streams.messages import Kind

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


def read_training_corpus(paths: Sequence[Path], kind: "Kind", out: Path) -> "list[Recording]":
    """Fails now, not after the training, if its model could not be saved to `out`."""
    from streams.corpus import read_corpus
    from streams.files import check_apart, check_writable

    check_writable(out)
    recordings = read_corpus(*paths, kind=kind)
    check_apart(out, (recording.path for recording in recordings))
    return recordings


@contextmanager
def sentences() -> Iterator[None]:
    """Ends a command that fails for a reason the user can fix with one sentence and status 1."""
    logging.basicConfig(format="%(message)s")
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (Failure, OSError) as error:
        from streams.process import is_supervised, report_failure

        about_file = isinstance(error, OSError) and error.filename
        sentence = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and about_file else str(error)
        if is_supervised():
            report_failure(sentence)
        else:
            print(f"Error: {printable(sentence)}", file=sys.stderr)
        sys.exit(1)


def run_service(main: Coroutine[Any, Any, None]) -> None:
    """Runs something whose normal end is Ctrl-C or SIGTERM."""
    from streams.tasks import Stopped, run

    with suppress(Stopped):
        run(main)


def run_job(main: Coroutine[Any, Any, None]) -> None:
    """Runs something that a signal leaves unfinished, which its exit status then shows."""
    from streams.tasks import Stopped, run

    try:
        run(main)
    except Stopped as stopped:
        sys.exit(128 + stopped.signum)
