"""Short runs of the benchmarks that show that nothing is lost."""

import pytest

from benchmarks.chaos import chaos
from benchmarks.strain import errors_answered
from tests.programs import need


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
