"""The embedded broker's own process. It has one TCP listener: any web page could reach a websocket."""

import asyncio
import logging
import os
import sys
from hmac import compare_digest
from typing import Any

from amqtt.broker import Broker
from amqtt.plugins.base import BaseAuthPlugin

from streams.access import login
from streams.address import Address
from streams.broker import claim_port
from streams.command import run_service, sentences
from streams.process import stay_up


class Gate(BaseAuthPlugin):  # type: ignore[misc]
    """Lets in whoever has the password, under any user name, or everybody if there is none."""

    async def authenticate(self, *, session: Any) -> bool:
        password = login(Address()).password
        session.is_anonymous = True  # So amqtt keeps nothing for a client that has gone, which could grow for ever.
        return password is None or compare_digest(password.encode(), (session.password or "").encode())


async def _serve(host: str, port: int) -> None:
    logging.disable()  # amqtt logs a traceback for each client that goes away without a word.
    listener = {"type": "tcp", "bind": f"{host}:{claim_port(port, host)}"}
    await Broker({"listeners": {"default": listener}, "plugins": {f"{__name__}.Gate": {}}}).start()
    try:
        await stay_up(f"Listening on {host}:{port}.")
    except asyncio.CancelledError:
        os._exit(0)  # It has nothing to save, and a busy amqtt can ignore its cancellation and keep the port.


if __name__ == "__main__":
    with sentences():
        run_service(_serve(sys.argv[1], int(sys.argv[2])))
