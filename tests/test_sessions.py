"""What must hold for both kinds of session."""

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
import summarizer
from tests.strategies import sessions

OPENERS = {
    "commentary": lambda: planner.open_session("s", "racing-fast"),
    "meeting": lambda: summarizer.open_session("s"),
}


@pytest.mark.parametrize("kind", OPENERS)
@given(messages=sessions, cut=st.integers(0, 25))
def test_snapshot_anywhere_changes_no_result(kind, messages, cut):
    first, second = OPENERS[kind](), OPENERS[kind]()
    results = first.run(messages[:cut])
    second.restore(msgpack.unpackb(msgpack.packb(first.snapshot()), strict_map_key=False))
    results += second.run(messages[cut:])
    assert results == OPENERS[kind]().run(messages)
    assert [result.n for result in results] == list(range(1, len(results) + 1))
