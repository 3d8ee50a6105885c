"""`replay experiment`."""

import json
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from streams import options as shared

if TYPE_CHECKING:
    from replay.experiments.report import Report
    from replay.experiments.splits import Protocol

_PATH = click.Path(path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)


_models = click.option(
    "--model", "models", multiple=True, metavar="NAME|PATH", help="Measure this trained model. Repeatable."
)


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
        if plot:
            plotting.plot(report, plot)
        if as_json:
            click.echo(json.dumps(report.to_json(), indent=2))
        else:
            report.show()

    return run


def _with_protocol(
    kind: Literal["commentary", "meeting"], seeds: int, folds: str
) -> Callable[[Callable[..., Any]], Any]:
    """Turns CORPUS and the options about splitting it into one `protocol` argument."""

    def decorate(make: Callable[..., "Report"]) -> Any:
        @shared.corpus_argument
        @click.option("--test", multiple=True, type=_PATH, help="Train on CORPUS and test on this, in place of folds.")
        @click.option("--folds", type=click.IntRange(2), help=f"Folds of whole sessions.  [default: {folds}]")
        @click.option("--seeds", type=click.IntRange(1), default=seeds, show_default=True, help="Runs to average over.")
        @shared.seed_option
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


def _methods(*names: str) -> Callable[[shared.F], shared.F]:
    return click.option("--method", "methods", multiple=True, type=click.Choice(names), help="Only this. Repeatable.")


@experiment.command()
@_reporting
@_with_protocol("commentary", seeds=5, folds="5")
@_methods("bilstm", "fast", "encoder")
@_models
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


@experiment.command()
@_reporting
@_with_protocol("meeting", seeds=1, folds="one for each of up to 12 meetings, otherwise 5")
@_methods("svm", "forest")
@_models
def importance(protocol: "Protocol", methods: tuple[str, ...], models: tuple[str, ...], jobs: int) -> "Report":
    """Pick the important utterances (Nakayama et al.). Needs `important`."""
    from replay.experiments.importance import importance_experiment

    return importance_experiment(protocol, methods or (() if models else ("svm", "forest")), models=models, jobs=jobs)


@experiment.command()
@_reporting
@_with_protocol("meeting", seeds=1, folds="one for each of up to 12 meetings, otherwise 5")
@_models
@shared.granularity_option
def segments(protocol: "Protocol", **options: Any) -> "Report":
    """Find topic boundaries with the tags hidden. Needs `topic`."""
    from replay.experiments.segments import segments_experiment

    return segments_experiment(protocol, **options)


@experiment.command()
@_reporting
@shared.corpus_argument
@shared.summarizer_model_option
def findings(corpus: tuple[Path, ...], model: str | None) -> "Report":
    """Find decisions and action items. Needs `decisions` or `actions` in .summaries.json files."""
    from replay.experiments.findings import findings_experiment
    from streams.corpus import read_corpus

    return findings_experiment(read_corpus(*corpus, kind="meeting"), model)


@experiment.command()
@_reporting
@shared.corpus_argument
@shared.summarizer_model_option
@click.option("--sample", type=click.IntRange(1), help="Only this many segments, drawn at random.")
@click.option("--abstractive", is_flag=True, help="Add the abstractive summaries, and how well they are grounded.")
@shared.abstractive_model_option
@shared.abstractive_url_option
@click.option("--paper", is_flag=True, help="Add the paper's two unguarded pipelines on the same generator.")
@click.option(
    "--entailment", type=click.IntRange(0), default=0, metavar="N", help="Have an English NLI model judge N sentences."
)
@click.option("--sheet", type=_FILE, help="Write a blind rating sheet (.xlsx) and its key.")
@click.option("--rate", multiple=True, metavar="ROW", help="Put only this row's summaries on the sheet. Repeatable.")
@shared.seed_option
def summaries(corpus: tuple[Path, ...], sheet: Path | None, rate: tuple[str, ...], **options: Any) -> "Report":
    """Compare the summary methods (Nakayama et al.). Needs `segments` or `spans` in .summaries.json files."""
    from replay.experiments import ratings
    from replay.experiments.summaries import compare_summaries
    from streams.corpus import read_corpus
    from summarizer.abstractive.writer import Writer

    if sheet:
        ratings.check_new_sheet(sheet)
    generator = options.pop("abstractive_model"), options.pop("abstractive_url")
    if options.pop("abstractive") or any(generator) or options["paper"] or options["entailment"]:
        options["writer"] = Writer(*generator)
    comparison = compare_summaries(read_corpus(*corpus, kind="meeting"), **options)
    if sheet:
        ratings.write_sheet(comparison, list(dict.fromkeys(rate or comparison.texts)), sheet, options["seed"])
        click.echo(f"Give raters copies of {sheet}, and keep {ratings.key_of(sheet)} from them.", err=True)
    return comparison.report()


@experiment.command()
@_reporting
@click.argument("key", type=_FILE)
@click.argument("sheets", nargs=-1, required=True, type=_FILE)
def ratings(key: Path, sheets: tuple[Path, ...]) -> "Report":
    """Score the filled-in rating sheets, one for each rater."""
    from replay.experiments.ratings import score_sheets

    return score_sheets(key, sheets)


# An experiment's command line says all that it depends on, whatever the environment sets for the service.
for _command in experiment.commands.values():
    for _parameter in _command.params:
        _parameter.envvar = None
