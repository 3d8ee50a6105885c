"""Playing, recording and measuring sessions."""

from typing import TYPE_CHECKING

from streams.lazy import exports

if TYPE_CHECKING:
    from replay.player import play as play
    from replay.recorder import record as record
else:
    __getattr__ = exports(__name__, {"player": "play", "recorder": "record"})
