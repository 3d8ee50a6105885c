import json
from typing import get_args

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams import codec
from streams.address import Address
from streams.errors import BrokerError
from streams.messages import MAX_TEXT, Entry, History, Listing, Output, Rejected, Sessions, Sync, Utterance
from streams.topics import Topics, spell
from tests.strategies import inputs

encodings = st.sampled_from(["json", "msgpack"])
integers = st.integers(0, 2**53 - 1)
floats = st.floats(allow_nan=False, allow_infinity=False)
names = st.lists(st.text(), max_size=3).map(tuple)
FIELDS = {
    int: integers,
    int | None: st.none() | integers,
    float: floats,
    float | None: st.none() | floats,
    dict[str, float]: st.dictionaries(st.text(), floats, max_size=3),
    tuple[int, ...]: st.lists(integers).map(tuple),
    tuple[tuple[str, float], ...]: st.lists(st.tuples(st.text(), floats), max_size=3).map(tuple),
}


def instances(cls, **given_fields):
    cls.model_rebuild()
    fields = {
        name: FIELDS[field.annotation] if field.annotation in FIELDS else st.from_type(field.annotation)
        for name, field in cls.model_fields.items()
        if name not in given_fields
    }
    return st.fixed_dictionaries(fields | given_fields).map(lambda values: cls(**values))


@given(inputs | st.builds(Sync, cursor=st.none() | integers), encodings)
def test_input_round_trip(message, encoding):
    assert codec.read_inputs(codec.encode(codec.to_fields(message), encoding)) == ([message], encoding, False)


@pytest.mark.parametrize("cls", get_args(Output))
@given(data=st.data(), encoding=encodings)
def test_output_round_trip(cls, data, encoding):
    nested = {
        History: {"entries": st.tuples(instances(Entry, input=inputs, results=st.just(())))},
        Sessions: {"sessions": st.tuples(instances(Listing))},
    }
    message = data.draw(instances(cls, **nested.get(cls, {})))
    assert codec.read_outputs(codec.encode(codec.to_fields(message), encoding)) == [message]


@given(
    st.binary(max_size=60)
    | st.recursive(
        st.none() | st.text(),
        lambda inner: st.dictionaries(st.sampled_from(["type", "text", "seq"]), inner) | st.lists(inner),
        max_leaves=6,
    ).map(msgpack.packb)
)
def test_read_any_payload_gives_messages_that_can_be_stored(payload):
    for message in codec.read_inputs(payload)[0]:
        assert msgpack.unpackb(msgpack.packb(codec.to_fields(message)))["type"] == message.type


@pytest.mark.parametrize(
    ("payload", "code", "cause"),
    [
        (b"", "bad_payload", "JSON"),
        (b"hello", "bad_payload", "JSON"),
        ('{"text": "あ"}'.encode("cp932"), "bad_payload", "UTF-8"),
        (b'{"text": "\\ud800"}', "bad_payload", "JSON"),
        (b"[" * 5000, "bad_payload", "recursion"),
        (b"\x91" * 5000, "bad_payload", "MessagePack"),
        (b"42", "bad_message", "object"),
        (b"{}", "bad_message", "`text` is missing"),
        (b'{"text": 5}', "bad_message", "`text`"),
        (b'{"type": "label"}', "bad_message", "`type`"),
        (b'{"text": "a", "t": NaN}', "bad_message", "finite"),
        (b'{"text": "a", "elapsed": 50}', "bad_message", "`elapsed`"),
        (b'{"text": "a", "id": 99999999999999999999999}', "bad_message", "`id`"),
        (json.dumps({"text": "a" * (MAX_TEXT + 1)}).encode(), "bad_message", str(MAX_TEXT)),
        (b" " * (codec.MAX_PAYLOAD + 1), "too_large", "limit"),
        (json.dumps([{}] * (codec.MAX_MESSAGES + 1)).encode(), "too_large", "limit"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_read_bad_payload_names_the_cause(payload, code, cause):
    [rejected], *_ = codec.read_inputs(payload)
    assert rejected.code == code
    assert cause in rejected.text


def test_read_array_keeps_good_messages_and_the_bad_ones_seq():
    messages, *_ = codec.read_inputs(
        b'\xef\xbb\xbf[{"text": "a", "colour": 1}, {"seq": 2}, {"text": "b", "speaker": 7}]'
    )
    assert messages[0] == Utterance(text="a")
    assert isinstance(messages[1], Rejected) and messages[1].seq == 2
    assert messages[2] == Utterance(text="b", speaker="7")


@pytest.mark.parametrize("encoding", ["json", "msgpack"])
def test_bundle_large_input_splits_in_order(encoding):
    messages = [{"text": "あ" * 1000, "id": id} for id in range(300)]
    payloads = list(codec.bundle(messages, encoding))
    assert len(payloads) == 4
    assert [message for payload in payloads for message in codec.decode(payload)[0]] == messages


@given(st.text())
def test_topic_round_trip_for_any_session(session):
    topics = Topics("a/b")
    assert not set(spell(session)) & set("/+#. ")
    assert topics.split(topics.join("meeting", spell(session), "in")).session == session


@pytest.mark.parametrize("prefix", ["", "a/#", "+", "a//b", "$SYS"])
def test_prefix_that_is_no_topic_is_refused(prefix):
    with pytest.raises(BrokerError, match="prefix"):
        Topics(prefix)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("localhost", "mqtt://localhost:1883"),
        ("localhost:1", "mqtt://localhost:1"),
        ("[::1]:2", "mqtt://[::1]:2"),
        ("mqtts://me:s%40cret@localhost", "mqtts://localhost:8883"),
        ("wss://localhost/mqtt", "wss://localhost:443/mqtt"),
    ],
)
def test_address_forms(url, shown):
    address = Address.parse(url)
    assert str(address) == shown
    assert Address.parse(address.with_login()) == address
    assert "cret" not in repr(address)


@pytest.mark.parametrize("url", ["", "http://localhost", "localhost:x", "localhost:99999", "me:secret@:1"])
def test_address_malformed_is_refused_without_its_password(url):
    with pytest.raises(BrokerError, match="not a broker address") as caught:
        Address.parse(url)
    assert "secret" not in str(caught.value)
