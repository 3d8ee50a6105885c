import json
import signal
import subprocess

import pytest

import planner
import summarizer
from replay.player import schedule
from streams import Utterance, open_client, read_corpus
from streams.broker import claim_port
from tests.programs import BIN, RACING, SAMPLES, assert_one_sentence, run

FILES = [RACING / "dev", SAMPLES / "meeting.jsonl"]
FAST = ["--model", "racing-fast", "--no-abstractive"]


def by_session(rows):
    sessions = {}
    for row in rows:
        sessions.setdefault(row["session"], []).append(row)
    return sessions


def saved(path):
    return by_session(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def from_python(*files):
    results = []
    for r in read_corpus(*files):
        session = (
            planner.open_session(r.name, "racing-fast") if r.kind == "commentary" else summarizer.open_session(r.name)
        )
        results += session.run(r.messages())
    return by_session(result.model_dump(mode="json") for result in results)


def test_private_service_equals_the_python_api(tmp_path):
    done = run("replay", *FILES, *FAST, "--speed", "max", "--out", tmp_path / "r.jsonl")
    assert (done.returncode, done.stderr) == (0, "")
    assert saved(tmp_path / "r.jsonl") == from_python(*FILES)
    assert "493 labels" in done.stdout and "Next labels" in done.stdout


@pytest.mark.parametrize("program", ["mosquitto", "nats-server"])
def test_playing_twice_through_a_broker_equals_the_python_api(start_broker, start_service, tmp_path, program):
    url = start_broker(program).url
    start_service("--broker", url, "--prefix", "studio/a")
    for out in (tmp_path / "1.jsonl", tmp_path / "2.jsonl"):
        assert (
            run("replay", *FILES, "--broker", url, "--prefix", "studio/a", "--speed", "max", "--out", out).returncode
            == 0
        )
        assert saved(out) == from_python(*FILES)


def test_schedule_follows_recorded_time(write_corpus):
    def dues(rows):
        return [due for due, _ in schedule(read_corpus(write_corpus(rows))[0])]

    assert dues([{"text": "a", "t": t} for t in (100, 103, None, 101, 110)]) == [0, 3, 3, 3, 10]
    assert dues([{"text": "a", "arrived": 50}, {"text": "b", "arrived": 51}]) == [0, 1]
    assert dues([{"text": "a"}, {"text": "b"}, {"type": "end"}]) == [0, 2]


def test_speed_changes_no_result(service, tmp_path):
    run("replay", SAMPLES / "race.jsonl", "--broker", service.url, "--speed", 400, "--out", tmp_path / "r.jsonl")
    assert saved(tmp_path / "r.jsonl") == from_python(SAMPLES / "race.jsonl")


def test_same_name_in_two_files_stays_two_sessions(service, write_corpus, tmp_path):
    files = [write_corpus([{"session": "s", "id": 1, "text": text, "elapsed": 0}], f"{text}.jsonl") for text in "ab"]
    done = run("replay", *files, "--broker", service.url, "--out", tmp_path / "out")
    assert saved(tmp_path / "out").keys() == {"s", "s (2)"}
    assert "plays as s (2)" in done.stderr


def test_text_is_printed_as_text(service, write_corpus):
    done = run("replay", write_corpus([{"text": "[/red]\x1b[2J :car:", "elapsed": 0}]), "--broker", service.url)
    assert "[/red]\\x1b[2J :car:" in done.stdout


def test_bad_input_gives_one_sentence_and_harms_no_file(service, write_corpus, tmp_path):
    good, out = write_corpus([{"text": "a"}], "good.jsonl"), tmp_path / "out"
    out.write_text("earlier results")
    nowhere = f"127.0.0.1:{claim_port(0)}"
    assert_one_sentence(
        run("replay", good, write_corpus([{"text": "a"}, {"t": 1}]), "--broker", nowhere), "corpus.jsonl:2"
    )
    assert_one_sentence(run("replay", good, "--broker", nowhere, "--out", out), nowhere)
    assert_one_sentence(run("replay", good, "--model", "nothing", "--out", out), "no model")
    assert_one_sentence(run("replay", good, "--out", good), "overwritten")
    assert_one_sentence(run("replay", "record", out, "--broker", service.url), "exists")
    assert out.read_text() == "earlier results"
    assert "above 0" in run("replay", good, "--speed", "0").stderr


def test_interrupt_keeps_the_results_so_far(tmp_path):
    command = [BIN / "replay", SAMPLES / "race.jsonl", *FAST, "--out", tmp_path / "r.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == ""
    assert process.returncode == 130
    assert saved(tmp_path / "r.jsonl")


async def test_recording_replays_to_the_live_results(service, tmp_path, name):
    path = tmp_path / "live.jsonl"
    command = [BIN / "replay", "record", path, "--broker", service.url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as recorder:
        assert "Recording" in recorder.stderr.readline()
        async with open_client(service.url) as client, client.open("commentary", name) as channel:
            for text in ("こんばんは", "スタートしました", "2位に上がった"):
                await channel.send(Utterance(text=text))
            await channel.end()
            live = [result.model_dump(mode="json") async for result in channel]
        recorder.send_signal(signal.SIGINT)
    assert recorder.returncode == 0
    assert from_python(path) == {name: live}


def test_convert_prints_what_was_read():
    done = run("replay", "convert", SAMPLES / "meeting.jsonl")
    assert done.stdout == (SAMPLES / "meeting.jsonl").read_text(encoding="utf-8")


def test_demo_with_no_terminal_prints_and_exits():
    done = run("replay", "demo", *FAST)
    assert (done.returncode, done.stderr) == (0, "")
    assert "45 labels" in done.stdout and "豚汁" in done.stdout
