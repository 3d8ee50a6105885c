"""Short runs of the benchmarks that show that nothing is lost."""

import pytest

from benchmarks.chaos import chaos
from benchmarks.strain import errors_answered
from streams import Utterance, open_client, watch
from tests.programs import Service, need, run


@pytest.mark.parametrize(
    ("where", "program"), [("mosquitto", "mosquitto"), ("nats", "nats-server"), ("embedded", "sh")]
)
def test_kills_lose_and_repeat_nothing(where, program):
    need(program)
    verdict = chaos(where, messages=1_200, sessions=8, worker_kills=2, broker_kills=1)
    assert verdict.results > 1_200
    assert (verdict.lost, verdict.repeated, verdict.unequal_sessions) == (0, 0, 0)


async def test_each_malformed_payload_gets_its_error(service):
    assert await errors_answered(service.url, 300) == 300


async def test_watcher_finds_the_stored_sessions_of_every_partition(start_broker, tmp_path):
    url, names = start_broker("nats").url, {f"race {number}" for number in range(6)}
    workers = [Service(tmp_path / str(k), "--broker", url, "--partition", f"{k}/2") for k in (1, 2)]
    try:
        async with open_client(url) as client:
            for name in names:
                async with client.open("commentary", name) as channel:
                    await channel.send(Utterance(text="スタート"))
        async with watch(url, past=10) as watcher:
            updates = aiter(watcher)
            assert {(await anext(updates)).session for _ in names} == names
    finally:
        for worker in workers:
            worker.stop()
    shares = [run("planner", "journal", "list", "--state", tmp_path / str(k)).stdout.count("race ") for k in (1, 2)]
    assert sum(shares) == 6 and all(shares)
