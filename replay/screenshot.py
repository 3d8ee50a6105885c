"""`python -m replay.screenshot [FILE]` draws the demo, part of the way through, as an SVG."""

import asyncio
import os
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

import click
from rich.cells import cell_len
from rich.style import Style
from textual.strip import Strip

from planner.dashboard.app import Dashboard
from replay.demo import playing
from streams import command
from streams import options as shared
from streams.browser import browse
from streams.files import replacing

SIZE = (150, 42)
SPEED = 8.0
UTTERANCES = 27
"""How many of the race's utterances have been heard when the picture is taken."""

CELL, LINE, MARGIN = 9, 19, 12
FONTS = "Menlo,Consolas,'DejaVu Sans Mono','Hiragino Sans','Yu Gothic','Noto Sans CJK JP',IPAGothic,monospace"
BACKGROUND, FOREGROUND = "#0d1117", "#e6edf3"
_RUN = re.compile("█+|─+|━+|═+|┄+|[─-▏]|[^─-▏]+")
_STROKES = {"─│╭╮╰╯┄": 1, "━┃┏┓┗┛═║╔╗╚╝": 2}
_ARMS = {"─━═┄": "lr", "│┃║": "ud", "╭┏╔": "rd", "╮┓╗": "ld", "╰┗╚": "ru", "╯┛╝": "lu"}


def _rect(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}"/>'


def _block(run: str, x: int, y: int, ink: str) -> str:
    eighths = ord(run[0]) - ord("█")
    height = (LINE - 4) * min(8 + eighths, 8) / 8
    return _rect(x, y + LINE - 2 - height, len(run) * CELL * min(8 - eighths, 8) / 8, height, ink)


def _rule(run: str, x: int, y: int, ink: str) -> str:
    arms = next(arms for characters, arms in _ARMS.items() if run[0] in characters)
    stroke = next(stroke for characters, stroke in _STROKES.items() if run[0] in characters)
    middle_x, middle_y = x + CELL // 2, y + LINE // 2
    tips = {"l": (x, middle_y), "r": (x + len(run) * CELL, middle_y), "u": (middle_x, y), "d": (middle_x, y + LINE)}
    points = " ".join(f"{a},{b}" for a, b in (tips[arms[0]], (middle_x, middle_y), tips[arms[1]]))
    dashes = ' stroke-dasharray="2 1"' * (run[0] == "┄")
    return f'<polyline points="{points}" fill="none" stroke="{ink}" stroke-width="{stroke}"{dashes}/>'


def _words(run: str, x: int, y: int, ink: str, bold: bool) -> Iterator[str]:
    """Each character is placed on its own cell, so that nothing depends on the widths in the reader's fonts."""
    for cells, size in ((1, ""), (2, ' font-size="16"')):
        placed = [
            (x + CELL * cell_len(run[:i]) + cells - 1, character)
            for i, character in enumerate(run)
            if cell_len(character) == cells and not character.isspace()
        ]
        if placed:
            places, text = " ".join(str(place) for place, _ in placed), "".join(character for _, character in placed)
            weight = ' font-weight="bold"' * bold
            yield f'<text x="{places}" y="{y + LINE - 5}" fill="{ink}"{size}{weight}>{escape(text)}</text>'


def _shapes(strip: Strip, y: int) -> Iterator[str]:
    x = 0
    for text, given, _ in strip.simplify():
        style = given or Style()
        ink = style.color.get_truecolor().hex if style.color else FOREGROUND
        paper = style.bgcolor.get_truecolor(foreground=False).hex if style.bgcolor else BACKGROUND
        if style.reverse:
            ink, paper = paper, ink
        if paper != BACKGROUND:
            yield _rect(x, y, CELL * cell_len(text), LINE, paper)
        for run in _RUN.findall(text):
            if "▁" <= run[0] <= "▏":
                yield _block(run, x, y, ink)
            elif "─" <= run[0] <= "╰":
                yield _rule(run, x, y, ink)
            else:
                yield from _words(run, x, y, ink, bool(style.bold))
            x += CELL * cell_len(run)


def as_svg(strips: Sequence[Strip]) -> str:
    """A screen as a picture. Rich's own export counts characters where it should count cells, and fetches a font."""
    width, height = CELL * strips[0].cell_length + 2 * MARGIN, LINE * len(strips) + 2 * MARGIN
    shapes = "\n".join(shape for row, strip in enumerate(strips) for shape in _shapes(strip, row * LINE))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" '
        f'xml:lang="ja" font-family="{FONTS}" font-size="15">\n'
        "<title>The dashboard, with a race on the left and a meeting on the right</title>\n"
        f'<rect width="{width}" height="{height}" rx="10" fill="{BACKGROUND}"/>\n'
        f'<g transform="translate({MARGIN} {MARGIN})">\n{shapes}\n</g>\n</svg>\n'
    )


async def screenshot(path: Path, model: str | None) -> None:
    async with playing(SPEED, model) as broker, browse(broker) as browser:
        app = Dashboard(browser)
        app.names.japanese = False
        async with app.run_test(size=SIZE) as pilot:
            while not ((race := app.board.races.shown) and race.spoken >= UTTERANCES):
                await asyncio.sleep(0.01)
            app.redraw()
            await pilot.pause(0)
            svg = as_svg(app.screen._compositor.render_strips())
    with replacing(path) as draft:
        draft.write_text(svg, encoding="utf-8")


@click.command(context_settings=command.SETTINGS)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="docs/dashboard.svg")
@shared.model_option
def main(file: Path, model: str | None) -> None:
    """Play the demo, and draw its dashboard in FILE."""
    os.environ.pop("NO_COLOR", None)
    with command.sentences():
        command.run_job(screenshot(file, model))
    click.echo(f"Saved {file}.")


if __name__ == "__main__":
    main()
