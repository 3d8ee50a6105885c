"""What the three commands share: their common options, and how they end."""

import logging
import os
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from streams.errors import Failure
from streams.text.display import printable

F = TypeVar("F", bound=Callable[..., Any])

_MEETING_MODELS = "meeting (the default), svm, or a file from `summarizer train`."
BROKER_VARIABLE = "PLANNER_BROKER"
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


def broker_option(help: str, default: str | None = None) -> Callable[[F], F]:
    return click.option("--broker", metavar="URL", default=default, envvar=BROKER_VARIABLE, show_envvar=True, help=help)


def _default_state() -> Path:
    from platformdirs import user_state_path

    return user_state_path("commentary-planner", appauthor=False)


def client_broker_option(function: F) -> F:
    return broker_option("The service's broker.  [default: 127.0.0.1:1883]", "127.0.0.1")(function)


prefix_option = click.option("--prefix", default="live", show_default=True, help="The first levels of every topic.")
state_option = click.option(
    "--state",
    type=click.Path(path_type=Path),
    metavar="DIR",
    default=_default_state,
    help="The folder for the journals.  [default: the user's state folder]",
)
model_option = click.option(
    "--model", metavar="NAME|PATH", help="racing (the default), racing-fast, or a file from `planner train`."
)
meeting_model_option = click.option("--meeting-model", metavar="NAME|PATH", help=_MEETING_MODELS)
summarizer_model_option = click.option("--model", metavar="NAME|PATH", help=_MEETING_MODELS)
granularity_option = click.option(
    "--granularity",
    type=click.FloatRange(0.1, 10),
    default=1.0,
    show_default=True,
    help="How finely untagged meetings are split: 2 gives more topics, 0.5 fewer.",
)
abstractive_option = click.option(
    "--no-abstractive", is_flag=True, expose_value=False, help="Publish no abstractive summaries (none are made yet)."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, help="Makes the run repeatable."
)
corpus_argument = click.argument("corpus", nargs=-1, required=True, type=click.Path(path_type=Path))
model_out_option = click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write."
)


def _partition(context: click.Context, parameter: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    number, _, count = value.partition("/")
    if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
        raise click.BadParameter("give K/N with K from 1 to N, such as 1/2.")
    return int(number), int(count)


def worker_options(function: Callable[..., None]) -> Callable[..., None]:
    """Gives a command that has --broker the other options of a worker, gathered into its first argument."""

    @state_option
    @click.option(
        "--idle-after",
        type=click.FloatRange(min=0, max=1e9, min_open=True),
        metavar="SECONDS",
        default=300,
        show_default=True,
        help="Close a meeting's open segment after this much silence.",
    )
    @prefix_option
    @click.option("--partition", metavar="K/N", callback=_partition, help="Be worker K of N, on NATS.")
    @wraps(function)
    def run(state: Path, idle_after: float, prefix: str, partition: tuple[int, int] | None, **options: Any) -> None:
        from streams.address import Address
        from streams.logs import log_as_service
        from streams.topics import Partition
        from streams.worker import Settings

        log_as_service()
        broker = Address() if options["broker"] is None else Address.parse(options["broker"])
        function(Settings(broker, state, prefix, idle_after, partition and Partition(*partition)), **options)

    return run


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
