import json
import os
import secrets

import pytest
from hypothesis import settings

from tests.programs import Broker, Service

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.pop("PLANNER_BROKER", None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def mosquitto(tmp_path_factory):
    broker = Broker("mosquitto", tmp_path_factory.mktemp("mosquitto"))
    yield broker
    broker.kill()


@pytest.fixture
def start_broker(tmp_path):
    started = []
    yield lambda name: started.append(Broker(name, tmp_path)) or started[-1]
    for broker in started:
        broker.kill()


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service on its embedded broker, for tests that leave it running."""
    running = Service(tmp_path_factory.mktemp("state"), "--port", 0)
    yield running
    assert "Traceback" not in running.stop()


@pytest.fixture
def start_service(tmp_path):
    started = []
    yield lambda *arguments: started.append(Service(tmp_path / "state", *arguments)) or started[-1]
    for running in started:
        running.stop()


@pytest.fixture
def name():
    """A session name or topic prefix of the test's own."""
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def write_corpus(tmp_path):
    def write(rows, name="corpus.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return path

    return write
