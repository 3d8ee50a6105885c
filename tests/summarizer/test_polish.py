import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import summarizer
from streams import End, Utterance, read_corpus
from streams.text.tokenizer import tokenize
from summarizer.meeting import digest_all
from summarizer.polish import english, japanese, sentences
from tests.programs import SAMPLES


def summaries(*lines):
    said = (Utterance(speaker=speaker, text=text, topic="a") for speaker, text in lines)
    results = summarizer.open_session().run([*said, End()])
    return {result.method: result for result in results if result.type == "summary" and result.final}


@pytest.mark.parametrize("speakers", ["AABA", [None] * 4])
def test_fragments_rejoin_across_a_backchannel(speakers):
    texts = ["で(F えーっと)+", "駅前は家賃が高いけん+", "うん/", "やめとこうと思っとって/"]
    polished = summaries(*zip(speakers, texts, strict=True))["polished"]
    assert (polished.text, polished.sources) == ("駅前は家賃が高いので、やめておこうと思っている。", (2, 4))


def test_two_speakers_are_never_one_sentence():
    polished = summaries(("A", "駅前の物件は家賃が高いけど+"), ("B", "郊外の倉庫を借りる予算はあります/"))["polished"]
    assert "が、郊外" not in polished.text
    assert "郊外の倉庫を借りる予算はあります。" in polished.text


def test_laughing_speech_is_kept():
    assert summaries(("A", "予算が(L 全然足りない)です/"))["polished"].text == "予算が全然足りないです。"


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("雨やけん行かんかった", "雨なので、行かなかった。"),
        ("資料はまだ読んでないんですよ", "資料はまだ読んでいないのです。"),
        ("えーっと、やっぱ、あの、値段が分からん", "やはり、値段が分からない。"),
        ("どんな、どんな店がいいですか", "どんな店がいいですか。"),
        ("明日は行かなきゃいけないって聞いた", "明日は行かなければいけないと聞いた。"),
        ("山田さんは学生じゃない", "山田さんは学生ではない。"),
        ("予算は二、二十万です", "予算は二、二十万です。"),
        ("そこには行くな", "そこには行くな。"),
        ("あの店はあかん", "あの店はあかん。"),
        ("締切は明日ですよね", "締切は明日ですよね。"),
        ("もう届いた？", "もう届いた？"),
        ("写真をとっておく", "写真をとっておく。"),
        ("あとで資料を送りません", "あとで資料を送りません。"),
    ],
)
def test_japanese(spoken, written):
    assert japanese.tidy([spoken], is_question=False) == written


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("So, um, we we should th think about the the T_V_ and", "We should think about the TV."),
        ("Okay, it's, you know, not gonna work.", "It's not going to work."),
        ("uh do we need a second battery", "Do we need a second battery?"),
        ("The code is five five one.", "The code is five five one."),
        ("Make it 5 mm or ten mm thick.", "Make it 5 mm or ten mm thick."),
        ("No, I don't like plan b at all.", "No, I don't like plan b at all."),
        ("So far Dr. Um-Lee has had no reply.", "So far Dr. Um-Lee has had no reply."),
        ("I think so.", "I think so."),
    ],
)
def test_english(spoken, written):
    assert english.tidy([spoken], is_question=False) == written


WORDS = "we the not no never five twenty Anna um uh , . ? so and price cheap I don't you know th".split()


@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_english_tidying_keeps_negation_numbers_and_names(words):
    written = re.findall(r"[\w']+", english.tidy([" ".join(words)], is_question=False).lower())
    assert set(written) <= {word.lower() for word in words}
    assert {word.lower() for word in words} & {"not", "no", "never", "don't", "five", "twenty", "anna"} <= set(written)


@given(st.text("あのえーとでじゃんけどっ、。？店高ない二 ", max_size=20))
def test_japanese_tidying_takes_any_text(text):
    written = japanese.tidy([text], is_question=False)
    assert not written or written.endswith(("。", "？"))


def test_every_content_word_of_the_sample_comes_from_its_sources():
    digests = digest_all(read_corpus(SAMPLES / "meeting.jsonl")[0], summarizer.load_model())
    every = [sentence for digest in digests for sentence in sentences(digest.remarks)]
    assert len(every) > 70
    for sentence in every:
        said = "".join(remark.reading.spoken for remark in sentence.remarks)
        kanji = {token.surface for token in tokenize(sentence.text) if re.search("[一-龯ァ-ヶ]", token.surface)}
        assert all(word in said for word in kanji), sentence.text


@pytest.mark.parametrize(
    "noise",
    [
        "はいはいはい、そうですね、なるほどなるほど、うんうん、たしかにそうですよね。",
        "Yeah, yeah, okay, right, exactly, that's true, I see, okay.",
        "最後までご視聴いただきありがとうございました。チャンネル登録よろしくお願いします。",
        "Thanks for watching! Please subscribe to my channel.",
        "この駅前の店の家賃は" * 8,
        "and the price of the unit " * 8,
        "[音楽]",
    ],
)
def test_noise_never_reaches_a_summary(noise):
    assert {summary.text for summary in summaries(("A", noise)).values()} == {""}


def test_line_that_a_recogniser_loops_on_never_reaches_a_summary():
    found = summaries(*[("A", "来週の予算会議は中止になりました")] * 4, ("B", "資料は明日送ります"))
    assert {summary.sources for summary in found.values()} == {(5,)}


def test_long_turn_gives_only_a_few_of_its_sentences():
    subjects = "budget reserves staffing buildings research admissions pensions libraries".split()
    turn = " ".join(f"The council reviewed {subject} and found that {subject} spending rose." for subject in subjects)
    polished = summaries(("A", turn))["polished"]
    assert 1 <= polished.text.count(".") <= 3 and polished.sources == (1,)


def test_quotation_is_left_whole():
    assert (
        japanese.tidy(["部長は「値上げはしない。来年考える」と言ってた"], False)
        == "部長は「値上げはしない。来年考える」と言っていた。"
    )
