"""From an address to a gRPC connection: TLS, and balancing over replicas."""

import json
import os
from pathlib import Path

import grpc

from outcrop import settings
from outcrop.addresses import is_private
from outcrop.errors import InvalidArgument

MAX_MESSAGE_BYTES = 256 << 20
PING_SECONDS = 30
_BALANCED = {"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}


def open_channel(address: str, ca: str | os.PathLike[str] | None = None) -> grpc.Channel:
    """`address` is unix:PATH, or HOST:PORT or IP:PORT,IP:PORT with an optional http:// or https:// before it."""
    options: list[tuple[str, int | str]] = [
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        # A server that restarts is found again within a second, not after gRPC's back-off of up to two minutes.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
    ]
    if address.startswith("unix:"):
        return grpc.insecure_channel(address, options)
    options += [
        ("grpc.service_config", json.dumps(_BALANCED)),
        ("grpc.service_config_disable_resolution", 1),
        ("grpc.dns_min_time_between_resolutions_ms", 2000),
        # A machine that has vanished closes no connection.
        ("grpc.keepalive_time_ms", PING_SECONDS * 1000),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    target = address.removeprefix("https://").removeprefix("http://").rstrip("/")
    if private := is_private(target):
        options.append(("grpc.enable_http_proxy", 0))
    if "," in target:  # each replica's certificate must name the first
        options.append(("grpc.default_authority", target.partition(",")[0]))
        target = f"{'ipv6' if target.startswith('[') else 'ipv4'}:{target}"
    ca = ca or os.environ.get("OUTCROP_TLS_CA")
    by_default = not settings.tls_is_off() and bool(ca or not private)
    if address.startswith("https://") or (by_default and not address.startswith("http://")):
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(read_pem(ca) if ca else None), options)
    return grpc.insecure_channel(target, options)


def read_pem(path: str | os.PathLike[str]) -> bytes:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        shown = "that is named" if "-----" in str(path) else path  # it may be a key itself, in place of its path
        raise InvalidArgument(f"The TLS file {shown} cannot be read: {error.strerror}.") from None
    if b"-----BEGIN" not in content:
        raise InvalidArgument(f"The TLS file {path} is not in PEM format.")
    return content
