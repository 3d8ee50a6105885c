"""The baseline on the wire: a bare aiomqtt client that publishes back what it gets, at QoS 1.

python -m benchmarks.echo PORT
"""

import asyncio
import socket
import sys

import aiomqtt

TOPIC = "echo"


def bare_client(port: int) -> aiomqtt.Client:
    return aiomqtt.Client("127.0.0.1", port, socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)])


async def _echo(port: int) -> None:
    async with bare_client(port) as client:
        await client.subscribe(f"{TOPIC}/in", qos=1)
        print("ready", flush=True)
        async for message in client.messages:
            await client.publish(f"{TOPIC}/plan", message.payload, qos=1)


if __name__ == "__main__":
    asyncio.run(_echo(int(sys.argv[1])))
