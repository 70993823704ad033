"""DocumentService."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from outcrop import scope, settings
from outcrop.batches import batches
from outcrop.documents import limits
from outcrop.errors import InvalidArgument, NotFound, OutcropError, Overloaded, PermissionDenied, Unavailable
from outcrop.gateway import paging
from outcrop.gateway.archive import Archive, reader_groups
from outcrop.gateway.changes import (
    MAX_TEXT,
    apply_changes,
    check_changes,
    checked_text,
    is_new_request,
    public_document,
)
from outcrop.gateway.collections import ensure_collection
from outcrop.gateway.feed import list_changes
from outcrop.gateway.identity import retire_figures
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.serving.server import Context
from outcrop.serving.uploads import first_part, receive
from outcrop.store.blobs import token
from outcrop.store.records import document_folder, next_task, source_span
from outcrop.store.view import Groups, may_read
from outcrop.v1 import documents_pb2 as pb
from outcrop.v1.collections_pb2 import CollectionSettings
from outcrop.v1.documents_pb2_grpc import DocumentServiceServicer

MAX_BATCH, MAX_WAIT_SECONDS = 500, 60
_WRITERS = 16


class Documents(DocumentServiceServicer):
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._most_pending = settings.number("OUTCROP_MAX_BACKLOG", 100_000)

    def UploadDocument(
        self, requests: Iterator[pb.UploadDocumentRequest], context: Context
    ) -> pb.UploadDocumentResponse:
        archive, groups = self._archive, reader_groups(context)
        header: pb.UploadHeader = first_part(requests, "header")
        collection = self._admit(header)
        folder = f"{document_folder(collection.uid, header.id)}{token()}/"
        published = False
        with archive.blobs.draft() as draft:
            size, digest = receive(requests, draft, context)
            if header.HasField("size_bytes") and size != header.size_bytes:
                raise InvalidArgument(f"The upload has {size:,} bytes, and its header says {header.size_bytes:,}.")

            def change(record: DocumentRecord) -> None:
                nonlocal published
                if not record.deleted:
                    _require_visible(record, groups)
                if not is_new_request(record, header.options):
                    return
                document = record.document
                if record.deleted or document.sha256 != digest:
                    retire_figures(record)
                    record.ClearField("given_labels")
                    record.deleted, record.folder, document.sha256, document.size_bytes = False, folder, digest, size
                    _queue(record, header.bulk)
                    if not published:
                        archive.blobs.publish(draft, source_span(record).key)
                        published = True
                elif document.state == pb.DOCUMENT_STATE_FAILED:
                    _queue(record, header.bulk)
                document.source = header.source or document.source or header.id
                apply_changes(record, header.changes)

            try:
                record = archive.catalogue.write_document(collection, header.id, change)
            except OutcropError:  # after any other error, the commit may have gone through
                archive.blobs.delete(folder)
                raise
        if record.folder != folder:
            archive.blobs.delete(folder)
            archive.await_index()
        return pb.UploadDocumentResponse(document=public_document(record))

    def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.GetDocumentResponse:
        record = self._find(request.collection, request.id, context)
        self._archive.await_index()
        return pb.GetDocumentResponse(document=public_document(record))

    def BatchGetDocuments(self, request: pb.BatchGetDocumentsRequest, context: Context) -> pb.BatchGetDocumentsResponse:
        _check_batch(request.ids)
        archive, groups = self._archive, reader_groups(context)
        uid = archive.collection(request.collection).uid
        deadline = time.monotonic() + min(request.wait_seconds, MAX_WAIT_SECONDS)
        waiting = list(request.ids)[::-1]
        while time.monotonic() < deadline and context.is_active() and not archive.stopping.is_set():
            sequence = archive.catalogue.sequence
            with archive.view() as view:
                while waiting and not _is_pending(view.document(uid, waiting[-1]), groups):
                    waiting.pop()
            if not waiting:
                break
            archive.catalogue.wait_for_change(sequence, min(0.25, deadline - time.monotonic()))
        with archive.view() as view:
            records = [view.document(uid, document_id) for document_id in request.ids]
        documents = [public_document(record) for record in records if record and may_read(groups, record)]
        if any(document.state == pb.DOCUMENT_STATE_READY for document in documents):
            archive.await_index()
        return pb.BatchGetDocumentsResponse(documents=documents)

    def ListDocuments(self, request: pb.ListDocumentsRequest, context: Context) -> pb.ListDocumentsResponse:
        uid = self._archive.collection(request.collection).uid
        with self._archive.view() as view:
            records = view.documents(
                uid, reader_groups(context), request.state, paging.position(request.page_token, "")
            )
            items = ((record.document.id, public_document(record)) for record in records)
            page, next_token = paging.take_page(items, paging.page_size(request.page_size))
        return pb.ListDocumentsResponse(documents=page, next_page_token=next_token)

    def UpdateDocument(self, request: pb.UpdateDocumentRequest, context: Context) -> pb.UpdateDocumentResponse:
        check_changes(request.changes, request.options)
        self._find(request.collection, request.id, context)

        def change(record: DocumentRecord) -> None:
            _require_visible(record, reader_groups(context))
            if is_new_request(record, request.options):
                apply_changes(record, request.changes)

        record = self._archive.catalogue.write_document(
            self._archive.collection(request.collection), request.id, change
        )
        self._archive.await_index()
        return pb.UpdateDocumentResponse(document=public_document(record))

    def DeleteDocument(self, request: pb.DeleteDocumentRequest, context: Context) -> pb.DeleteDocumentResponse:
        check_changes(pb.DocumentChanges(), request.options)
        collection, existed = self._archive.collection(request.collection), False

        def change(record: DocumentRecord) -> None:
            nonlocal existed
            if existed := may_read(reader_groups(context), record) and is_new_request(record, request.options):
                head = pb.Document(id=record.document.id, revision=record.document.revision)
                record.CopyFrom(DocumentRecord(document=head, deleted=True, request_ids=record.request_ids))

        if collection.generation:
            self._archive.catalogue.write_document(collection, request.id, change)
            self._archive.await_index()
        return pb.DeleteDocumentResponse(existed=existed)

    def DownloadDocument(
        self, request: pb.DownloadDocumentRequest, context: Context
    ) -> Iterator[pb.DownloadDocumentResponse]:
        span = source_span(self._find(request.collection, request.id, context))
        return (pb.DownloadDocumentResponse(chunk=chunk) for chunk in self._archive.blobs.chunks(span))

    def RetryDocuments(self, request: pb.RetryDocumentsRequest, context: Context) -> pb.RetryDocumentsResponse:
        return pb.RetryDocumentsResponse(count=self._change_each(request, pb.DOCUMENT_STATE_FAILED, _retry, context))

    def CancelDocuments(self, request: pb.CancelDocumentsRequest, context: Context) -> pb.CancelDocumentsResponse:
        return pb.CancelDocumentsResponse(count=self._change_each(request, pb.DOCUMENT_STATE_PENDING, _cancel, context))

    def ListChanges(self, request: pb.ListChangesRequest, context: Context) -> pb.ListChangesResponse:
        if reader_groups(context) is not None:  # it would have to tell them of a document that they may no longer see
            raise PermissionDenied("Changes concern every document, so they cannot be followed for reader groups.")
        deadline = time.monotonic() + min(MAX_WAIT_SECONDS, request.wait_seconds)
        return list_changes(self._archive, request, deadline, context)

    def _change_each(
        self,
        request: pb.RetryDocumentsRequest | pb.CancelDocumentsRequest,
        state: int,
        change: Callable[[DocumentRecord], None],
        context: Context,
    ) -> int:
        """Changes those of the documents that are in that state, and counts them."""
        _check_batch(request.ids)
        if request.all and request.ids:
            raise InvalidArgument("Give ids or `all`, not both.")
        collection, groups = self._archive.collection(request.collection), reader_groups(context)
        with self._archive.view() as view:
            found = view.documents(collection.uid, groups, state) if request.all else ()
            ids = {*request.ids, *(record.document.id for record in found)} if collection.generation else set()

        def write(document_id: str) -> bool:
            changed = False

            def if_due(record: DocumentRecord) -> None:
                nonlocal changed
                if changed := may_read(groups, record) and record.document.state == state:
                    record.bulk |= len(ids) > 1
                    change(record)

            self._archive.catalogue.write_document(collection, document_id, if_due)
            return changed

        with ThreadPoolExecutor(_WRITERS) as writers:  # which share log entries
            return sum(sum(writers.map(write, batch)) for batch in batches(sorted(ids), 1000))

    def _admit(self, header: pb.UploadHeader) -> CollectionRecord:
        checked_text(header.id, "The document's id", MAX_TEXT)
        checked_text(header.source or header.id, "The document's source", MAX_TEXT)
        limits.check(header.size_bytes, limits.MAX_BYTES, "bytes")
        check_changes(header.changes, header.options)
        with self._archive.view() as view:
            if (pending := view.backlog(bulk=header.bulk)) >= self._most_pending:
                raise Overloaded(f"{pending:,} documents are waiting for ingest. Try again when there are fewer.")
        record = ensure_collection(self._archive, header.collection, CollectionSettings())
        # The document can wait for a service, but not for other weights.
        with contextlib.suppress(Unavailable, Overloaded), scope.narrowed(patience=0):
            for space in record.collection.next_spaces or record.collection.spaces:
                self._archive.features.check(space)
        return record

    def _find(self, collection: str, document_id: str, context: Context) -> DocumentRecord:
        uid = self._archive.collection(collection).uid
        with self._archive.view() as view:
            record = view.document(uid, document_id) or DocumentRecord(document={"id": document_id}, deleted=True)
        _require_visible(record, reader_groups(context))
        return record


def _require_visible(record: DocumentRecord, groups: Groups) -> None:
    if not may_read(groups, record):
        raise NotFound(f"There is no document {record.document.id[:500]!r}.")


def _is_pending(record: DocumentRecord | None, groups: Groups) -> bool:
    return record is not None and may_read(groups, record) and record.document.state == pb.DOCUMENT_STATE_PENDING


def _queue(record: DocumentRecord, bulk: bool) -> None:
    record.document.state, record.bulk = pb.DOCUMENT_STATE_PENDING, bulk
    next_task(record)
    record.document.ClearField("failure")
    record.document.ClearField("warnings")


def _retry(record: DocumentRecord) -> None:
    _queue(record, record.bulk)


def _cancel(record: DocumentRecord) -> None:
    record.document.state = pb.DOCUMENT_STATE_FAILED
    record.document.failure.CopyFrom(pb.Failure(cause=pb.FAILURE_CAUSE_CANCELLED, message="it was cancelled"))
    next_task(record)


def _check_batch(ids: Sequence[str]) -> None:
    if len(ids) > MAX_BATCH:
        raise InvalidArgument(f"The request has {len(ids):,} ids; the limit is {MAX_BATCH}.")
