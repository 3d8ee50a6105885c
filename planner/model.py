"""Models by name or file, and sessions that use them."""

import logging
from functools import cache
from pathlib import Path

from planner.commentary import Commentary, Model
from planner.parts import dump_parts, load_part
from streams.errors import DownloadError, ModelError
from streams.session import Session
from streams.weights import read_model, write_model

DEFAULT, FALLBACK = SHIPPED = ("racing", "racing-fast")
_FOLDER = Path(__file__).parent / "models"
_MAKER = "planner train"
_ROLES = ("labeller", "forecaster", "timer")

log = logging.getLogger(__name__)


def save_model(model: Model, path: str | Path) -> None:
    description, arrays = dump_parts({role: getattr(model, role) for role in _ROLES})
    write_model(Path(path), _MAKER, description | {"listeners": list(model.listeners)}, arrays)


def load_model(name: str | Path | None = None, *, fall_back: bool = True) -> Model:
    """A shipped model by name, or the one in a file from `planner train`. Raises `ModelError`.

    If the base of `racing` cannot be downloaded, that is logged and `racing-fast` stands in for it.
    """
    name = name or DEFAULT
    if isinstance(name, str) and name in SHIPPED:
        return _load_shipped(name, fall_back)
    if not Path(name).exists():
        raise ModelError(f"There is no model {name}: use {', '.join(SHIPPED)}, or a file from `planner train`.")
    return _load(Path(name))


@cache
def _load_shipped(name: str, fall_back: bool) -> Model:
    try:
        return _load(_FOLDER / f"{name}.safetensors")
    except DownloadError as error:
        if not fall_back:
            raise
        log.warning("%s Using %s instead.", error, FALLBACK)
        return load_model(FALLBACK)


def _load(path: Path) -> Model:
    with read_model(path, _MAKER) as (description, arrays):
        parts = {role: load_part(role, description, arrays) for role in _ROLES if role in description}
        return Model(**parts, listeners=description["listeners"])


def open_session(name: str = "", model: Model | str | Path | None = None) -> Session:
    """A commentary with no broker: `handle` each message and get the results that the service would publish."""
    return Session(name, Commentary(model if isinstance(model, Model) else load_model(model)))
