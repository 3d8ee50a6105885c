"""Real brokers and the installed commands, as processes that tests own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from streams.broker import claim_port

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
RACING = ROOT / "planner" / "data" / "racing"
SAMPLES = ROOT / "replay" / "samples"


def need(program):
    found = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not found:
        pytest.skip(f"{program} is not installed")
    return found


def run(command, *arguments, **options):
    return subprocess.run(
        [BIN / command, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=110, **options
    )


def assert_one_sentence(done, *words):
    assert done.returncode == 1, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def wait_until(condition, seconds=30):
    """For what gives no signal, such as another process's socket opening."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """Mosquitto or NATS on a free loopback port."""

    def __init__(self, name, folder):
        self.port, self.websocket_port = claim_port(0), claim_port(0)
        self.url = f"127.0.0.1:{self.port}"
        config = folder / f"{name}.conf"
        if name == "mosquitto":
            config.write_text(
                f"listener {self.port} 127.0.0.1\nlistener {self.websocket_port} 127.0.0.1\nprotocol websockets\n"
                "socket_domain ipv4\nallow_anonymous true\nset_tcp_nodelay true\n"
            )
        else:
            config.write_text(
                f'server_name: test\nlisten: "127.0.0.1:{claim_port(0)}"\njetstream {{ store_dir: "{folder}" }}\n'
                f'mqtt {{ listen: "{self.url}" }}\n'
            )
        self._command = [need(name), "-c", config]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(lambda: listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Service:
    """`planner serve`, ready."""

    def __init__(self, state, *arguments):
        self._command = [BIN / "planner", "serve", "--state", state, "--model", "racing-fast", *map(str, arguments)]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        line = self.process.stdout.readline()
        assert line.startswith("Ready"), self.process.stderr.read()
        self.url = line.split()[2].rstrip(".")

    def stop(self, signum=signal.SIGTERM):
        """Returns its standard error, which ends only when its children have gone too."""
        self.process.send_signal(signum)
        return "" if self.process.stderr.closed else self.process.communicate(timeout=30)[1]
