"""Models by name or file, and sessions that use them."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from planner.commentary import Commentary, Model
from streams.errors import ModelError
from streams.session import Session
from streams.weights import Arrays, read_model, write_model

METHODS = ("fast",)
"""The ways to train, the default first. Each is a module of `planner.training`."""

DEFAULT = "racing"
SHIPPED = {"racing": "racing-fast", "racing-fast": "racing-fast"}
_FOLDER = Path(__file__).parent / "models"
_MAKER = "planner train"
_ROLES = ("labeller", "forecaster", "timer")
_PARTS = {
    "fast": ("planner.fast", "FastLabeller"),
    "linear forecaster": ("planner.forecaster", "LinearForecaster"),
    "linear timer": ("planner.timer", "LinearTimer"),
}
"""What a model file may name. Each has `dump` and `load`, and is imported only if used."""


def _name_of(part: object) -> str:
    return next(name for name, home in _PARTS.items() if home == (type(part).__module__, type(part).__name__))


def method_of(model: Model) -> str:
    return _name_of(model.labeller)


def save_model(model: Model, path: str | Path) -> None:
    description: dict[str, Any] = {"listeners": list(model.listeners)}
    arrays: Arrays = {}
    for role in _ROLES:
        if part := getattr(model, role):
            fields, own = part.dump()
            description[role] = {"part": _name_of(part), **fields}
            arrays |= {f"{role}.{name}": array for name, array in own.items()}
    write_model(Path(path), _MAKER, description, arrays)


def load_model(name: str | Path | None = None) -> Model:
    """A shipped model by name, or the one in a file from `planner train`. Raises `ModelError`."""
    name = name or DEFAULT
    if isinstance(name, str) and name in SHIPPED:
        return _load_shipped(name)
    if not Path(name).exists():
        raise ModelError(f"There is no model {name}: use {', '.join(SHIPPED)}, or a file from `planner train`.")
    return _load(Path(name))


@cache
def _load_shipped(name: str) -> Model:
    return _load(_FOLDER / f"{SHIPPED[name]}.safetensors")


def _load(path: Path) -> Model:
    with read_model(path, _MAKER) as (description, arrays):
        parts = {}
        for role in _ROLES:
            if role in description:
                module, name = _PARTS[description[role]["part"]]
                own = {
                    key.removeprefix(f"{role}."): array for key, array in arrays.items() if key.startswith(f"{role}.")
                }
                parts[role] = getattr(import_module(module), name).load(description[role], own)
        return Model(**parts, listeners=description["listeners"])


def open_session(name: str = "", model: Model | str | Path | None = None) -> Session:
    """A commentary with no broker: `handle` each message and get the results that the service would publish."""
    return Session(name, Commentary(model if isinstance(model, Model) else load_model(model)))
