"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from streams.meeting_options import MeetingOptions

F = TypeVar("F", bound=Callable[..., Any])

_MEETING_MODELS = "meeting (the default), svm, or a file from `summarizer train`."


def variable(name: str) -> str:
    """The environment variable for a setting."""
    return "PLANNER_" + name.lstrip("-").replace("-", "_").upper()


def setting(flag: str, *names: str, known_as: str | None = None, **attributes: Any) -> Callable[[F], F]:
    """An option that the environment can give too, under its own name or the one that it is `known_as`."""
    return click.option(flag, *names, envvar=variable(known_as or flag), show_envvar=True, **attributes)


def broker_option(help: str, default: str | None = None) -> Callable[[F], F]:
    return setting("--broker", metavar="URL", default=default, help=help)


def _url(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and (not value.startswith(("http://", "https://")) or "@" in value):
        raise click.BadParameter("give an http:// or https:// URL with no login. A key goes in PLANNER_API_KEY.")
    return value


def _default_state() -> Path:
    from platformdirs import user_state_path

    return user_state_path("commentary-planner", appauthor=False)


def client_broker_option(function: F) -> F:
    return broker_option("The service's broker.  [default: 127.0.0.1:1883]", "127.0.0.1")(function)


prefix_option = setting("--prefix", default="live", show_default=True, help="The first levels of every topic.")
state_option = setting(
    "--state",
    type=click.Path(path_type=Path),
    metavar="DIR",
    default=_default_state,
    help="The folder for the journals.  [default: the user's state folder]",
)
model_option = setting(
    "--model", metavar="NAME|PATH", help="racing (the default), racing-fast, or a file from `planner train`."
)
summarizer_model_option = setting("--model", known_as="meeting-model", metavar="NAME|PATH", help=_MEETING_MODELS)
granularity_option = setting(
    "--granularity",
    type=click.FloatRange(0.1, 10),
    default=1.0,
    show_default=True,
    help="How finely untagged meetings are split: 2 gives more topics, 0.5 fewer.",
)
abstractive_model_option = setting(
    "--abstractive-model",
    metavar="NAME|PATH",
    help="A sequence-to-sequence checkpoint, a file from `summarizer finetune`, or a model of the server.",
)
abstractive_url_option = setting(
    "--abstractive-url",
    metavar="URL",
    callback=_url,
    help="Send speech to this OpenAI-compatible server to be summarised.",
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
    @setting(
        "--idle-after",
        type=click.FloatRange(min=0, max=1e9, min_open=True),
        metavar="SECONDS",
        default=300,
        show_default=True,
        help="Close a meeting's open segment after this much silence.",
    )
    @prefix_option
    @setting("--partition", metavar="K/N", callback=_partition, help="Be worker K of N, on NATS.")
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


def meeting_options(model_flag: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the summarizer's options, gathered into its `meetings` argument."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @setting(model_flag, "meeting_model", known_as="meeting-model", metavar="NAME|PATH", help=_MEETING_MODELS)
        @granularity_option
        @setting("--no-abstractive", is_flag=True, help="Make no abstractive summaries, and download no generator.")
        @abstractive_model_option
        @abstractive_url_option
        @wraps(function)
        def run(*arguments: Any, meeting_model: str | None, **options: Any) -> None:
            own = {field.name: options.pop(field.name) for field in fields(MeetingOptions) if field.name != "model"}
            function(*arguments, meetings=MeetingOptions(meeting_model, **own), **options)

        return run

    return decorate
