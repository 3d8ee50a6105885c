import json

import pytest
from hypothesis import given

from streams.corpus import Line, read_corpus
from streams.corpus.jsonl import format_row
from streams.errors import CorpusError
from streams.messages import Utterance
from streams.text.display import clock, printable
from streams.text.language import language_of
from streams.text.tokenizer import tokenize
from tests.echo import open_echo
from tests.strategies import sessions

ROWS = [
    {"session": "会議", "kind": "meeting", "speaker": "森", "text": "予算は①案の五百万円です", "important": True},
    {"session": "会議", "kind": "meeting", "speaker": "林", "text": "わかりました"},
]


@given(messages=sessions)
def test_written_corpus_replays_the_same(tmp_path_factory, messages):
    messages = [Utterance(text="start"), *messages]
    path = tmp_path_factory.mktemp("corpus") / "c.jsonl"
    path.write_text("".join(format_row(Line(message).fields("s", "meeting")) for message in messages), encoding="utf-8")
    [recording] = read_corpus(path)
    assert open_echo().run(line.message for line in recording.lines) == open_echo().run(messages)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n"])
def test_read_as_saved_anywhere(tmp_path, encoding, newline):
    path = tmp_path / "c.jsonl"
    path.write_bytes(newline.join(json.dumps(row, ensure_ascii=False) for row in ROWS).encode(encoding))
    [recording] = read_corpus(path)
    assert [utterance.text for utterance in recording.utterances().values()] == [row["text"] for row in ROWS]
    assert (recording.name, recording.importance()) == ("会議", {1: True})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a"', "not a whole JSON object"),
        ('{"speaker": "a"}', "`text` is missing"),
        ('{"text": "a", "kind": "race"}', "`kind`"),
        ('{"text": "a", "important": "perhaps"}', "`important`"),
        ('{"type": "sync"}', "`sync`"),
    ],
)
def test_read_broken_line_names_file_and_line(tmp_path, line, cause):
    path = tmp_path / "c.jsonl"
    path.write_text(f'{{"text": "fine"}}\n\n{line}\n')
    with pytest.raises(CorpusError, match=f"c.jsonl:3: .*{cause}"):
        read_corpus(path)


def test_read_nothing_is_an_error(tmp_path, write_corpus):
    for path, cause in ((tmp_path / "none", "no file"), (tmp_path, "holds no")):
        with pytest.raises(CorpusError, match=cause):
            read_corpus(path)
    with pytest.raises(CorpusError, match="no utterances"):
        read_corpus(write_corpus([]))


def test_session_and_kind_defaults(write_corpus):
    race, talk = (
        write_corpus([{"text": "a", "elapsed": 0.1}], "race.jsonl"),
        write_corpus([{"text": "a"}], "talk.jsonl"),
    )
    assert [(r.name, r.kind) for r in read_corpus(race.parent, race)] == [("race", "commentary"), ("talk", "meeting")]
    assert read_corpus(talk, kind="commentary")[0].kind == "commentary"


@pytest.mark.parametrize(
    ("text", "language"),
    [("iPhoneを買う", "ja"), ("予算", "ja"), ("Next up is 佐藤 in the red car", "en"), ("café", "en"), ("", "en")],
)
def test_language(text, language):
    assert language_of(text) == language


def test_tokens_have_the_same_parts_in_both_languages():
    for text in ("えーと、しかしこの高い店を選ぶ", "Um, but this expensive shop closes"):
        parts = {token.part for token in tokenize(text)}
        assert parts >= {"filler", "symbol", "conjunction", "demonstrative", "adjective", "noun", "verb"}
    assert tokenize("買った\0店")[-1].surface == "店"


def test_display_keeps_text_inert():
    assert printable("a\x1b[2J\nb\u202e") == "a\\x1b[2J b\\u202e"
    assert [clock(seconds) for seconds in (None, 5.9, 3725)] == ["", "0:05", "1:02:05"]
