"""What the race view and the meeting view share: a session, its transcript, and the keys that move in them."""

from typing import ClassVar, Generic

from rich.text import Text
from textual.binding import BindingType
from textual.widget import Widget

from planner.dashboard.board import Board, Record, Shelf
from planner.dashboard.keys import in_order
from planner.dashboard.names import ACCENT, FAINT, session_title
from planner.dashboard.panel import Drawer, Panel, Scroller
from planner.dashboard.transcript import KEPT, Row
from streams.text.display import clock

WIDE = 120
"""From this many columns, a view puts its transcript beside its other panels."""


class View(Widget, Generic[Record], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "up,k": "move(-1)",
            "down,j": "move(1)",
            "pageup": "page(-1)",
            "pagedown": "page(1)",
            "home,g": f"move({-KEPT})",
            "end,G,escape": "follow",
            "n": "step(1)",
            "p": "step(-1)",
            "space": "pause",
        }
    )
    NOUN: ClassVar[str]
    HINTS: ClassVar[dict[str, str]]

    def __init__(self, board: Board, shelf: Shelf[Record]) -> None:
        super().__init__(id=shelf.kind)
        self.board = board
        self.shelf = shelf
        self.transcript = Scroller(self._utterances, "transcript")
        self._showing: str | None = None

    @property
    def selected(self) -> Row | None:
        record, number = self.shelf.shown, self.transcript.selected
        return record.rows.get(number) if record and number is not None else None

    def redraw(self) -> None:
        record = self.shelf.shown
        if record and record.name != self._showing:
            self._showing = record.name
            self.deselect()
        self.set_class(self.size.width >= WIDE, "wide")
        self.transcript.caption(*self._captions(record))
        for panel in self.query(Panel):
            panel.redraw()

    def deselect(self) -> None:
        self.transcript.selected = None

    def action_move(self, by: int) -> None:
        self.transcript.move(by)
        self.selection_moved()

    def action_page(self, by: int) -> None:
        self.action_move(by * self.transcript.page)

    def action_follow(self) -> None:
        self.deselect()
        self.selection_moved()

    def action_step(self, by: int) -> None:
        self.shelf.step(by)
        self.redraw()

    def action_pause(self) -> None:
        self.shelf.toggle_pause()
        self.redraw()

    def on_scroller_picked(self, event: Scroller.Picked) -> None:
        self.focus()
        self.selection_moved()

    def selection_moved(self) -> None:
        self.shelf.chosen = self.transcript.selected is not None
        self.redraw()

    def margin(self, row: Row, mark: Text) -> Text:
        """What stands before an utterance: the cursor, a mark, and its time."""
        cursor = "▶" if row.number == self.transcript.selected else " "
        return Text.assemble((cursor, f"bold {ACCENT}"), mark, (f"{clock(row.t) or f'#{row.id}':>5} ", FAINT))

    def drawer(self, record: Record) -> Drawer:
        """What draws the record's utterances in this frame."""
        raise NotImplementedError

    def _utterances(self) -> tuple[range, Drawer]:
        if record := self.shelf.shown:
            return record.numbers, self.drawer(record)
        waiting = [f"No {self.NOUN.lower()} yet. To play one to this broker:", "replay FILE --broker URL"]
        return range(1), lambda *_: [Text.styled(line, FAINT) for line in waiting]

    def _captions(self, record: Record | None) -> tuple[str, str]:
        live, names = self.shelf.live, self.shelf.names
        if record is None or live is None:
            return self.NOUN, ""
        place = f" ({names.index(record.name) + 1}/{len(names)})" if record.name in names and len(names) > 1 else ""
        if self.shelf.paused:
            state = f"PAUSED, {live.spoken - record.spoken:,} new: space resumes"
        elif (unread := self.board.browser.unread(self.shelf.kind, record.name)) > 100:
            state = f"catching up, {unread:,} to go"
        elif self.transcript.selected is not None:
            state = f"{self.transcript.selected + 1:,} of {record.spoken:,}: esc follows"
        else:
            state = "live" if record.status == "open" else record.status
        return f"{self.NOUN}: {session_title(record.name)}{place}", state
