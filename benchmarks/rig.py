"""Real brokers and the installed service, as processes on loopback. The tests use them too."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from streams.broker import claim_port

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
DEPLOY = ROOT / "deploy"


def find_program(name: str) -> str:
    """Raises `FileNotFoundError` if it is not installed."""
    if found := shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"):
        return found
    raise FileNotFoundError(f"{name} is not installed")


def wait_until(condition: Callable[[], object], seconds: float = 30) -> None:
    """For what gives no signal, such as another process's socket opening."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds in vain.")
        time.sleep(0.01)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """`mosquitto` or `nats-server` as installed, with no login; or `nats`, with the shipped configuration."""

    def __init__(self, name: str, folder: Path, config: str = "") -> None:
        self.port, self.websocket_port = claim_port(0), claim_port(0)
        self.url = f"127.0.0.1:{self.port}"
        self.environment: dict[str, str] = {}
        self.config = folder / f"{name}-{self.port}.conf"
        if name == "mosquitto":
            self.config.write_text(
                config.replace("PORT", str(self.port))
                or f"listener {self.port} 127.0.0.1\nlistener {self.websocket_port} 127.0.0.1\nprotocol websockets\n"
                "socket_domain ipv4\nallow_anonymous true\nset_tcp_nodelay true\n"
            )
        elif name == "nats-server":
            self.config.write_text(
                f'server_name: test\nlisten: "127.0.0.1:{claim_port(0)}"\njetstream {{ store_dir: "{folder}" }}\n'
                f'mqtt {{ listen: "{self.url}" }}\n'
            )
        else:
            self._use_shipped_nats(folder)
        self._program = find_program("mosquitto" if name == "mosquitto" else "nats-server")

    def _use_shipped_nats(self, folder: Path) -> None:
        values = {
            "NAME": f"node{self.port}",
            "PASSWORD": secrets.token_hex(8),
            "LISTEN": f"127.0.0.1:{claim_port(0)}",
            "MQTT_LISTEN": self.url,
            "STORE": str(folder / str(self.port)),
        }
        self.config, self.url = DEPLOY / "nats.conf", f"mqtt://planner:{values['PASSWORD']}@{self.url}"
        self.environment = {f"NATS_{key}": f'"{value}"' for key, value in values.items()}

    def start(self) -> "Broker":
        self.process = subprocess.Popen(
            [self._program, "-c", self.config],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | self.environment,
        )
        wait_until(lambda: listening(self.port))
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Service:
    """`planner serve`, ready. Its standard error goes to a file beside its state."""

    def __init__(self, state: Path, *arguments: object) -> None:
        self._command = [BIN / "planner", "serve", "--state", state, "--model", "racing-fast", *map(str, arguments)]
        if not any(str(argument).startswith("--abstractive") for argument in arguments):
            self._command.append("--no-abstractive")
        self._log = state.with_suffix(".log")
        self.start()

    def start(self) -> None:
        with self._log.open("w") as log:
            self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, stderr=log, encoding="utf-8")  # type: ignore[arg-type]
        assert self.process.stdout
        with self.process.stdout:
            line = self.process.stdout.readline()
        if not line.startswith("Ready"):
            raise RuntimeError(self._log.read_text())
        self.url = line.split()[2].rstrip(".")

    def family(self) -> dict[str, int]:
        """The process ids of the service and its children, by module. Needs Linux."""
        pid = self.process.pid
        found = {"planner": pid}
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError, ValueError):  # It has just died.
                words = Path(f"/proc/{child}/cmdline").read_text().split("\0")
                found[words[words.index("-m") + 1]] = int(child)
        return found

    def memory(self, mapped: bool = True) -> dict[str, float]:
        """Each process's resident megabytes, with or without the pages of mapped files such as the dictionary."""
        pages = {name: Path(f"/proc/{pid}/statm").read_text().split() for name, pid in self.family().items()}
        megabytes = os.sysconf("SC_PAGE_SIZE") / 2**20
        return {name: (int(row[1]) - int(row[2]) * (not mapped)) * megabytes for name, row in pages.items()}

    def stop(self, signum: int = signal.SIGTERM) -> str:
        """Returns its log, once its children have gone too."""
        if self.process.poll() is None:
            children = self.family().values() if Path("/proc/self/task").exists() else ()
            self.process.send_signal(signum)
            self.process.wait(30)
            wait_until(lambda: not any(map(_is_running, children)))
        return self._log.read_text()


@contextmanager
def on_mosquitto(*arguments: object) -> Iterator[tuple[Service, Broker]]:
    """A new service on a new broker."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        broker = Broker("mosquitto", Path(folder)).start()
        stack.callback(broker.kill)
        service = Service(Path(folder) / "state", "--broker", broker.url, *arguments)
        stack.callback(service.stop)
        yield service, broker


def peak_megabytes(pid: int) -> float:
    """The most that a process has had resident, with the pages of mapped files."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def _is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
