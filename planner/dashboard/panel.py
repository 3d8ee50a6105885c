"""Widgets that draw only what fits, so that a frame costs the same however long the session is."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget


class Panel(Widget):
    """Shows the lines that `draw` gives for a width and a height. They are rich `Text`, so nothing is markup."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Text]], id: str, title: str = "") -> None:
        super().__init__(id=id)
        self.lines: list[Text] = []
        self._draw = draw
        self._captions = ("", "")
        self.caption(title)

    def caption(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._captions:
            self._captions = title, subtitle
            self.border_title, self.border_subtitle = (Text(text) if text else None for text in self._captions)

    def redraw(self) -> None:
        width, height = self.size
        lines = self._draw(width, height)[:height] if width and height else []
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        line = Text.assemble(self.lines[y]) if y < len(self.lines) else Text()
        strip = Strip(line.render(self.app.console)).adjust_cell_length(self.size.width)
        return strip.apply_style(self.rich_style)


Drawer = Callable[[int, int], list[Text]]
"""Gives the lines of a numbered item at a width."""


class Scroller(Panel):
    """Numbered items of any height. It follows the newest until one is selected."""

    class Picked(Message):
        def __init__(self, scroller: "Scroller") -> None:
            super().__init__()
            self.scroller = scroller

    def __init__(self, items: Callable[[], tuple[range, Drawer]], id: str, title: str = "") -> None:
        super().__init__(self._window, id, title)
        self.selected: int | None = None
        self._items = items
        self._top = 0
        self._owners: list[int] = []

    @property
    def page(self) -> int:
        """The items in a screenful."""
        return max(len(set(self._owners)) - 1, 1)

    def move(self, by: int) -> None:
        """Moves the selection. Up from following selects the newest; down from the newest follows again."""
        numbers, _ = self._items()
        target = (numbers.stop if self.selected is None else self.selected) + by
        self.selected = max(target, numbers.start) if numbers and target < numbers.stop else None

    def jump(self, number: int) -> None:
        """Selects an item and brings it to the top."""
        self.selected = self._top = number

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
        self.post_message(self.Picked(self))

    def on_mouse_scroll_down(self) -> None:
        self.move(+1)
        self.post_message(self.Picked(self))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None and offset.y < len(self._owners):
            self.selected = self._owners[offset.y]
        self.post_message(self.Picked(self))

    def _window(self, width: int, height: int) -> list[Text]:
        numbers, draw = self._items()
        if not numbers:
            self._owners = []
            return []
        drawn: dict[int, list[Text]] = {}

        def filling(order: Iterable[int]) -> list[tuple[int, Text]]:
            lines: list[tuple[int, Text]] = []
            for number in order:
                drawn[number] = drawn.get(number) or draw(number, width)[:height]
                lines += ((number, line) for line in drawn[number])
                if len(lines) >= height:
                    break
            return lines

        def ending_with(last: int) -> list[tuple[int, Text]]:
            return sorted(filling(range(last, numbers.start - 1, -1)), key=lambda line: line[0])[-height:]

        if self.selected is None:
            window = ending_with(numbers[-1])
        else:
            self.selected = selected = min(max(self.selected, numbers.start), numbers[-1])
            self._top = min(max(self._top, numbers.start), selected)
            window = filling(range(self._top, numbers.stop))[:height]
            if len(window) < height:
                window = ending_with(numbers[-1])
            elif sum(number == selected for number, _ in window) < len(drawn.get(selected, window)):
                window = ending_with(selected)
        self._owners = [number for number, _ in window]
        whole = (number for number in self._owners if self._owners.count(number) == len(drawn[number]))
        self._top = next(whole, self._top)
        return [line for _, line in window]
