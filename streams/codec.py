"""Messages to and from payloads, in MessagePack or JSON."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal

import msgpack
import pydantic_core
from pydantic import Field, TypeAdapter, ValidationError

from streams.messages import (
    Correction,
    End,
    ErrorCode,
    Idle,
    Input,
    Message,
    MinutesRequest,
    Output,
    Rejected,
    Request,
    Sent,
    State,
    Sync,
    Utterance,
)

Encoding = Literal["json", "msgpack"]

MAX_PAYLOAD = 4 * 2**20
MAX_MESSAGES = 10_000
PAYLOAD_TARGET = 256 * 2**10  # Well under the 1 MB that NATS allows by default.

_ACCEPTED: dict[str, type[Utterance | State | End | Idle | Correction | Request]] = {
    "utterance": Utterance,
    "state": State,
    "end": End,
    "idle": Idle,
    "correction": Correction,
    "sync": Sync,
    "minutes": MinutesRequest,
}
_FLAT = ("utterance", "state", "label", "plan")
"""The commonest messages hold plain data already, which pydantic would take several times as long to copy."""
_MSGPACK_MAP_OR_ARRAY = frozenset([*range(0x80, 0xA0), *range(0xDC, 0xE0)])


class BadInput(ValueError):
    """A payload or message that cannot be used, with its error code on the wire."""

    def __init__(self, code: ErrorCode, text: str) -> None:
        super().__init__(text)
        self.code = code

    def rejected(self, seq: int | None = None) -> Rejected:
        return Rejected(code=self.code, text=str(self), seq=seq)


def to_fields(message: Message) -> dict[str, Any]:
    """A message as plain data. Inputs leave out what they do not have; answers keep their nulls."""
    fields = vars(message) if message.type in _FLAT else message.model_dump()
    if isinstance(message, Sent):
        return {name: value for name, value in fields.items() if value is not None}
    return fields.copy()


def encode(fields: Any, encoding: Encoding) -> bytes:
    packed: bytes = pydantic_core.to_json(fields) if encoding == "json" else msgpack.packb(fields)
    return packed


def decode(payload: bytes) -> tuple[Any, Encoding]:
    """A payload's plain data and the encoding that it came in."""
    try:
        if payload and payload[0] in _MSGPACK_MAP_OR_ARRAY:
            return msgpack.unpackb(payload), "msgpack"
        return pydantic_core.from_json(payload.removeprefix(b"\xef\xbb\xbf")), "json"
    except ValueError as error:
        cause = str(error) or type(error).__name__
        raise BadInput("bad_payload", f"The payload is neither UTF-8 JSON nor MessagePack: {cause}.") from None


def bundle(messages: Iterable[dict[str, Any]], encoding: Encoding) -> Iterator[bytes]:
    """As few array payloads as hold the messages in order, each small enough for any broker."""
    parts: list[bytes] = []
    size = 0
    for message in messages:
        part = encode(message, encoding)
        if parts and size + len(part) > PAYLOAD_TARGET:
            yield _array(parts, encoding)
            parts, size = [], 0
        parts.append(part)
        size += len(part)
    if parts:
        yield _array(parts, encoding)


def _array(parts: list[bytes], encoding: Encoding) -> bytes:
    if encoding == "json":
        return b"[" + b",".join(parts) + b"]"
    header: bytes = msgpack.Packer().pack_array_header(len(parts))
    return header + b"".join(parts)


def explain(error: ValidationError) -> str:
    """A validation error's first faults, field by field."""
    faults = []
    for fault in error.errors()[:3]:
        field = f"`{'.'.join(map(str, fault['loc']))}` " if fault["loc"] else ""
        rule = fault["msg"].removeprefix("Input ").removeprefix("String ")
        missing = fault["type"] == "missing"
        faults.append(f"{field}is missing" if missing else f"{field}{rule} (got {reprlib.repr(fault['input'])})")
    return "; ".join(faults) + "."


def parse_input(fields: Any) -> Utterance | State | End | Idle | Correction | Request:
    """The message that a producer means by these fields. Raises `BadInput`."""
    if not isinstance(fields, dict):
        raise BadInput("bad_message", f'A message is an object such as {{"text": "…"}}, not {reprlib.repr(fields)}.')
    name = fields.get("type", "utterance")
    if not isinstance(name, str) or name not in _ACCEPTED:
        raise BadInput("bad_message", f"`type` should be one of {', '.join(_ACCEPTED)} (got {reprlib.repr(name)}).")
    try:
        return _ACCEPTED[name].model_validate(fields)
    except ValidationError as error:
        raise BadInput("bad_message", explain(error)) from None


def read_inputs(payload: bytes) -> tuple[list[Input | Request], Encoding | None, bool]:
    """A payload's messages, its encoding if it has one, and whether it was an array.

    Never raises: whatever cannot be used comes back as `Rejected`, in its place.
    """
    try:
        if len(payload) > MAX_PAYLOAD:
            raise BadInput("too_large", f"The payload has {len(payload):,} bytes; the limit is {MAX_PAYLOAD:,}.")
        data, encoding = decode(payload)
    except BadInput as error:
        return [error.rejected()], None, False
    if not isinstance(data, list):
        return [_parse_or_reject(data)], encoding, False
    if len(data) > MAX_MESSAGES:
        text = f"The payload has {len(data):,} messages; the limit is {MAX_MESSAGES:,}."
        return [Rejected(code="too_large", text=text)], encoding, False
    return [_parse_or_reject(fields) for fields in data], encoding, True


def _parse_or_reject(fields: Any) -> Input | Request:
    try:
        return parse_input(fields)
    except BadInput as error:
        # A bad message still uses up its seq: otherwise its producer would resend it for ever.
        with suppress(ValidationError):
            if isinstance(fields, dict) and fields.get("type") not in ("sync", "minutes"):
                return error.rejected(fields.get("seq"))
        return error.rejected()


@cache
def _outputs() -> TypeAdapter[list[Output]]:
    return TypeAdapter(list[Annotated[Output, Field(discriminator="type")]])


def read_outputs(payload: bytes) -> list[Output]:
    """The answers in a payload from the service. Anyone can publish to a topic, so anything else gives none."""
    try:
        data, _ = decode(payload)
        return _outputs().validate_python(data if isinstance(data, list) else [data])
    except ValueError:
        return []
