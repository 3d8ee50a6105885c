"""Meetings: topic segments, important utterances and summaries."""

from typing import TYPE_CHECKING

from streams.lazy import exports

if TYPE_CHECKING:
    from summarizer.abstractive.writer import Writer as Writer
    from summarizer.minutes import write_minutes as write_minutes
    from summarizer.model import load_model as load_model
    from summarizer.model import open_session as open_session
    from summarizer.model import save_model as save_model
    from summarizer.training import train as train
else:
    __getattr__ = exports(
        __name__,
        {
            "model": "open_session load_model save_model",
            "training": "train",
            "minutes": "write_minutes",
            "abstractive.writer": "Writer",
        },
    )
