"""The dashboard's records and typesetting, with no broker."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.text import Text
from textual.app import App

from planner.dashboard.label_picker import LabelPicker
from planner.dashboard.meeting import KEPT_TOPICS, MeetingRecord
from planner.dashboard.names import Names, scheme
from planner.dashboard.race import BUCKETS, RaceRecord
from planner.dashboard.race_panels import countdown
from planner.dashboard.saving import file_stem
from planner.dashboard.transcript import KEPT, Row
from planner.dashboard.typesetting import wrap
from streams.messages import Correction, Entry, Generated, Idle, Label, Plan, Segment, Summary, Utterance


def plan(*labels):
    return Plan(after=None, labels=labels, ranked=(), speak_in=4, expires_in=8, because=())


def take(record, message, *results, arrived=0.0):
    record.take(Entry(cursor=record.cursor + 1, arrived=arrived, input=message, results=results))


def hear(record, label, forecast="x", t=None, arrived=0.0, **scores):
    id = record.spoken + 1
    made = Label(id=id, labels=(label,), scores=scores)
    take(record, Utterance(id=id, text="…", t=t), made, plan(forecast), arrived=arrived)


def correct(record, id, label, arrived=0.0):
    made = Label(id=id, labels=(label,), scores={label: 1}, corrected=True)
    take(record, Correction(id=id, labels=(label,)), made, plan("x"), arrived=arrived)


def test_hit_rate_predicts_first_and_follows_corrections():
    record = RaceRecord("r")
    for label, forecast in ("ab", "bb", "bc", "ca"):
        hear(record, label, forecast)
    assert [row.baseline for row in record.rows.values()] == [(), ("a",), ("a",), ("b",)]
    assert (record.judged, record.forecast_hits, record.baseline_hits) == (3, 3, 0)
    correct(record, 2, "a")
    assert (record.judged, record.forecast_hits, record.baseline_hits, record.corrected) == (3, 2, 1, 1)


def test_least_certain_counts_runners_up_and_skips_corrected():
    record = RaceRecord("r")
    for scores in ({"a": 0.9}, {"a": 0.95, "b": 0.45}, {"a": 0.3}, {"a": 0.2}):
        hear(record, "a", **scores)
    correct(record, 4, "a")
    assert [row.id for row in record.least_certain()] == [3, 2, 1]


def test_neglected_lists_the_longest_wait_first():
    record = RaceRecord("r")
    for label in ["all/time", "all/feature", *["player/movement"] * 8]:
        hear(record, label)
    owed = record.neglected(["movement", "feature", "time", "location", "greeting"])
    assert [(content, row and row.id) for content, row in owed] == [("location", None), ("time", 1), ("feature", 2)]


def test_countdown_runs_at_the_pace_of_a_replay_and_ignores_corrections():
    record = RaceRecord("r")
    hear(record, "a", t=0, arrived=100)
    hear(record, "a", t=10, arrived=105)
    correct(record, 1, "b", arrived=106)
    shown = [countdown(record, record.plan, now).plain for now in (105.5, 108, 117)]
    assert shown[0].startswith("in 1.5 s") and shown[1:] == [" NOW ", "overdue 0:10"]


def test_a_long_race_is_bounded_but_counted_whole():
    record = RaceRecord("r")
    for index in range(3 * KEPT):
        hear(record, "early" if index < KEPT else "late")
    assert len(record.rows) == len(record.by_id) == KEPT and len(record.timeline._buckets) <= BUCKETS
    columns = record.timeline.columns(3)
    assert [column.most_common(1)[0][0] for column in columns] == ["early", "late", "late"]
    assert sum(column.total() for column in columns) == 3 * KEPT


def test_a_long_meeting_is_bounded_and_keeps_any_method():
    record = MeetingRecord("m")
    for n in range(1, 2 * KEPT_TOPICS):
        summary = Summary(segment=n, method="abstractive", text="s", sources=(n,), final=True)
        take(record, Utterance(id=n, text="u"), Segment(segment=n, topic=None, first=n, last=n), summary)
    assert list(record.topic_numbers) == list(record.topics) and len(record.topics) == KEPT_TOPICS
    assert record.summaries()[-1] == summary


@given(st.text("あ漢。「」ab ー😀", max_size=60), st.integers(2, 30))
def test_wrap_loses_nothing_and_fits(text, width):
    lines = wrap(Text(text), width)
    assert all(line.cell_len <= width for line in lines)
    assert "".join(line.plain for line in lines).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("抜きました。次", ["抜きまし", "た。次"]),
        ("ここで「勝負」", ["ここで", "「勝負」"]),
        ("P3 に上がりました", ["P3 に上が", "りました"]),
        ("into the hairpin", ["into the", "hairpin"]),
    ],
)
def test_wrap_breaks_where_each_language_does(text, lines):
    assert [line.plain for line in wrap(Text(text), 10 if "「" not in text else 8)] == lines


@pytest.mark.parametrize(
    ("session", "stem"),
    [("../../etc/x", "etc_x"), ("湖畔~08631d460", "湖畔"), ("..", "session"), ("NUL", "NUL_"), ("あ" * 999, "あ" * 50)],
)
def test_file_stem_is_safe(session, stem):
    assert file_stem(session) == stem


async def test_picker_offers_a_flat_scheme_longer_than_the_screen():
    picked, labels = [], scheme(f"label{n:02}" for n in range(30))
    async with App().run_test() as pilot:
        picker = LabelPicker(Row(0, 1, None, "", "", "text"), ["label00"], labels, Names())
        await pilot.app.push_screen(picker, picked.append)
        await pilot.press("1", "up", "space", "3", "enter")
    assert picked == [("label29", "label02")]


def test_a_late_abstractive_summary_does_not_wake_an_idle_meeting():
    record = MeetingRecord("m")
    for message in (Utterance(id=1, text="…"), Idle(), Generated(segment=1, serial=1)):
        take(record, message)
    assert record.status == "idle"
