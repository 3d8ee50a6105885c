"""A meeting's logic: utterances in, segments and summaries out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from streams.corpus import Recording
from streams.messages import Correction, Error, Generated, Job, Result, Segment, State, Summary, Utterance
from streams.session import REVISABLE, Session
from summarizer.abstractive.briefs import job_for
from summarizer.digest import Digest, Judge
from summarizer.remark import Remark
from summarizer.segmenter import Scorer, Segmenter, Undecided
from summarizer.titles import title
from summarizer.word_counts import WordCounts

OVERLAP = 2.0
"""Speech that overlaps by more seconds than this tells nothing more, or has wrong times."""
FIRST_DRAFT, DRAFT_GROWTH = 6, 1.25
"""A draft comes whenever the open segment has grown by both, which keeps their total cost linear."""


@dataclass(frozen=True)
class Model:
    judge: Judge
    boundaries: Scorer


@dataclass
class Stretch:
    number: int
    topic: str | None
    remarks: list[Remark] = field(default_factory=list)
    closed: bool = False
    title: str = ""
    drafted: int = 0
    has_had_job: bool = False


@dataclass
class Memory:
    stretches: list[Stretch] = field(default_factory=list)
    """The open segment, and the closed ones that a revision can still reach."""

    words: WordCounts = field(default_factory=WordCounts)
    undecided: Undecided = field(default_factory=Undecided)
    jobs: dict[int, Job] = field(default_factory=dict)
    """The abstractive summaries that are owed, by segment."""

    serial: int = 0


class Meeting:
    version = 1

    def __init__(self, model: Model, granularity: float = 1.0, abstractive: bool = False, drafts: bool = True) -> None:
        self.memory = Memory()
        self._abstractive, self._drafts = abstractive, drafts
        self._judge = model.judge
        self._segmenter = Segmenter(model.boundaries, granularity)

    def hear(self, id: int, utterance: Utterance) -> Sequence[Result]:
        stretches = self.memory.stretches
        topic = (utterance.topic or "").strip() or None
        results = list(self.pause()) if stretches and stretches[-1].topic != topic else []
        remark = self._remark(id, utterance, topic)
        if not stretches or stretches[-1].closed:
            self._open(topic, [])
            self.memory.undecided = Undecided()
        stretches[-1].remarks.append(remark)
        return [*results, *self._split(flush=False), *self._draft()]

    def revise(self, id: int, utterance: Utterance) -> Sequence[Result]:
        stretch, remark, following = self._find(id)
        counted = set(remark.reading.content)
        remark.text = utterance.text
        remark.forget()
        remark.end = remark.end if utterance.end is None else utterance.end
        self._count_words(remark, counted)
        if following:
            following.follows_question = remark.reading.is_question
        if stretch.closed:
            return self._summarise(stretch)
        in_draft = any(remark is drafted for drafted in stretch.remarks[: stretch.drafted])
        return self._draft(force=in_draft)

    def correct(self, correction: Correction) -> Sequence[Result]:
        return [Error(code="bad_message", text="A meeting has no labels to correct.")]

    def jobs(self) -> Sequence[Job]:
        return list(self.memory.jobs.values())

    def finish(self, outcome: Generated) -> Sequence[Result]:
        job = self.memory.jobs.get(outcome.segment)
        if job is None or job.serial != outcome.serial:  # A revision has overtaken it.
            return []
        del self.memory.jobs[outcome.segment]
        if outcome.summary is None:
            return []
        return [
            Summary(
                segment=job.segment,
                method="abstractive",
                **vars(outcome.summary),
                final=True,
                fallback=outcome.fallback,
            )
        ]

    def observe(self, state: State) -> Sequence[Result]:
        return []

    def pause(self) -> Sequence[Result]:
        stretches = self.memory.stretches
        return [*self._split(flush=True), *self._close()] if stretches and not stretches[-1].closed else []

    def _remark(self, id: int, utterance: Utterance, topic: str | None) -> Remark:
        latest = list(islice(self._newest_first(), 3))
        previous = latest[0] if latest else None
        ends = [remark.end for remark in latest if remark.end is not None]
        remark = Remark(
            id=id,
            text=utterance.text,
            t=utterance.t,
            end=utterance.end,
            speaker=utterance.speaker or None,
            tags=tuple(tag.strip().lower() for tag in (topic, *(utterance.tags or ())) if tag),
            number=previous.number + 1 if previous else 1,
            follows_question=previous is not None and previous.reading.is_question,
            same_speaker=previous is not None and previous.speaker == (utterance.speaker or None),
            pause=None if utterance.t is None or not ends else max(utterance.t - max(ends), -OVERLAP),
        )
        self._count_words(remark, set())
        return remark

    def _newest_first(self) -> Iterator[Remark]:
        return (remark for stretch in reversed(self.memory.stretches) for remark in reversed(stretch.remarks))

    def _count_words(self, remark: Remark, counted: set[str]) -> None:
        words, reading = self.memory.words, remark.reading
        words.add(word for word in dict.fromkeys(reading.content) if word not in counted)
        counts = sorted(words.counts[term] for term in reading.terms)
        remark.has_frequent_word = words.any_frequent(reading.content)
        remark.new_terms, remark.rarity = counts.count(1), sum(1 / count for count in counts)

    def _open(self, topic: str | None, remarks: list[Remark]) -> None:
        stretches = self.memory.stretches
        stretches.append(Stretch(stretches[-1].number + 1 if stretches else 1, topic, remarks))
        while sum(len(stretch.remarks) for stretch in stretches[1:]) >= REVISABLE:
            del stretches[0]

    def _split(self, flush: bool) -> list[Result]:
        """Closes the untagged segments that the segmenter has now seen the end of."""
        stretches, results = self.memory.stretches, []
        if stretches[-1].topic is None:
            for start in self._segmenter.starts(
                self.memory.undecided, self._newest_first(), stretches[-1].remarks[0].number, flush
            ):
                remarks = stretches[-1].remarks
                cut = start - remarks[0].number
                stretches[-1].remarks = remarks[:cut]
                results += self._close()
                self._open(None, remarks[cut:])
        return results

    def _close(self) -> list[Result]:
        stretch = self.memory.stretches[-1]
        stretch.closed, stretch.title = True, stretch.topic or title(stretch.remarks, self.memory.words.counts)
        first, last = stretch.remarks[0].id, stretch.remarks[-1].id
        segment = Segment(segment=stretch.number, topic=stretch.topic, title=stretch.title, first=first, last=last)
        return [segment, *self._summarise(stretch)]

    def _draft(self, force: bool = False) -> Sequence[Result]:
        stretch = self.memory.stretches[-1]
        has_grown = len(stretch.remarks) >= max(stretch.drafted + FIRST_DRAFT, stretch.drafted * DRAFT_GROWTH)
        if not (self._drafts and (force or has_grown)):
            return []
        stretch.drafted = len(stretch.remarks)
        return self._summarise(stretch)

    def _summarise(self, stretch: Stretch) -> Sequence[Result]:
        digest = self.digest(stretch)
        if digest.is_small_talk:
            return []
        if not stretch.closed:
            return [digest.polished(final=False)]
        if self._abstractive and (digest.points or stretch.has_had_job):  # A revision may leave nothing to say.
            stretch.has_had_job = True
            self.memory.serial += 1
            self.memory.jobs[stretch.number] = job_for(digest, self.memory.serial)
        summaries = [digest.extractive(), digest.polished(final=True)]
        for remark in stretch.remarks:
            remark.forget()
        return summaries

    def digest(self, stretch: Stretch) -> Digest:
        return Digest(stretch.number, stretch.topic, stretch.title, tuple(stretch.remarks), self._judge)

    def _find(self, id: int) -> tuple[Stretch, Remark, Remark | None]:
        following = None
        for stretch in reversed(self.memory.stretches):
            for remark in reversed(stretch.remarks):
                if remark.id == id:
                    return stretch, remark, following
                following = remark
        raise LookupError(id)


class _Transcriber(Meeting):
    """A meeting that keeps its closed segments whole, in place of publishing their summaries."""

    def __init__(self, model: Model, granularity: float) -> None:
        super().__init__(model, granularity, drafts=False)
        self.closed: dict[int, Stretch] = {}

    def _summarise(self, stretch: Stretch) -> Sequence[Result]:
        self.closed[stretch.number] = stretch
        return []


def digest_all(recording: Recording, model: Model, granularity: float = 1.0) -> list[Digest]:
    """The segments of a whole recording, exactly as the service would have left them."""
    meeting = _Transcriber(model, granularity)
    Session(recording.name, meeting).run(recording.messages())
    return [meeting.digest(stretch) for stretch in meeting.closed.values()]
