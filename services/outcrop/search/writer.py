"""Applies entries of the change log to the index. Applying one again does no harm, if the later ones follow."""

import logging

from google.protobuf.message import DecodeError

from outcrop.batches import batches
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.store_pb2 import DocumentChange, DocumentRecord, LogEntry
from outcrop.search.index.contract import Index, Selection
from outcrop.search.points import STAMPS, outlines, point_id, read_points
from outcrop.store.blobs import Blobs
from outcrop.store.facets import term
from outcrop.store.log import Log
from outcrop.store.records import collection_folder

log = logging.getLogger(__name__)

_BATCH = 32  # points: Edge answers no query while it writes them


class Writer:
    def __init__(self, blobs: Blobs, index: Index) -> None:
        self._blobs = blobs
        self._index = index
        self._touched: set[str] = set()

    def apply_document(self, uid: str, record: DocumentRecord) -> None:
        self._touched.add(uid)
        if record.document.revision > 1 or record.deleted:
            kept = [point_id(figure.figure.id) for figure in record.figures]
            self._index.delete(uid, Selection([Clause(terms=[term("document", record.document.id)])], without=kept))
        for batch in batches(outlines(record), _BATCH):
            stamps = self._index.read_field(uid, [outline.id for outline in batch], STAMPS)
            new, payloads = [], {}
            for outline in batch:
                if (stamps.get(outline.id) or [None])[0] != outline.payload[STAMPS][0]:
                    new.append(outline)
                elif stamps[outline.id] != outline.payload[STAMPS]:
                    payloads[outline.id] = outline.payload
            if payloads:
                self._index.overwrite_payloads(uid, payloads)
            if not new:
                continue
            try:  # around the read alone: the index raises FileNotFoundError too, when its folder has gone
                points, shapes = read_points(self._blobs, new)
            except (FileNotFoundError, DecodeError):
                if Log(self._blobs).record(DocumentChange(record_key=record.key)):  # else it was replaced just now
                    log.error("The store has lost vectors of %r. Run `outcrop doctor --repair`.", record.document.id)
                return
            self._index.upsert(uid, points, shapes)

    def drop_collections(self, entry: LogEntry) -> None:
        """Those that the entry deletes."""
        for key in entry.obsolete:
            if key == collection_folder(uid := key.rstrip("/").rpartition("/")[2]):
                self._index.drop(uid)

    def drop_unused_vectors(self) -> None:
        """A name goes only once no point has it: a space may return, and the log may be replayed over newer points."""
        while self._touched:
            uid = self._touched.pop()
            for name in self._index.vector_names(uid):
                if not self._index.ids(uid, Selection(with_vector=name), 1):
                    self._index.drop_vectors(uid, name)
