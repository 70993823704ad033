"""Keeps an archive that needs no key to this machine's own programs, and to its own page."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from starlette.requests import Request


def stranger(request: Request, *, page: bool) -> str | None:
    """Why the request may be another machine's or another site's. Any site may link to the page."""
    headers, host = request.headers, request.headers.get("host", "")
    if not request.client or not _is_loopback(request.client.host):
        return "it comes from another machine"
    if not _is_loopback(_hostname(host)):  # a name that someone else points at this machine
        return "its Host is neither localhost nor a loopback address"
    if page:
        return None
    own = f"{request.scope['scheme']}://{host}"
    if headers.get("origin", own) != own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "it comes from the page of another site"
    return None


def _hostname(host: str) -> str:
    with contextlib.suppress(ValueError):
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    return ""


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    return False
