"""What flows and how: the messages, the clients, recorded streams, and the worker loop that serves sessions."""

from typing import TYPE_CHECKING

from streams.lazy import exports

if TYPE_CHECKING:
    from streams.client import open_client as open_client
    from streams.corpus import read_corpus as read_corpus
    from streams.errors import Failure as Failure
    from streams.messages import *  # noqa: F403
    from streams.watcher import watch as watch
else:
    __getattr__ = exports(
        __name__,
        {
            "messages": "Utterance State End Label Plan Segment Summary Error Done",
            "client": "open_client",
            "watcher": "watch",
            "corpus": "read_corpus",
            "errors": "Failure",
        },
    )
