import asyncio
import random
import signal

import pytest

from streams import channel as channel_module
from streams.address import Address
from streams.broker import claim_port
from streams.client import open_client
from streams.errors import BrokerError
from streams.messages import End, Utterance
from streams.mqtt import Link, connect
from streams.watcher import watch
from streams.worker import Settings, serving
from tests.echo import open_echo


@pytest.fixture
def settings(mosquitto, tmp_path, name):
    return Settings(Address.parse(mosquitto.url), tmp_path, prefix=name)


async def say(channel, count):
    for number in range(count):
        await channel.send(Utterance(text=str(number)))
        await asyncio.sleep(0)
    await channel.end()


def expected(name, count):
    return open_echo(name).run([*(Utterance(text=str(number)) for number in range(count)), End()])


async def receive(link):
    while not (deliveries := await link.receive()):
        pass
    return deliveries


async def test_message_not_acknowledged_comes_back_after_a_reconnect(settings, name):
    async with connect(settings.broker, [name], identity=name) as link:
        link.publish(name, b"kept")
        await receive(link)
    async with connect(settings.broker, [name], identity=name) as link:
        deliveries = await receive(link)
        assert [delivery.payload for delivery in deliveries] == [b"kept"]
        link.acknowledge(deliveries)
        link.publish(name, b"next")
        link.acknowledge(await receive(link))
    async with connect(settings.broker, [name], identity=name) as link:
        link.publish(name, b"last")
        assert [delivery.payload for delivery in await receive(link)] == [b"last"]


async def test_more_than_the_socket_holds_is_written_once_the_broker_reads_again(start_broker):
    broker, payloads = start_broker("mosquitto"), [bytes([number]) * 2**20 for number in range(30)]
    async with connect(Address.parse(broker.url), ["big"]) as link:
        broker.process.send_signal(signal.SIGSTOP)
        for payload in payloads:
            link.publish("big", payload)
            link.push()
            await asyncio.sleep(0)
        broker.process.send_signal(signal.SIGCONT)
        received = []
        while len(received) < len(payloads):
            received += [delivery.payload for delivery in await receive(link)]
        assert received == payloads and link.connections == 1


async def test_link_closes_though_its_broker_cannot_be_told(start_broker, monkeypatch):
    monkeypatch.setattr("streams.mqtt.TIMEOUT", 0.5)
    broker = start_broker("mosquitto")
    async with connect(Address.parse(broker.url)) as link:
        broker.process.send_signal(signal.SIGSTOP)
        link.publish("big", bytes(30 * 2**20))
    assert "mqtt" not in {task.get_name() for task in asyncio.all_tasks()}


async def test_connect_to_nothing_names_the_address():
    port = claim_port(0)
    with pytest.raises(BrokerError, match=f"127.0.0.1:{port}: connection refused"):
        async with open_client(f"127.0.0.1:{port}"):
            pass


async def test_open_with_no_service_says_so(settings):
    with pytest.raises(BrokerError, match="planner serve"):
        async with (
            open_client(settings.broker, prefix=settings.prefix, timeout=0.1) as client,
            client.open("meeting", "s"),
        ):
            pass


@pytest.mark.parametrize("encoding", ["json", "msgpack"])
async def test_results_come_once_in_order_when_a_fifth_of_payloads_are_lost_or_doubled(settings, monkeypatch, encoding):
    chance, publish = random.Random(1), Link.publish

    def unreliable(link, topic, payload):
        for _ in range(chance.choices([0, 1, 2], [1, 8, 1])[0]):
            publish(link, topic, payload)

    monkeypatch.setattr(Link, "publish", unreliable)
    monkeypatch.setattr(channel_module, "FIRST_PROBE", 0.02)
    monkeypatch.setattr("streams.client.TICK", 0.01)
    async with (
        serving("meeting", open_echo, settings),
        open_client(settings.broker, prefix=settings.prefix, encoding=encoding) as client,
        client.open("meeting", "a/b+#. 会") as channel,
    ):
        await say(channel, 700)
        assert [result async for result in channel] == expected("a/b+#. 会", 700)


async def test_new_producer_carries_on_a_stored_session(settings):
    async with serving("meeting", open_echo, settings):
        for turn in (1, 2):
            async with (
                open_client(settings.broker, prefix=settings.prefix) as client,
                client.open("meeting", "s") as channel,
            ):
                await say(channel, 1)
                label, _, done = [result async for result in channel]
                assert (label.id, done.n) == (turn, 3 * turn)


async def test_retained_input_is_not_heard_again_at_each_start(settings):
    import aiomqtt

    async with aiomqtt.Client("127.0.0.1", settings.broker.port) as plain:
        await plain.publish(f"{settings.prefix}/meeting/s/in", '{"text": "old"}', qos=1, retain=True)
    async with (
        serving("meeting", open_echo, settings),
        open_client(settings.broker, prefix=settings.prefix) as client,
        client.open("meeting", "s") as channel,
    ):
        await say(channel, 1)
        assert [result async for result in channel] == expected("s", 1)


async def test_silent_session_is_closed_by_the_timer(settings):
    quick = Settings(settings.broker, settings.state, settings.prefix, idle_after=0.05)
    async with (
        serving("meeting", open_echo, quick),
        open_client(settings.broker, prefix=settings.prefix) as client,
        client.open("meeting", "s") as channel,
    ):
        await channel.send(Utterance(text="a"))
        results = aiter(channel)
        assert [(await anext(results)).type for _ in range(2)] == ["label", "segment"]


async def test_websocket_broker(mosquitto, tmp_path, name):
    url = f"ws://127.0.0.1:{mosquitto.websocket_port}/mqtt"
    async with (
        serving("meeting", open_echo, Settings(Address.parse(url), tmp_path, name)),
        open_client(url, prefix=name) as client,
        client.open("meeting", "s") as channel,
    ):
        await say(channel, 5)
        assert [result async for result in channel] == expected("s", 5)


async def test_watcher_joining_late_gets_an_active_session_whole_and_skips_an_old_one(settings):
    async with serving("meeting", open_echo, settings), open_client(settings.broker, prefix=settings.prefix) as client:
        for session in ("old", "active"):
            async with client.open("meeting", session) as channel:
                await say(channel, 1200)
        async with (
            watch(settings.broker, prefix=settings.prefix) as watcher,
            client.open("meeting", "active") as channel,
        ):
            await channel.send(Utterance(text="late"))
            seen = []
            async for update in watcher:
                seen.append((update.session, update.entry.cursor))
                if getattr(update.entry.input, "text", "") == "late":
                    break
    assert seen == [("active", cursor) for cursor in range(1, 1203)]
