"""A browser against a scripted link, for orders of events that a real service will not give on demand."""

from types import SimpleNamespace

import pytest

from streams.browser import Browser
from streams.codec import encode, to_fields
from streams.errors import BrokerError
from streams.messages import End, Entry, Error, Health, History, Listing, Minutes, MinutesRequest, Sessions
from streams.topics import Topics


class ScriptedLink:
    connected, connections = True, 1

    def __init__(self):
        self.published, self._inbox = [], []

    def publish(self, topic, payload):
        self.published.append(topic)

    def deliver(self, topic, message):
        self._inbox.append(
            SimpleNamespace(topic=f"live/{topic}", payload=encode(to_fields(message), "json"), retained=False)
        )

    async def receive(self, timeout):
        deliveries, self._inbox = self._inbox, []
        return deliveries


@pytest.fixture
def browser():
    return Browser(ScriptedLink(), Topics())


def answer_list(browser, topic, name, last_cursor):
    _, kind, level, _ = topic.split("/")
    listing = Listing(session=name, status="open", last_cursor=last_cursor, arrived=last_cursor)
    browser.link.deliver(f"{kind}/{level}/sessions", Sessions(session=level, sessions=(listing,)))


async def cursors_from(browser, *cursors):
    entries = tuple(Entry(cursor=cursor, arrived=0, input=End(), results=()) for cursor in cursors)
    browser.link.deliver("commentary/r/history", History(entries=entries, last_cursor=cursors[-1], seq=0, last_n=0))
    return [update.entry.cursor for update in await browser.poll()]


async def test_a_session_restarts_after_a_lost_journal_but_not_after_a_late_list(browser):
    browser.open("commentary", "r")
    assert await cursors_from(browser, 1, 2, 3) == [1, 2, 3]
    answer_list(browser, browser.link.published[0], "r", 2)
    assert await cursors_from(browser, 1) == []
    answer_list(browser, browser.link.published[0], "r", 1)
    assert await cursors_from(browser, 1) == [1]


async def test_each_partition_is_listed_and_an_offline_worker_is_not_asked(browser):
    for inbox in "01":
        browser.link.deliver(
            f"status/commentary/{inbox}", Health(kind="commentary", worker=inbox, inbox=inbox, online=True)
        )
    browser.link.deliver("status/meeting/1", Health(kind="meeting", worker="1", online=False))
    await browser.poll()
    browser.link.published.clear()
    browser.link.connections += 1
    await browser.poll()
    for topic in browser.link.published:
        answer_list(browser, topic, f"on {topic[-1]}", int(topic[-1]))
    await browser.poll()
    assert [listing.session for listing in browser.listings["commentary"]] == ["on 1", "on 0"]
    assert len(browser.link.published) == 2


async def test_minutes_are_joined_from_one_whole_answer(browser):
    for part, text in ((2, "another's"), (1, "a"), (1, "a"), (2, "b")):
        browser.link.deliver("meeting/m/minutes", Minutes(format="markdown", part=part, parts=2, text=text))
    assert await browser.minutes("m", MinutesRequest()) == "ab"


async def test_refused_minutes_raise_the_reason(browser):
    browser.link.deliver("meeting/m/error", Error(session="m", code="bad_message", text="There is no meeting."))
    with pytest.raises(BrokerError, match="There is no meeting"):
        await browser.minutes("m", MinutesRequest())
