"""What a generator is given: for each thing that a summary should say, the few sentences that are about it."""

from collections.abc import Sequence

from streams.messages import Job, Passage
from summarizer.digest import Digest
from summarizer.polish import Sentence
from summarizer.selection import distinct, in_order

BRIEF = 2
FEWEST, REMARKS_PER_EXTRA, MOST = 4, 35, 10
CANDIDATES = 60


def related(sentence: Sentence, others: Sequence[Sentence]) -> list[Sentence]:
    """Those that share the most with it, nearest first among equals."""
    sharing = [other for other in others if other is not sentence and other.terms & sentence.terms]
    return sorted(sharing, key=lambda other: abs(other.place - sentence.place) / 20 - len(other.terms & sentence.terms))


def job_for(digest: Digest, serial: int = 0) -> Job:
    """Its briefs are drawn from the whole segment, however long, in the order spoken."""
    count = min(FEWEST + len(digest.remarks) // REMARKS_PER_EXTRA, MOST)
    left = [point.sentence for point in digest.points[:CANDIDATES] if point.merit > 0 or point is digest.points[0]]
    left = list(distinct(left))
    groups: list[list[Sentence]] = []
    while left and len(groups) < count:
        groups.append(group := in_order([left[0], *related(left[0], left)[: BRIEF - 1]]))
        left = [sentence for sentence in left if sentence not in group]
    groups.sort(key=lambda group: group[0].place)
    briefs = tuple(
        tuple(Passage(text=sentence.text, sources=sentence.sources) for sentence in group) for group in groups
    )
    polished = digest.polished(final=True)
    return Job(
        segment=digest.number,
        serial=serial,
        briefs=briefs,
        polished=Passage(text=polished.text, sources=polished.sources),
    )
