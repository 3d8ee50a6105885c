"""Tables of figures for the terminal."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from streams.tally import Tally
from streams.text.display import printable


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> Table:
    """Names in the first column, figures in the others. Every cell is shown as the text that it is."""
    made = Table(
        title=Text(printable(title), "bold"),
        caption=Text(printable(caption)),
        box=box.SIMPLE_HEAD,
        title_justify="left",
        caption_justify="left",
        min_width=min(len(title), 78),
    )
    for index, heading in enumerate(headings):
        made.add_column(Text(printable(heading)), justify="right" if index else "left", overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(cell)) for cell in row))
    return made


def score_table(title: str, tallies: Mapping[str, Tally], caption: str = "") -> Table:
    rows = (
        (name, f"{tally.cases:,}", *(f"{figure:.3f}" for figure in (tally.precision, tally.recall, tally.f1)))
        for name, tally in tallies.items()
    )
    return table(title, ("", "Utterances", "Precision", "Recall", "F1"), rows, caption)
