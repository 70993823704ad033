"""Who may call a server, and where it may listen."""

import contextlib
import hmac
import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import grpc

from outcrop import settings
from outcrop.addresses import host_of, is_private
from outcrop.client.channel import KEY_HEADER
from outcrop.errors import FailedPrecondition, Unauthenticated


class Guard:
    """This one admits everyone. Each method raises to refuse a call."""

    demands_key = False
    remedy = "Set OUTCROP_SERVICE_KEY to a secret that all services share."

    def admit(self, method: str, headers: Mapping[str, Any], context: grpc.ServicerContext) -> None:
        """Before any of the request is read, and now and then during a stream of replies."""

    def check(self, method: str, request: Any, context: grpc.ServicerContext) -> None:
        """With the first message."""


class ServiceGuard(Guard):
    """Admits other services.

    Without a key from the operator, the public calls that a service answers by itself are open: they store nothing.
    """

    def __init__(self, keys: list[str], *, chosen: bool) -> None:
        self._keys = keys
        self.demands_key = chosen

    def admit(self, method: str, headers: Mapping[str, Any], context: grpc.ServicerContext) -> None:
        if (self.demands_key or method.startswith("outcrop.internal.")) and not is_among(bearer(headers), self._keys):
            raise Unauthenticated("This call needs the key that the services share, OUTCROP_SERVICE_KEY.")


def bearer(headers: Mapping[str, Any]) -> str | None:
    """None if the call presents nothing."""
    if KEY_HEADER not in headers:
        return None
    scheme, _, key = str(headers[KEY_HEADER]).partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def is_among(key: str | None, keys: list[str]) -> bool:
    return any(hmac.compare_digest((key or "").encode(), known.encode()) for known in keys if known)


def kept_key(path: Path) -> str:
    """A random key that is made on first use, in a file that the machine's other users cannot read."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_hex(24))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()


def require_safe(address: str, guard: Guard, *, has_tls: bool) -> None:
    if address.startswith("unix:"):
        return
    port = address.rpartition(":")[2]
    if not host_of(address) or "," in address or "/" in address or not port.isdecimal() or int(port) > 65535:
        raise FailedPrecondition(f"{address!r} is no address to listen on. Write HOST:PORT, such as 127.0.0.1:7420.")
    if is_private(address):
        return
    if not guard.demands_key:
        raise FailedPrecondition(
            f"Without authentication, Outcrop listens on loopback only, and not on {host_of(address)}. {guard.remedy}"
        )
    if not has_tls and not settings.tls_is_off():
        raise FailedPrecondition(
            f"On {host_of(address)}, keys and documents would cross the network in clear. Set OUTCROP_TLS_CERT and "
            "OUTCROP_TLS_KEY, or OUTCROP_TLS=off if something else protects the connections."
        )
