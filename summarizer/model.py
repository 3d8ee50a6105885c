"""The summarizer's models by name or file, and sessions that use them."""

from functools import cache
from pathlib import Path
from typing import Any

from streams.errors import ModelError
from streams.session import Session
from streams.weights import Arrays, nest, read_model, unnest, write_model
from summarizer.boundaries import Boundaries
from summarizer.forest import Forest
from summarizer.importance import Importance
from summarizer.meeting import Meeting, Model
from summarizer.svm import Svm
from summarizer.wording import Wording

DEFAULT, _ = SHIPPED = ("meeting", "svm")
FOLDER = Path(__file__).parent / "models"
_MAKER = "summarizer train"
_PARTS: dict[str, Any] = {"svm": Svm, "importance": Importance, "boundaries": Boundaries}


def save_model(model: Model, path: str | Path) -> None:
    description: dict[str, Any] = {}
    arrays: Arrays = {}
    for role, part in vars(model).items():
        description[role] = {"part": next(name for name, cls in _PARTS.items() if isinstance(part, cls))}
        if not isinstance(part, Svm):
            description[role]["wording"] = vars(part.wording) | {"general": sorted(part.wording.general)}
        arrays |= nest(role, vars(part if isinstance(part, Svm) else part.forest))
    write_model(Path(path), _MAKER, description, arrays)


def load_model(name: str | Path | None = None) -> Model:
    """A shipped model by name, or the one in a file from `summarizer train`. Raises `ModelError`."""
    name = name or DEFAULT
    if isinstance(name, str) and name in SHIPPED:
        return _load_shipped(FOLDER / f"{name}.safetensors")
    if not Path(name).exists():
        raise ModelError(f"There is no model {name}: use {', '.join(SHIPPED)}, or a file from `summarizer train`.")
    return _load(Path(name))


def _load(path: Path) -> Model:
    with read_model(path, _MAKER) as (description, arrays):
        return Model(*(_load_part(description[role], unnest(role, arrays)) for role in ("judge", "boundaries")))


_load_shipped = cache(_load)


def _load_part(description: dict[str, Any], arrays: Arrays) -> Any:
    cls = _PARTS[description["part"]]
    if cls is Svm:
        return Svm(**arrays)
    wording = description["wording"]
    return cls(Forest(**arrays), Wording(wording["languages"], frozenset(wording["general"]), wording["weights"]))


def open_session(
    name: str = "",
    model: Model | str | Path | None = None,
    *,
    granularity: float = 1.0,
    abstractive: bool = False,
    drafts: bool = True,
) -> Session:
    """A meeting with no broker: `handle` each message and get the results that the service would publish.

    With `abstractive`, each segment leaves one of the session's `jobs`: `handle` what a `Writer` makes of it.
    Without `drafts`, only closed segments are summarised, in half the time.
    """
    loaded = model if isinstance(model, Model) else load_model(model)
    return Session(name, Meeting(loaded, granularity, abstractive, drafts))
