"""Where a broker is."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from streams.errors import BrokerError

LOOPBACK = "127.0.0.1"
DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}


@dataclass(frozen=True)
class Address:
    """Prints without its login, so it is safe in messages and logs."""

    host: str = LOOPBACK
    port: int = DEFAULT_PORTS["mqtt"]
    scheme: str = "mqtt"
    path: str = ""
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        """Reads `host`, `host:port`, or an `mqtt://`, `mqtts://`, `ws://` or `wss://` URL."""
        try:
            parts = urlsplit(url.strip() if "://" in url else f"mqtt://{url.strip()}")
            if parts.hostname and parts.hostname.encode("idna") and parts.port != 0:
                login = (part and unquote(part) for part in (parts.username, parts.password))
                return cls(parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme], parts.scheme, parts.path, *login)
        except (KeyError, ValueError):
            pass
        shown = url.rpartition("@")[2]
        raise BrokerError(
            f"{shown!r} is not a broker address: use host, host:port, or an mqtt://, mqtts://, ws:// or wss:// URL."
        )

    @property
    def secure(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    @property
    def websocket(self) -> bool:
        return self.scheme in ("ws", "wss")

    def with_login(self) -> str:
        """The URL that `parse` reads back whole."""
        login = ":".join(quote(part, safe="") for part in (self.username, self.password) if part is not None)
        return str(self).replace("://", f"://{login}@", 1) if login else str(self)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.path}"
