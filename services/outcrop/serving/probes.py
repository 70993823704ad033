"""Plain HTTP for Prometheus and Kubernetes: /metrics, /healthz and /readyz. None of them tells of any document."""

import socket
import threading
from collections.abc import Callable
from http.server import ThreadingHTTPServer

from prometheus_client import MetricsHandler

from outcrop.addresses import host_of
from outcrop.errors import FailedPrecondition


def serve_probes(address: str, is_ready: Callable[[], bool]) -> None:
    """Until the process ends."""

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
                return
            self.send_response({"/healthz": 200, "/readyz": 200 if is_ready() else 503}.get(path, 404))
            self.send_header("Content-Length", "0")
            self.end_headers()

    class Listener(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if address.startswith("[") else socket.AF_INET

    try:
        server = Listener((host_of(address), int(address.rpartition(":")[2])), Handler)
    except (OSError, ValueError, OverflowError) as error:
        raise FailedPrecondition(f"OUTCROP_METRICS_ADDRESS is {address!r}, which cannot be used: {error}") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
