"""The `replay` command."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click
from click.core import ParameterSource

from replay.experiments.cli import experiment
from streams import command
from streams import options as shared
from streams.meeting_options import MeetingOptions


class _PlayByDefault(click.Group):
    """`replay FILE…` means `replay play FILE…`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names, "--version"):
            args = ["play", *args]
        return super().parse_args(ctx, args)


def _speed(context: click.Context, parameter: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    try:
        speed = math.inf if value.lower() == "max" else float(value.lower().removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise click.BadParameter(f"{value!r} is neither a number above 0 nor max.")
    return speed


def _speed_option(help: str, default: str | None = None) -> Callable[[shared.F], shared.F]:
    return click.option("--speed", metavar="N|max", default=default, callback=_speed, help=help)


def _columns(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} should read like text=Remark.")
    return dict(value.split("=", 1) for value in values)


_MODEL_OPTIONS = ("model", "meeting_model", "granularity", "abstractive_model", "abstractive_url")
_files = click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path))
_column = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    callback=_columns,
    help="A table's column for a field, by heading or number, or nothing for none. Repeatable.",
)
_kind = click.option("--as", "kind", type=click.Choice(["commentary", "meeting"]), help="Override the files' own kind.")


@click.group(cls=_PlayByDefault, context_settings=command.SETTINGS, subcommand_metavar="FILE... | COMMAND [ARGS]...")
@click.version_option(package_name="commentary-planner")
@click.pass_context
def main(context: click.Context) -> None:
    """Plays recorded sessions through the service. `replay FILE... --help` lists the options for that."""
    context.with_resource(command.sentences())


main.add_command(experiment)


@main.command()
@_files
@shared.broker_option("The broker of a running service. Without it, a private service runs for the length of the run.")
@_speed_option("A multiple of the recorded speed.  [default: 1]", "1")
@_kind
@_column
@click.option("--session", metavar="NAME", help="With -, the session to join or start.  [default: a fresh one]")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write every result to this JSON Lines file."
)
@shared.model_option
@shared.meeting_options("--meeting-model")
@shared.prefix_option
@click.option("--quiet", "-q", is_flag=True, help="Print only the totals and scores.")
def play(
    files: tuple[Path, ...],
    kind: Literal["commentary", "meeting"] | None,
    columns: dict[str, str],
    session: str | None,
    speed: float,
    **options: Any,
) -> None:
    """Play files or folders. This is what `replay FILE...` does.

    A FILE is a transcript, subtitles, a table or a corpus. With -, plain or JSON lines are sent from standard input
    as they arrive.
    """
    from replay.live import run_live
    from replay.run import run
    from streams.corpus import read_corpus

    sources = map(click.get_current_context().get_parameter_source, _MODEL_OPTIONS)
    if options["broker"] is not None and ParameterSource.COMMANDLINE in sources:
        raise click.UsageError("With --broker, the running service decides the models: give them to `planner serve`.")
    if Path("-") in files:
        if len(files) > 1 or columns or session == "":
            raise click.UsageError("- stands alone, with no other FILE, no --column and no empty --session.")
        command.run_job(run_live(sys.stdin.fileno(), kind=kind, session=session, **options))
    elif session is not None:
        raise click.UsageError("--session goes with -: a file's sessions have their own names.")
    else:
        command.run_job(run(read_corpus(*files, kind=kind, columns=columns), speed=speed, **options))


@main.command()
@_files
@_kind
@_column
def convert(files: tuple[Path, ...], kind: Literal["commentary", "meeting"] | None, columns: dict[str, str]) -> None:
    """Print files as corpus lines, exactly as they were read."""
    from streams.corpus import read_corpus
    from streams.corpus.jsonl import format_row

    files = tuple(Path("/dev/stdin") if file == Path("-") else file for file in files)
    for recording in read_corpus(*files, kind=kind, columns=columns):
        rows = (format_row(line.fields(recording.name, recording.kind)) for line in recording.lines)
        sys.stdout.buffer.write("".join(rows).encode())
    sys.stdout.buffer.flush()


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@shared.client_broker_option
@click.option(
    "--session", "sessions", multiple=True, metavar="NAME", help="Only this session, live or stored. Repeatable."
)
@click.option("--all", "everything", is_flag=True, help="Also the stored sessions that are not active now.")
@shared.prefix_option
def record(file: Path, broker: str, sessions: tuple[str, ...], everything: bool, prefix: str) -> None:
    """Save live sessions to a new FILE that replays, until Ctrl-C."""
    from replay.recorder import record_file

    command.run_service(record_file(file, broker, prefix, sessions, everything))


@main.command()
@_speed_option("A multiple of the recorded speed.  [default: 3, or max with no terminal]")
@shared.model_option
@shared.meeting_options("--meeting-model")
def demo(speed: float | None, model: str | None, meetings: MeetingOptions) -> None:
    """Play a Japanese race and meeting side by side, with the dashboard."""
    from replay.demo import demo

    command.run_job(demo(speed, model, meetings))
