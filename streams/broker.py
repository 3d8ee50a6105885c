"""The embedded broker: amqtt on loopback, in a process of its own."""

import errno
import logging
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streams.address import LOOPBACK, Address
from streams.errors import BrokerError
from streams.process import stay_up, supervise


def claim_port(port: int) -> int:
    """Checks that the port is free, and returns it. For 0 it returns any free one."""
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BrokerError(
                f"Port {port} is in use: pass --broker {LOOPBACK}:{port} if a broker runs there, or another --port."
            ) from None
        raise BrokerError(f"Cannot listen on {LOOPBACK}:{port}: {error.strerror}.") from None


@asynccontextmanager
async def embedded_broker(port: int = 0) -> AsyncIterator[Address]:
    """Runs a broker for the length of the block, by default on any free port."""
    port = claim_port(port)
    async with supervise("embedded broker", "streams.broker", str(port)) as child:
        await child.ready()
        yield Address(LOOPBACK, port)


async def _serve(port: int) -> None:
    from amqtt.broker import Broker

    logging.disable()  # amqtt logs a traceback for each client that goes away without a word.
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{LOOPBACK}:{claim_port(port)}"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    )
    await broker.start()
    await stay_up(f"Listening on {LOOPBACK}:{port}.")


if __name__ == "__main__":
    from streams.command import run_service, sentences

    with sentences():
        run_service(_serve(int(sys.argv[1])))
