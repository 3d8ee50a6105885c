"""The summarizer's model, and sessions that use it."""

from functools import cache
from pathlib import Path

from streams.session import Session
from streams.weights import read_model, write_model
from summarizer.meeting import Judge, Meeting
from summarizer.svm import Svm

SHIPPED = Path(__file__).parent / "models" / "svm.safetensors"
_MAKER = "summarizer train"


def save_model(model: Svm, path: Path) -> None:
    write_model(path, _MAKER, {"method": "svm"}, vars(model))


def load_model(path: str | Path | None = None) -> Svm:
    """The model in a file from `summarizer train`, or the shipped one."""
    with read_model(Path(path or SHIPPED), _MAKER) as (_, arrays):
        return Svm(**arrays)


_shipped = cache(load_model)


def open_session(name: str = "", model: Judge | None = None) -> Session:
    """A meeting with no broker: `handle` each message and get the results that the service would publish."""
    return Session(name, Meeting(model or _shipped()))
