"""The dashboard, driven by keys against the real service."""

import asyncio
import json
import os
import pty
import select
import signal
import subprocess
import termios
from contextlib import asynccontextmanager

import pytest
from rich.cells import cell_len
from textual.events import Key

from planner.dashboard import board, transcript
from planner.dashboard.app import Dashboard
from streams import open_client, read_corpus
from streams.browser import browse
from streams.messages import End, Utterance
from tests.programs import BIN, SAMPLES, assert_one_sentence, run

RACE, MEETING = read_corpus(SAMPLES / "race.jsonl", SAMPLES / "meeting.jsonl")
HOSTILE = "[bold red]x[/] [@click=app.quit]y \x1b[2J\x1b]0;title\x07"


class Desk:
    """A running dashboard, as its user sees it."""

    def __init__(self, app, pilot):
        self.app, self.press, self.pilot = app, pilot.press, pilot

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def until(self, condition):
        try:
            async with asyncio.timeout(20):
                while not (value := condition()):
                    await self.pilot.pause(0.02)
        except TimeoutError:
            pytest.fail(self.text)
        return value

    async def sees(self, *words):
        await self.until(lambda: all(word in self.text for word in words))

    async def saves(self):
        await self.press("s")
        await self.sees("Saved")


@pytest.fixture
def dashboard(service, name, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")

    @asynccontextmanager
    async def attach(*sessions, size=(80, 24), url=service.url):
        async with browse(url) as browser:
            app = Dashboard(browser, tmp_path)
            for kind, session in sessions:
                shelf = app.board.races if kind == "commentary" else app.board.meetings
                shelf.show(session)
                shelf.chosen = True
            async with app.run_test(size=size, notifications=True) as pilot:
                yield Desk(app, pilot)

    return attach


async def send(url, kind, session, messages):
    async with open_client(url) as client, client.open(kind, session) as channel:
        for message in messages:
            await channel.send(message)
    return kind, session


def said(*texts):
    return [Utterance(text=text) for text in texts]


async def test_race_view_catches_up_and_fits_a_small_terminal(service, name, dashboard):
    race = await send(service.url, "commentary", name, list(RACE.messages())[:30])
    async with dashboard(race) as desk:
        record = await desk.until(lambda: (shown := desk.app.board.races.shown).cursor == 30 and shown)
        label, probability = record.plan.ranked[0]
        last = record.rows[record.spoken - 1]
        await desk.sees("TALK ABOUT NEXT", label.replace("_", " "), f"{probability:.0%} █", "Why", last.text[:10])
        await desk.sees("Lap 2/3", "Timeline  G", "Neglected", "frequency baseline", "● connected", "latency")
        assert {cell_len(line) for line in desk.lines} == {80}
        await desk.press("l", "t")
        await desk.sees("プレイヤーの車/", "M 動き")
        await desk.press("t", "home")
        await desk.sees("こんばんは", "すべての車/挨拶", f"1 of {record.spoken}")
        await desk.press("question_mark")
        await desk.sees("the least certain utterance", "G=挨拶")


async def test_correction_is_stored_steers_the_plan_and_exports(service, name, dashboard, tmp_path, monkeypatch):
    monkeypatch.setattr(transcript, "KEPT", 3)
    race = await send(service.url, "commentary", f"../{name}", list(RACE.messages())[:12])
    (tmp_path / f"{name}.jsonl").write_text("mine")
    async with dashboard(race) as desk:
        record = await desk.until(lambda: (shown := desk.app.board.races.shown).cursor == 12 and shown)
        before, doubtful, last = record.plan, record.least_certain()[0], record.rows[record.spoken - 1]
        await desk.press("u")
        assert desk.app.race.selected is doubtful
        await desk.press("a", "enter", "x", "escape", "escape", "enter", "x", "c", "8", "o", "3")
        await desk.sees("Save as  circuit/feature + other/time")
        await desk.press("enter")
        await desk.until(lambda: not desk.app.board.unconfirmed and last.labels == ("circuit/feature", "other/time"))
        await desk.sees("✓", "checked")
        assert record.plan.ranked != before.ranked
        await desk.saves()
    assert (tmp_path / f"{name}.jsonl").read_text() == "mine"
    (exported,) = read_corpus(tmp_path / f"{name}-2.jsonl")
    assert exported.labels() == {doubtful.id: doubtful.labels, last.id: ("circuit/feature", "other/time")}
    rows = map(json.loads, (tmp_path / f"{name}-2.jsonl").read_text().splitlines())
    assert sum("model_labels" in row for row in rows) == record.spoken > len(record.rows)


async def test_meeting_view_shows_sources_and_saves_minutes(service, name, dashboard, tmp_path):
    meeting = await send(service.url, "meeting", name, list(MEETING.messages())[:44])
    async with dashboard(meeting, size=(100, 40)) as desk:
        await desk.until(lambda: desk.app.view is desk.app.meeting or desk.app.board.races.shown)
        if desk.app.view is desk.app.race:
            await desk.press("tab")
        record = await desk.until(lambda: (shown := desk.app.board.meetings.shown).cursor == 44 and shown)
        await desk.sees("── Now: 値段", "Draft: 値段", record.draft.text[:10], "── 2. 品物")
        assert any("extractive" in line and "polished" in line for line in desk.lines)
        await desk.press("left", "left")
        await desk.sees("▶ polished")
        sources = [record.by_id[id].text[:8] for id in record.topics[2].summaries["polished"].sources]
        marked = [line for line in desk.lines if line.startswith("┃┃") and ":" in line]
        assert marked and all("*" in line and any(text in line for text in sources) for line in marked)
        await desk.press("enter")
        await desk.sees("Topic 2: polished summary", "Sources", *sources)
        await desk.press("escape")
        await desk.saves()
    assert "豚汁" in (tmp_path / f"{name}.md").read_text(encoding="utf-8")


async def test_pause_holds_the_view_and_sessions_switch(service, name, dashboard, monkeypatch):
    monkeypatch.setattr(board, "OPEN_AT_ONCE", 1)
    await send(service.url, "commentary", f"{name}-a", said("the other race"))
    race = await send(service.url, "commentary", name, said("first words"))
    async with dashboard(race) as desk:
        await desk.sees("first words")
        await desk.press("space")
        await send(service.url, *race, said("later words"))
        await desk.sees("PAUSED, 1 new")
        await desk.press("up", "a")
        await desk.sees("✓")
        assert "later words" not in desk.text
        await desk.press("space")
        await desk.sees("later words")
        await desk.until(lambda: name in desk.app.board.races.names)
        await desk.press("p")
        await desk.sees("the other race")
        assert list(desk.app.board.races.records) == [f"{name}-a"]
        await desk.press("o", "enter")
        await desk.sees("✓", "first words", "later words")


async def test_markup_and_escapes_are_text_and_errors_show(service, name, dashboard):
    session = f"[red]{name}[/]\x1b[2J"
    utterance = Utterance(text=HOSTILE, speaker="[/]", topic="[/b]\x1b[1m")
    both = [await send(service.url, kind, session, [utterance, End()]) for kind in ("commentary", "meeting")]
    async with dashboard(*both, size=(160, 50)) as desk:
        await desk.until(lambda: desk.text.count(r"[@click=app.quit]y \x1b[2J") >= 2)
        await desk.sees(rf"Race: [red]{name}[/]\x1b[2J", r"1. [/b]\x1b[1m")
        desk.app.board.browser.link.publish(f"live/meeting/{name}/in", b'{"type": "[/oops]"}')
        await desk.until(lambda: desk.app.board.browser.errors)
        for key, shown in (("h", f"{name}: bad_message"), ("o", f"[red]{name}"), ("enter", "[bold red]x[/]")):
            await desk.press(key)
            await desk.until(lambda shown=shown: desk.app.screen.is_modal and shown in desk.text)
            assert "\x1b" not in desk.text
            await desk.press("escape")


async def test_a_correction_survives_a_broker_outage(start_broker, start_service, dashboard, monkeypatch):
    monkeypatch.setattr(board, "RESEND", 0.2)
    broker = start_broker("mosquitto")
    start_service("--broker", broker.url)
    async with dashboard(url=broker.url) as desk:
        await desk.sees("No race yet")
        await send(broker.url, "commentary", "race", said("before the outage"))
        await desk.sees("before the outage")
        broker.kill()
        await desk.sees("reconnecting")
        await desk.press("up", "a")
        await desk.sees("▶…")
        await asyncio.to_thread(broker.start)
        await desk.sees("▶✓", "● connected")
        await send(broker.url, "commentary", "race", said("after the outage"))
        await desk.sees("after the outage")


async def test_keys_typed_in_a_burst_reach_the_picker(service, name, dashboard):
    race = await send(service.url, "commentary", name, said("速い"))
    async with dashboard(race) as desk:
        await desk.sees("速い")
        for key in ("enter", "x", "o", "6", "enter"):
            desk.app.post_message(Key(key, None))
        await desk.sees("✓", "other/movement")


def test_no_terminal_is_one_sentence(service):
    assert_one_sentence(run("planner", "dashboard", "--broker", service.url), "needs a terminal")


@pytest.mark.parametrize("ending", [b"q", b"\x03", signal.SIGTERM], ids=["q", "ctrl-c", "sigterm"])
def test_every_ending_restores_the_terminal(service, ending):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    command = [BIN / "planner", "dashboard", "--broker", service.url]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)

    def read_until(sought):
        output = b""
        while sought not in output:
            assert select.select([ours], [], [], 30)[0], output
            output += os.read(ours, 65536)

    try:
        read_until(b"connected")
        os.write(ours, ending) if isinstance(ending, bytes) else process.send_signal(ending)
        read_until(b"\x1b[?1049l")
        assert process.wait(30) == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
