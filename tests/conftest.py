import json
import os
import secrets

import pytest
from hypothesis import settings

from tests.programs import Broker, Service, need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ["OMP_NUM_THREADS"] = "1"  # Tiny models lose more to threads than they gain.
for variable in [name for name in os.environ if name.startswith("PLANNER_") and name != "PLANNER_CACHE"]:
    del os.environ[variable]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def mosquitto(tmp_path_factory):
    need("mosquitto")
    broker = Broker("mosquitto", tmp_path_factory.mktemp("mosquitto")).start()
    yield broker
    broker.kill()


@pytest.fixture
def start_broker(tmp_path):
    started = []

    def start(name, config=""):
        need("mosquitto" if name == "mosquitto" else "nats-server")
        started.append(Broker(name, tmp_path, config).start())
        return started[-1]

    yield start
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
