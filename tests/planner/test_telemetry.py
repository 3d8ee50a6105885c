import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner.telemetry import bridging, load_mapping
from planner.telemetry.bridge import PATIENCE
from planner.telemetry.tracker import Tracker
from streams import Utterance, open_client
from streams.address import Address
from streams.errors import Failure
from streams.mqtt import connect
from streams.worker import Settings

SIMHUB = load_mapping("simhub")


def simhub(t, position=4, lap=1, laps=3, flags=4, **more):
    race = {"Position": position, "CurrentLap": lap, "TotalLaps": laps} | more
    return {"time": 1_700_000_000_000 + round(t * 1000), "positionData": race, "flagState": {"Flags": flags}}


def drive(*stints, make=simhub):
    """Payloads at 100 Hz, from each stint's seconds and values."""
    ticks = (values for seconds, values in stints for _ in range(round(seconds * 100)))
    return [make(tick / 100, **values) for tick, values in enumerate(ticks)]


def track(payloads, mapping=SIMHUB, topic="racing/kim"):
    tracker = Tracker(mapping, 0)
    readings = (each for payload in payloads for each in mapping.read(topic, payload).values())
    return [state for each in readings for state in tracker.update(each, 0)]


def events(states):
    return [state.event for state in states if state.event]


def mapping_of(tmp_path, text):
    (tmp_path / "feed.toml").write_text(text)
    return load_mapping(str(tmp_path / "feed.toml"))


def test_race_gives_its_events_and_a_rising_elapsed():
    stints = [(2, {"lap": 0}), (20, {}), (10, {"position": 3}), (30, {"lap": 2, "position": 3}), (30, {"lap": 3})]
    states = track(drive(*stints, (5, {"lap": 4, "flags": 1}), (5, {"lap": 4, "position": 2})))
    assert events(states) == ["start", "overtake", "lap", "overtaken", "lap", "finish"]
    elapsed = [state.elapsed for state in states]
    assert elapsed == sorted(elapsed) and {0, 0.5, 1} <= {round(value, 1) for value in elapsed}
    assert (states[-1].lap, states[-1].seq, states[-1].t) == (3, None, None)
    assert len(states) < 70


@given(
    glitch=st.fixed_dictionaries(
        {"position": st.integers(-1, 30), "lap": st.integers(-1, 9), "flags": st.integers(0, 9)}
    ),
    seconds=st.floats(0.01, 0.45),
)
def test_glitch_changes_nothing(glitch, seconds):
    assert track(drive((2, {}), (seconds, glitch), (1, {}), (seconds, glitch), (2, {}))) == track(drive((1, {})))


def test_unknown_and_missing_values_keep_the_last():
    states = track([*drive((2, {}), (0.1, {"position": 1}), (2, {"position": -1, "laps": 0})), {}, "Race", [1], None])
    assert [(state.position, state.laps, state.event) for state in states] == [(4, 3, None)]


def test_new_race_is_no_overtake():
    states = track(drive((3, {"lap": 3, "position": 9}), (0.2, {"lap": 3}), (3, {}), (3, {"position": 3})))
    assert events(states) == ["overtake"] and states[-1].position == 3


def test_jittering_gap_is_thinned_and_a_spike_ignored():
    gaps = (90 if tick % 50 == 49 else 1 + tick / 1000 for tick in range(2000))
    states = track(simhub(tick / 100, GapToAhead=gap) for tick, gap in enumerate(gaps))
    assert 10 < len(states) <= 21 and max(state.gap_ahead for state in states) <= 3


def test_iracing_elapsed_comes_from_time_and_practice_has_no_events():
    def payload(t, lap=1, kind="Race", **more):
        return {"lap": lap, "session_time": t, "session_time_remain": 20 - t, "session_type": kind} | more

    def states(*stints):
        return track(drive(*stints, make=payload), load_mapping("ir2mqtt"), "iracing/telemetry")

    race = states((4, {"on_pit_road": False, "active_flags": []}), (3, {"on_pit_road": True}), (3, {"lap": 2}))
    assert events(race) == ["pit", "lap"] and race[-1].elapsed == pytest.approx(0.5, abs=0.06)
    assert events(states((2, {"active_flags": ["Green"]}), (2, {"active_flags": ["Blue", "Checkered"]}))) == ["finish"]
    assert events(states((2, {"kind": "Practice"}), (2, {"kind": "Practice", "lap": 2}))) == []
    assert states((1, {"session_time_remain": 604800}))[0].elapsed is None


def test_simhub_timed_race_counts_down():
    payloads = [simhub(t, laps=0) | {"sessionInfo": {"SessionTimeLeft": f"00:{10 - t // 60:02}:00"}} for t in (0, 300)]
    assert [state.elapsed for state in track(payloads)] == [0, 0.5]


def test_feed_of_bare_changes_is_believed_after_the_hold(tmp_path):
    mapping = mapping_of(tmp_path, 'session = "car {1}"\n[fields]\nposition = { topic = "/sim/+/rank/#", offset = 1 }')
    assert mapping.read("/sim/7/rank", "2") == {"car 7": {"position": 3}} and mapping.read("/sim/7/fuel", 2) == {}
    tracker = Tracker(mapping, 0)
    tracker.update({"position": 3}, 0)
    assert tracker.update({"position": 2}, 5) == tracker.wait(5.2) == []
    assert events(tracker.wait(5.6)) == ["overtake"]


def test_mapping_extends_a_preset(tmp_path):
    text = 'preset = "simhub"\nsession = "final"\nviewpoint = "driver"\nsend_time = true\nfields.position = "rank.0"'
    mapping = mapping_of(tmp_path, text)
    [state] = track([simhub(1) | {"rank": [7]}], mapping)
    assert (state.position, state.lap, state.viewpoint, state.t) == (7, 1, "driver", 1_700_000_001)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("topic = ", "not valid TOML"),
        ('preset = "f1"', "ir2mqtt, simhub"),
        ('preset = "simhub"\nholdd = 1', "`holdd` is not a setting"),
        ('preset = "simhub"\nfields.rank = "a"', "`fields.rank` should be .*position"),
        ('preset = "simhub"\ntopic = "a/#/b"', "`topic` should be an MQTT topic"),
        ('preset = "simhub"\ntopic = "a"', "wildcard"),
        ('session = "a"\nfields.lap = "lap"', "`fields.lap` has no topic"),
        pytest.param("a = " + "[" * 9000, "nested", id="deep"),
        pytest.param("#" * 70_000, "limit of 64 KiB", id="large"),
    ],
)
def test_load_bad_mapping_names_the_cause(tmp_path, text, cause):
    with pytest.raises(Failure, match=f"feed.toml.*{cause}"):
        mapping_of(tmp_path, text)


def test_load_unknown_name_lists_the_presets():
    with pytest.raises(Failure, match="ir2mqtt, simhub"):
        load_mapping("simhb")


values = st.none() | st.booleans() | st.integers() | st.floats() | st.text("01:.-e", max_size=5) | st.just([{}])


@given(st.lists(st.tuples(values, values, values, values, values, values), max_size=6))
def test_any_values_give_valid_state(rows):
    payloads = [simhub(0, *row[:4], GapToAhead=row[4]) | {"time": row[5]} for row in rows]
    assert all(state.position != 0 and state.event != "contact" for state in track(payloads))


async def test_bridge_steers_a_session_that_speech_also_feeds(service, tmp_path, name):
    settings = Settings(Address.parse(service.url), tmp_path)
    async with (
        asyncio.timeout(60),
        bridging([SIMHUB, load_mapping("ir2mqtt"), SIMHUB], settings),
        connect(settings.broker, [f"live/commentary/{name}/in"]) as simulator,
        open_client(service.url) as client,
        client.open("commentary", name) as channel,
    ):
        simulator.publish(f"racing/{name}", b"\xff not JSON")
        for payload in drive((2, {}), (0.1, {"position": 1}), (1, {}), (1, {"position": 3})):
            simulator.publish(f"racing/{name}", json.dumps(payload).encode())
        states = []
        while len(states) < 2:
            states += [json.loads(each.payload) for each in await simulator.receive() if each.payload[:1] == b"{"]
        await channel.send(Utterance(text="抜いた"))
        await channel.end()
        results = [result.type async for result in channel]
    race = {"type": "state", "elapsed": 0, "lap": 1, "laps": 3}
    assert states == [race | {"position": 4}, race | {"position": 3, "event": "overtake"}]
    assert results == ["plan", "plan", "label", "plan", "done"]


async def test_bridge_says_when_a_feed_lacks_its_fields(mosquitto, tmp_path, name, caplog):
    settings = Settings(Address.parse(mosquitto.url), tmp_path, name)
    async with asyncio.timeout(30), bridging([SIMHUB], settings), connect(settings.broker, [f"{name}/#"]) as simulator:
        for payload in [{"time": 1, "flagState": {"Flags": 0}}] * PATIENCE + [simhub(0)]:
            simulator.publish("racing/k.m", json.dumps(payload).encode())
        while not (deliveries := await simulator.receive()):
            pass
    assert [delivery.topic for delivery in deliveries] == [f"{name}/commentary/k%2Em/in"]
    assert "positionData.Position" in caplog.text
