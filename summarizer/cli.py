"""The `summarizer` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from streams import command
from streams import options as shared
from streams.meeting_options import MeetingOptions

if TYPE_CHECKING:
    from streams.worker import Settings


@click.group(context_settings=command.SETTINGS)
@click.version_option(package_name="commentary-planner")
@click.pass_context
def main(context: click.Context) -> None:
    """Splits meetings by topic and summarises them."""
    context.with_resource(command.sentences())


@main.command()
@shared.client_broker_option
@shared.meeting_options("--model")
@shared.worker_options
def serve(settings: "Settings", broker: str, meetings: MeetingOptions) -> None:
    """Serve meetings alone. `planner serve` starts this for you."""
    from summarizer.service import serve

    command.run_service(serve(settings, meetings))


@main.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--session", metavar="NAME", help="A meeting in the journal or, with FILE, one of several in it.")
@shared.state_option
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write.  [default: standard output]"
)
@click.option(
    "--format", type=click.Choice(["markdown", "html"]), help="[default: html for an --out of .html, else markdown]"
)
@shared.summarizer_model_option
@shared.granularity_option
def minutes(
    file: Path | None,
    session: str | None,
    state: Path,
    out: Path | None,
    format: Any,
    model: str | None,
    granularity: float,
) -> None:
    """Write the minutes of a transcript FILE, or of a --session in the journal."""
    from streams.files import check_apart, replacing
    from summarizer.minutes import find_meeting, write_minutes
    from summarizer.model import load_model

    if file is None and session is None:
        raise click.UsageError("Name a transcript FILE, or a --session in the journal.")
    if file and out:
        check_apart(out, [file])
    format = format or ("html" if out and out.suffix.lower() in (".html", ".htm") else "markdown")
    text = write_minutes(find_meeting(file, session, state), format, load_model(model), granularity)
    if out is None:
        click.echo(text.encode(), nl=False)
        return
    with replacing(out) as draft:
        draft.write_text(text, encoding="utf-8")


@main.command()
@shared.corpus_argument
@shared.model_out_option
@click.option(
    "--method",
    type=click.Choice(["forest", "svm"]),
    default="forest",
    show_default=True,
    help="How to judge importance.",
)
@shared.seed_option
def train(corpus: tuple[Path, ...], out: Path, method: str, seed: int) -> None:
    """Learn what matters from lines with `important`, and where topics start from lines with `topic`."""
    from streams.progress import showing_progress
    from summarizer.model import save_model
    from summarizer.training import train

    with showing_progress():
        recordings = command.read_training_corpus(corpus, "meeting", out)
        save_model(train(recordings, method, seed), out)
    click.echo(f"Saved {out}.")


@main.command()
@shared.corpus_argument
@shared.model_out_option
@click.option(
    "--base", metavar="NAME|DIR", help="[default: google/flan-t5-small, or for Japanese facebook/mbart-large-50]"
)
@click.option("--epochs", type=click.FloatRange(0, 1000, min_open=True), default=2.0, show_default=True)
@shared.seed_option
def finetune(corpus: tuple[Path, ...], out: Path, base: str | None, epochs: float, seed: int) -> None:
    """Train an adapter for --abstractive-model, on meetings that have .summaries.json files."""
    from streams.progress import showing_progress
    from summarizer.training.finetune import finetune

    with showing_progress():
        finetune(command.read_training_corpus(corpus, "meeting", out), base, epochs, seed).save(out)
    click.echo(f"Saved {out}.")
