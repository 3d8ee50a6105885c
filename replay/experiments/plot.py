"""A report's comparisons as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from replay.experiments.report import Figures, Report, Spread
from streams.errors import Failure
from streams.files import check_writable, replacing


def check_plottable(path: Path) -> None:
    formats = FigureCanvasBase.get_supported_filetypes()
    if path.suffix.lower().removeprefix(".") not in formats:
        raise Failure(f"Cannot tell the picture format of {path}: end its name with .png, .svg or .pdf.")
    check_writable(path)


def plot(report: Report, path: Path) -> None:
    """A panel of bars for each table that names columns to compare, with deviations as error bars."""
    tables = [figures for figures in report.tables if figures.plotted and figures.rows]
    heights = [len(figures.rows) * (0.16 + 0.16 * len(figures.plotted)) + 0.9 for figures in tables]
    figure = Figure(figsize=(9, sum(heights)), layout="constrained")
    for axes, figures in zip(
        figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0], tables, strict=True
    ):
        _panel(axes, figures)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)


def _panel(axes: Axes, figures: Figures) -> None:
    rows = {name: row for name, row in figures.rows.items() if not row.keys().isdisjoint(figures.plotted)}
    thickness = 0.8 / len(figures.plotted)
    for index, column in enumerate(figures.plotted):
        cells = {place: row[column] for place, row in enumerate(rows.values()) if column in row}
        spreads = [cell if isinstance(cell, Spread) else Spread(cell) for cell in cells.values()]
        errors = [spread.deviation or 0 for spread in spreads]
        places = np.array(list(cells)) - 0.4 + thickness * (index + 0.5)
        bars = axes.barh(
            places, [s.mean for s in spreads], thickness, xerr=errors if any(errors) else None, label=column
        )
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), list(rows), parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.margins(x=0.1)
    axes.set_title(figures.title, loc="left", fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
