"""OpenTelemetry traces, if the operator names a place for them."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from outcrop.errors import FailedPrecondition

HEADER = "traceparent"
_tracer: Any = None


def start(service: str) -> Callable[[], None]:
    """Returns the function that sends what is left."""
    global _tracer
    if not os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT"):
        return lambda: None
    try:
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise FailedPrecondition("OTEL_EXPORTER_OTLP_ENDPOINT is set; install Outcrop's extra `otel`.") from None
    name = os.environ.get("OTEL_SERVICE_NAME") or f"outcrop-{service}"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("outcrop")
    return provider.shutdown


@contextlib.contextmanager
def span(name: str, headers: Mapping[str, Any], request_id: str) -> Iterator[dict[str, str]]:
    """A span beneath the one that `headers` name. Gives the headers for the calls that are made within it."""
    if _tracer is None:
        yield {}
        return
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    propagator, onward = TraceContextTextMapPropagator(), {}  # type: ignore[var-annotated]
    own = _tracer.start_span(name, propagator.extract(headers), trace.SpanKind.SERVER, {"request.id": request_id})
    propagator.inject(onward, trace.set_span_in_context(own))
    try:
        yield onward
    except Exception as error:  # its type alone: a message may quote a document
        own.set_status(trace.StatusCode.ERROR, type(error).__name__)
        raise
    finally:
        own.end()
