"""The one gRPC server bootstrap: TLS, health, reflection, a limit on calls, and draining."""

import importlib
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from outcrop import settings
from outcrop.client.transport import MAX_MESSAGE_BYTES, PING_SECONDS
from outcrop.errors import FailedPrecondition
from outcrop.serving import health, tls
from outcrop.serving.calls import Calls
from outcrop.serving.guards import Guard, require_safe

Context = grpc.ServicerContext
CONNECTION_SECONDS = 30
"""Callers are asked to connect anew after this long, since only then do they look a name up again, and find the
replicas that have been added. Calls that are running are not disturbed."""


class Server:
    """Serves instances of generated `...Servicer` classes. It reports NOT_SERVING until `set_ready`."""

    def __init__(
        self,
        address: str,
        servicers: Iterable[object],
        guard: Guard,
        certificate: tls.Certificate | None = None,
        *,
        socket: str = "",
    ) -> None:
        """`socket` is a second address, for callers on this machine."""
        require_safe(address, guard, has_tls=bool(certificate))
        is_socket, most_calls = address.startswith("unix:"), settings.number("OUTCROP_MAX_CALLS", 256)
        options = [
            ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
            ("grpc.so_reuseport", 0),
            ("grpc.keepalive_time_ms", 2 * PING_SECONDS * 1000),
            ("grpc.http2.min_ping_interval_without_data_ms", PING_SECONDS * 1000 // 3),
        ]
        if not is_socket:
            options.append(("grpc.max_connection_age_ms", round(CONNECTION_SECONDS * 1000)))
        self._server = grpc.server(
            ThreadPoolExecutor(most_calls, thread_name_prefix="call"),
            interceptors=[Calls(guard)],
            options=options,
            maximum_concurrent_rpcs=most_calls,
        )
        self._names = [_register(servicer, self._server) for servicer in servicers]
        self._health = health.Health(self._names)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        try:
            if certificate and not is_socket:
                port = self._server.add_secure_port(address, tls.credentials(certificate))
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise FailedPrecondition(
                f"{address} is in use, or is not this machine's. Choose another address with --listen."
            ) from None
        if socket and socket != address:
            self._server.add_insecure_port(socket)
        self.address = address if is_socket else f"{address.rpartition(':')[0]}:{port}"
        self._server.start()

    def set_ready(self, ready: bool = True) -> None:
        self._health.report(ready=ready)

    def stop(self, grace_seconds: float) -> threading.Event:
        """Takes no new call, and gives those that are running time to finish. The event is set when they have."""
        self._health.report(ready=False, ended=True)
        return self._server.stop(grace_seconds)


def time_left(context: Context) -> float | None:
    """The caller's deadline. Calls from the thread that serves it inherit that; other threads need this `timeout`."""
    seconds = context.time_remaining()
    return seconds if seconds is not None and seconds < 1e8 else None


def _register(servicer: object, server: grpc.Server) -> str:
    base = next(cls for cls in type(servicer).__mro__ if cls.__module__.endswith("_pb2_grpc"))
    getattr(importlib.import_module(base.__module__), f"add_{base.__name__}_to_server")(servicer, server)
    return f"{base.__module__.rpartition('.')[0]}.{base.__name__.removesuffix('Servicer')}"
