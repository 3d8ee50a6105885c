from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

import summarizer
from streams import End, Utterance, read_corpus
from streams.errors import CorpusError
from streams.session import REVISABLE
from summarizer.marks import unmark
from summarizer.svm import features
from summarizer.word_counts import TOP, WordCounts
from tests.programs import SAMPLES, run

POINT = "駅前の店は家賃が高いので今回は候補から外すことに決めました"


def results_of(*utterances, model=None):
    return summarizer.open_session(model=model).run([*utterances, End()])


def extractive(results):
    return [result for result in results if result.type == "summary" and result.method == "extractive"]


@pytest.mark.parametrize(
    ("text", "plain", "marks"),
    [
        ("(F えーっと)駅前は(D や)家賃が(?)高い(Q)/", "駅前は家賃が高い", "FD?Q"),
        ("（Ｆ　あの）そう（L ですね(F ま)）＋", "そう", "FL"),
        ("千円(税込)です/", "千円(税込)です", ""),
        ("(F えー 閉じない", "(F えー 閉じない", ""),
        ("option (D) or (Figure 2) in C++", "option (D) or (Figure 2) in C++", ""),
        ("people aged 50+", "people aged 50+", ""),
    ],
)
def test_unmark(text, plain, marks):
    assert unmark(text)[:2] == (plain, frozenset(marks))


@given(st.text("(（)FLQ? あ+/", max_size=20))
def test_unmark_any_text_only_removes(text):
    remaining = iter(text)
    assert all(character in remaining for character in unmark(text).text)


@given(st.lists(st.integers(0, 80), max_size=400))
def test_frequent_words_are_the_commonest(words):
    counts = WordCounts()
    counts.add(map(str, words))
    assert sorted(counts.top.values(), reverse=True) == [count for _, count in Counter(words).most_common(TOP)]


def test_the_twelve_features():
    session = summarizer.open_session()
    session.run(
        [
            Utterance(speaker="A", topic="Price", text="しかしこれは高い(Q)/"),
            Utterance(speaker="A", topic="Price", tags=("Chat",), text="(F えー)店を選ぶ+"),
            Utterance(speaker="B", topic="Price", text="うん/"),
        ]
    )
    assert features(session.logic.memory.stretches[0].remarks).tolist() == [
        [16, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1],
        [8, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 2],
        [4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3],
    ]


@given(st.lists(st.sampled_from([None, "Price", "Menu"]), max_size=10))
def test_each_run_of_a_tag_is_one_segment(topics):
    results = results_of(*(Utterance(text=POINT, topic=topic) for topic in topics))
    runs = [list(run) for _, run in groupby(enumerate(topics, 1), key=lambda pair: pair[1])]
    assert [(r.segment, r.topic, r.first, r.last) for r in results if r.type == "segment"] == [
        (number, run[0][1], run[0][0], run[-1][0]) for number, run in enumerate(runs, 1)
    ]


@pytest.mark.parametrize(
    ("noise", "point", "clean"),
    [
        ("うん/", f"(F えーっと){POINT}/", POINT),
        ("Mm-hmm.", "We decided to drop the station site because its rent is far too high.", None),
    ],
)
def test_extractive_summary_is_the_important_speech_without_marks(noise, point, clean):
    [summary] = extractive(results_of(*(Utterance(text=text, topic="Site") for text in (noise, point, noise))))
    assert (summary.text, summary.sources, summary.final) == (clean or point, (2,), True)


@pytest.mark.parametrize("model", ["meeting", "svm"])
def test_speech_far_longer_than_any_in_training_is_important(model):
    [summary] = extractive(
        results_of(
            Utterance(text="".join(f"{n}番の{POINT}" for n in range(40)), topic="a"),
            Utterance(text=POINT, topic="a"),
            model=model,
        )
    )
    assert 1 in summary.sources


def test_segment_tagged_only_chat_is_not_summarised():
    assert extractive(results_of(Utterance(text=POINT, topic="Chat", tags=("Vague",)))) == []
    assert extractive(results_of(Utterance(text=POINT, topic="Chat", tags=("Price",)))) != []


def test_revision_summarises_a_closed_segment_again():
    session = summarizer.open_session()
    session.run(
        [
            Utterance(text="駅前の店", topic="a"),
            *(Utterance(text="うん", topic=str(n // 50)) for n in range(REVISABLE - 1)),
        ]
    )
    [summary] = extractive(session.handle(Utterance(id=1, text=POINT)))
    assert (summary.segment, summary.text) == (1, POINT)


def test_train_learns_what_a_corpus_calls_important(write_corpus, tmp_path):
    [meeting] = read_corpus(SAMPLES / "meeting.jsonl")
    rows = [line.fields("m", "meeting") | {"important": "(F" in line.message.text} for line in meeting.lines]
    assert (
        run("summarizer", "train", write_corpus(rows), "--method", "svm", "--out", tmp_path / "model").returncode == 0
    )
    session = summarizer.open_session(model=summarizer.load_model(tmp_path / "model"))
    [summary] = extractive(
        session.run([Utterance(text=POINT, topic="a"), Utterance(text="(F あの)店です", topic="a"), End()])
    )
    assert summary.sources == (2,)


def test_train_without_answers_names_the_field():
    with pytest.raises(CorpusError, match="`important"):
        summarizer.train(read_corpus(SAMPLES / "meeting.jsonl"))
