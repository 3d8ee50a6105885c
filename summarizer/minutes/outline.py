"""What goes into the minutes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from streams.corpus import Recording
from streams.text.language import Language
from summarizer.digest import Digest
from summarizer.findings import find
from summarizer.meeting import Model, digest_all
from summarizer.polish import Sentence
from summarizer.remark import Remark
from summarizer.selection import Point, distinct, in_order

OVERVIEW, PER_SPEAKER = 4, 3


@dataclass(frozen=True)
class Outline:
    name: str
    language: Language
    remarks: Sequence[Remark]
    overview: Sequence[Sentence]
    decisions: Sequence[Sentence]
    actions: Sequence[Sentence]
    topics: Sequence[Digest]
    speakers: dict[str, list[Sentence]]
    """Those who spoke most come first."""

    span: tuple[float, float] | None


def span_of(remarks: Iterable[Remark]) -> tuple[float, float] | None:
    times = [time for remark in remarks for time in (remark.t, remark.end) if time is not None]
    return (min(times), max(times)) if times else None


def outline(recording: Recording, model: Model, granularity: float) -> Outline:
    digests = digest_all(recording, model, granularity)
    remarks = [remark for digest in digests for remark in digest.remarks]
    topics = [digest for digest in digests if not digest.is_small_talk and digest.chosen]
    languages: Counter[Language] = Counter({"en": 0})
    amounts: Counter[str | None] = Counter()
    for remark in remarks:
        languages[remark.reading.language] += remark.reading.length
        amounts[remark.speaker] += remark.reading.length
    by_speaker: dict[str | None, list[Sentence]] = {speaker: [] for speaker, _ in amounts.most_common()}
    for point in _best_first(point for digest in topics for point in digest.points if point.merit > 0):
        by_speaker[point.sentence.speaker].append(point.sentence)
    actions = find("actions", topics)
    return Outline(
        name=recording.name,
        language=languages.most_common(1)[0][0],
        remarks=remarks,
        overview=_overview(topics),
        decisions=[sentence for sentence in find("decisions", topics) if sentence not in actions],
        actions=actions,
        topics=topics,
        speakers={name: in_order(islice(distinct(said), PER_SPEAKER)) for name, said in by_speaker.items() if name},
        span=span_of(remarks),
    )


def _best_first(points: Iterable[Point]) -> list[Point]:
    return sorted(points, key=lambda point: -point.merit)


def _overview(topics: Sequence[Digest]) -> list[Sentence]:
    """The best sentence of each of the weightiest topics. With few topics, their second best too."""
    weightiest = sorted(topics, key=lambda digest: -len(digest.important))
    ranked = (
        [point.sentence for point in digest.points if point.sentence in digest.chosen and point.merit > 0]
        for digest in weightiest
    )
    return in_order(islice(distinct(filter(None, chain.from_iterable(zip_longest(*ranked)))), OVERVIEW))
