"""`replay experiment`."""

import json
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from streams import command

if TYPE_CHECKING:
    from replay.experiments.report import Report
    from replay.experiments.splits import Protocol

_PATH = click.Path(path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def experiment() -> None:
    """Reproduce the papers' tables, and measure our methods beside them."""


def _reporting(make: Callable[..., "Report"]) -> Callable[..., None]:
    """Shows the progress of a command that makes a report, then the report in the forms asked for."""

    @click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON in place of tables.")
    @click.option("--plot", type=_FILE, help="Draw the comparison to a .png, .svg or .pdf file.")
    @wraps(make)
    def run(as_json: bool, plot: Path | None, **options: Any) -> None:
        from streams.progress import showing_progress

        if plot:
            from replay.experiments import plot as plotting

            plotting.check_plottable(plot)
        with showing_progress():
            report = make(**options)
        if as_json:
            click.echo(json.dumps(report.to_json(), indent=2))
        else:
            report.show()
        if plot:
            plotting.plot(report, plot)

    return run


def _with_protocol(
    kind: Literal["commentary", "meeting"], seeds: int, folds: str
) -> Callable[[Callable[..., Any]], Any]:
    """Turns CORPUS and the options about splitting it into one `protocol` argument."""

    def decorate(make: Callable[..., "Report"]) -> Any:
        @command.corpus_argument
        @click.option("--test", multiple=True, type=_PATH, help="Train on CORPUS and test on this, in place of folds.")
        @click.option("--folds", type=click.IntRange(2), help=f"Folds of whole sessions.  [default: {folds}]")
        @click.option("--seeds", type=click.IntRange(1), default=seeds, show_default=True, help="Runs to average over.")
        @command.seed_option
        @click.option(
            "--jobs", type=click.IntRange(1), default=os.cpu_count() or 1, help="Processes.  [default: every core]"
        )
        @wraps(make)
        def run(
            corpus: tuple[Path, ...], test: tuple[Path, ...], folds: int | None, seeds: int, seed: int, **options: Any
        ) -> "Report":
            from replay.experiments.splits import Protocol
            from streams.corpus import read_corpus

            learnt, tested = read_corpus(*corpus, kind=kind), read_corpus(*test, kind=kind) if test else None
            return make(Protocol.chosen(learnt, tested, folds, range(seed, seed + seeds)), **options)

        return run

    return decorate


def _methods(*names: str) -> Callable[[command.F], command.F]:
    return click.option("--method", "methods", multiple=True, type=click.Choice(names), help="Only this. Repeatable.")


@experiment.command()
@_reporting
@_with_protocol("commentary", seeds=5, folds="5")
@_methods("bilstm", "fast", "encoder")
@click.option("--model", "models", multiple=True, metavar="NAME|PATH", help="Measure this trained model. Repeatable.")
@click.option("--by-utterance", is_flag=True, help="Fold utterances, as the paper did, in place of sessions.")
@click.option("--noise", is_flag=True, help="Spoil the tested text as a speech recogniser might.")
def labels(protocol: "Protocol", methods: tuple[str, ...], models: tuple[str, ...], **options: Any) -> "Report":
    """Label the current utterance and forecast the next (Ueda et al.). Needs `labels`."""
    from replay.experiments.labels import METHODS, labels_experiment

    if options["by_utterance"] and protocol.test:
        raise click.UsageError("--by-utterance makes folds, and --test replaces them.")
    return labels_experiment(
        protocol, list(dict.fromkeys(methods or (() if models else METHODS))), models=models, **options
    )
