"""The connection to a broker. The only module that knows aiomqtt."""

import asyncio
import logging
import random
import secrets
import socket
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import aiomqtt
from paho.mqtt.client import Client as Paho
from paho.mqtt.client import MQTTMessage

from streams.access import login, tls_context
from streams.address import Address
from streams.errors import BrokerError
from streams.tasks import background

TIMEOUT = 5.0
FIRST_RETRY, LAST_RETRY = 0.1, 5.0
BATCH = 200

log = logging.getLogger(__name__)
_library_log = logging.getLogger(f"{__name__}.aiomqtt")
_library_log.setLevel(logging.CRITICAL)  # It logs what it also raises, and we report that ourselves.


class Delivery(NamedTuple):
    topic: str
    payload: bytes
    retained: bool
    receipt: tuple[Paho, int, int]
    received: float
    """By `time.monotonic`."""


class Link:
    """A connection that comes back by itself, with its subscriptions and its unconfirmed publications."""

    def __init__(
        self, address: Address, filters: Iterable[str], identity: str | None, will: tuple[str, bytes] | None
    ) -> None:
        self.address = address
        self.connections = 0
        self._filters = set(filters)
        self._identity = identity
        self._will = will and aiomqtt.Will(*will, qos=1, retain=True)
        self._login, self._tls = login(address), tls_context() if address.secure else None
        self._client: aiomqtt.Client | None = None
        self._inbox: list[Delivery] = []
        self._arrival = asyncio.Event()
        self._unsent: list[tuple[str, bytes]] = []
        self._unconfirmed: dict[int, tuple[str, bytes] | None] = {}
        self._confirmed = asyncio.Event()
        self._ready = asyncio.Event()

    @property
    def connected(self) -> bool:
        return self._client is not None

    def publish(self, topic: str, payload: bytes) -> None:
        """Publishes at least once, without waiting."""
        self._confirmed.clear()
        if self._client is None:
            self._unsent.append((topic, payload))
        else:
            # aiomqtt's own publish waits for each confirmation, which would make a batch cost a round trip apiece.
            self._unconfirmed[self._client._client.publish(topic, payload, qos=1).mid] = (topic, payload)

    def push(self) -> None:
        """Writes out what was published now, and not at the event loop's next turn."""
        if self._client is not None:
            self._client._client.loop_write()

    def retain(self, topic: str, payload: bytes) -> None:
        """Publishes a state that later subscribers get too. While disconnected it does nothing."""
        if self._client is not None:
            self._confirmed.clear()
            self._unconfirmed[self._client._client.publish(topic, payload, qos=1, retain=True).mid] = None

    async def flush(self) -> None:
        """Waits, for a few seconds at most, until the broker has confirmed all that was published."""
        if self.connected and self._unconfirmed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._confirmed.wait(), TIMEOUT)

    async def subscribe(self, filter: str) -> None:
        self._filters.add(filter)
        if self._client is not None:
            with suppress(aiomqtt.MqttError):  # The next connection subscribes to it.
                await self._subscribe(self._client, filter)

    async def unsubscribe(self, filter: str) -> None:
        self._filters.discard(filter)
        if self._client is not None:
            with suppress(aiomqtt.MqttError):
                await self._client.unsubscribe(filter)

    async def receive(self, timeout: float | None = None) -> list[Delivery]:
        """What has arrived. Waits for the first message, a reconnection, `wake` or the timeout, never for more."""
        if not self._inbox and timeout != 0:
            timer = None if timeout is None else asyncio.get_running_loop().call_later(timeout, self.wake)
            await self._arrival.wait()
            if timer:
                timer.cancel()
        # The socket is read a packet per turn of the event loop, so a backlog shows as growth between turns.
        seen = -1
        while seen < len(self._inbox) < BATCH:
            seen = len(self._inbox)
            await asyncio.sleep(0)
        self._arrival.clear()
        deliveries, self._inbox = self._inbox, []
        return deliveries

    def wake(self) -> None:
        self._arrival.set()

    def acknowledge(self, deliveries: Iterable[Delivery]) -> None:
        """Tells the broker that it need not deliver these again. For links with an identity."""
        for paho, mid, qos in (delivery.receipt for delivery in deliveries):
            if paho.is_connected():
                paho.ack(mid, qos)

    async def _stay_connected(self) -> None:
        delay = FIRST_RETRY
        while True:
            try:
                async with self._new_client() as client:
                    await self._resume(client)
                    delay = FIRST_RETRY
                    _honour_cancellation()
                    await anext(client.messages)  # Messages go to `_on_message`: this ends with the connection.
            except aiomqtt.MqttError as error:
                _honour_cancellation()
                if not self.connections:
                    raise BrokerError(f"Cannot reach the broker at {self.address}: {_cause(error)}.") from None
                if self._client is not None:
                    log.warning("Lost the broker at %s; reconnecting.", self.address)
            self._client = None
            self._unsent[:0] = filter(None, self._unconfirmed.values())
            self._unconfirmed.clear()
            await asyncio.sleep(delay * random.uniform(0.5, 1))
            delay = min(2 * delay, LAST_RETRY)

    def _new_client(self) -> aiomqtt.Client:
        address = self.address
        client = aiomqtt.Client(
            address.host,
            address.port,
            username=self._login.username,
            password=self._login.password,
            will=self._will,
            identifier=self._identity or f"cp{secrets.token_hex(10)}",
            clean_session=self._identity is None,
            transport="websockets" if address.websocket else "tcp",
            websocket_path=address.path or None,
            tls_context=self._tls,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            max_inflight_messages=1_000,
            timeout=TIMEOUT,
            logger=_library_log,
        )
        # aiomqtt acknowledges on receipt, and spends a task on each message. Its paho client need do neither.
        client._client.manual_ack_set(self._identity is not None)
        client._client.disable_logger()
        client._client.on_message = self._on_message
        client._client.on_publish = self._on_publish
        return client

    async def _resume(self, client: aiomqtt.Client) -> None:
        loop = asyncio.get_running_loop()
        client._client.on_socket_register_write = lambda paho, *_: _write_soon(loop, paho)
        subscribed: set[str] = set()
        while missing := self._filters - subscribed:
            await self._subscribe(client, *missing)
            subscribed |= missing
        if self.connections:
            log.warning("Reconnected to %s.", self.address)
        self._client = client
        self.connections += 1
        unsent, self._unsent = self._unsent, []
        for topic, payload in unsent:
            self.publish(topic, payload)
        self._ready.set()
        self.wake()

    async def _subscribe(self, client: aiomqtt.Client, *filters: str) -> None:
        codes = await client.subscribe([(filter, 1) for filter in filters])
        for filter, code in zip(filters, codes, strict=True):
            if getattr(code, "is_failure", False):
                raise BrokerError(f"The broker at {self.address} does not allow subscribing to {filter}.")

    def _on_message(self, paho: Paho, _: Any, message: MQTTMessage) -> None:
        self._inbox.append(
            Delivery(
                message.topic,
                bytes(message.payload),
                message.retain,
                (paho, message.mid, message.qos),
                time.monotonic(),
            )
        )
        self._arrival.set()

    def _on_publish(self, _: Paho, __: Any, mid: int, *___: Any) -> None:
        self._unconfirmed.pop(mid, None)
        if not self._unconfirmed:
            self._confirmed.set()


def _honour_cancellation() -> None:
    """aiomqtt loses one that meets an answer or a broken connection, and the link would then never close."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


def _write_soon(loop: asyncio.AbstractEventLoop, paho: Paho) -> None:
    """aiomqtt would first ask whether the socket has room, which takes longer than finding out by writing."""

    def write() -> None:
        paho.loop_write()
        if paho.want_write() and (full := paho.socket()):
            loop.add_writer(full.fileno(), write)

    loop.call_soon(write)


def _cause(error: aiomqtt.MqttError) -> str:
    text = str(error).rpartition("] ")[2].rstrip(".")
    return text[:1].lower() + text[1:]


@asynccontextmanager
async def connect(
    address: Address, filters: Iterable[str] = (), identity: str | None = None, will: tuple[str, bytes] | None = None
) -> AsyncIterator[Link]:
    """Connects and subscribes, or raises `BrokerError`. Later outages are ridden out.

    With an `identity` the broker keeps messages while the link is away, until each is `acknowledge`d.
    A `will` is a topic and payload that the broker retains if the connection is lost.
    """
    link = Link(address, filters, identity, will)
    async with background(link._stay_connected(), "mqtt"):
        await link._ready.wait()
        yield link
