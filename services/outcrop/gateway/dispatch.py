"""DispatchService: hands documents to ingest workers, and commits what they made unless it has been overtaken."""

import logging
from collections.abc import Iterator

from outcrop.errors import NotFound, OutcropError
from outcrop.gateway.archive import Archive
from outcrop.gateway.identity import adopt_figures
from outcrop.gateway.queue import Queue
from outcrop.internal.v1 import dispatch_pb2 as pb
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceServicer
from outcrop.internal.v1.index_pb2 import AwaitLogRequest
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.magnification import scale_of
from outcrop.serving.server import Context
from outcrop.store.records import collection_folder, pack_keys
from outcrop.v1 import documents_pb2
from outcrop.v1.documents_pb2 import Failure

log = logging.getLogger(__name__)

MAX_TRIES = 3


class Dispatch(DispatchServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._queue = Queue(archive.catalogue)
        self._reported = ""

    def Lease(self, requests: Iterator[pb.LeaseRequest], context: Context) -> Iterator[pb.LeaseResponse]:
        with self._queue.lease(lambda: context.is_active() and not self._archive.stopping.is_set()) as lease:
            if lease is None:
                return
            if lease.failures >= MAX_TRIES:
                outcome = pb.LeaseRequest(error="its worker died each time")
            else:
                yield pb.LeaseResponse(task=lease.task)
                outcome = next(requests, pb.LeaseRequest(error="its worker gave no answer"))
            if outcome.HasField("error") and lease.failures + 1 >= MAX_TRIES:
                message = f"ingest failed {MAX_TRIES} times: {outcome.error}"
                outcome = pb.LeaseRequest(failure=Failure(cause=documents_pb2.FAILURE_CAUSE_INTERNAL, message=message))
            if outcome.HasField("postponed"):
                lease.postponed = True
                self._report(outcome.postponed)
            elif not outcome.HasField("error"):
                lease.postponed = True  # should the commit fail, that is not the document's fault
                self._commit(lease.task, outcome)
                lease.settled = True

    def finish_reindexing(self) -> None:
        """Runs until the gateway stops: switches each collection to its next spaces once all documents have them."""
        archive = self._archive
        while not archive.stopping.wait(0.25):
            try:
                with archive.view() as view:
                    changing = [record for record in view.collections() if record.collection.next_spaces]
                for record in changing:
                    self._switch_if_complete(record)
            except Exception as error:
                log.log(
                    logging.DEBUG if isinstance(error, OutcropError) else logging.WARNING, "No switch yet: %s", error
                )

    def _switch_if_complete(self, record: CollectionRecord) -> None:
        archive = self._archive
        # In this order: a lease of an older generation ends by committing an outdated document.
        if self._queue.works_on_older(record.uid, record.generation):
            return
        with archive.view() as view:
            if next(view.outdated(record), None):
                return
        archive.index.AwaitLog(AwaitLogRequest(sequence=archive.catalogue.sequence))

        def switch(current: CollectionRecord) -> None:
            if current == record:
                collection, spaces = current.collection, list(record.collection.next_spaces)
                # One more pass over the documents deletes the vectors of the spaces that were dropped.
                current.generation += any(space not in spaces for space in collection.spaces)
                del collection.spaces[:], collection.next_spaces[:]
                collection.spaces.extend(spaces)

        archive.catalogue.write_collection(record.collection.name, switch)

    def _commit(self, task: pb.Task, outcome: pb.LeaseRequest) -> None:
        given, figures = task.document, outcome.ingested.figures

        def change(record: DocumentRecord) -> None:
            document = record.document
            if (record.folder, record.generation, document.state) != (
                given.folder,
                given.generation,
                given.document.state,
            ):
                return  # deleted, replaced, or done by another worker
            rescaled = scale_of(document.metadata) != scale_of(given.document.metadata)  # while it was being ingested
            record.generation = 0 if rescaled else task.collection.generation
            if outcome.HasField("failure") and document.state == documents_pb2.DOCUMENT_STATE_READY:
                document.warnings[:] = [
                    *document.warnings[:20],
                    f"it could not be re-indexed: {outcome.failure.message}",
                ]
            elif outcome.HasField("failure"):
                document.state = documents_pb2.DOCUMENT_STATE_FAILED
                document.failure.CopyFrom(outcome.failure)
            elif document.state == documents_pb2.DOCUMENT_STATE_READY:
                for figure, refreshed in zip(record.figures, figures, strict=True):
                    labels = list(figure.figure.labels)  # people may have changed them meanwhile
                    figure.CopyFrom(refreshed)
                    figure.figure.labels[:] = labels
            else:
                adopt_figures(record, figures)
                document.state = documents_pb2.DOCUMENT_STATE_READY
                document.warnings[:] = outcome.ingested.warnings

        try:
            record = self._archive.catalogue.write_document(task.collection, given.document.id, change)
            unused = pack_keys(figures) - pack_keys(record.figures) if record.folder == given.folder else {given.folder}
        except NotFound:
            unused = {collection_folder(task.collection.uid)}
        for key in unused:
            self._archive.blobs.delete(key)

    def _report(self, reason: str) -> None:
        if reason != self._reported and not self._archive.stopping.is_set():
            log.warning("Documents are waiting: %s", reason)
        self._reported = reason
