"""Where a foreign feed keeps each part of the race state."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from streams.codec import Encoding, explain
from streams.corpus.source import read_text
from streams.corpus.times import clock_seconds
from streams.errors import Failure
from streams.messages import MAX_NAME, Viewpoint

PRESETS = Path(__file__).parent / "presets"
MAX_SIZE = 2**16
LARGEST = 1e12

Counted = Literal["position", "lap", "laps"]
Measured = Literal["gap_ahead", "gap_behind", "elapsed", "time_gone", "time_left"]
Flag = Literal["racing", "in_pit", "off_track", "finished"]
Quantity = Literal["time", Counted, Measured, Flag]
COUNTED: tuple[Quantity, ...] = get_args(Counted)
MEASURED: tuple[Quantity, ...] = get_args(Measured)
FLAGS: tuple[Quantity, ...] = get_args(Flag)

Readings = dict[Quantity, float | None]
"""What one message says. None is a value that the feed calls unknown, and a flag is 0 or 1."""

_SLOT = re.compile(r"\{(\d)\}")
_WORDS = {"true": 1.0, "false": 0.0}


def _checked_filter(filter: str) -> str:
    *levels, last = filter.split("/")
    if not filter or "#" in levels or any(len(level) > 1 and set(level) & set("+#") for level in (*levels, last)):
        raise ValueError("should be an MQTT topic, with + only as a whole level and # only as the last")
    if not filter.isprintable():
        raise ValueError("should hold no control characters")
    return filter


_Filter = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_checked_filter)]


@cache
def _pattern(filter: str) -> re.Pattern[str]:
    levels = ("([^/]*)" if level == "+" else re.escape(level) for level in filter.removesuffix("#").split("/"))
    pattern = "/".join(levels)
    if filter.endswith("#"):
        pattern = f"{pattern[:-1]}(?:/(.*))?" if pattern else "(.*)"
    return re.compile(pattern)


class Source(BaseModel):
    """One value of the feed. An empty `path` is the whole payload."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    path: str = ""
    topic: _Filter | None = None
    scale: float = 1.0
    offset: float = 0.0
    unknown: tuple[float, ...] | None = None
    equals: str | float | None = Field(None, alias="is")
    bits: Annotated[int, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    def find(self, payload: Any) -> Any:
        """The value at `path`, or None."""
        for key in self.path.split(".") if self.path else ():
            if isinstance(payload, list) and key.isdecimal() and int(key) < len(payload):
                payload = payload[int(key)]
            else:
                payload = payload.get(key) if isinstance(payload, dict) else None
        return payload

    def number(self, value: Any, unknown: tuple[float, ...]) -> float | None:
        if isinstance(self.equals, str):
            items = value if isinstance(value, list) else [value]
            return float(any(str(item).casefold() == self.equals.casefold() for item in items))
        try:
            if isinstance(value, str):
                value = clock_seconds(value) if ":" in value else _WORDS.get(value.casefold(), value)
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            return None
        if number in (unknown if self.unknown is None else self.unknown) or not abs(number * self.scale) < LARGEST:
            return None
        if self.equals is not None:
            return float(number == self.equals)
        return float(bool(int(number) & self.bits)) if self.bits else number * self.scale + self.offset


class Mapping(BaseModel):
    """A feed's topics and fields. `docs/production.md` describes each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    topic: _Filter | None = None
    session: Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
    fields: Annotated[dict[Quantity, Source], Field(min_length=1)]
    viewpoint: Viewpoint | None = None
    unknown: tuple[float, ...] = (-1.0,)
    hold: Annotated[float, Field(ge=0, le=60)] = 0.5
    every: Annotated[float, Field(ge=0.05, le=3600)] = 1.0
    send_time: bool = False
    encoding: Encoding = "json"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        slots = [int(slot) for slot in _SLOT.findall(self.session)]
        for name, source in self.fields.items():
            if not (filter := source.topic or self.topic):
                raise ValueError(f"`fields.{name}` has no topic: give it one, or set `topic` at the top")
            if not all(0 < slot <= _pattern(filter).groups for slot in slots):
                raise ValueError(f"`session` names a wildcard that the topic {filter} does not have")
        if self.send_time and "time" not in self.fields:
            raise ValueError("`send_time` needs `fields.time`")
        return self

    @property
    def filters(self) -> set[str]:
        return {source.topic or self.topic or "" for source in self.fields.values()}

    def read(self, topic: str, payload: Any) -> dict[str, Readings]:
        """What a message says, by session. It is empty for a topic that is not this feed's."""
        sessions: dict[str, Readings] = {}
        for name, source in self.fields.items():
            if session := _session(self.session, source.topic or self.topic or "", topic):
                readings = sessions.setdefault(session, {})
                if (value := source.find(payload)) is not None:
                    readings[name] = _possible(name, source.number(value, self.unknown))
        return sessions


def _session(template: str, filter: str, topic: str) -> str | None:
    match = _pattern(filter).fullmatch(topic)
    return match and _SLOT.sub(lambda slot: match[int(slot[1])] or "", template)[:MAX_NAME]


def _possible(name: Quantity, number: float | None) -> float | None:
    """Feeds say 0 for a position or a length that they do not know, and some count a gap behind as negative."""
    if number is None or not abs(number) < LARGEST:
        return None
    if name in FLAGS:
        return float(bool(number))
    if name in ("gap_ahead", "gap_behind"):
        return abs(number) or None
    if name in COUNTED and (not number.is_integer() or (number == 0 and name != "lap")):
        return None
    return None if number < 0 or (name == "elapsed" and number > 1) else number


def load_mapping(name_or_path: str) -> Mapping:
    """A preset by name, or a TOML file. Raises `Failure`."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    path = presets.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise Failure(f"There is no telemetry mapping {name_or_path}: use {', '.join(presets)} or a TOML file's path.")
    settings = _read_toml(path)
    if (name := settings.pop("preset", None)) is not None:
        if str(name) not in presets:
            raise Failure(f"{path}: `preset` should be one of {', '.join(presets)} (got {name!r}).")
        preset, fields = _read_toml(presets[name]), settings.get("fields", {})
        settings = preset | settings | {"fields": preset["fields"] | fields if isinstance(fields, dict) else fields}
    try:
        return Mapping.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        cause = explain(error) if first["loc"] else f"{first['msg']}."
        cause = cause.replace("Value error, ", "").replace("Extra inputs are not permitted", "is not a setting")
        raise Failure(f"{path}: {cause.replace('.[key]', '')}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_SIZE:
        raise Failure(f"{path} is past the limit of {MAX_SIZE >> 10} KiB for a mapping.")
    try:
        return tomllib.loads(read_text(path))
    except ValueError as error:
        raise Failure(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise Failure(f"{path} is nested too deeply: a mapping has three levels at most.") from None
