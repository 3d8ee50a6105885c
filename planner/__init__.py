"""Commentary: a label for each utterance, and a plan for the next."""

from typing import TYPE_CHECKING

from streams.lazy import exports

if TYPE_CHECKING:
    from planner.model import load_model as load_model
    from planner.model import open_session as open_session
    from planner.model import save_model as save_model
    from planner.training import train as train
else:
    __getattr__ = exports(__name__, {"model": "open_session load_model save_model", "training": "train"})
