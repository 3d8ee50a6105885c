import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier

import summarizer
from streams import End, Utterance, read_corpus
from summarizer import segmenter
from summarizer.meeting import Model
from summarizer.metrics import pk, rouge, true_starts
from summarizer.training.forest import to_forest
from summarizer.training.transcripts import Indifferent, Transcript
from tests.programs import SAMPLES

[TAGGED] = read_corpus(SAMPLES / "meeting.jsonl")
UNTAGGED = TAGGED.edited(lambda _: {"topic": None, "tags": None})


class ByText:
    """Sure of a boundary wherever the text says so."""

    def chances(self, remarks, places):
        return np.array([float(remarks[place].text == "new") for place in places])


def segments(results):
    return [result for result in results if result.type == "segment"]


@given(st.lists(st.tuples(st.integers(1, 45), st.sampled_from([None, None, "tag"])), max_size=6))
def test_every_utterance_is_in_one_segment_announced_within_thirty(runs):
    session = summarizer.open_session(model=Model(Indifferent(), ByText()))
    said = [Utterance(text="old" if index else "new", topic=topic) for size, topic in runs for index in range(size)]
    found = []
    for heard, message in enumerate([*said, End()], 1):
        for segment in segments(session.handle(message)):
            assert min(heard, len(said)) - segment.last <= 30
            assert {said[id - 1].topic for id in range(segment.first, segment.last + 1)} == {segment.topic}
            found += range(segment.first, segment.last + 1)
    assert found == list(range(1, len(said) + 1))


def test_endless_topic_is_split_only_when_untagged():
    def sizes(topic):
        session = summarizer.open_session(model=Model(Indifferent(), Indifferent()))
        return [
            s.last - s.first + 1 for s in segments(session.run([*[Utterance(text="a", topic=topic)] * 1300, End()]))
        ]

    assert sizes(None) == [segmenter.LONGEST, segmenter.LONGEST, 1300 - 2 * segmenter.LONGEST]
    assert sizes("tag") == [1300]


@pytest.mark.parametrize("hidden", [(), ("t", "end", "speaker")])
def test_sample_meeting_splits_near_its_topics_with_titles(hidden):
    found = segments(summarizer.open_session().run(UNTAGGED.edited(lambda _: dict.fromkeys(hidden)).messages()))
    true, firsts = true_starts(TAGGED), {segment.first for segment in found[1:]}
    assert pk(true, [id in firsts for id in TAGGED.utterances()]) < pk(true, [False] * len(true)) - 0.1
    assert "豚汁" in found[0].title and found[0].topic is None


def test_granularity_makes_topics_finer_or_coarser():
    counts = [len(segments(summarizer.open_session(granularity=g).run(UNTAGGED.messages()))) for g in (0.3, 1, 4)]
    assert counts[0] < counts[1] < counts[2]


def test_live_boundary_scores_equal_those_of_training():
    real, live = summarizer.load_model().boundaries, {}

    class Noting:
        def chances(self, remarks, places):
            chances = real.chances(remarks, places)
            live.update(zip((remarks[place].number for place in places), chances, strict=True))
            return chances

    summarizer.open_session(model=Model(Indifferent(), Noting())).run(UNTAGGED.messages())
    remarks = [remark for digest in Transcript.of(TAGGED).segments for remark in digest.remarks]
    assert list(live.values()) == pytest.approx(real.chances(remarks, range(1, len(remarks))))


def test_draft_follows_the_open_topic_and_its_revisions():
    session = summarizer.open_session()
    drafts = session.run(TAGGED.edited(lambda _: {"topic": "one"}).utterances().values())
    assert len(drafts) > 5
    assert {(draft.type, draft.segment, draft.final) for draft in drafts} == {("summary", 1, False)}
    [revised] = session.handle(Utterance(id=drafts[-1].sources[0], text="うん"))
    assert drafts[-1].sources[0] not in revised.sources


def test_forest_predicts_as_scikit_learn_does():
    chance = np.random.default_rng(0)
    rows = np.where(chance.random((600, 4)) < 0.2, np.nan, chance.normal(size=(600, 4)))
    model = HistGradientBoostingClassifier(max_iter=15).fit(rows, (rows[:, 0] > rows[:, 1]) | np.isnan(rows[:, 2]))
    assert to_forest(model).logits(rows) == pytest.approx(model.decision_function(rows))


def test_measures_on_known_cases():
    true = [index == 4 for index in range(8)]
    assert (pk(true, true), pk(true, [False] * 8)) == (0, 2 / 6)
    assert rouge("予算を決めた", "予算を決めた")["ROUGE-2"] == 1
    assert rouge("予算を決めた", "場所を決めた")["ROUGE-1"] == 0.75
