"""Every message of the protocol, defined once. `docs/protocol.md` describes them for other languages."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

MAX_TEXT = 50_000
MAX_NAME = 1_000
MOST_LISTED = 10_000
MAX_INTEGER = 2**53 - 1  # The largest that every JSON parser keeps exact.

Kind = Literal["commentary", "meeting"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Viewpoint = Literal["aerial", "driver"]
Event = Literal[
    "start", "overtake", "overtaken", "contact", "off_track", "spin", "rival_incident", "pit", "lap", "finish"
]
ErrorCode = Literal["bad_payload", "bad_message", "too_large", "seq_reused", "stale_id", "busy", "internal"]
Status = Literal["open", "idle", "ended"]
MinutesFormat = Literal["markdown", "html"]

Count = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
Id = Annotated[int, Field(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Name = Annotated[str, Field(max_length=MAX_NAME, coerce_numbers_to_str=True)]
Seconds = Annotated[float, Field(ge=-1e12, le=1e13)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False, defer_build=True)

    type: str


class Sent(Message):
    """What a producer sends. `seq` counts its messages in the session from 1, which makes resending safe."""

    seq: Annotated[int, Field(ge=1, le=MAX_INTEGER)] | None = None


class RaceState(Sent):
    """The race as a message reports it. A field that is left out keeps its last value."""

    t: Seconds | None = None
    viewpoint: Viewpoint | None = None
    elapsed: Annotated[float, Field(ge=0, le=1)] | None = None
    position: Count | None = None
    lap: Count | None = None
    laps: Count | None = None
    gap_ahead: Seconds | None = None
    gap_behind: Seconds | None = None
    event: Event | None = None


class State(RaceState):
    """Race state with no speech."""

    type: Literal["state"] = "state"


class Utterance(RaceState):
    """Something said. A known `id` with new text is a revision."""

    type: Literal["utterance"] = "utterance"
    text: Annotated[str, Field(max_length=MAX_TEXT)]
    id: Id | None = None
    end: Seconds | None = None
    speaker: Name | None = None
    topic: Name | None = None
    tags: Annotated[tuple[Name, ...], Field(max_length=100)] | None = None


class End(Sent):
    """Closes the last segment and the session. Later input reopens it."""

    type: Literal["end"] = "end"


class Idle(Sent):
    """Closes the open segment. The service journals one for a session that has fallen silent."""

    type: Literal["idle"] = "idle"


class Correction(Sent):
    """A person's labels for utterance `id`, in place of the model's."""

    type: Literal["correction"] = "correction"
    id: Id
    labels: Annotated[tuple[Annotated[Name, Field(min_length=1)], ...], Field(max_length=100)]


class Rejected(Sent):
    """Stands in the journal for a message that could not be used, so that its `seq` and its error are kept."""

    type: Literal["rejected"] = "rejected"
    code: ErrorCode
    text: str


class Passage(BaseModel, frozen=True, defer_build=True):
    """Some text, and the ids of the utterances that it comes from."""

    text: str
    sources: tuple[int, ...]


class Job(BaseModel, frozen=True, defer_build=True):
    """An abstractive summary that is owed. A revision's job replaces its segment's last, under a new `serial`."""

    segment: int
    serial: int
    briefs: tuple[tuple[Passage, ...], ...]
    polished: Passage

    def outcome(self, summary: Passage | None = None, fallback: bool = False) -> "Generated":
        return Generated(segment=self.segment, serial=self.serial, summary=summary, fallback=fallback)


class Generated(Sent):
    """Stands in the journal for a finished `Job`. It has no `summary` if no generator could be had."""

    type: Literal["generated"] = "generated"
    segment: int
    serial: int
    summary: Passage | None = None
    fallback: bool = False


class Sync(Sent):
    """Asks for a session's `History` after a `cursor` or a result number; with neither, for the `Sessions`."""

    type: Literal["sync"] = "sync"
    cursor: Count | None = None
    after_n: Count | None = None
    limit: Annotated[int, Field(ge=0, le=MOST_LISTED)] = 1_000


class MinutesRequest(Sent):
    """Asks for a meeting's `Minutes` so far."""

    type: Literal["minutes"] = "minutes"
    format: MinutesFormat = "markdown"


class Answer(Message):
    """What the service publishes."""

    session: str = ""


class Numbered(Answer):
    """A result. `n` counts a session's results from 1; of two about the same thing, the higher wins."""

    n: int = 0


class Label(Numbered):
    """What utterance `id` is about. `scores` holds the probabilities of its labels and of the runners-up."""

    type: Literal["label"] = "label"
    id: int
    labels: tuple[str, ...]
    scores: dict[str, float]
    corrected: bool = False


class Plan(Numbered):
    """What to talk about next, when (in seconds from now), and the inputs that speak for it."""

    type: Literal["plan"] = "plan"
    after: int | None
    labels: tuple[str, ...]
    ranked: tuple[tuple[str, float], ...]
    speak_in: float | None
    expires_in: float | None
    because: tuple[str, ...]


class Segment(Numbered):
    """A finished stretch of a meeting on one topic, from utterance `first` to `last`."""

    type: Literal["segment"] = "segment"
    segment: int
    topic: str | None
    title: str = ""
    first: int
    last: int


class Summary(Numbered):
    """A segment's summary, and the ids of the utterances that it was made from."""

    type: Literal["summary"] = "summary"
    segment: int
    method: Literal["extractive", "polished", "abstractive"]
    text: str
    sources: tuple[int, ...]
    final: bool
    fallback: bool = False
    """True where nothing generated was supported by the speech, and the polished text stands in its place."""


class Error(Numbered):
    """A message was not used. The session carries on. One that is not journalled has `n` 0."""

    type: Literal["error"] = "error"
    code: ErrorCode
    text: str


class Done(Numbered):
    """Every result of the input before an `End` has been published."""

    type: Literal["done"] = "done"


Input = Utterance | State | End | Idle | Correction | Rejected | Generated
Request = Sync | MinutesRequest
Result = Label | Plan | Segment | Summary | Error | Done


class Ack(Answer):
    """Everything up to `seq` is on disk, and the session's results run to `last_n`."""

    type: Literal["ack"] = "ack"
    seq: int
    last_n: int


class Entry(BaseModel, frozen=True, defer_build=True):
    """One stored input and its results. `arrived` is Unix time, for display only."""

    cursor: int
    arrived: float
    input: Annotated[Input, Field(discriminator="type")]
    results: tuple[Annotated[Result, Field(discriminator="type")], ...]


class History(Answer):
    """A page of a session's entries, and how far the whole session runs."""

    type: Literal["history"] = "history"
    entries: tuple[Entry, ...]
    last_cursor: int
    seq: int
    last_n: int


class Listing(BaseModel, frozen=True, defer_build=True):
    """A stored session. `arrived` is the Unix time of its last input."""

    session: str
    status: Status
    last_cursor: int
    arrived: float


class Sessions(Answer):
    """The stored sessions of one kind, most recently active first."""

    type: Literal["sessions"] = "sessions"
    sessions: tuple[Listing, ...]


class Minutes(Answer):
    """A document, in as many `parts` as it takes to fit any broker. Join them in the order of `part`, from 1."""

    type: Literal["minutes"] = "minutes"
    format: MinutesFormat
    part: int
    parts: int
    text: str


class Health(Message):
    """A worker's retained status. Its last will sets `online` to false. Figures cover the last few seconds."""

    type: Literal["status"] = "status"
    kind: Kind
    worker: str
    online: bool
    inbox: str = "in"
    """The last level of the topics that it reads."""

    labels: tuple[str, ...] = ()
    sessions: int = 0
    """Those that are open."""

    rate: float = 0.0
    """Inputs a second."""

    latency_ms: float = 0.0
    """The longest that a payload took from reaching the worker to its results being published."""

    backlog: int = 0
    """The most messages that had to wait for a later turn."""

    errors: int = 0
    """Since the worker started."""

    jobs: int = 0
    """Abstractive summaries that are owed."""

    notices: tuple[str, ...] = ()
    """What it is going without, such as a model that could not be had."""


Output = Result | Ack | History | Sessions | Minutes | Health
