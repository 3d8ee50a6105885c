"""`planner journal`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Literal

import click

from streams import options as shared

Kind = Literal["commentary", "meeting"] | None
_kind = click.option("--kind", type=click.Choice(["commentary", "meeting"]), help="Only sessions of this kind.")


@click.group()
def journal() -> None:
    """List, export and delete the stored sessions."""


@journal.command("list")
@shared.state_option
@_kind
def list_sessions(state: Path, kind: Kind) -> None:
    """Show the stored sessions, oldest first."""
    from rich.console import Console

    from streams.archive import stored_sessions
    from streams.tables import table

    with stored_sessions(state, kind=kind) as found:
        rows = [
            (
                head.name,
                of,
                head.status,
                f"{head.cursor:,}",
                f"{head.n:,}",
                f"{datetime.fromtimestamp(head.arrived):%F %R}",
            )
            for of, head, _ in found
        ]
    console = Console(width=None if sys.stdout.isatty() else 2_000)
    console.print(table(str(state), ("Session", "Kind", "Status", "Inputs", "Results", "Last heard"), rows))


@journal.command()
@click.argument("sessions", nargs=-1)
@shared.state_option
@_kind
@click.option("--results", is_flag=True, help="Print the results in place of the inputs.")
def export(sessions: tuple[str, ...], state: Path, kind: Kind, results: bool) -> None:
    """Print SESSIONS, or all of them, as a corpus that replays."""
    from streams.archive import stored_sessions
    from streams.codec import to_fields
    from streams.corpus.jsonl import format_row
    from streams.export import corpus_line

    with stored_sessions(state, sessions, kind) as found:
        for of, head, stored in found:
            for entry in stored.entries(head):
                rows = (
                    map(format_row, map(to_fields, entry.results)) if results else [corpus_line(head.name, of, entry)]
                )
                sys.stdout.buffer.write("".join(rows).encode())
    sys.stdout.buffer.flush()


@journal.command()
@click.argument("sessions", nargs=-1, required=True)
@shared.state_option
@_kind
def delete(sessions: tuple[str, ...], state: Path, kind: Kind) -> None:
    """Erase SESSIONS for good. Stop the service first."""
    from streams.archive import delete_sessions

    click.echo(f"Deleted {delete_sessions(state, sessions, kind)}.")
