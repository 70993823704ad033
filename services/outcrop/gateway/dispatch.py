"""DispatchService: tells ingest workers what a ticket asks for, and commits what they made unless it is overtaken."""

import contextlib

from outcrop.errors import NotFound
from outcrop.gateway.archive import Archive
from outcrop.gateway.identity import adopt_figures
from outcrop.internal.v1 import dispatch_pb2 as pb
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceServicer
from outcrop.internal.v1.store_pb2 import DocumentRecord
from outcrop.serving.server import Context
from outcrop.store.records import all_spaces, collection_folder, next_task, pack_keys
from outcrop.store.view import View
from outcrop.v1.documents_pb2 import DOCUMENT_STATE_FAILED, DOCUMENT_STATE_PENDING, DOCUMENT_STATE_READY


class Dispatch(DispatchServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def GetTask(self, request: pb.GetTaskRequest, context: Context) -> pb.GetTaskResponse:
        with self._archive.view() as view:
            return pb.GetTaskResponse(task=_task(view, request.ticket, with_figures=True))

    def CheckTask(self, request: pb.CheckTaskRequest, context: Context) -> pb.CheckTaskResponse:
        with self._archive.view() as view:
            return pb.CheckTaskResponse(wanted=_task(view, request.ticket) is not None)

    def Commit(self, request: pb.CommitRequest, context: Context) -> pb.CommitResponse:
        archive, collection, given = self._archive, request.task.collection, request.task.document
        known = {space.fingerprint for space in all_spaces(collection)}

        def change(record: DocumentRecord) -> None:
            if record.deleted or record.task_number != given.task_number or not request.WhichOneof("outcome"):
                return
            next_task(record)
            # If the collection has switched to spaces that the worker did not know of, the next task makes those.
            if known.issuperset(space.fingerprint for space in searched) or request.HasField("failure"):
                record.generation = collection.generation
                _apply(record, request)

        unused, over = {collection_folder(collection.uid)}, True
        with contextlib.suppress(NotFound):
            searched = archive.collection(collection.collection.name).collection.spaces
            record = archive.catalogue.write_document(collection, given.document.id, change)
            same = record.folder == given.folder
            unused = pack_keys(request.ingested.figures) - pack_keys(record.figures) if same else {given.folder}
            over = record.deleted or record.task_number != given.task_number
        for key in unused:
            archive.blobs.delete(key)
        return pb.CommitResponse(over=over)


def _task(view: View, ticket: pb.Ticket, *, with_figures: bool = False) -> pb.Task | None:
    collection = view.collection_of(ticket.collection_uid)
    record = view.document(ticket.collection_uid, ticket.document_id, with_figures=with_figures)
    if not collection or not record or record.task_number != ticket.task_number:
        return None
    state = record.document.state
    due = state == DOCUMENT_STATE_PENDING or (
        state == DOCUMENT_STATE_READY and record.generation < collection.generation
    )
    return pb.Task(collection=collection, document=record) if due else None


def _apply(record: DocumentRecord, outcome: pb.CommitRequest) -> None:
    document, figures = record.document, outcome.ingested.figures
    if outcome.HasField("failure") and document.state == DOCUMENT_STATE_READY:
        document.warnings[:] = [*document.warnings[:20], f"it could not be re-indexed: {outcome.failure.message}"]
    elif outcome.HasField("failure"):
        document.state = DOCUMENT_STATE_FAILED
        document.failure.CopyFrom(outcome.failure)
    elif document.state == DOCUMENT_STATE_READY:
        for figure, refreshed in zip(record.figures, figures, strict=True):
            labels = list(figure.figure.labels)  # people may have changed them meanwhile
            figure.CopyFrom(refreshed)
            figure.figure.labels[:] = labels
    else:
        adopt_figures(record, figures)
        document.state = DOCUMENT_STATE_READY
        document.warnings[:] = outcome.ingested.warnings
