"""`make bench`: speed and memory, each beside a baseline from the same run. Needs Mosquitto and Linux."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks import load
from streams import command
from streams.corpus import Recording, read_corpus
from streams.messages import Kind

MOST_UTTERANCES = {"commentary": 300, "meeting": 10 * load.HOUR}


def _module(name: str) -> Any:
    """Imported late, because each new process that a measurement starts imports this module again."""
    return import_module(f"benchmarks.{name}")


_PARTS: dict[str, Callable[[list[load.Sample], list[load.Sample]], None]] = {
    "commentary": lambda races, _: _module("commentary").measure(races),
    "latency": lambda races, _: _module("wire").latency(races),
    "throughput": lambda races, _: _module("wire").throughput(races),
    "contention": lambda races, _: _module("wire").beside_generation(races[0]),
    "meetings": lambda _, meetings: _module("meetings").measure(meetings),
    "growth": lambda *_: _module("growth").measure(),
    "starting": lambda *_: _module("footprint").starting(),
    "memory": lambda *_: _module("footprint").memory(),
    "reading": lambda *_: _module("chores").reading(),
    "commands": lambda *_: _module("chores").commands(),
    "recovery": lambda *_: _module("chores").recovery(),
    "generation": lambda *_: _module("generation").measure(),
    "dashboard": lambda *_: _module("dashboard").measure(),
    "strain": lambda *_: _module("strain").measure(),
}


def _sample(path: Path, kind: Kind) -> load.Sample:
    """A corpus's first sessions, until they hold enough."""
    recordings: list[Recording] = []
    sample = load.Sample(f"{path.parent.name}/{path.name}", recordings)
    for recording in read_corpus(path, kind=kind):
        if sample.size < MOST_UTTERANCES[kind]:
            recordings.append(recording)
    return sample


@click.command(context_settings=command.SETTINGS)
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--races", multiple=True, type=Path, metavar="CORPUS", help="In place of the bundled ones. Repeatable.")
@click.option("--meetings", multiple=True, type=Path, metavar="CORPUS", help="The same. They need `topic` tags.")
def main(parts: tuple[str, ...], races: tuple[Path, ...], meetings: tuple[Path, ...]) -> None:
    """Run the named parts, or all."""
    with command.sentences():
        samples = (
            [_sample(path, "commentary") for path in races] or load.races(),
            [_sample(path, "meeting") for path in meetings] or load.meetings(),
        )
        for part in parts or _PARTS:
            _PARTS[part](*samples)


if __name__ == "__main__":
    main()
