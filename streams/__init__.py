"""What flows and how: the messages, the clients, recorded streams, and the worker loop that serves sessions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streams.client import open_client
    from streams.corpus import read_corpus
    from streams.errors import Failure
    from streams.messages import Done, End, Error, Label, Plan, Segment, State, Summary, Utterance
    from streams.watcher import watch

__all__ = [
    *("Utterance", "State", "End"),
    *("Label", "Plan", "Segment", "Summary", "Error", "Done"),
    *("open_client", "watch", "read_corpus", "Failure"),
]
_HOMES = {"open_client": "client", "watch": "watcher", "read_corpus": "corpus", "Failure": "errors"}


def __getattr__(name: str) -> Any:
    # Imported on first use, which keeps `--help` instant.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'messages')}"), name)
