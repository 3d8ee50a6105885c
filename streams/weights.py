"""Model files: arrays and a JSON description in one safetensors file, so loading one never runs code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from streams.errors import ModelError
from streams.files import replacing

FORMAT = 1
_KEY = "commentary-planner"

Arrays = dict[str, NDArray[Any]]


def nest(name: str, arrays: Arrays) -> Arrays:
    """A part's arrays under its name, to lie beside those of other parts."""
    return {f"{name}.{key}": array for key, array in arrays.items()}


def unnest(name: str, arrays: Arrays) -> Arrays:
    return {key.removeprefix(f"{name}."): array for key, array in arrays.items() if key.startswith(f"{name}.")}


def write_model(path: Path, maker: str, description: Mapping[str, Any], arrays: Arrays) -> None:
    """`maker` is the command that trains such models."""
    header = json.dumps({"format": FORMAT, "maker": maker, **description}, ensure_ascii=False, separators=(",", ":"))
    with replacing(path) as draft:
        draft.write_bytes(save({name: array.copy(order="C") for name, array in arrays.items()}, {_KEY: header}))


@contextmanager
def read_model(path: Path, maker: str) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """A model's description and arrays. A part that the block misses in them is reported as a damaged model."""
    if not path.is_file():
        raise ModelError(f"There is no model file at {path}.")
    try:
        with safe_open(path, "np") as file:
            description = json.loads(file.metadata()[_KEY])
            names = file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
        if description["format"] > FORMAT:
            raise ModelError(f"The model {path} has format {description['format']}; this release reads {FORMAT}.")
        if description["maker"] != maker:
            raise ModelError(f"The model {path} comes from `{description['maker']}`; this needs one from `{maker}`.")
        yield description, arrays
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise ModelError(f"{path} is damaged, or is not a model from `{maker}`.") from None
