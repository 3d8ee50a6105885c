"""Topic names: `<prefix>/<kind>/<session>/<type>`."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from streams.errors import BrokerError
from streams.messages import KINDS, Kind

DEFAULT_PREFIX = "live"
INBOX = "in"


class Topic(NamedTuple):
    """`level` is the session's name as it is spelt in the topic."""

    kind: Kind
    level: str
    type: str

    @property
    def session(self) -> str:
        return unquote(self.level)


def spell(session: str) -> str:
    """A session's name as a topic level. Dots are encoded too, because NATS refuses them."""
    return quote(session, safe="").replace(".", "%2E")


class Partition(NamedTuple):
    """Worker `number` out `of` several, from 1. In its topics the broker has its number, from 0, for `INBOX`."""

    number: int
    of: int

    @property
    def inbox(self) -> str:
        return str(self.number - 1)


class Topics:
    """The topics under one prefix."""

    def __init__(self, prefix: str = DEFAULT_PREFIX) -> None:
        if not all(prefix.split("/")) or prefix.startswith("$") or set(prefix) & set("+#") or not prefix.isprintable():
            raise BrokerError(f"The prefix {prefix!r} cannot start a topic: use plain levels, such as studio/live.")
        self.prefix = prefix

    def join(self, kind: str, level: str, type: str) -> str:
        """A topic, or a filter where a part is `+`."""
        return f"{self.prefix}/{kind}/{level}/{type}"

    def status(self, kind: Kind, worker: str) -> str:
        return self.join("status", kind, worker)

    def is_status(self, topic: str) -> bool:
        return topic.rsplit("/", 2)[0] == f"{self.prefix}/status"

    def split(self, topic: str) -> Topic | None:
        """A topic's parts, or None if it is not one of ours. A partition's number stands for `INBOX`."""
        prefix, *parts = topic.rsplit("/", 3)
        for kind in KINDS:
            if prefix == self.prefix and len(parts) == 3 and parts[0] == kind:
                return Topic(kind, parts[1], INBOX if parts[2].isdigit() else parts[2])
        return None
