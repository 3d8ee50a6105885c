"""The dashboard's screen: the two views, and the keys that belong to neither."""

import asyncio
import os
import time
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.theme import Theme

from planner.dashboard.board import Board
from planner.dashboard.health import health_lines, status_line
from planner.dashboard.keys import in_order
from planner.dashboard.meeting_view import MeetingView
from planner.dashboard.names import ACCENT, BAD, FAINT, GOOD, WARNING, Names
from planner.dashboard.pages import Page, SessionList, help_lines
from planner.dashboard.panel import Panel
from planner.dashboard.race_view import RaceView
from planner.dashboard.saving import save_corpus, save_minutes
from planner.dashboard.transcript import clipped
from planner.dashboard.view import View
from streams.browser import Browser
from streams.errors import Failure
from streams.messages import Kind

FRAME = 0.125
FLOOD, FLOOD_FRAME = 10, 0.5
"""When more entries than this come between frames nobody can read them, so frames slow down in favour of keys."""
BREATH = 0.02
"""The pause between polls. It lets a flood arrive in pages, and leaves time for keys."""
BOTH_VIEWS = 140
"""From this many columns, the race and the meeting stand side by side."""
_THEME = Theme(
    "planner", ACCENT, warning=WARNING, error=BAD, success=GOOD, foreground="#e6edf3", background="#0d1117", dark=True
)
_HINTS = {
    "?": "help",
    "q": "quit",
    "tab": "view",
    "n": "next",
    "space": "pause",
    "o": "sessions",
    "l": "日本語/English",
}


class Dashboard(App[None]):
    """Files are saved in `folder`."""

    CSS_PATH = "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "RaceView, OptionList"
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "ctrl+c,ctrl+q": "quit",
            "q": "leave",
            "tab,shift+tab": "other_view",
            "z": "zoom",
            "l": "language",
            "o": "sessions",
            "s": "save",
            "h": "health",
            "question_mark,f1": "help",
        }
    )

    def __init__(self, browser: Browser, folder: Path = Path()) -> None:
        # Without `ansi_color`, Textual answers NO_COLOR with shades of grey on a background of its own.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.register_theme(_THEME)
        self.theme = "ansi-dark" if self.no_color else _THEME.name
        self.board = Board(browser)
        self.names = Names()
        self.race, self.meeting = RaceView(self.board, self.names), MeetingView(self.board)
        self.view: View[Any] = self.race
        self._folder = folder
        self._started_at = time.monotonic()
        self._zoomed = self._steered = False
        self._undrawn, self._drawn_at = 0, 0.0
        self._status = Panel(lambda width, _: [status_line(self.board, width)], "status")
        self._hints = Panel(self._hint_line, "hints")

    @property
    def _just_started(self) -> bool:
        """Whether a race may still be listed a moment after a meeting, and so keep the first view."""
        return time.monotonic() - self._started_at < 1.5

    def compose(self) -> ComposeResult:
        yield self._status
        yield Horizontal(self.race, self.meeting)
        yield self._hints

    def on_mount(self) -> None:
        self.run_worker(self._follow(), name="follow")
        self.set_interval(FRAME, self._tick)
        self.redraw()

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, View):
            self.view = self.focused

    def redraw(self) -> None:
        self._undrawn, self._drawn_at = 0, time.monotonic()
        if self.meeting.shelf.shown and not (self._steered or self.race.shelf.shown or self._just_started):
            self._steered = True
            self._turn_to(self.meeting)
        views = self.race, self.meeting
        both = self.size.width >= BOTH_VIEWS and not self._zoomed and all(view.shelf.shown for view in views)
        for view in views:
            view.display = both or view is self.view
            view.set_class(view is self.view, "active")
            if view.display:
                view.redraw()
        self._status.redraw()
        self._hints.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A dialog has the keys to itself."""
        return action == "quit" or not self.screen.is_modal

    def action_leave(self) -> None:
        self.exit()

    def action_other_view(self) -> None:
        self._steered = True
        self._turn_to(self.meeting if self.view is self.race else self.race)
        self.redraw()

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self.redraw()

    def action_language(self) -> None:
        self.names.japanese = not self.names.japanese
        self.redraw()

    def action_help(self) -> None:
        self.push_screen(Page("Keys", lambda width: help_lines(self.names, width)))

    def action_health(self) -> None:
        self.push_screen(Page("Health", lambda width: health_lines(self.board, width)))

    def action_sessions(self) -> None:
        if any(self.board.browser.listings.values()):
            self.push_screen(SessionList(self.board.browser.listings), self._open)
        else:
            self.notify("There are no sessions yet.")

    def action_save(self) -> None:
        if record := self.view.shelf.shown:
            self.run_worker(self._save(self.view.shelf.kind, record.name), name="save")
        else:
            self.notify("There is nothing to save yet.")

    def _tick(self) -> None:
        if self._undrawn <= FLOOD or time.monotonic() - self._drawn_at >= FLOOD_FRAME:
            self.redraw()

    async def _follow(self) -> None:
        while True:
            taken = await self.board.poll()
            self._undrawn += taken
            await asyncio.sleep(BREATH)

    async def _save(self, kind: Kind, name: str) -> None:
        browser, save = self.board.browser, save_corpus if kind == "commentary" else save_minutes
        await self.board.settle()
        try:
            path = await save(browser.link.address, browser.topics.prefix, name, self._folder)
        except (Failure, OSError) as error:
            self.board.note(f"Not saved: {error}")
            self.notify(clipped(f"Not saved: {error}"), severity="error", markup=False)
        else:
            self.notify(clipped(f"Saved {path.absolute()}"), markup=False)

    def _open(self, choice: tuple[Kind, str] | None) -> None:
        if choice:
            view = self.race if choice[0] == "commentary" else self.meeting
            view.shelf.show(choice[1])
            view.shelf.chosen = self._steered = True
            self._turn_to(view)

    def _turn_to(self, view: View[Any]) -> None:
        self.view, view.display = view, True
        view.screen.set_focus(view)

    def _hint_line(self, width: int, height: int) -> list[Text]:
        first, others = list(_HINTS.items())[:3], list(_HINTS.items())[3:]
        line = Text()
        for key, use in [*first, *self.view.HINTS.items(), *others, ("h", "health"), ("z", "zoom")]:
            hint = Text.assemble((key, f"bold {ACCENT}"), (f" {use}", FAINT))
            if line.cell_len + hint.cell_len <= width:
                line.append(hint).append("  ")
        return [line]
