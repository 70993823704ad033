"""Calls to a service in the same process, made on the caller's thread. It saves a millisecond of each."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

import grpc

from outcrop import scope
from outcrop.errors import DeadlineExceeded, Overloaded, Unavailable
from outcrop.serving import metrics, tracing
from outcrop.serving.status import explain


class DirectChannel:
    """For a service that only computes: its calls do not wait on their context, and may be abandoned at any point.

    Streams, and calls that the service refuses as overloaded, go through `channel`, which repeats them.
    """

    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel
        self._servicers: dict[str, object] = {}
        self._closed = False

    def attach(self, servicers: Iterable[object]) -> None:
        for servicer in servicers:
            self._servicers |= {base.__name__.removesuffix("Servicer"): servicer for base in type(servicer).__mro__[1:]}

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def unary_unary(self, method: str, *args: Any, **kwargs: Any) -> Callable:
        remote, name = self._channel.unary_unary(method, *args, **kwargs), method.rpartition(".")[2]
        service, function = name.split("/")

        def call(request: Any, timeout: float | None = None) -> Any:
            if self._closed or service not in self._servicers:
                return remote(request, timeout=timeout)
            started, status, within = time.monotonic(), "OK", scope.current.get()
            context = _Context(min(within.deadline, started + (math.inf if timeout is None else timeout)), within)
            try:
                context.require_active()
                with tracing.span(method[1:], dict(within.headers), within.request_id):
                    return getattr(self._servicers[service], function)(request, context)
            except Overloaded as error:
                status = error.status
            except Exception as failure:
                status = "CANCELLED"
                context.require_active()
                if self._closed:
                    raise Unavailable("The service is shutting down.") from failure
                status = (explained := explain(failure)).status
                raise explained from None
            finally:
                metrics.CALLS.labels(name, status).inc()
                metrics.CALL_SECONDS.labels(name).observe(time.monotonic() - started)
            return remote(request, timeout=timeout)

        return call


class _Context:
    """As much of a call's context as such a service uses."""

    def __init__(self, deadline: float, within: scope.Scope) -> None:
        self._deadline, self._cancellation = deadline, within.cancellation

    def is_active(self) -> bool:
        return not self._is_cancelled() and time.monotonic() < self._deadline

    def require_active(self) -> None:
        """Raises what a channel would."""
        if self._is_cancelled():
            raise Unavailable("The call was cancelled.")
        if not self.is_active():
            raise DeadlineExceeded("The call did not finish in the time allowed.")

    def _is_cancelled(self) -> bool:
        return bool(self._cancellation and self._cancellation.done.is_set())
