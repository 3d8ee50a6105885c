"""A meeting as the dashboard knows it: its topics, their summaries, and the open topic's draft."""

from dataclasses import dataclass, field

from planner.dashboard.transcript import KEPT, Row, Transcript, clipped
from streams.messages import Result, Segment, Summary

KEPT_TOPICS = 200
LONGEST_SUMMARY = 5_000


@dataclass
class Topic:
    """A closed segment, and its latest summary by each method."""

    number: int
    title: str
    first: int
    summaries: dict[str, Summary] = field(default_factory=dict)


class MeetingRecord(Transcript):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.topics: dict[int, Topic] = {}
        self.draft: Summary | None = None
        self._open_from = 0

    @property
    def topic_numbers(self) -> range:
        return range(min(self.topics, default=1), max(self.topics, default=0) + 1)

    @property
    def open_row(self) -> Row | None:
        """The first utterance of the open topic."""
        return self.rows.get(self._open_from)

    def summaries(self) -> list[Summary]:
        """Every summary in order, the draft last."""
        closed = [summary for topic in self.topics.values() for summary in topic.summaries.values()]
        return [*closed, self.draft] if self.draft else closed

    def important(self) -> set[int]:
        """The ids of the utterances judged important, provisionally so in the open topic."""
        judging = (summary for summary in self.summaries() if summary.method == "extractive" or not summary.final)
        return {id for summary in judging for id in summary.sources}

    def _take_result(self, result: Result) -> None:
        if isinstance(result, Segment):
            title = clipped(result.title or result.topic or "No topic", 80)
            self.topics.setdefault(result.segment, Topic(result.segment, title, result.first)).title = title
            if last := self.by_id.get(result.last):
                self._open_from = max(self._open_from, last.number + 1)
            if self.draft and self.draft.segment <= result.segment:
                self.draft = None
            if len(self.topics) > KEPT_TOPICS:
                del self.topics[min(self.topics)]
        elif isinstance(result, Summary):
            kept = {"text": clipped(result.text, LONGEST_SUMMARY), "sources": result.sources[-KEPT:]}
            summary = result.model_copy(update=kept)
            if summary.segment in self.topics:
                self.topics[summary.segment].summaries[summary.method] = summary
            elif not summary.final:
                self.draft = summary
