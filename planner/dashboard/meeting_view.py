"""The meeting view."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from planner.dashboard.board import Board
from planner.dashboard.keys import in_order
from planner.dashboard.meeting import MeetingRecord, Topic
from planner.dashboard.names import ACCENT, FAINT, GOOD, WARNING, colour
from planner.dashboard.pages import Page
from planner.dashboard.panel import Drawer, Panel, Scroller
from planner.dashboard.typesetting import at_most, fit, hanging, side_by_side, wrap
from planner.dashboard.view import View
from streams.messages import Summary

_RULE = Text.styled(" │ ", "dim")


def _boundary(title: str, width: int, style: str) -> Text:
    line = Text.assemble(("── ", style), (title, f"bold {style}"), " ")
    return fit(line.append("─" * (width - line.cell_len), style), width)


def _topic_boundary(topic: Topic, width: int) -> Text:
    return _boundary(f"{topic.number}. {topic.title}", width, ACCENT)


def _identity(summary: Summary) -> tuple[int, str]:
    return summary.segment, summary.method


class MeetingView(View[MeetingRecord]):
    BINDINGS: ClassVar[list[BindingType]] = in_order({"left": "summary(-1)", "right": "summary(1)", "enter": "read"})
    NOUN = "Meeting"
    HINTS: ClassVar[dict[str, str]] = {"←→": "summaries", "enter": "read", "s": "save minutes"}

    def __init__(self, board: Board) -> None:
        super().__init__(board, board.meetings)
        self.topics = Scroller(self._topics, "topics", "Summaries")
        self._draft_panel = Panel(self._draft, "draft")
        self._picked: tuple[int, str] | None = None

    @property
    def summary(self) -> Summary | None:
        """The selected summary, as it stands now."""
        return next((summary for summary in self._summaries() if _identity(summary) == self._picked), None)

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self._draft_panel
        yield self.topics

    def redraw(self) -> None:
        record, summary = self.shelf.shown, self.summary
        topic = record.open_row.topic if record and record.open_row else ""
        sources = f"sources marked ┃: {len(summary.sources)}" if summary else ""
        is_draft = summary is not None and not summary.final
        self._draft_panel.caption("▶ " * is_draft + "Draft" + f": {topic}" * bool(topic), sources * is_draft)
        self.topics.caption("Summaries", sources * (not is_draft))
        super().redraw()

    def deselect(self) -> None:
        super().deselect()
        self._picked = self.topics.selected = None

    def action_summary(self, by: int) -> None:
        if summaries := self._summaries():
            index = summaries.index(self.summary) + by if self.summary else len(summaries) - 1
            self._pick(summaries[min(max(index, 0), len(summaries) - 1)])

    def action_read(self) -> None:
        """Opens the selected summary in full, with its sources."""
        if not (record := self.shelf.shown) or not (summary := self.summary):
            self.notify("Select a summary first, with ← or →.")
            return
        sources = [record.by_id[id] for id in summary.sources if id in record.by_id]

        def lines(width: int) -> list[Text]:
            said = (hanging(Text.styled(f"{row.speaker} ", FAINT), Text(row.text), width) for row in sources)
            heading = _boundary("Sources", width, ACCENT)
            return [*wrap(Text(summary.text), width), Text(), heading, *(line for row in said for line in row)]

        self.app.push_screen(Page(f"Topic {summary.segment}: {summary.method} summary", lines))

    def on_scroller_picked(self, event: Scroller.Picked) -> None:
        if event.scroller is self.topics:
            if summary := next((one for one in self._summaries() if one.segment == self.topics.selected), None):
                self._pick(summary)
            else:
                self._picked = None

    def drawer(self, record: MeetingRecord) -> Drawer:
        important, starts = record.important(), {topic.first: topic for topic in record.topics.values()}
        sources = set(summary.sources if (summary := self.summary) else ())

        def draw(number: int, width: int) -> list[Text]:
            row = record.rows[number]
            mark = Text.styled("*", f"bold {WARNING}") if row.id in important else Text(" ")
            head = self.margin(row, mark)
            if row.speaker:
                speaker = Text.styled(row.speaker, colour(row.speaker))
                head = Text.assemble(head, fit(speaker, min(max(speaker.cell_len, 4), 12)), " ")
            style = f"reverse {GOOD}" if row.id in sources else "bold" if row.id in important else ""
            edge = Text.styled("┃" if row.id in sources else " ", GOOD)
            lines = [edge + line for line in hanging(head, Text.styled(row.text, style), width - 1)]
            if row.id in starts:
                return [_topic_boundary(starts[row.id], width), *lines]
            if row is record.open_row:
                return [_boundary("Now" + f": {row.topic}" * bool(row.topic), width, WARNING), *lines]
            return lines

        return draw

    def _summaries(self) -> list[Summary]:
        return self.shelf.shown.summaries() if self.shelf.shown else []

    def _pick(self, summary: Summary) -> None:
        self._picked = _identity(summary)
        self.topics.selected = summary.segment if summary.final else None
        rows = self.shelf.shown.by_id if self.shelf.shown else {}
        if first := next((rows[id] for id in summary.sources if id in rows), None):
            self.transcript.jump(first.number)
        self.selection_moved()

    def _draft(self, width: int, height: int) -> list[Text]:
        record = self.shelf.shown
        if not (record and record.draft and record.draft.text):
            return [Text.styled("Nothing to note yet." if record and record.open_row else "No topic is open.", FAINT)]
        lines = wrap(Text(record.draft.text), width)
        if len(lines) <= height:
            return lines
        first, *rest = wrap(Text(record.draft.text), width - 1)[-height:]
        return [Text.assemble("…", first), *rest]

    def _topics(self) -> tuple[range, Drawer]:
        topics = self.shelf.shown.topics if self.shelf.shown else {}
        numbers = self.shelf.shown.topic_numbers if self.shelf.shown else range(0)
        return numbers, lambda number, width: self._topic(topics[number], width)

    def _topic(self, topic: Topic, width: int) -> list[Text]:
        if not topic.summaries:
            return [_boundary(f"{topic.number}. {topic.title} (no summary)", width, FAINT)]
        count = len(topic.summaries)
        room = (width - _RULE.cell_len * (count - 1)) // count
        columns = []
        for summary in topic.summaries.values():
            picked = _identity(summary) == self._picked
            heading = Text.styled(
                "▶ " * picked + summary.method + " (fallback)" * summary.fallback,
                f"bold reverse {GOOD}" if picked else FAINT,
            )
            text = wrap(Text(summary.text or "Nothing to note."), room)
            columns.append([heading, *at_most(text, self.topics.size.height - 2, room)])
        return [_topic_boundary(topic, width), *side_by_side(columns, room, _RULE)]
