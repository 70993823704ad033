"""Runs the HTTP door on a thread of its own."""

import socket
import threading

import uvicorn

from outcrop.errors import FailedPrecondition
from outcrop.web.app import App
from outcrop.web.tls import renewing_context
from outcrop.web.upstream import Upstream

_MAX_CONNECTIONS = 1024
_IDLE_SECONDS = 75  # longer than load balancers keep an idle connection, so that they close it first


class Web:
    """`listen` is HOST:PORT, `upstream` the gateway's gRPC address, and `tls` a certificate and its key, as paths."""

    def __init__(self, listen: str, upstream: str, tls: tuple[str, str] | None = None) -> None:
        host, _, port = listen.rpartition(":")
        if not host or not port.isdecimal() or int(port) > 65535:
            raise FailedPrecondition(f"{listen!r} is no address. Write HOST:PORT, such as 127.0.0.1:7480.")
        self._upstream = Upstream(upstream)
        config = uvicorn.Config(
            App(self._upstream),
            interface="asgi3",
            loop="asyncio",
            http="h11",  # it caps the size of a request's headers
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # the gateway logs each call
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        config.load()
        config.ssl = renewing_context(*tls) if tls else None
        listener = _listen(host, int(port))
        shown = "localhost" if host in ("0.0.0.0", "[::]") else host
        self.url = f"{'https' if tls else 'http'}://{shown}:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="web", daemon=True)
        self._thread.start()

    def stop(self, grace_seconds: float) -> None:
        """Takes no new request, and gives those that are running time to finish."""
        self._server.should_exit = True
        self._thread.join(grace_seconds)
        self._upstream.close()
        self._server.force_exit = True
        self._thread.join(1)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, dualstack_ipv6=host == "[::]")
    except OSError as error:
        raise FailedPrecondition(
            f"The web page cannot be served at {host}:{port}: {error.strerror}. "
            "Set OUTCROP_HTTP_ADDRESS to another address, or to `off`."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
