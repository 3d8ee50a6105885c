"""An experiment's figures, for the terminal or as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from rich.console import Console
from rich.text import Text

from streams.tables import table
from streams.text.display import printable


@dataclass(frozen=True)
class Spread:
    """A figure's mean and sample deviation over the seeds. One seed gives no deviation."""

    mean: float
    deviation: float | None = None

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        values = list(values)
        return cls(fmean(values), stdev(values) if len(values) > 1 else None)


Figure = Spread | float | int


@dataclass(frozen=True)
class Figures:
    """One table: for each row's name, its figures by column. `plotted` names the columns that a plot compares."""

    key: str
    title: str
    rows: Mapping[str, Mapping[str, Figure]]
    plotted: Sequence[str] = ()
    note: str = ""

    @property
    def columns(self) -> list[str]:
        widest_first = sorted(self.rows.values(), key=len, reverse=True)
        return list(dict.fromkeys(column for row in widest_first for column in row))


@dataclass(frozen=True)
class Report:
    """`method` says in a sentence or two what was measured on what."""

    method: str
    tables: list[Figures] = field(default_factory=list)

    def __getitem__(self, key: str) -> Mapping[str, Mapping[str, Figure]]:
        return next(figures.rows for figures in self.tables if figures.key == key)

    def to_json(self) -> dict[str, Any]:
        tables = {
            figures.key: {
                name: {column: vars(figure) if isinstance(figure, Spread) else figure for column, figure in row.items()}
                for name, row in figures.rows.items()
            }
            for figures in self.tables
            if figures.rows
        }
        return {"method": self.method, **tables}

    def show(self) -> None:
        console = Console()
        if not console.is_terminal:
            console.width = 160
        console.print(Text(printable(self.method)), "", sep="\n")
        for figures in self.tables:
            if figures.rows:
                rows = ([name, *(_cell(row.get(c)) for c in figures.columns)] for name, row in figures.rows.items())
                console.print(table(figures.title, ["", *figures.columns], rows, figures.note), "", sep="\n")


def _cell(figure: Figure | None) -> str:
    match figure:
        case None:
            return ""
        case Spread(mean, deviation):
            return _cell(mean) + ("" if deviation is None else f" ±{_cell(deviation)}")
        case int():
            return f"{figure:,}"
    return f"{figure:.3f}".removeprefix("0") if abs(figure) < 10 else f"{figure:,.1f}"
