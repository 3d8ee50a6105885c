"""The embedded broker: amqtt, in a process of its own. Without a password it keeps to loopback."""

import errno
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv4Address

from streams.access import login
from streams.address import LOOPBACK, Address
from streams.errors import BrokerError
from streams.process import supervise


def claim_port(port: int, host: str = LOOPBACK) -> int:
    """Checks that the broker may listen here and that the port is free, and returns it. For 0, any free one."""
    try:
        if not IPv4Address(host).is_loopback and login(Address()).password is None:
            raise BrokerError(
                f"Listening on {host} would let anyone in: set PLANNER_PASSWORD or PLANNER_PASSWORD_FILE."
            )
        with socket.create_server((host, port)) as probe:
            return int(probe.getsockname()[1])
    except ValueError:
        raise BrokerError(f"Cannot listen on {host!r}: give an IPv4 address of this machine.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BrokerError(
                f"Port {port} is in use: pass --broker {LOOPBACK}:{port} if a broker runs there, or another --port."
            ) from None
        raise BrokerError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


@asynccontextmanager
async def embedded_broker(port: int = 0, host: str = LOOPBACK) -> AsyncIterator[Address]:
    """Runs a broker for the length of the block, by default on any free port. Yields where to connect."""
    port = claim_port(port, host)
    async with supervise("embedded broker", "streams.broker_process", host, str(port)) as child:
        await child.ready()
        yield Address(LOOPBACK if IPv4Address(host).is_unspecified else host, port)
