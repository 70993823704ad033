"""Adding, changing and deleting documents."""

import contextlib
import logging
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from outcrop import scope
from outcrop.batches import batches
from outcrop.client.base import Connection, pages, texts
from outcrop.client.inputs import FileInput, opened, path_id
from outcrop.client.results import Change, Document, Figure
from outcrop.client.uploads import upload_requests
from outcrop.errors import DeadlineExceeded, InvalidArgument, NotFound
from outcrop.v1 import documents_pb2 as pb
from outcrop.v1 import ingest_pb2
from outcrop.v1.documents_pb2_grpc import DocumentServiceStub
from outcrop.v1.ingest_pb2_grpc import IngestServiceStub
from outcrop.values import Value, to_message

log = logging.getLogger("outcrop")

Labels = Iterable[str] | Mapping[int | None, Iterable[str]]
"""For all of a document's figures, or by page."""
_BATCH = 200


class DocumentCalls(Connection):
    @property
    def _documents(self) -> DocumentServiceStub:
        return DocumentServiceStub(self._channel)

    def add(
        self,
        file: FileInput,
        *,
        id: str | None = None,
        source: str = "",
        metadata: Mapping[str, Value | None] | None = None,
        readers: Iterable[str] | None = None,
        labels: Labels | None = None,
        wait: bool = True,
        bulk: bool = False,
        request_id: str = "",
        if_revision: int | None = None,
    ) -> Document:
        """Adds or replaces a document. With `wait`, returns when it is `ready` or has `failed`.

        A path's id defaults to its absolute form. What is not given stays as it was. With `bulk`, it lets single
        uploads go first, and waits for as long as the server has too many pending.
        """
        is_path = isinstance(file, str | os.PathLike)
        if id is None:
            if not isinstance(file, str | os.PathLike):
                raise InvalidArgument("Bytes and streams have no path to serve as their id: give `id`.")
            id = path_id(file)
        with opened(file) as stream:
            header = pb.UploadHeader(
                collection=self.collection,
                id=id,
                source=source,
                changes=_changes(metadata, readers, labels),
                options=_options(request_id, if_revision),
                bulk=bulk,
                size_bytes=(os.fstat(stream.fileno()).st_size or None) if is_path else None,
            )
            requests: Any = upload_requests(pb.UploadDocumentRequest(header=header), stream)
            with scope.narrowed(patience=math.inf) if bulk else contextlib.nullcontext():
                response = self._documents.UploadDocument(requests)
        if not wait:
            return Document.of(response.document)
        if not (settled := self.wait([id])):
            raise NotFound(f"The document {id!r} was deleted while it was being ingested.")
        return settled[0]

    def wait(self, ids: Iterable[str], *, timeout: float | None = None) -> list[Document]:
        """Returns the documents once none is pending, without those that do not exist."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        found = []
        for batch in batches(texts(ids), _BATCH):
            while True:
                documents = self.find_documents(batch, wait_seconds=max(0, min(30, deadline - time.monotonic())))
                if not (pending := [document for document in documents if document.state == "pending"]):
                    break
                if time.monotonic() >= deadline:
                    raise DeadlineExceeded(f"{pending[0].id!r} is still pending after {timeout:g} s.")
            found += documents
        return found

    def find_documents(self, ids: Iterable[str], *, wait_seconds: float = 0) -> list[Document]:
        """Those that exist, as they are now or after at most `wait_seconds` for each 200 of them."""
        requests = (
            pb.BatchGetDocumentsRequest(collection=self.collection, ids=batch, wait_seconds=wait_seconds)
            for batch in batches(texts(ids), _BATCH)
        )
        return [
            Document.of(found) for request in requests for found in self._documents.BatchGetDocuments(request).documents
        ]

    def document(self, id: str) -> Document:
        return Document.of(
            self._documents.GetDocument(pb.GetDocumentRequest(collection=self.collection, id=id)).document
        )

    def documents(self, state: str = "") -> Iterator[Document]:
        """By id. `state` may be pending, ready or failed."""
        if state not in ("", "pending", "ready", "failed"):
            raise InvalidArgument(f"The state is {state!r}; it must be pending, ready or failed.")
        name = f"DOCUMENT_STATE_{state.upper() or 'UNSPECIFIED'}"
        request = pb.ListDocumentsRequest(collection=self.collection, state=name, page_size=1000)
        return map(Document.of, pages(self._documents.ListDocuments, request, "documents"))

    def update(
        self,
        id: str,
        *,
        metadata: Mapping[str, Value | None] | None = None,
        readers: Iterable[str] | None = None,
        labels: Labels | None = None,
        request_id: str = "",
        if_revision: int | None = None,
    ) -> Document:
        """A metadata value of None removes its field. No readers at all opens the document to everyone."""
        request = pb.UpdateDocumentRequest(
            collection=self.collection,
            id=id,
            changes=_changes(metadata, readers, labels),
            options=_options(request_id, if_revision),
        )
        return Document.of(self._documents.UpdateDocument(request).document)

    def delete(self, id: str, *, request_id: str = "", if_revision: int | None = None) -> bool:
        """Returns whether there was such a document."""
        options = _options(request_id, if_revision)
        request = pb.DeleteDocumentRequest(collection=self.collection, id=id, options=options)
        return self._documents.DeleteDocument(request).existed

    def retry(self, ids: Iterable[str] | None = None) -> int:
        """Queues failed or cancelled documents again: those of `ids`, or else all. Returns how many."""
        requests = (pb.RetryDocumentsRequest(collection=self.collection, **which) for which in _selections(ids))
        return sum(self._documents.RetryDocuments(request).count for request in requests)

    def cancel(self, ids: Iterable[str] | None = None) -> int:
        """Makes pending documents fail as cancelled: those of `ids`, or else all. Returns how many."""
        requests = (pb.CancelDocumentsRequest(collection=self.collection, **which) for which in _selections(ids))
        return sum(self._documents.CancelDocuments(request).count for request in requests)

    def changes(self, cursor: str = "", *, follow: bool = False) -> Iterator[Change]:
        """The documents that have changed since a change's `cursor`, as they are now. `follow` waits for more."""
        request = pb.ListChangesRequest(
            collection=self.collection, cursor=cursor, page_size=1000, wait_seconds=30 * follow
        )
        while (response := self._documents.ListChanges(request)).changes or follow:
            yield from map(Change.of, response.changes)
            request.cursor = response.cursor

    def download(self, id: str) -> Iterator[bytes]:
        """The file as it was uploaded, in chunks."""
        request = pb.DownloadDocumentRequest(collection=self.collection, id=id)
        return (response.chunk for response in self._documents.DownloadDocument(request))

    def extract(
        self,
        file: FileInput,
        *,
        images: bool = False,
        ocr: bool = True,
        kinds: bool = True,
        warn: Callable[[str], None] = log.warning,
    ) -> Iterator[Figure]:
        """A file's figures as they are found. Nothing is stored. `warn` hears of what was passed over."""
        options = ingest_pb2.ExtractOptions(with_images=images, skip_ocr=not ocr, skip_kinds=not kinds)
        with opened(file) as stream:
            requests: Any = upload_requests(ingest_pb2.ExtractFiguresRequest(options=options), stream)
            image: list[bytes] = []
            for response in IngestServiceStub(self._channel).ExtractFigures(requests):
                if response.HasField("figure"):
                    response.figure.source = path_id(file) if isinstance(file, str | os.PathLike) else ""
                    yield Figure.of(response.figure, b"".join(image) or None)
                    image.clear()
                elif response.HasField("warning"):
                    warn(response.warning)
                else:
                    image.append(response.image_chunk)


def _options(request_id: str, if_revision: int | None) -> pb.WriteOptions:
    """A conditional write that is repeated must not fail on its own first try."""
    if if_revision is not None and not request_id:
        request_id = os.urandom(12).hex()
    return pb.WriteOptions(request_id=request_id, if_revision=if_revision)


def _selections(ids: Iterable[str] | None) -> Iterable[dict[str, Any]]:
    return [{"all": True}] if ids is None else ({"ids": batch} for batch in batches(texts(ids), _BATCH))


def _changes(
    metadata: Mapping[str, Value | None] | None, readers: Iterable[str] | None, labels: Labels | None
) -> pb.DocumentChanges:
    by_page = labels if isinstance(labels, Mapping) else {} if labels is None else {None: labels}
    return pb.DocumentChanges(
        metadata={name: to_message(value) for name, value in (metadata or {}).items()},
        readers=None if readers is None else pb.Readers(groups=texts(readers)),
        labels=[pb.PageLabels(page=page, labels=texts(given)) for page, given in by_page.items()],
    )
