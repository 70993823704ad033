"""The index on the Qdrant server that the settings name."""

import logging
import os
import ssl
import warnings
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ResponseHandlingException

from outcrop.errors import FailedPrecondition, InvalidArgument, Unavailable
from outcrop.search.index.server import ServerIndex

_SECONDS = 60


def connect_index(url: str, store_id: str) -> ServerIndex:
    """Its collections are named after the store, so that two archives can share a server."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise InvalidArgument("OUTCROP_QDRANT_URL must be https://HOST:PORT or http://HOST:PORT, without a password.")
    key = os.environ.get("OUTCROP_QDRANT_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidArgument("OUTCROP_QDRANT_KEY holds a character that no header can.")
    authorities = os.environ.get("OUTCROP_QDRANT_CA")
    if authorities and parts.scheme == "http":
        raise InvalidArgument("OUTCROP_QDRANT_CA is set, so OUTCROP_QDRANT_URL must begin with https://.")
    try:
        trust = ssl.create_default_context(cafile=authorities) if authorities else True
    except OSError:
        raise InvalidArgument(f"OUTCROP_QDRANT_CA is {authorities}, which is no readable PEM file.") from None
    shards, replicas = _number("OUTCROP_QDRANT_SHARDS"), _number("OUTCROP_QDRANT_REPLICAS")
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs every request
    with warnings.catch_warnings(action="ignore"):  # of a key without TLS, which the URL has chosen
        client = QdrantClient(url, api_key=key or None, timeout=_SECONDS, verify=trust, check_compatibility=False)
    client.http.client.add_middleware(_explained)
    return ServerIndex(client, f"outcrop-{store_id}", shards, replicas)


def _number(variable: str) -> int:
    value = os.environ.get(variable) or "1"
    if not value.isdecimal() or int(value) < 1:
        raise InvalidArgument(f"{variable} is {value!r}; it must be a whole number from 1.")
    return int(value)


def _explained(request: httpx.Request, send: Callable[[httpx.Request], httpx.Response]) -> httpx.Response:
    server = f"Qdrant at {request.url.netloc.decode()}"
    try:
        response = send(request)
    except ResponseHandlingException as error:
        raise Unavailable(f"{server} cannot be reached: {error.source}.") from None
    if response.status_code in (401, 403):
        raise FailedPrecondition(f"{server} refuses the call. OUTCROP_QDRANT_KEY must be a key that may write.")
    if not response.is_success:
        passing = response.is_server_error or response.status_code in (408, 429)
        raise (Unavailable if passing else FailedPrecondition)(
            f"{server} answers {response.status_code}: {response.text[:300]}"
        )
    return response
