"""One try at one document, and what becomes of its ticket."""

import contextlib
import logging
import secrets
import threading
import time

from outcrop import errors, scope
from outcrop.ingest.pipeline import Pipeline
from outcrop.internal.v1 import dispatch_pb2 as pb
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceStub
from outcrop.queue.contract import Lease
from outcrop.serving import metrics, tracing
from outcrop.serving.status import explain
from outcrop.spaces import WeightsChanged
from outcrop.v1.documents_pb2 import FAILURE_CAUSE_INTERNAL, Failure

log = logging.getLogger(__name__)

MAX_TRIES = 3
_CHECK_SECONDS = 1
_NOT_THE_DOCUMENTS_FAULT = (
    errors.Unavailable,
    errors.ResourceExhausted,
    errors.DeadlineExceeded,
    errors.Unauthenticated,
    WeightsChanged,
)


class NotNow(Exception):
    """The ticket needs another try. `counts` says whether this one is held against the document."""

    def __init__(self, reason: str, *, counts: bool = False) -> None:
        super().__init__(reason)
        self.counts = counts


class Attempts:
    def __init__(self, dispatch: DispatchServiceStub, pipeline: Pipeline) -> None:
        self._dispatch = dispatch
        self._pipeline = pipeline
        self.giving_up = threading.Event()
        """Ends every try at its next figure."""

    def run(self, lease: Lease) -> None:
        """Returns once the ticket is over, or raises NotNow."""
        request_id = secrets.token_hex(8)
        try:
            with (
                tracing.span("ingest", {}, request_id) as onward,
                scope.narrowed(headers=((scope.REQUEST_ID_HEADER, request_id), *onward.items())),
            ):
                outcome = self._run(lease)
        except NotNow as later:
            metrics.DOCUMENTS.labels("error" if later.counts else "postponed").inc()
            raise
        except errors.OutcropError as error:  # of the gateway
            metrics.DOCUMENTS.labels("postponed").inc()
            raise NotNow(str(error), counts=not isinstance(error, _NOT_THE_DOCUMENTS_FAULT)) from None
        metrics.DOCUMENTS.labels(outcome).inc()

    def _run(self, lease: Lease) -> str:
        ticket = pb.Ticket(**lease.ticket._asdict())
        answer = self._dispatch.GetTask(pb.GetTaskRequest(ticket=ticket))
        if not answer.HasField("task"):
            return "overtaken"
        later = None
        try:
            request = self._outcome(answer.task, ticket, lease.failures)
        except NotNow as error:
            request, later = pb.CommitRequest(), error
        request.task.CopyFrom(answer.task)
        request.task.document.ClearField("figures")
        with metrics.stage("commit"), scope.narrowed(patience=0) if later else contextlib.nullcontext():
            over = self._dispatch.Commit(request).over
        if later and not over:
            raise later
        outcome = {"ingested": "ready", "failure": "failed"}.get(request.WhichOneof("outcome") or "", "overtaken")
        log.debug("Ingested a document: %s", outcome, extra={"fields": {"document": ticket.document_id}})
        return outcome

    def _outcome(self, task: pb.Task, ticket: pb.Ticket, failures: int) -> pb.CommitRequest:
        checked = time.monotonic()

        def checkpoint() -> None:
            nonlocal checked
            if self.giving_up.is_set():
                raise NotNow("The worker is stopping.")
            if time.monotonic() > checked + _CHECK_SECONDS:
                with contextlib.suppress(errors.OutcropError), scope.narrowed(patience=0), scope.deadline(2):
                    if not self._dispatch.CheckTask(pb.CheckTaskRequest(ticket=ticket)).wanted:
                        raise NotNow("It was cancelled, replaced or deleted.")
                checked = time.monotonic()

        if failures >= MAX_TRIES:
            return _failed(f"ingest failed {MAX_TRIES} times: its worker died")
        try:
            with metrics.stage("document"):
                return pb.CommitRequest(ingested=self._pipeline.run(task, checkpoint))
        except NotNow:
            raise
        except errors.UnreadableFile as error:
            return pb.CommitRequest(failure=Failure(cause=f"FAILURE_CAUSE_{error.cause.name}", message=str(error)))
        except Exception as failure:
            if self.giving_up.is_set():
                raise NotNow("The worker is stopping.") from None
            if isinstance(problem := explain(failure), _NOT_THE_DOCUMENTS_FAULT):
                raise NotNow(str(problem)) from None
            if isinstance(problem, errors.FailedPrecondition):  # such as a missing model: someone must act
                return _failed(str(problem))
            if failures + 1 >= MAX_TRIES:
                return _failed(f"ingest failed {MAX_TRIES} times: {problem}")
            raise NotNow(str(problem), counts=True) from None


def _failed(message: str) -> pb.CommitRequest:
    return pb.CommitRequest(failure=Failure(cause=FAILURE_CAUSE_INTERNAL, message=message))
