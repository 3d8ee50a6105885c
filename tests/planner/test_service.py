import asyncio
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import planner
import summarizer
from streams import open_client, read_corpus
from streams.address import Address
from streams.broker import claim_port
from tests.programs import SAMPLES, assert_one_sentence, listening, need, run

RECORDINGS = read_corpus(SAMPLES / "race.jsonl", SAMPLES / "meeting.jsonl")


def calm(recording):
    session = (
        planner.open_session("s", "racing-fast") if recording.kind == "commentary" else summarizer.open_session("s")
    )
    return session.run(recording.messages())


async def play_through(url, disturb):
    """Plays half of each sample, disturbs something with messages still on their way, and plays the rest."""
    async with (
        open_client(url) as client,
        client.open("commentary", "s") as race,
        client.open("meeting", "s") as meeting,
    ):
        pairs = list(zip(RECORDINGS, (race, meeting), strict=True))
        for start, stop in ((0, 20), (20, 40), (40, None)):
            for recording, channel in pairs:
                for line in recording.lines[start:stop]:
                    await channel.send(line.message)
            if stop == 20:
                await asyncio.gather(race.stored(), meeting.stored())
            elif stop == 40:
                await asyncio.to_thread(disturb)
        for recording, channel in pairs:
            await channel.end()
            assert [result async for result in channel] == calm(recording)


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
async def test_restart_carries_on_and_leaves_no_process(start_service, signum):
    port = claim_port(0)
    service = start_service("--port", port)

    def restart():
        assert "Traceback" not in service.stop(signum)
        assert service.process.returncode == (-signum if signum == signal.SIGKILL else 0)
        assert not listening(port)
        service.start()

    await play_through(service.url, restart)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux to find child processes")
@pytest.mark.parametrize("module", ["summarizer", "streams.broker_process"])
async def test_killed_child_is_restarted(start_service, module):
    service = start_service("--port", 0)
    await play_through(service.url, lambda: os.kill(service.family()[module], signal.SIGKILL))


@pytest.mark.parametrize("program", ["mosquitto", "nats-server"])
async def test_killed_broker_loses_nothing(start_broker, start_service, program):
    broker = start_broker(program)
    start_service("--broker", broker.url)
    await play_through(broker.url, lambda: (broker.kill(), broker.start()))


def test_mosquitto_pub_is_answered_in_json_even_after_a_broken_payload(service, name):
    where = ["-h", "127.0.0.1", "-p", str(Address.parse(service.url).port)]
    topics = [part for type in ("error", "label", "plan") for part in ("-t", f"live/commentary/{name}/{type}")]
    command = [need("stdbuf"), "-oL", need("mosquitto_sub"), *where, *topics, "-d", "-C", "3", "-W", "20"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as subscriber:
        next(line for line in subscriber.stdout if line.startswith("Subscribed"))
        for payload in ("{broken", '{"text": "3位に上がりました"}'):
            subprocess.run(
                [need("mosquitto_pub"), *where, "-t", f"live/commentary/{name}/in", "-m", payload], check=True
            )
        error, label, plan = (json.loads(line) for line in subscriber.stdout if line.startswith("{"))
    assert error["code"] == "bad_payload"
    assert "player/relative_position" in label["labels"]
    assert (plan["type"], plan["session"], plan["n"], plan["after"]) == ("plan", name, 3, 1)


def test_start_failures_give_one_sentence(service, tmp_path):
    def serve(*arguments):
        return run("planner", "serve", "--state", tmp_path, "--model", "racing-fast", *arguments)

    (tmp_path / "file").touch()
    assert_one_sentence(serve("--port", Address.parse(service.url).port), "in use")
    assert_one_sentence(serve("--broker", f"127.0.0.1:{claim_port(0)}"), "Cannot reach the broker")
    assert_one_sentence(serve("--port", 0, "--model", "nowhere"), "no model nowhere")
    assert_one_sentence(serve("--port", 0, "--meeting-model", "nowhere"), "no model")
    assert_one_sentence(serve("--port", 0, "--state", tmp_path / "file"), "Cannot keep state")
    assert_one_sentence(
        run("planner", "dashboard", "--broker", f"127.0.0.1:{claim_port(0)}"), "Cannot reach the broker"
    )
