"""The race view, and correcting its labels."""

import time
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from planner.dashboard.board import Board
from planner.dashboard.keys import in_order
from planner.dashboard.label_picker import LabelPicker
from planner.dashboard.names import FAINT, GOOD, WARNING, Names, scheme
from planner.dashboard.panel import Drawer, Panel
from planner.dashboard.race import RaceRecord, certainty
from planner.dashboard.race_panels import coverage_lines, plan_lines, state_line
from planner.dashboard.transcript import Row
from planner.dashboard.typesetting import ends, flow, hanging
from planner.dashboard.view import View
from streams.messages import Correction

DOUBTFUL = 0.5
SHORT, TALL = 18, 38
"""A short view gives up its timeline. A tall one has a row for each content, unless the user says otherwise."""


class RaceView(View[RaceRecord]):
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {"enter,c": "correct", "a": "accept", "u": "doubtful", "t": "timeline"}
    )
    NOUN = "Race"
    HINTS: ClassVar[dict[str, str]] = {"u": "unsure", "enter": "correct", "a": "accept", "s": "export"}

    def __init__(self, board: Board, names: Names) -> None:
        super().__init__(board, board.races)
        self._names = names
        self._visited: set[int] = set()
        self._other_timeline = False
        self._paused_at = 0.0
        self._coverage_panel = Panel(self._coverage, "coverage")

    def compose(self) -> ComposeResult:
        yield Panel(self._state, "state")
        yield Panel(self._plan, "plan", "TALK ABOUT NEXT")
        yield self.transcript
        yield self._coverage_panel

    def redraw(self) -> None:
        self.set_class(0 < self.size.height < SHORT, "short")
        self.set_class(self.size.height >= TALL, "tall")
        self.set_class((self.size.height >= TALL) != self._other_timeline, "lanes")
        corrected = self.shelf.shown.corrected if self.shelf.shown else 0
        self._coverage_panel.caption("Coverage", f"{corrected:,} checked" if corrected else "")
        super().redraw()

    def deselect(self) -> None:
        super().deselect()
        self._visited.clear()

    def action_pause(self) -> None:
        self._paused_at = time.time()
        super().action_pause()

    def action_timeline(self) -> None:
        self._other_timeline = not self._other_timeline
        self.redraw()

    def action_doubtful(self) -> None:
        """Selects the least certain utterance, and at each further press the next."""
        rows = self.shelf.shown.least_certain() if self.shelf.shown else []
        if not rows:
            self.notify("Nothing is left to check.")
            return
        if all(row.number in self._visited for row in rows):
            self._visited.clear()
        self.transcript.selected = next(row.number for row in rows if row.number not in self._visited)
        self._visited.add(self.transcript.selected)
        self.selection_moved()

    def action_accept(self) -> None:
        if (record := self.shelf.shown) and (row := self.selected):
            self._send(record, row, self._labels(record, row))
        else:
            self.notify("Select an utterance first, with ↑ or u.")

    def action_correct(self) -> None:
        """Opens the selected utterance's labels, or the newest one's."""
        record = self.shelf.shown
        if record and (row := self.selected or record.rows.get(record.spoken - 1)):
            labels = self._labels(record, row)
            picker = LabelPicker(row, labels, self._scheme(record, *labels), self._names)
            self.app.push_screen(picker, lambda picked: None if picked is None else self._send(record, row, picked))

    def drawer(self, record: RaceRecord) -> Drawer:
        return lambda number, width: self._utterance(record, record.rows[number], width)

    def _send(self, record: RaceRecord, row: Row, labels: tuple[str, ...]) -> None:
        self.board.correct(record.name, Correction(id=row.id, labels=labels))
        self.redraw()

    def _labels(self, record: RaceRecord, row: Row) -> tuple[str, ...]:
        sending = self.board.unconfirmed.get((record.name, row.id))
        return sending.labels if sending else row.labels

    def _scheme(self, record: RaceRecord, *others: str) -> tuple[str, ...]:
        modelled = (label for health in self.board.browser.workers("commentary") for label in health.labels)
        return scheme([*modelled, *+record.counts, *others])

    def _mark(self, record: RaceRecord, row: Row) -> Text:
        if (record.name, row.id) in self.board.unconfirmed:
            return Text.styled("…", WARNING)
        if row.label and row.label.corrected:
            return Text.styled("✓", GOOD)
        return Text.styled("?", WARNING) if row.label and certainty(row.label) < DOUBTFUL else Text(" ")

    def _utterance(self, record: RaceRecord, row: Row, width: int) -> list[Text]:
        said = Text.assemble(
            (f"{row.speaker} " if row.speaker else "", FAINT),
            (row.text, "reverse" if row.number == self.transcript.selected else ""),
        )
        lines = hanging(self.margin(row, self._mark(record, row)), said, width)
        labels = flow(map(self._names.coloured, self._labels(record, row)), " + ", width - 2)
        if len(labels) == 1 and lines[-1].cell_len + labels[0].cell_len < width:
            return [*lines[:-1], ends(lines[-1], labels[0], width)]
        return lines + [ends(Text(), line, width) for line in labels]

    def _state(self, width: int, height: int) -> list[Text]:
        return [state_line(self.shelf.shown, width)] if self.shelf.shown else []

    def _plan(self, width: int, height: int) -> list[Text]:
        record = self.shelf.shown
        if not (record and record.plan):
            return [Text.styled("The plan comes with the first message.", FAINT)]
        now = self._paused_at if self.shelf.paused else time.time()
        return plan_lines(record, record.plan, self._names, now, width, height)

    def _coverage(self, width: int, height: int) -> list[Text]:
        record = self.shelf.shown
        return coverage_lines(record, self._scheme(record), self._names, width, height) if record else []
