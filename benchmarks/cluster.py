"""The shipped three-node NATS configuration, with two workers, losing one node in mid-session.

python -m benchmarks.cluster
"""

import asyncio
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load import calm_results, speech
from benchmarks.rig import DEPLOY, Broker, Service
from streams.broker import claim_port
from streams.client import open_client
from streams.errors import BrokerError
from streams.tasks import task_group

SESSIONS, LENGTH = 10, 200


def _start_nodes(folder: Path, stack: ExitStack) -> list[Broker]:
    nodes, ports = [Broker("nats", folder) for _ in range(3)], [claim_port(0) for _ in range(3)]
    password = nodes[0].environment["NATS_PASSWORD"]
    routes = {f"NATS_ROUTE_{n}": f'"nats://route:{password[1:-1]}@127.0.0.1:{port}"' for n, port in enumerate(ports, 1)}
    for node, port in zip(nodes, ports, strict=True):
        node.config, node.url = DEPLOY / "nats-cluster.conf", f"mqtt://planner:{password[1:-1]}@127.0.0.1:{node.port}"
        node.environment |= routes | {"NATS_PASSWORD": password, "NATS_CLUSTER_LISTEN": f'"127.0.0.1:{port}"'}
        stack.callback(node.start().kill)
    return nodes


async def _await_leader(url: str) -> None:
    """Until the nodes have elected a leader, they turn MQTT clients away."""
    for _ in range(60):
        try:
            async with open_client(url):
                return
        except BrokerError:
            await asyncio.sleep(0.5)


async def _play(url: str, prefix: str, victim: Broker, restart: bool) -> str:
    stalls = [0.0]

    async with open_client(url) as client:

        async def produce(name: str) -> bool:
            async with client.open("commentary", name) as channel:
                for index, message in enumerate(speech(name, LENGTH)):
                    if (name, index) == (f"{prefix}0", LENGTH // 2):
                        victim.kill()
                        if restart:
                            victim.start()
                    start = time.monotonic()
                    await channel.send(message)
                    await channel.stored()
                    stalls.append(time.monotonic() - start)
                await channel.end()
                return [result async for result in channel] == calm_results("commentary", name, LENGTH)

        async with task_group() as group:
            equal = [group.create_task(produce(f"{prefix}{number}")) for number in range(SESSIONS)]
    same = sum(task.result() for task in equal)
    return f"{same} of {SESSIONS} sessions equal a calm run; longest wait {max(stalls):.1f} s"


def main() -> None:
    with TemporaryDirectory() as folder, ExitStack() as stack:
        nodes = _start_nodes(Path(folder), stack)
        for k in (1, 2):
            asyncio.run(_await_leader(nodes[k - 1].url))
            service = Service(Path(folder) / f"state{k}", "--broker", nodes[k - 1].url, "--partition", f"{k}/2")
            stack.callback(service.stop)
        print("Worker 2's node is killed and restarted:", asyncio.run(_play(nodes[0].url, "a", nodes[1], restart=True)))
        print(
            "The node with no client is killed for good:",
            asyncio.run(_play(nodes[0].url, "b", nodes[2], restart=False)),
        )


if __name__ == "__main__":
    main()
