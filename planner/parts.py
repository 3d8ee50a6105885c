"""The parts that a model file may name. Each has `dump` and `load`, and is imported only if a file uses it."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from streams.weights import Arrays, nest, unnest

_PARTS = {
    "fast": ("planner.fast", "FastLabeller"),
    "encoder": ("planner.encoder", "EncoderLabeller"),
    "bilstm": ("planner.bilstm", "Bilstm"),
    "in context": ("planner.in_context", "InContext"),
    "linear forecaster": ("planner.forecaster", "LinearForecaster"),
    "linear timer": ("planner.timer", "LinearTimer"),
}


def name_of(part: object) -> str:
    return next(name for name, home in _PARTS.items() if home == (type(part).__module__, type(part).__name__))


def dump_parts(parts: Mapping[str, Any]) -> tuple[dict[str, Any], Arrays]:
    """The descriptions and arrays of several parts, each under its role."""
    description: dict[str, Any] = {}
    arrays: Arrays = {}
    for role, part in parts.items():
        if part is not None:
            fields, own = part.dump()
            description[role] = {"part": name_of(part), **fields}
            arrays |= nest(role, own)
    return description, arrays


def load_part(role: str, description: Mapping[str, Any], arrays: Arrays) -> Any:
    module, name = _PARTS[description[role]["part"]]
    return getattr(import_module(module), name).load(description[role], unnest(role, arrays))
