"""Choosing an utterance's labels from a grid of contents by targets."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen

from planner.dashboard.keys import in_order
from planner.dashboard.names import ACCENT, FAINT, Names, colour
from planner.dashboard.panel import Panel
from planner.dashboard.transcript import Row
from planner.dashboard.typesetting import at_most, fit, hanging, wrap

_DIGITS = "1234567890"
_CLEAR = "x"
_LETTERS = ascii_lowercase.replace(_CLEAR, "")
_NAME, _CELL = 20, 10


def _halves(label: str) -> tuple[str, str]:
    target, _, content = label.rpartition("/")
    return target, content


class LabelPicker(ModalScreen[tuple[str, ...] | None]):
    """A letter chooses the target and a digit turns a content on or off. Labels with no target make one column."""

    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "escape": "dismiss",
            "enter": "save",
            "up": "move(0, -1)",
            "down": "move(0, 1)",
            "left": "move(-1, 0)",
            "right": "move(1, 0)",
            "space": "flip",
            f"{_CLEAR},backspace": "clear",
            **{digit: f"content({index})" for index, digit in enumerate(_DIGITS)},
            **{key: f"target('{key}')" for key in _LETTERS},
        }
    )

    def __init__(self, row: Row, labels: Sequence[str], scheme: Sequence[str], names: Names) -> None:
        super().__init__()
        self._row = row
        self._names = names
        self._chosen = list(labels)
        self._cells = {_halves(label): label for label in scheme}
        self._targets = list(dict.fromkeys(target for target, _ in self._cells))
        self._contents = list(dict.fromkeys(content for _, content in self._cells))
        self._keys: dict[str, str] = {}
        for target in self._targets:
            free = (c for c in target.lower() if c in _LETTERS and c not in self._keys.values())
            self._keys[target] = next(free, "")
        target, content = _halves((labels or scheme)[0])
        self._x, self._y = self._targets.index(target), self._contents.index(content)
        self._panel = Panel(self._lines, "picker")

    def compose(self) -> ComposeResult:
        hints = f"letter target · digit on/off · {_CLEAR} clear · enter save · esc cancel"
        self._panel.caption(f"Labels of utterance {self._row.id}", hints)
        yield self._panel

    def action_content(self, index: int) -> None:
        if index < len(self._contents):
            self._y = index
            self.action_flip()

    def action_target(self, key: str) -> None:
        if key in self._keys.values():
            self.action_move(list(self._keys.values()).index(key) - self._x, 0)

    def action_move(self, across: int, down: int) -> None:
        self._x, self._y = (self._x + across) % len(self._targets), (self._y + down) % len(self._contents)
        self._panel.redraw()

    def action_flip(self) -> None:
        label = self._cells.get((self._targets[self._x], self._contents[self._y]))
        if label in self._chosen:
            self._chosen.remove(label)
        elif label:
            self._chosen.append(label)
        self._panel.redraw()

    def action_clear(self) -> None:
        self._chosen.clear()
        self._panel.redraw()

    def action_save(self) -> None:
        self.dismiss(tuple(self._chosen))

    def _lines(self, width: int, height: int) -> list[Text]:
        said = at_most(wrap(Text.styled(self._row.text, "bold"), width), 3, width)
        chosen = Text(" + ").join(map(self._names.coloured, self._chosen)) or Text("no labels")
        outcome = at_most(hanging(Text.styled("Save as  ", FAINT), chosen, width), 2, width)
        headings = [self._heading(x) for x in range(len(self._targets))]
        widths = [min(max(heading.cell_len, _CELL), 2 * _CELL) for heading in headings]
        targets = _around(
            self._x, len(widths), len(widths) if sum(widths) <= width - _NAME else (width - _NAME) // max(widths)
        )
        heading = Text.assemble(" " * _NAME, *(fit(headings[x], widths[x]) for x in targets))
        grid = [
            Text.assemble(
                (f"{_DIGITS[y : y + 1]:2}", f"bold {ACCENT}"),
                fit(self._names.coloured(self._contents[y]), _NAME - 2),
                *(fit(self._cell(x, y), widths[x]) for x in targets),
            )
            for y in _around(self._y, len(self._contents), height - len(said) - 5)
        ]
        return [*said, Text(), heading, *grid, Text(), *outcome]

    def _heading(self, x: int) -> Text:
        target = self._targets[x]
        name = (self._names.plain(target), "bold underline" if x == self._x else "")
        return Text.assemble(" ", (f"{self._keys[target]} ", f"bold {ACCENT}"), name)

    def _cell(self, x: int, y: int) -> Text:
        label = self._cells.get((self._targets[x], self._contents[y]))
        cursor = "▶" if (x, y) == (self._x, self._y) else " "
        if label is None:
            return Text(cursor)
        scores = self._row.label.scores if self._row.label and not self._row.label.corrected else {}
        box = ("[x]", f"bold {colour(label)}") if label in self._chosen else ("[ ]", "" if x == self._x else "dim")
        return Text.assemble(cursor, box, (f" {scores[label]:.0%}" if label in scores else "", FAINT))


def _around(index: int, count: int, room: int) -> range:
    """As many of `count` places as there is room for, with `index` among them."""
    room = min(max(room, 1), count)
    start = min(max(index - room // 2, 0), count - room)
    return range(start, start + room)
