import asyncio
import getpass
import signal
import subprocess

import pytest

from benchmarks.rig import DEPLOY
from streams import Utterance, open_client
from streams.address import Address
from streams.broker import claim_port
from streams.codec import read_outputs
from streams.errors import BrokerError
from streams.mqtt import connect
from tests.programs import assert_one_sentence, need, run

SECRET = "open-sesame-合言葉"


async def first_result(url):
    async with open_client(url) as client, client.open("commentary", "s") as channel:
        await channel.send(Utterance(text="こんばんは"))
        return await anext(aiter(channel))


@pytest.fixture
def secured(tmp_path, start_broker):
    """Mosquitto on the shipped configuration, with client certificates switched on. Gives its TLS port too."""
    for name in ("server", "client"):
        subject = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", tmp_path / f"{name}.key", "-out", tmp_path / f"{name}.pem"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        subprocess.run([need("openssl"), "req", "-x509", *key, *subject, *files], check=True, capture_output=True)
    (tmp_path / "passwords").touch(mode=0o600)
    for user in ("planner", "producer"):
        subprocess.run([need("mosquitto_passwd"), "-b", tmp_path / "passwords", user, SECRET], check=True)
    port, config = claim_port(0), (DEPLOY / "mosquitto.conf").read_text()
    for old, new in {
        "listener 1883": f"user {getpass.getuser()}\nlistener PORT",
        "listener 8883": f"listener {port} 127.0.0.1",
        "# cafile /etc/mosquitto/ca_certificates/ca.pem\n# ": f"cafile {tmp_path}/client.pem\n",
        "/etc/mosquitto/mosquitto.acl": str(DEPLOY / "mosquitto.acl"),
        "/etc/mosquitto/certs": str(tmp_path),
        "/etc/mosquitto": str(tmp_path),
        "/var/lib/mosquitto": str(tmp_path),
    }.items():
        config = config.replace(old, new)
    return start_broker("mosquitto", config), port


async def test_tls_with_a_client_certificate_and_a_password_file(secured, start_service, tmp_path, monkeypatch):
    url = f"mqtts://127.0.0.1:{secured[1]}"
    (tmp_path / "secret").write_text(f"{SECRET}\r\n", encoding="utf-8")
    monkeypatch.setenv("PLANNER_PASSWORD_FILE", str(tmp_path / "secret"))
    with pytest.raises(BrokerError, match="certificate verify failed"):
        await first_result(url)
    monkeypatch.setenv("PLANNER_CA_FILE", str(tmp_path / "server.pem"))
    with pytest.raises(BrokerError, match="Cannot reach"):
        await first_result(url)
    monkeypatch.setenv("PLANNER_CERT_FILE", str(tmp_path / "client.pem"))
    monkeypatch.setenv("PLANNER_KEY_FILE", str(tmp_path / "client.key"))
    with pytest.raises(BrokerError, match="mismatch"):
        await first_result(url.replace("127.0.0.1", "localhost"))
    service = start_service("--broker", url)
    monkeypatch.setenv("PLANNER_USERNAME", "producer")
    assert (await first_result(url)).type == "label"
    assert "sesame" not in service.stop()


async def test_access_list_stops_a_producer_forging_results(secured):
    async with connect(Address.parse(f"producer:{SECRET}@{secured[0].url}"), ["live/#"]) as link:
        link.publish("live/commentary/s/label", b"forged")
        link.publish("live/commentary/s/in", b"honest")
        while not (deliveries := await link.receive()):
            pass
    assert [delivery.payload for delivery in deliveries] == [b"honest"]


async def test_embedded_broker_with_a_password_lets_in_only_who_has_it(start_service, monkeypatch):
    monkeypatch.setenv("PLANNER_PASSWORD", SECRET)
    service = start_service("--port", 0)
    assert (await first_result(service.url)).type == "label"
    for wrong in ("", "guess"):
        monkeypatch.setenv("PLANNER_PASSWORD", wrong)
        with pytest.raises(BrokerError, match="not authorized"):
            await first_result(service.url)


def test_embedded_broker_will_not_leave_loopback_without_a_password(tmp_path):
    assert_one_sentence(run("planner", "serve", "--listen", "0.0.0.0", "--state", tmp_path), "PLANNER_PASSWORD")


@pytest.mark.parametrize("signum", [signal.SIGTERM, signal.SIGKILL])
async def test_status_is_retained_and_goes_offline_however_the_worker_ends(mosquitto, start_service, name, signum):
    service = start_service("--broker", mosquitto.url, "--prefix", name)

    async def status(link):
        while not (deliveries := await link.receive()):
            pass
        return read_outputs(deliveries[-1].payload)[0]

    async with connect(Address.parse(mosquitto.url), [f"{name}/status/commentary/1"]) as link:
        first = await status(link)
        assert first.online and "player/movement" in first.labels
        await asyncio.to_thread(service.stop, signum)
        assert not (await status(link)).online
