"""gRPC's health service.

grpcio-health-checking's own servicer sends under a lock that the server's polling thread takes when a watcher leaves,
and so can stop a whole server. Every channel here is a watcher.
"""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

SERVICE_NAME = "grpc.health.v1.Health"


class Health(health_pb2_grpc.HealthServicer):
    def __init__(self, services: Iterable[str]) -> None:
        self._services = {"", *services}
        self._ready = self._ended = False
        self._watchers: set[Callable[[], None]] = set()

    def report(self, *, ready: bool, ended: bool = False) -> None:
        self._ready, self._ended = ready, ended
        for tell in list(self._watchers):  # each on a thread, since sending waits for the watcher
            threading.Thread(target=tell, daemon=True).start()

    def Check(self, request: HealthCheckRequest, context: grpc.ServicerContext) -> HealthCheckResponse:
        if request.service not in self._services:
            context.abort(grpc.StatusCode.NOT_FOUND, "There is no such service here.")
        return self._status(request.service)

    def Watch(self, request: HealthCheckRequest, context: grpc.ServicerContext, send: Any = None) -> Any:
        """It returns at once, and so holds no thread and does not count as a running call."""
        sending = threading.Lock()

        def tell() -> None:
            with sending:
                if tell in self._watchers:
                    send(self._status(request.service))
                    if self._ended:  # an open stream would keep the server from stopping
                        self._watchers.discard(tell)
                        send(None)

        self._watchers.add(tell)
        if not context.add_callback(lambda: self._watchers.discard(tell)):
            self._watchers.discard(tell)
        tell()

    Watch.experimental_non_blocking = True  # type: ignore[attr-defined]

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in self._services:
            return HealthCheckResponse(status="SERVICE_UNKNOWN")
        return HealthCheckResponse(status="SERVING" if self._ready else "NOT_SERVING")
