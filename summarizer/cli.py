"""The `summarizer` command."""

from pathlib import Path

import click

from streams import command


@click.group(context_settings=command.SETTINGS)
@click.pass_context
def main(context: click.Context) -> None:
    """Splits meetings by topic and summarises them."""
    context.with_resource(command.sentences())


@main.command()
@command.client_broker_option
@command.state_option
@click.option("--model", type=click.Path(path_type=Path), help="A file from `summarizer train`.")
@command.abstractive_option
@command.idle_option
@command.prefix_option
def serve(broker: str, state: Path, model: Path | None, idle_after: float, prefix: str) -> None:
    """Serve meetings alone. `planner serve` starts this for you."""
    from streams.address import Address
    from streams.worker import Settings
    from summarizer.service import serve

    command.run_service(serve(Settings(Address.parse(broker), state, prefix, idle_after), model))


@main.command()
@command.corpus_argument
@command.model_out_option
@click.option(
    "--method",
    type=click.Choice(["forest", "svm"]),
    default="forest",
    show_default=True,
    help="How to judge importance.",
)
@command.seed_option
def train(corpus: tuple[Path, ...], out: Path, method: str, seed: int) -> None:
    """Learn what matters from lines with `important`, and where topics start from lines with `topic`."""
    from streams.corpus import read_corpus
    from streams.files import check_writable
    from streams.progress import showing_progress
    from summarizer.model import save_model
    from summarizer.training import train

    check_writable(out)
    with showing_progress():
        save_model(train(read_corpus(*corpus, kind="meeting"), method, seed), out)
    click.echo(f"Saved {out}.")
