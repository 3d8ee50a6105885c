"""The `planner` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planner.journal_cli import journal
from streams import command
from streams import options as shared

if TYPE_CHECKING:
    from streams.worker import Settings


@click.group(context_settings=command.SETTINGS)
@click.version_option(package_name="commentary-planner")
@click.pass_context
def main(context: click.Context) -> None:
    """Labels live commentary, plans what to say next, and summarises meetings, over MQTT."""
    context.with_resource(command.sentences())


main.add_command(journal)


@main.command()
@shared.broker_option("host, host:port, mqtt://, mqtts://, ws:// or wss://. Without it, a broker is embedded.")
@shared.setting(
    "--port",
    known_as="listen-port",
    type=click.IntRange(0, 65535),
    default=1883,
    show_default=True,
    help="The embedded broker's port.",
)
@shared.setting(
    "--listen", metavar="IP", default="127.0.0.1", show_default=True, help="Its address. Any other needs a password."
)
@shared.model_option
@shared.meeting_options("--meeting-model")
@shared.setting(
    "--telemetry",
    multiple=True,
    type=click.Path(readable=False),
    metavar="NAME|PATH",
    help="Take race state from a simulator's feed. Repeatable.",
)
@shared.worker_options
def serve(settings: "Settings", broker: str | None, port: int, model: str | None, **options: Any) -> None:
    """Run the service until Ctrl-C."""
    from planner.service import serve

    if settings.partition and broker is None:
        raise click.UsageError(
            "--partition needs a --broker that shares the sessions out: NATS, with a subject mapping."
        )
    command.run_service(serve(settings, model, embedded_port=port if broker is None else None, **options))


@main.command()
@shared.client_broker_option
@shared.prefix_option
def dashboard(broker: str, prefix: str) -> None:
    """Watch every session live, in the terminal."""
    from planner.dashboard import show_dashboard

    command.run_service(show_dashboard(broker, prefix))


@main.command()
@shared.corpus_argument
@shared.model_out_option
@click.option("--method", type=click.Choice(["encoder", "fast", "bilstm"]), help="How to label.  [default: encoder]")
@click.option(
    "--encoder", metavar="NAME|DIR", help="Another BERT-like encoder to fine-tune, on the hub or in a folder."
)
@click.option("--from", "base", metavar="NAME|PATH", help="Continue from this model.")
@shared.seed_option
def train(
    corpus: tuple[Path, ...], out: Path, method: str | None, encoder: str | None, base: str | None, seed: int
) -> None:
    """Learn labels and forecasts from recordings whose lines have `labels`."""
    from rich.console import Console

    from planner.model import load_model, save_model
    from planner.training import train
    from streams.progress import showing_progress
    from streams.tables import score_table

    with showing_progress():
        recordings = command.read_training_corpus(corpus, "commentary", out)
        trained = train(
            recordings, method, base=load_model(base, fall_back=False) if base else None, encoder=encoder, seed=seed
        )
    save_model(trained.model, out)
    console = Console()
    if trained.label_scores:
        console.print(score_table("Labels, held out", trained.label_scores))
    against = "" if trained.label_scores else ", against the model's own labels"
    console.print(score_table(f"Next labels, held out{against}", trained.forecast_scores))
    click.echo(f"Saved {out}.")
