import json
import resource
import subprocess

import pytest

import summarizer
from streams import End, Utterance, intake, open_client, read_corpus
from streams.address import Address
from streams.errors import BrokerError
from streams.journal import open_journal
from streams.stored_session import StoredSession
from streams.topics import Topic
from streams.worker import Settings, serving
from tests.echo import Echo, open_echo
from tests.programs import BIN, SAMPLES, assert_one_sentence, run
from tests.streams.test_intake import desk_in


def queue(desk, level, data, receipt=None):
    desk.intake.receive(Topic("meeting", level, "in"), json.dumps(data).encode(), 0, 0, receipt)


def test_flood_in_one_session_does_not_hold_up_another(tmp_path):
    with desk_in(tmp_path) as desk:
        queue(desk, "flood", [{"text": "a"}] * 5000, "flood's")
        queue(desk, "calm", {"text": "b"}, "calm's")
        for _ in range(2):
            desk.intake.work(lambda: False)
        assert [answer["session"] for answer in desk.answers()] == ["flood", "calm"]
        assert desk.receipts == ["calm's"]


def test_backlog_past_the_limit_is_refused_at_once_for_that_session_only(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_WAITING", 10)
    with desk_in(tmp_path) as desk:
        for level in ("flood", "flood", "calm"):
            queue(desk, level, [{"text": "a"}] * 8)
        [error] = desk.answers()
        assert (error["session"], error["code"], error["n"]) == ("flood", "busy", 0)
        desk.intake.work()
        assert len(desk.answers()) == 16


def test_sessions_past_the_limit_are_refused_until_one_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_SESSIONS", 1)
    with desk_in(tmp_path) as desk:
        desk.send({"text": "a"}, "one")
        assert desk.send({"text": "a"}, "two")[0]["code"] == "busy"
        desk.send({"type": "end"}, "one")
        assert desk.send({"text": "a"}, "two")[0]["n"] == 1
        assert desk.send({"text": "a"}, "x" * 1001)[0]["code"] == "too_large"


async def test_client_that_stays_refused_is_told_why(mosquitto, tmp_path, name, monkeypatch):
    monkeypatch.setattr(intake, "MOST_SESSIONS", 0)
    with pytest.raises(BrokerError, match="open sessions"):
        async with (
            serving("meeting", open_echo, Settings(Address.parse(mosquitto.url), tmp_path, name)),
            open_client(mosquitto.url, prefix=name, timeout=0.3) as client,
            client.open("meeting", "s") as channel,
        ):
            await channel.send(Utterance(text="a"))


def test_idle_session_leaves_memory_and_resumes(tmp_path):
    with desk_in(tmp_path) as desk:
        desk.send({"text": "a"})
        desk.intake.expire(300, 0)
        desk.answers()
        assert desk.intake.open_sessions == 0 and not desk.intake._sessions
        assert desk.send({"text": "b"}, now=900)[0]["scores"] == {"heard": 2}


def test_stored_message_that_now_throws_cannot_stop_a_restart(tmp_path, monkeypatch):
    with desk_in(tmp_path) as desk:
        desk.send([{"text": "a"}, {"text": "b"}])
    monkeypatch.setattr(Echo, "hear", lambda self, id, said: self.revise(id, said) if said.text != "a" else 1 / 0)
    with desk_in(tmp_path) as desk:
        [label] = desk.send({"text": "c"})
    assert (label["n"], label["id"]) == (3, 3)


@pytest.mark.parametrize(("before", "after"), [(0.1, 4), (4, 0.1)])
def test_changed_model_after_a_crash_rewrites_nothing_and_drops_no_utterance(tmp_path, before, after):
    said = list(read_corpus(SAMPLES / "meeting.jsonl")[0].edited(lambda _: {"topic": None}).utterances().values())
    published = []
    for granularity, messages in ((before, said[:100]), (after, [*said[100:], End()])):
        with open_journal(tmp_path / "j.sqlite") as journal:
            session = StoredSession(
                "s", journal, lambda name, g=granularity: summarizer.open_session(name, granularity=g)
            )
            published += [result for message in messages for result in session.step(message, 0)]
            journal.commit()
            stored = [result.model_dump() for entry in journal.entries(session.head) for result in entry.results]
    assert stored == published
    assert [result["n"] for result in published] == list(range(1, len(published) + 1))
    covered = [id for r in published if r["type"] == "segment" for id in range(r["first"], r["last"] + 1)]
    assert covered == list(range(1, 126))


async def test_full_disk_stops_intake_and_acknowledges_nothing_unstored(mosquitto, tmp_path, name):
    command = [
        BIN / "summarizer",
        "serve",
        "--broker",
        mosquitto.url,
        "--state",
        tmp_path,
        "--prefix",
        name,
        "--no-abstractive",
    ]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
    ) as service:
        service.stdout.readline()
        acknowledged = 0
        with pytest.raises(BrokerError, match="No service"):
            async with (
                open_client(mosquitto.url, prefix=name, timeout=1.5) as client,
                client.open("meeting", "s") as channel,
            ):
                while True:
                    await channel.send(Utterance(text=f"{acknowledged} " * 500))
                    await channel.stored()
                    acknowledged += 1
        assert service.communicate()[1].splitlines()[-1].startswith("Error: Cannot use the journal")
    assert service.returncode == 1
    assert len(run("planner", "journal", "export", "--state", tmp_path).stdout.splitlines()) == acknowledged > 0


async def test_journal_commands_list_export_and_erase(start_service, tmp_path):
    service, state = start_service("--port", 0), ["--state", tmp_path / "state"]
    async with open_client(service.url) as client:
        for name, text in (("../a/+#", "confidential-words"), ("kept", "こんばんは")):
            async with client.open("commentary", name) as channel:
                await channel.send(Utterance(text=text, t=5))
                await channel.send(Utterance(text="time runs backwards", t=1))
    assert "../a/+#" in run("planner", "journal", "list", *state).stdout
    first = json.loads(run("planner", "journal", "export", "kept", *state).stdout.splitlines()[0])
    assert (first["text"], first["model_labels"]) == ("こんばんは", ["all/greeting"]) and "labels" not in first
    assert len(run("planner", "journal", "export", "kept", "--results", *state).stdout.splitlines()) == 4
    assert_one_sentence(run("planner", "journal", "delete", "kept", *state), "Another service")
    assert [json.loads(line)["level"] for line in service.stop().splitlines()] == ["info", "info"]

    assert_one_sentence(run("planner", "journal", "delete", "kept", "typo", *state), "no session 'typo'")
    assert run("planner", "journal", "delete", "../a/+#", *state).returncode == 0
    assert not any(b"confidential" in path.read_bytes() for path in (tmp_path / "state").iterdir())
    assert "kept" in run("planner", "journal", "list", *state).stdout
