"""What happens around every call: its guard, scope, status, metrics, log line and trace."""

import contextlib
import dataclasses
import itertools
import logging
import re
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any

import grpc

from outcrop import scope
from outcrop.client.channel import CAUSE_TRAILER
from outcrop.errors import InvalidArgument
from outcrop.serving import logs, metrics, tracing
from outcrop.serving.guards import Guard
from outcrop.serving.status import cause_of, explain

log = logging.getLogger(logs.CALLS)

_MAX_MESSAGE_CHARACTERS = 1500  # a status travels in a header, which clients cap at 8 kB
_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_READMIT_SECONDS = 1


class Calls(grpc.ServerInterceptor):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def intercept_service(self, continuation: Callable, details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None or not details.method.startswith("/outcrop."):
            return handler
        shape = "_".join("stream" if s else "unary" for s in (handler.request_streaming, handler.response_streaming))
        guard, method, headers = self._guard, details.method[1:], dict(details.invocation_metadata)

        def begin(requests: Iterator, context: grpc.ServicerContext) -> Any:
            guard.admit(method, headers, context)
            if (first := next(requests, None)) is None:
                raise InvalidArgument("The call has no message.")
            guard.check(method, first, context)
            request = itertools.chain([first], requests) if handler.request_streaming else first
            return getattr(handler, shape)(request, context)

        def reply(requests: Iterator, context: grpc.ServicerContext) -> Any:
            with _served(method, headers, context):
                return begin(requests, context)

        def replies(requests: Iterator, context: grpc.ServicerContext) -> Iterator:
            with _served(method, headers, context):
                admitted = time.monotonic()
                for message in begin(requests, context):
                    if time.monotonic() > admitted + _READMIT_SECONDS:  # its key may have been revoked
                        guard.admit(method, headers, context)
                        admitted = time.monotonic()
                    yield message
                    # Its caller can no longer repeat it, so from here on it is as patient as a client.
                    scope.current.set(dataclasses.replace(scope.current.get(), started=None))

        # On the wire, one request is a stream of one. Taken as such, it is not read until its caller is admitted.
        codecs = handler.request_deserializer, handler.response_serializer
        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(replies, *codecs)
        return grpc.stream_unary_rpc_method_handler(reply, *codecs)


@contextlib.contextmanager
def _served(method: str, headers: dict[str, Any], context: grpc.ServicerContext) -> Iterator[None]:
    started, status, detail = time.monotonic(), "CANCELLED", ""
    given = str(headers.get(scope.REQUEST_ID_HEADER, ""))
    request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
    named = ((scope.REQUEST_ID_HEADER, request_id),)
    seconds = context.time_remaining()
    context.set_trailing_metadata(named)
    try:
        with tracing.span(method, headers, request_id) as onward:
            # Never reset: the thread does nothing else until its next call, which sets its own.
            deadline = started + seconds if seconds is not None and seconds < 1e8 else float("inf")
            scope.current.set(scope.Scope(started, deadline, (*named, *onward.items())))
            yield
        status = "OK"
    except grpc.RpcError:  # the caller has gone
        context.abort(grpc.StatusCode.CANCELLED, "The call was cancelled.")
    except Exception as failure:
        error = explain(failure)
        status, detail = error.status, str(error)[:_MAX_MESSAGE_CHARACTERS]
        context.set_trailing_metadata((*named, (CAUSE_TRAILER, cause_of(error))))
        context.abort(grpc.StatusCode[status], detail)
    finally:
        name, took = method.rpartition(".")[2], time.monotonic() - started
        metrics.CALLS.labels(name, status).inc()
        metrics.CALL_SECONDS.labels(name).observe(took)
        # A request's own words may be in the message of a refusal, and so that is logged only when debugging.
        told = f": {detail}" if detail and log.isEnabledFor(logging.DEBUG) else ""
        fields = {"method": name, "status": status, "seconds": round(took, 4), "key": getattr(context, "key_id", "")}
        quiet = status == "OK" and method.startswith("outcrop.internal.")
        log.log(logging.DEBUG if quiet else logging.INFO, "%s %s%s", name, status, told, extra={"fields": fields})
