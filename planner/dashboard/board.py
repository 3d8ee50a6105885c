"""What the dashboard knows of each session, in bounded memory."""

from dataclasses import dataclass, field

from streams.messages import Done, Error, Kind, Label, Plan, Segment, Summary, Utterance
from streams.watcher import Update

KEPT = 200


@dataclass
class Followed:
    name: str
    utterances: dict[int, Utterance] = field(default_factory=dict)
    labels: dict[int, Label] = field(default_factory=dict)
    plan: Plan | None = None
    segments: dict[int, Segment] = field(default_factory=dict)
    summaries: dict[int, Summary] = field(default_factory=dict)
    error: Error | None = None
    ended: bool = False


class Board:
    def __init__(self) -> None:
        self.sessions: dict[Kind, dict[str, Followed]] = {"commentary": {}, "meeting": {}}

    def take(self, update: Update) -> None:
        session = self.sessions[update.kind].setdefault(update.session, Followed(update.session))
        message = update.entry.input
        session.ended = False
        if isinstance(message, Utterance) and message.id is not None:
            session.utterances[message.id] = message
        for result in update.entry.results:
            match result:
                case Label():
                    session.labels[result.id] = result
                case Plan():
                    session.plan = result
                case Segment():
                    session.segments[result.segment] = result
                case Summary():
                    session.summaries[result.segment] = result
                case Error():
                    session.error = result
                case Done():
                    session.ended = True
        for kept in (session.utterances, session.labels, session.segments, session.summaries):
            while len(kept) > KEPT:
                del kept[next(iter(kept))]
