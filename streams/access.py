"""Logins and certificates. They come from the environment, since anyone on a machine can read its command lines."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from streams.address import Address
from streams.errors import BrokerError


@dataclass(frozen=True)
class Login:
    username: str | None
    password: str | None = field(repr=False)


def login(address: Address) -> Login:
    """The login in the address or, failing that, in the environment."""
    password = address.password or os.environ.get("PLANNER_PASSWORD") or None
    if password is None and (path := os.environ.get("PLANNER_PASSWORD_FILE")):
        try:
            password = Path(path).read_text(encoding="utf-8-sig").strip("\r\n")
        except (OSError, UnicodeError):
            raise BrokerError(f"Cannot read a UTF-8 password from {path} (PLANNER_PASSWORD_FILE).") from None
        if not password:
            raise BrokerError(f"The password file {path} is empty.")
    return Login(address.username or os.environ.get("PLANNER_USERNAME") or (password and "planner"), password)


def tls_context() -> ssl.SSLContext:
    """Always checks the broker's certificate and name, against the system's authorities or the given one."""
    authority, certificate, key = (os.environ.get(f"PLANNER_{name}_FILE") or None for name in ("CA", "CERT", "KEY"))
    reading = authority
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            reading = f"{certificate} and {key}" if key else certificate
            context.load_cert_chain(certificate, key, password=lambda: "")
    except OSError as error:
        cause = "not an unencrypted PEM file" if isinstance(error, ssl.SSLError) else error.strerror
        raise BrokerError(f"Cannot use {reading} for TLS: {cause}.") from None
    return context
