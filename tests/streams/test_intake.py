import json
import sqlite3
from contextlib import contextmanager

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.codec import decode
from streams.errors import JournalError
from streams.intake import Intake
from streams.journal import open_journal
from streams.messages import Utterance
from streams.session import REVISABLE
from streams.topics import Topic
from tests.echo import Echo, open_echo


class Desk:
    def __init__(self, intake):
        self.intake = intake

    def send(self, data, level="s", now=0.0):
        payload = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.intake.receive(Topic("meeting", level, "in"), payload, now, 1000 + now)
        self.intake.work()
        return self.answers()

    def answers(self):
        self.replies, self.receipts = self.intake.commit()
        decoded = (decode(reply.payload)[0] for reply in self.replies)
        return [message for data in decoded for message in (data if isinstance(data, list) else [data])]


@contextmanager
def desk_in(folder):
    with open_journal(folder / "j.sqlite") as journal:
        yield Desk(Intake(journal, open_echo, idle_after=300, now=0))


@pytest.fixture
def desk(tmp_path):
    with desk_in(tmp_path) as desk:
        yield desk


def test_ids_default_to_one_above_the_highest(desk):
    answers = desk.send([{"text": "a"}, {"text": "b", "id": 10}, {"text": "c", "id": 5}, {"text": "d"}])
    assert [(answer["n"], answer["id"]) for answer in answers] == [(1, 1), (2, 10), (3, 5), (4, 11)]


def test_known_id_is_a_repeat_or_a_revision(desk):
    desk.send({"text": "a", "id": 1})
    assert desk.send({"text": "a", "id": 1}) == []
    [revised] = desk.send({"text": "b", "id": 1})
    assert (revised["n"], revised["labels"], revised["scores"]) == (2, ["b"], {"heard": 1})


def test_revising_too_old_an_utterance_is_an_error():
    session = open_echo()
    session.run(Utterance(text="a") for _ in range(REVISABLE + 1))
    assert session.handle(Utterance(id=1, text="b"))[0].code == "stale_id"
    assert session.handle(Utterance(id=2, text="b"))[0].type == "label"


@given(order=st.lists(st.integers(1, 8), max_size=30))
def test_seq_in_any_order_with_repeats_is_heard_once_in_order(tmp_path_factory, order):
    with desk_in(tmp_path_factory.mktemp("j")) as desk:
        heard, sent = [], set()
        for seq in order:
            *results, ack = desk.send({"text": str(seq), "seq": seq})
            heard += [int(result["labels"][0]) for result in results]
            sent.add(seq)
            assert ack["seq"] == ack["last_n"] == min(set(range(1, 10)) - sent) - 1
            assert heard == list(range(1, ack["seq"] + 1))


def test_seq_reused_for_other_text_is_an_error_not_a_silent_loss(desk):
    desk.send([{"text": "a", "seq": 1}, {"text": "plain"}, {"text": "b", "seq": 2}])
    assert [answer["type"] for answer in desk.send({"text": "b", "seq": 2})] == ["ack"]
    error, _ = desk.send({"text": "new", "seq": 1})
    assert error["code"] == "seq_reused" and "from 3" in error["text"]


def test_bad_message_uses_up_its_seq(desk):
    error, label, ack = desk.send([{"seq": 1}, {"text": "a", "seq": 2}])
    assert (error["code"], label["n"], ack["seq"]) == ("bad_message", 2, 2)


def test_logic_that_throws_is_reported_and_leaves_no_trace(desk):
    answers = desk.send([{"text": "a"}, {"text": "boom"}, {"text": "b"}])
    by_n = sorted(answers, key=lambda answer: answer["n"])
    assert by_n[1]["code"] == "internal"
    assert (by_n[2]["id"], by_n[2]["scores"]) == (2, {"heard": 2})


def test_answers_follow_the_sessions_encoding_and_spelling(desk):
    desk.send(msgpack.packb({"text": "a"}), level="a b")
    assert (desk.replies[0].level, decode(desk.replies[0].payload)[1]) == ("a b", "msgpack")
    [history] = desk.send({"type": "sync", "cursor": 0}, level="a%20b")
    assert (history["last_n"], decode(desk.replies[0].payload)[1]) == (1, "json")
    desk.send(b"broken", level="a b")
    assert decode(desk.replies[0].payload)[1] == "msgpack"


def test_end_gives_done_and_later_input_numbers_on(desk):
    desk.send({"text": "a"})
    assert [answer["type"] for answer in desk.send({"type": "end"})] == ["segment", "done"]
    [label] = desk.send({"text": "b"})
    assert (label["n"], label["id"]) == (4, 2)


def test_silence_closes_the_segment_once_unless_kept_open(desk):
    desk.send({"text": "a"})
    desk.send([], now=200)
    desk.send({"type": "sync", "cursor": 0}, now=400)
    desk.intake.expire(499, 0)
    assert desk.answers() == []
    desk.intake.expire(500, 0)
    assert [answer["type"] for answer in desk.answers()] == ["segment"]
    assert desk.intake.next_timer() is None


def test_sync_lists_sessions_and_pages_history(desk):
    desk.send([{"text": "a"}, {"type": "state"}, {"text": "b"}, {"text": "c"}])
    desk.send({"type": "end"}, level="other", now=1)
    [listed] = desk.send({"type": "sync"}, level="me")
    assert [(s["session"], s["status"], s["last_cursor"]) for s in listed["sessions"]] == [
        ("other", "ended", 1),
        ("s", "open", 4),
    ]
    [page] = desk.send({"type": "sync", "cursor": 1, "limit": 2})
    assert [entry["input"] for entry in page["entries"]] == [
        {"type": "state"},
        {"type": "utterance", "text": "b", "id": 2},
    ]
    [page] = desk.send({"type": "sync", "after_n": 1})
    assert [result["n"] for entry in page["entries"] for result in entry["results"]] == [2, 3]


@pytest.mark.parametrize("ending", ["crash", "close", "new version"])
def test_restart_carries_on(tmp_path, ending, monkeypatch):
    with desk_in(tmp_path) as desk:
        desk.send([{"text": "a", "seq": seq} for seq in range(1, 621)])
        if ending != "crash":
            desk.intake.close()
    if ending == "new version":
        monkeypatch.setattr(Echo, "version", 2)
        monkeypatch.setattr("streams.session.Session.restore", None)
    with desk_in(tmp_path) as desk:
        assert desk.intake.next_timer() == 300
        label, ack = desk.send([{"text": "a", "seq": 620}, {"text": "b", "seq": 621}])
    assert (label["n"], label["id"], label["scores"], ack["seq"]) == (621, 621, {"heard": 621}, 621)


def test_journal_is_private_and_single_user(tmp_path):
    with desk_in(tmp_path / "state") as desk:
        desk.send({"text": "a"})
        assert [path.name for path in (tmp_path / "state").glob("*.sqlite*") if path.stat().st_mode & 0o077] == []
        with pytest.raises(JournalError, match="Another service"), desk_in(tmp_path / "state"):
            pass


def test_journal_damaged_or_newer_is_refused_untouched(tmp_path):
    (tmp_path / "j.sqlite").write_bytes(b"notes" * 100)
    with pytest.raises(JournalError, match="not a database"), desk_in(tmp_path):
        pass
    assert (tmp_path / "j.sqlite").read_bytes() == b"notes" * 100
    (tmp_path / "j.sqlite").unlink()
    sqlite3.connect(tmp_path / "j.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(JournalError, match="later release"), desk_in(tmp_path):
        pass
