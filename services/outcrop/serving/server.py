"""The one gRPC server bootstrap: health, reflection, draining, and the map from errors to status codes."""

import contextlib
import errno
import importlib
import ipaddress
import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from outcrop.client.channel import CAUSE_TRAILER, MAX_MESSAGE_BYTES
from outcrop.errors import FailedPrecondition, NotFound, OutcropError, ResourceExhausted, Unavailable, UnreadableFile

log = logging.getLogger(__name__)

Context = grpc.ServicerContext
_MAX_CALLS = 256
_MAX_MESSAGE_CHARACTERS = 1500  # a status travels in a header, which clients cap at 8 kB


class Server:
    """Serves instances of generated `...Servicer` classes. It reports NOT_SERVING until `set_ready`."""

    def __init__(self, address: str, servicers: Iterable[object]) -> None:
        _require_private(address)
        self._server = grpc.server(
            ThreadPoolExecutor(_MAX_CALLS, thread_name_prefix="call"),
            interceptors=[_Errors()],
            options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES), ("grpc.so_reuseport", 0)],
            maximum_concurrent_rpcs=_MAX_CALLS,
        )
        self._names = [_register(servicer, self._server) for servicer in servicers]
        self._health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        self.set_ready(False)
        try:
            port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise FailedPrecondition(f"{address} is in use. Choose another address with --listen.") from None
        self.address = address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
        self._server.start()

    def set_ready(self, ready: bool = True) -> None:
        status = health_pb2.HealthCheckResponse.SERVING if ready else health_pb2.HealthCheckResponse.NOT_SERVING
        for name in ("", *self._names):
            self._health.set(name, status)

    def stop(self, grace_seconds: float) -> None:
        """Takes no new call, and gives those that are running time to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(grace_seconds).wait()


def explain(error: BaseException) -> OutcropError:
    """Any failure as the error that a caller is shown."""
    if isinstance(error, OutcropError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ResourceExhausted("The disk is full. Nothing was acknowledged; free some space and try again.")
    if isinstance(error, FileNotFoundError):
        return NotFound("It is no longer in the store: it was deleted or replaced a moment ago.")
    log.error("Unforeseen failure", exc_info=error)
    if isinstance(error, OSError):
        return Unavailable(f"The store cannot be used: {error.strerror or error}.")
    return OutcropError(f"Outcrop failed with {type(error).__name__}; the server's log has the details.")


def time_left(context: Context) -> float | None:
    """The caller's deadline, to pass on as the `timeout` of a call to another service."""
    seconds = context.time_remaining()
    return seconds if seconds is not None and seconds < 1e8 else None


def _register(servicer: object, server: grpc.Server) -> str:
    base = next(cls for cls in type(servicer).__mro__ if cls.__module__.endswith("_pb2_grpc"))
    getattr(importlib.import_module(base.__module__), f"add_{base.__name__}_to_server")(servicer, server)
    return f"{base.__module__.rpartition('.')[0]}.{base.__name__.removesuffix('Servicer')}"


def _require_private(address: str) -> None:
    host, _, port = address.rpartition(":")
    if address.startswith("unix:"):
        return
    if not host or not port.isdecimal() or int(port) > 65535:
        raise FailedPrecondition(f"{address!r} is no address. Write HOST:PORT, such as 127.0.0.1:7420.")
    with contextlib.suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback:
            return
    raise FailedPrecondition(f"Outcrop has no authentication, so it listens on loopback only, and not on {host}.")


@contextlib.contextmanager
def _as_status(context: Context) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError:  # the caller has gone
        context.abort(grpc.StatusCode.CANCELLED, "The call was cancelled.")
    except Exception as failure:
        error = explain(failure)
        context.set_trailing_metadata(((CAUSE_TRAILER, error.cause if isinstance(error, UnreadableFile) else "-"),))
        context.abort(grpc.StatusCode[error.status], str(error)[:_MAX_MESSAGE_CHARACTERS])


class _Errors(grpc.ServerInterceptor):
    def intercept_service(self, continuation: Callable, details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None or not details.method.startswith("/outcrop."):
            return handler
        shape = "_".join("stream" if s else "unary" for s in (handler.request_streaming, handler.response_streaming))
        method = getattr(handler, shape)

        def reply(request: Any, context: Context) -> Any:
            with _as_status(context):
                return method(request, context)

        def replies(request: Any, context: Context) -> Iterator:
            with _as_status(context):
                yield from method(request, context)

        return handler._replace(**{shape: replies if handler.response_streaming else reply})
