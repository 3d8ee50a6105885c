import re

import pytest
from markdown_it import MarkdownIt

import summarizer
from streams import open_client, read_corpus
from streams.address import Address
from streams.codec import read_outputs
from streams.mqtt import connect
from tests.programs import SAMPLES, assert_one_sentence, run

MEETING = SAMPLES / "meeting.jsonl"


def section(minutes, heading):
    return minutes.partition(f"## {heading}")[2].partition("\n## ")[0]


def test_japanese_minutes_have_decisions_actions_and_working_links():
    minutes = run("summarizer", "minutes", MEETING).stdout
    assert "**森田**: 場所は参道の入り口側にしましょう。" in section(minutes, "決定事項")
    assert "**原口**: 写真と原稿は私が今週中に用意します。" in section(minutes, "アクションアイテム")
    assert "### 2. 値段 (1:24〜2:15)" in minutes
    assert "さつまいも" not in minutes.partition("## 発言記録")[0]
    links, anchors = (set(re.findall(pattern, minutes)) for pattern in (r"\(#(u\d+)\)", r'id="(u\d+)"'))
    assert links and links <= anchors and len(anchors) == 125


def test_english_minutes_leave_out_what_is_not_settled(write_corpus):
    lines = [
        "We decided to move the launch of the mobile app to the first week of March.",
        "Once we've decided on the hosting provider, the migration of the database can start.",
        "We have not decided on the price of the premium subscription for schools.",
        "I'll send the revised budget spreadsheet to the finance team by Friday.",
    ]
    [meeting] = read_corpus(write_corpus({"speaker": "AB"[n % 2], "text": text} for n, text in enumerate(lines)))
    minutes = summarizer.write_minutes(meeting)
    assert re.findall(r"#u(\d)", section(minutes, "Likely decisions")) == ["1"]
    assert re.findall(r"#u(\d)", section(minutes, "Likely action items")) == ["4"]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_speech_never_becomes_markup(write_corpus, format):
    hostile = '<script>budget()</script> ![chart](x.png) "><img src=x>\n# Heading **bold** of the plan'
    [meeting] = read_corpus(write_corpus([dict.fromkeys(("session", "speaker", "topic", "text"), hostile)]))
    page = summarizer.write_minutes(meeting, format)
    page = MarkdownIt().render(page) if format == "markdown" else page
    assert "&lt;script&gt;" in page and page.count("<h1>") == 1
    assert not re.search("<script|<img|<strong>bold", page)


async def test_minutes_of_a_live_meeting_by_message_and_from_the_journal(start_service, tmp_path):
    service = start_service("--port", 0)
    [meeting] = read_corpus(MEETING)
    async with open_client(service.url) as client, client.open("meeting", meeting.name) as channel:
        for line in meeting.lines:
            await channel.send(line.message)
    async with connect(Address.parse(service.url), ["live/meeting/+/minutes"]) as link:
        link.publish(f"live/meeting/{meeting.name}/in", b'{"type": "minutes", "format": "html"}')
        while not (deliveries := await link.receive()):
            pass
    out = tmp_path / "minutes.html"
    run("summarizer", "minutes", "--session", meeting.name, "--state", tmp_path / "state", "--out", out)
    assert read_outputs(deliveries[0].payload)[0].text == out.read_text() == summarizer.write_minutes(meeting, "html")
    assert_one_sentence(run("summarizer", "minutes", "--session", "x", "--state", tmp_path / "state"), "no meeting 'x'")


def test_minutes_of_several_meetings_asks_which(write_corpus):
    path = write_corpus({"session": name, "text": "hello"} for name in ("one", "two"))
    assert_one_sentence(run("summarizer", "minutes", path), "--session", "one, two")
    assert_one_sentence(run("summarizer", "minutes", path, "--out", path), "overwritten")
