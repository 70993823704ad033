"""The Prometheus metrics. docs/operations.md lists them."""

import contextlib
import time
from collections.abc import Iterator

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300)

CALLS = Counter("outcrop_calls", "Calls that have ended.", ["method", "status"])
CALL_SECONDS = Histogram("outcrop_call_seconds", "How long calls took.", ["method"], buckets=_SECONDS)
STAGE_SECONDS = Histogram("outcrop_stage_seconds", "How long the stages of work took.", ["stage"], buckets=_SECONDS)
BATCH_SIZE = Histogram(
    "outcrop_batch_size", "Windows in each run of a model.", ["model"], buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256)
)
BACKLOG = Gauge("outcrop_backlog_documents", "Documents that wait for ingest, or are in it.", ["lane"])
DOCUMENTS = Counter("outcrop_ingested_documents", "Tries at documents, by how they ended.", ["outcome"])


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    finally:
        STAGE_SECONDS.labels(name).observe(time.perf_counter() - started)
