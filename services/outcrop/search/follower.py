"""Keeps the index in step with the store, by applying the change log in order.

Nothing else writes to the index. So no late writer can undo a delete, and an index that is lost or behind is brought
up to date by the same code, without running a model.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Callable

import numpy as np

from outcrop.batches import batches
from outcrop.errors import Unavailable
from outcrop.features import search_vector, window_vectors
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord, FigureRecord, ItemChange, LogEntry
from outcrop.search.index.contract import Index, Payload, Point, Selection, Shape, payload_of
from outcrop.search.lexical import figure_words
from outcrop.search.points import SPANS, point_id, spans_field, windows_name
from outcrop.store.blobs import Blobs
from outcrop.store.facets import document_facets, figure_facets, term
from outcrop.store.log import Cursor, Log
from outcrop.store.records import COLLECTION, all_spaces, collection_folder, read_embedding

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_SAVE_SECONDS = 30
_BATCH = 32  # points: Edge answers no query while it writes them


class Follower:
    def __init__(self, blobs: Blobs, index: Index) -> None:
        self._blobs = blobs
        self._log = Log(blobs)
        self._index = index
        self._changed = threading.Condition()
        self._wanted = threading.Event()
        self._stopped = False
        self._cursor = Cursor()
        self._saved: Cursor | None = None
        self._saved_at = time.monotonic()
        self._caught_up = False
        self._problem = ""
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join()

    def wait_for(self, sequence: int, wanted: Callable[[], bool]) -> None:
        """Returns once the index holds the log up to `sequence`, and all that it held when the service started."""
        with self._changed:
            while not (self._caught_up and self._cursor.sequence >= sequence):
                if self._problem or self._stopped or not wanted():
                    raise Unavailable(f"The index is behind the store. {self._problem}".strip())
                self._wanted.set()
                self._changed.wait(_POLL_SECONDS)

    def _follow(self) -> None:
        while True:
            try:
                if self._saved is None:
                    self._cursor = self._saved = self._open()
                self._wanted.clear()
                self._catch_up()
                self._upkeep()
                self._problem = ""
            except Exception as error:
                if not self._problem:
                    log.exception("The index cannot follow the store. It keeps trying.")
                self._problem = f"It failed with: {error}"
            if self._stopped:
                return
            self._wanted.wait(_POLL_SECONDS)

    def _open(self) -> Cursor:
        if self._log.holds(cursor := self._index.load_cursor()):
            return cursor
        self._index.clear()
        return Cursor()

    def _catch_up(self) -> None:
        for cursor, entry in self._log.after(self._cursor.sequence):
            if self._stopped:
                return
            self._apply(entry)
            with self._changed:
                self._cursor = cursor
                self._changed.notify_all()
            self._upkeep()
        with self._changed:
            self._caught_up = True
            self._changed.notify_all()

    def _upkeep(self) -> None:
        if not self._stopped:
            self._index.maintain()
        if self._cursor != self._saved and (self._stopped or time.monotonic() > self._saved_at + _SAVE_SECONDS):
            self._index.save_cursor(self._cursor)
            self._saved, self._saved_at = self._cursor, time.monotonic()

    def _apply(self, entry: LogEntry) -> None:
        for change in entry.documents:
            if record := self._log.record(change):
                try:
                    self._apply_document(change.collection_uid, record)
                except FileNotFoundError:
                    if self._log.record(change):  # else a later entry has replaced it just now
                        log.error("The store lacks the vectors of %r. Add it again.", record.document.id)
        for item in entry.items:
            if item.kind == COLLECTION:
                self._apply_collection(item, entry)

    def _apply_collection(self, item: ItemChange, entry: LogEntry) -> None:
        if item.HasField("value"):
            record = CollectionRecord.FromString(item.value)
            kept = {name for s in all_spaces(record) for name in (s.fingerprint, windows_name(s.fingerprint))}
            for name in self._index.vector_names(record.uid) - kept:
                self._index.drop_vectors(record.uid, name)
            return
        for key in entry.obsolete:
            if key == collection_folder(uid := key.split("/")[1]):
                self._index.drop(uid)

    def _apply_document(self, uid: str, record: DocumentRecord) -> None:
        figures = {point_id(figure.figure.id): figure for figure in record.figures}
        if record.document.revision > 1:
            self._index.delete(uid, Selection([Clause(terms=[term("document", record.document.id)])], without=figures))
        shared = document_facets(record.document)
        for ids in batches(figures, _BATCH):
            # Two stamps tell what has changed: a new label or reader need not rewrite any vector.
            stamps = self._index.read_field(uid, ids, "stamps")
            points, payloads = [], {}
            shapes: dict[str, Shape] = {}
            for number in ids:
                figure = figures[number]
                words = figure_words(figure.figure, record.document.source)
                payload: Payload = payload_of(figure_facets(shared, figure.figure))
                payload[SPANS] = spans_field(figure)
                spans = sorted((name, span.key, span.offset) for name, span in figure.embeddings.items())
                payload["stamps"] = [_stamp((spans, words)), _stamp(payload)]
                if stamps.get(number, [None])[0] != payload["stamps"][0]:
                    points.append(Point(number, self._vectors(figure, shapes), words, payload))
                elif stamps[number] != payload["stamps"]:
                    payloads[number] = payload
            if points:
                self._index.upsert(uid, points, shapes)
            if payloads:
                self._index.overwrite_payloads(uid, payloads)

    def _vectors(self, figure: FigureRecord, shapes: dict[str, Shape]) -> dict[str, np.ndarray]:
        vectors = {}
        for fingerprint in figure.embeddings:
            embedding = read_embedding(self._blobs, figure, fingerprint)
            if not embedding or not embedding.values:
                continue
            found = {fingerprint: search_vector(embedding), windows_name(fingerprint): window_vectors(embedding)}
            for name, vector in found.items():
                if vector.size and np.isfinite(vector).all():  # Edge takes NaN, and then ranks by it
                    vectors[name] = vector
                    shapes[name] = Shape(vector.shape[-1], vector.ndim == 2, embedding.euclidean)
        return vectors


def _stamp(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()
