"""A gRPC channel that sends a key, repeats what is safe to repeat, and raises Outcrop's errors.

The client and the services call through it. A call that streams its requests takes an iterator, or a function that
returns a new one for each try.
"""

import contextlib
import copy
import functools
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, cast

import grpc

from outcrop import errors, scope
from outcrop.client.retries import Retries
from outcrop.client.transport import open_channel
from outcrop.scope import cancellable

__all__ = [
    "CAUSE_TRAILER",
    "GROUPS_HEADER",
    "KEY_HEADER",
    "OVERLOADED",
    "cancellable",
    "connect",
    "with_header",
]

CAUSE_TRAILER = "outcrop-cause"
GROUPS_HEADER = "outcrop-reader-groups"
KEY_HEADER = "authorization"
OVERLOADED = "overloaded"
_ERRORS = {error.status: error for error in errors.OutcropError.__subclasses__()}


def connect(address: str, *, key: str = "", ca: str | os.PathLike[str] | None = None) -> grpc.Channel:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise errors.InvalidArgument("The key holds characters that no key has. Copy it again.")
    headers = {KEY_HEADER: f"Bearer {key}"} if key else {}
    return cast(grpc.Channel, _Channel(open_channel(address, ca), address, headers))


def with_header(channel: grpc.Channel, name: str, value: str) -> grpc.Channel:
    """The same connection, with a header on every call."""
    other = copy.copy(cast(_Channel, channel))
    other._headers = {**other._headers, name: value}
    return cast(grpc.Channel, other)


class _Channel:
    def __init__(self, channel: grpc.Channel, address: str, headers: dict[str, str]) -> None:
        self._channel = channel
        self._address = address
        self._headers = headers
        self._answered = threading.Event()
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def _callable(self, shape: str, method: str, *args: Any, **kwargs: Any) -> Callable:
        def call(request: Any, timeout: float | None = None) -> Any:
            within = scope.current.get()
            deadline = min(within.deadline, math.inf if timeout is None else time.monotonic() + timeout)
            start = functools.partial(getattr(self._channel, shape), method, *args, **kwargs)
            replies = self._replies(method, start, shape.endswith("stream"), request, within, deadline)
            if shape.endswith("stream"):
                return replies
            [reply] = replies
            return reply

        return call

    unary_unary = functools.partialmethod(_callable, "unary_unary")
    unary_stream = functools.partialmethod(_callable, "unary_stream")
    stream_unary = functools.partialmethod(_callable, "stream_unary")
    stream_stream = functools.partialmethod(_callable, "stream_stream")

    def _replies(
        self, method: str, start: Callable, streamed: bool, request: Any, within: scope.Scope, deadline: float
    ) -> Iterator:
        retries = Retries(method, within, deadline, answered_before=self._answered.is_set())
        while True:
            failures: list[Exception] = []
            repeatable = not isinstance(request, Iterator)
            options = {
                "metadata": (*self._headers.items(), *within.headers),
                "timeout": None if deadline == math.inf else deadline - time.monotonic(),
            }
            try:
                given = _watched(request() if callable(request) else request, failures)
                for reply in _try(start(), given, options, streamed, within.cancellation):
                    repeatable = False
                    self._answered.set()
                    yield reply
                return
            except grpc.FutureCancelledError:
                error: errors.OutcropError = errors.Unavailable("The call was cancelled.")
            except grpc.RpcError as failure:
                if failures:
                    raise failures[0] from None
                error = self._translate(failure)
            except ValueError:
                if not self._closed.is_set():
                    raise
                error = errors.FailedPrecondition("The client has been closed.")
            interrupted = within.cancellation.done if within.cancellation else self._closed
            if not repeatable or (pause := retries.pause(error)) is None or interrupted.wait(pause):
                raise error

    def _translate(self, error: grpc.RpcError) -> errors.OutcropError:
        cause = dict(cast(Any, error.trailing_metadata()) or ()).get(CAUSE_TRAILER)
        code, message = error.code(), error.details() or error.code().name
        if cause in list(errors.Cause):
            return errors.UnreadableFile(errors.Cause(cause), message)
        if cause is None and code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return errors.Unreachable(f"No Outcrop service answers at {self._address} ({message}).")
        if cause == OVERLOADED:
            return errors.Overloaded(message)
        if cause is None and code == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" not in message:
            return errors.Overloaded(f"The service at {self._address} is overloaded ({message}).")
        return _ERRORS.get(code.name, errors.OutcropError)(message)


def _try(
    method: Any, request: Any, options: dict[str, Any], streamed: bool, cancellation: scope.Cancellation | None
) -> Iterator:
    if not streamed and not cancellation:  # gRPC's quickest way, which cannot be interrupted
        yield method(request, **options)
        return
    if cancellation and cancellation.done.is_set():  # once sent, it may be carried out
        raise grpc.FutureCancelledError
    call = (method if streamed else method.future)(request, **options)
    try:
        with cancellation.covering(call) if cancellation else contextlib.nullcontext():
            yield from call if streamed else [call.result()]
    finally:
        call.cancel()


def _watched(request: Any, failures: list[Exception]) -> Any:
    """gRPC reads a stream of requests on a thread of its own, and would hide why reading it failed."""

    def requests() -> Iterator:
        try:
            yield from request
        except Exception as error:
            failures.append(error)
            raise

    return requests() if isinstance(request, Iterator) else request
