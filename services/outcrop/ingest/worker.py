"""Takes documents from the gateway, one at a time, and reports what became of each."""

import logging
import queue
import threading
from collections.abc import Iterator

from outcrop.errors import (
    DeadlineExceeded,
    FailedPrecondition,
    OutcropError,
    ResourceExhausted,
    Unavailable,
    UnreadableFile,
)
from outcrop.features import WeightsChanged
from outcrop.ingest.pipeline import Pipeline
from outcrop.internal.v1.dispatch_pb2 import LeaseRequest, Task
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceStub
from outcrop.serving.server import explain
from outcrop.v1.documents_pb2 import FAILURE_CAUSE_INTERNAL, Failure

log = logging.getLogger(__name__)

_NOT_THE_DOCUMENTS_FAULT = (Unavailable, ResourceExhausted, DeadlineExceeded, WeightsChanged)
_PAUSE_SECONDS = 1


def work(dispatch: DispatchServiceStub, pipeline: Pipeline, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            carry_on = _lease(dispatch, pipeline, stopping)
        except (OutcropError, ValueError) as error:  # gRPC raises ValueError on a channel that has been closed
            log.debug("No lease: %s", error)
            carry_on = False
        if not carry_on:
            stopping.wait(_PAUSE_SECONDS)


def _lease(dispatch: DispatchServiceStub, pipeline: Pipeline, stopping: threading.Event) -> bool:
    """Returns whether to take the next document at once."""
    outcomes: queue.SimpleQueue[LeaseRequest | None] = queue.SimpleQueue()
    try:
        steps: Iterator = dispatch.Lease(iter(outcomes.get, None))
        if (step := next(steps, None)) is None:
            return False
        outcomes.put(outcome := _outcome(pipeline, step.task, stopping))
        list(steps)
    finally:
        outcomes.put(None)
    return not outcome.HasField("postponed")


def _outcome(pipeline: Pipeline, task: Task, stopping: threading.Event) -> LeaseRequest:
    def checkpoint() -> None:
        if stopping.is_set():
            raise Unavailable("The worker is stopping.")

    try:
        return LeaseRequest(ingested=pipeline.run(task, checkpoint))
    except UnreadableFile as error:
        return LeaseRequest(failure=Failure(cause=f"FAILURE_CAUSE_{error.cause.name}", message=str(error)))
    except Exception as failure:
        if stopping.is_set():
            return LeaseRequest(postponed="The worker is stopping.")
        if isinstance(problem := explain(failure), _NOT_THE_DOCUMENTS_FAULT):
            return LeaseRequest(postponed=str(problem))
        if isinstance(problem, FailedPrecondition):  # such as a missing model: someone must act, so they are told
            return LeaseRequest(failure=Failure(cause=FAILURE_CAUSE_INTERNAL, message=str(problem)))
        return LeaseRequest(error=str(problem))
