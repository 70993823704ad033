"""A gRPC channel whose calls raise Outcrop's errors. The client and the services call through it."""

from collections.abc import Callable, Iterator
from typing import Any, cast

import grpc

from outcrop.errors import Cause, OutcropError, Unavailable, UnreadableFile

CAUSE_TRAILER = "outcrop-cause"
GROUPS_HEADER = "outcrop-reader-groups"
MAX_MESSAGE_BYTES = 256 << 20
_ERRORS = {error.status: error for error in OutcropError.__subclasses__()}


def connect(address: str) -> grpc.Channel:
    """`address` is HOST:PORT or unix:PATH."""
    options = [
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        # A server that restarts is found again within a second, not after gRPC's back-off of up to two minutes.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
    ]
    if address.startswith(("127.", "localhost:", "[::1]")):
        options.append(("grpc.enable_http_proxy", 0))
    return cast(grpc.Channel, _Channel(grpc.insecure_channel(address, options), address, ()))


def with_header(channel: grpc.Channel, name: str, value: str) -> grpc.Channel:
    """The same connection, with a header on every call."""
    inner = cast(_Channel, channel)
    headers = tuple({**dict(inner._headers), name: value}.items())
    return cast(grpc.Channel, _Channel(inner._channel, inner._address, headers))


class _Channel:
    def __init__(self, channel: grpc.Channel, address: str, headers: tuple[tuple[str, str], ...]) -> None:
        self._channel = channel
        self._address = address
        self._headers = headers
        self.close = channel.close

    def unary_unary(self, *args: Any, **kwargs: Any) -> Callable:
        return self._with_reply(self._channel.unary_unary(*args, **kwargs))

    def stream_unary(self, *args: Any, **kwargs: Any) -> Callable:
        return self._with_reply(self._channel.stream_unary(*args, **kwargs))

    def unary_stream(self, *args: Any, **kwargs: Any) -> Callable:
        return self._with_replies(self._channel.unary_stream(*args, **kwargs))

    def stream_stream(self, *args: Any, **kwargs: Any) -> Callable:
        return self._with_replies(self._channel.stream_stream(*args, **kwargs))

    def _with_reply(self, method: Callable) -> Callable:
        def call(request: Any, **options: Any) -> Any:
            failures: list[Exception] = []
            try:
                return method(_watched(request, failures), metadata=self._headers, **options)
            except grpc.RpcError as error:
                raise (failures or [self._translate(error)])[0] from None

        return call

    def _with_replies(self, method: Callable) -> Callable:
        def call(request: Any, **options: Any) -> Iterator:
            failures: list[Exception] = []
            replies = method(_watched(request, failures), metadata=self._headers, **options)
            try:
                yield from replies
            except grpc.RpcError as error:
                raise (failures or [self._translate(error)])[0] from None
            finally:
                replies.cancel()

        return call

    def _translate(self, error: grpc.RpcError) -> OutcropError:
        trailers = dict(cast(Any, error.trailing_metadata()) or ())
        code, message = error.code(), error.details() or error.code().name
        if trailers.get(CAUSE_TRAILER) in list(Cause):
            return UnreadableFile(Cause(trailers[CAUSE_TRAILER]), message)
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED) and CAUSE_TRAILER not in trailers:
            return Unavailable(f"No Outcrop service answers at {self._address} ({message}).")
        return _ERRORS.get(code.name, OutcropError)(message)


def _watched(request: Any, failures: list[Exception]) -> Any:
    """gRPC reads a stream of requests on a thread of its own, and would hide why reading it failed."""

    def requests() -> Iterator:
        try:
            yield from request
        except Exception as error:
            failures.append(error)
            raise

    return requests() if isinstance(request, Iterator) else request
