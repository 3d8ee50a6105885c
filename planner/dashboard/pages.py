"""Pages that open over the views: help, health, a summary in full, and the list of sessions."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList

from planner.dashboard.keys import in_order
from planner.dashboard.names import ACCENT, CONTENTS, FAINT, Names, colour, letter
from planner.dashboard.panel import Panel
from planner.dashboard.transcript import clipped
from planner.dashboard.typesetting import fit, flow, hanging
from streams.messages import Kind, Listing

_KEYS = {
    "tab, z": "Go between race and meeting; show one alone, or both",
    "n, p, o": "Next session, previous session, list of sessions",
    "↑ ↓, j k": "Select an utterance; also page up, page down and home",
    "esc, end": "Follow the newest utterance again",
    "space": "Pause or resume this view; nothing is missed",
    "l, h, q": "Label names in Japanese or English; health; quit",
    "s": "Save a race as a corpus, or a meeting's minutes",
    "u": "Race: the least certain utterance, then the next",
    "enter, a": "Race: correct the labels, or accept them as they are",
    "t": "Race: a larger or smaller timeline",
    "← →, enter": "Meeting: select a summary to see its sources; read it",
}
_MARKS = "? unsure   ✓ checked   … being sent   * important   ┃ a source"


def help_lines(names: Names, width: int) -> list[Text]:
    keys = (hanging(Text.styled(key.ljust(12), f"bold {ACCENT}"), Text(use), width) for key, use in _KEYS.items())
    letters = (
        Text.assemble((letter(content), f"bold {colour(content)}"), f"={names.plain(content)}") for content in CONTENTS
    )
    legend = [
        *hanging(Text.styled("Marks".ljust(12), FAINT), Text(_MARKS), width),
        Text.styled("On the timeline", FAINT),
        *flow(letters, "  ", width),
    ]
    return [*(line for key in keys for line in key), Text(), *legend]


class Page(ModalScreen[None]):
    """Lines for a width, kept up to date and scrolled by key or wheel."""

    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "escape,enter,h,question_mark": "dismiss",
            "q": "app.quit",
            "up,k": "move(-1)",
            "down,j": "move(1)",
            "pageup": "move(-15)",
            "pagedown,space": "move(15)",
        }
    )

    def __init__(self, title: str, lines: Callable[[int], list[Text]]) -> None:
        super().__init__()
        self._title = title
        self._lines = lines
        self._top = 0
        self._panel = Panel(self._window, "page", title)

    def compose(self) -> ComposeResult:
        yield self._panel

    def on_mount(self) -> None:
        self.set_interval(0.5, self._panel.redraw)

    def action_move(self, by: int) -> None:
        self._top += by
        self._panel.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def _window(self, width: int, height: int) -> list[Text]:
        lines = self._lines(width)
        self._top = max(min(self._top, len(lines) - height), 0)
        self._panel.caption(self._title, "↓ more · " * (self._top + height < len(lines)) + "esc closes")
        return lines[self._top :]


class SessionList(ModalScreen[tuple[Kind, str] | None]):
    BINDINGS: ClassVar[list[BindingType]] = in_order({"escape,o": "dismiss", "q": "app.quit"})

    def __init__(self, listings: Mapping[Kind, Sequence[Listing]]) -> None:
        super().__init__()
        both = ((kind, listing) for kind, listed in listings.items() for listing in listed)
        self._listed = sorted(both, key=lambda pair: -pair[1].arrived)

    def compose(self) -> ComposeResult:
        options = OptionList(*(self._line(kind, listing) for kind, listing in self._listed))
        options.border_title, options.border_subtitle = "Sessions, most recent first", "enter opens · esc closes"
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        kind, listing = self._listed[event.option_index]
        self.dismiss((kind, listing.session))

    @staticmethod
    def _line(kind: Kind, listing: Listing) -> Text:
        when = time.strftime("%m-%d %H:%M", time.localtime(listing.arrived))
        facts = f" {kind:<11}{listing.status:<6}{listing.last_cursor:>7,} inputs {when}"
        return fit(Text(clipped(listing.session)), 28).append(facts)
