"""The dashboard's screen."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Footer, Static

from planner.dashboard.board import Board, Followed
from streams.address import Address
from streams.messages import KINDS, Kind
from streams.text.display import clock, printable
from streams.watcher import Watcher, watch


def _transcript(session: Followed) -> Text:
    text = Text()
    for id, said in session.utterances.items():
        text.append(f"{clock(said.t)} {printable(said.speaker or '')} ", "dim").append(printable(said.text))
        labels = session.labels[id].labels if id in session.labels else ()
        text.append(f" {printable(', '.join(labels))}\n", "cyan")
    return text.append(printable(session.error.text), "red") if session.error else text


def _outcome(session: Followed) -> Text:
    text = Text()
    if plan := session.plan:
        text.append(f"Next: {printable(', '.join(plan.labels))}\n", "bold green")
        text.append("".join(f"{p:4.0%} {printable(label)}\n" for label, p in plan.ranked))
        text.append(printable("; ".join(plan.because)), "dim")
    for number, segment in session.segments.items():
        text.append(f"{number}. {printable(segment.topic or 'No topic')}\n", "bold yellow")
        if number in session.summaries:
            text.append(f"{printable(session.summaries[number].text)}\n")
    return text


class Dashboard(App[None]):
    CSS = "VerticalScroll { border: round $primary; } .said { height: 3fr; } .made { height: 2fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [("n", "next", "Next sessions"), ("q,ctrl+c", "quit", "Quit")]
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, watcher: Watcher) -> None:
        super().__init__()
        self.board = Board()
        self._watcher = watcher
        self._choice = -1

    def compose(self) -> ComposeResult:
        with Horizontal():
            for kind in KINDS:
                with Vertical():
                    yield VerticalScroll(Static(id=f"{kind}-said"), classes="said", id=kind)
                    yield VerticalScroll(Static(id=f"{kind}-made"), classes="made")
        yield Footer()

    def on_mount(self) -> None:
        for pane in self.query(VerticalScroll):
            pane.anchor()
        self.run_worker(self._follow(), name="watcher")
        self.set_interval(0.2, self._draw)

    def action_next(self) -> None:
        self._choice -= 1

    async def _follow(self) -> None:
        async for update in self._watcher:
            self.board.take(update)

    def _draw(self) -> None:
        kind: Kind
        for kind in KINDS:
            if sessions := list(self.board.sessions[kind].values()):
                session = sessions[self._choice % len(sessions)]
                self.query_one(f"#{kind}").border_title = Text(printable(session.name) + " (ended)" * session.ended)
                self.query_one(f"#{kind}-said", Static).update(_transcript(session))
                self.query_one(f"#{kind}-made", Static).update(_outcome(session))


async def show_dashboard(broker: str | Address, prefix: str) -> None:
    async with watch(broker, prefix=prefix, past=10) as watcher:
        await Dashboard(watcher).run_async()
