"""Writes to the catalogue: read, decide, and commit only if nothing that was read has changed since."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from outcrop.errors import NotFound
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentChange, DocumentRecord, ItemChange, LogEntry
from outcrop.store.blobs import Blobs, token
from outcrop.store.log import Log
from outcrop.store.mirror import Mirror
from outcrop.store.records import COLLECTION, collection_folder, document_folder, obsolete_keys
from outcrop.store.view import View

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Proposal:
    subject: tuple[str, ...]
    entry: LogEntry
    still_true: Callable[[View], bool]
    accepted: bool | None = None
    error: Exception | None = None


class Catalogue:
    """Any number of threads and processes may write to one store. A `change` function may be called more than once."""

    def __init__(self, blobs: Blobs, mirror: Path) -> None:
        self.blobs = blobs
        self.log = Log(blobs)
        self._mirror = Mirror(mirror, self.log)
        self.view = self._mirror.view
        self._waiting: list[_Proposal] = []
        self._committing = threading.Lock()
        with self.view() as view:
            self._sweep(view.obsolete())

    @property
    def sequence(self) -> int:
        """The number of the last log entry seen."""
        return self._mirror.cursor.sequence

    def wait_for_change(self, sequence: int, seconds: float) -> None:
        """Returns once the log is past `sequence`. Other processes' writes are only seen at the next `view`."""
        with self._mirror.changed:
            self._mirror.changed.wait_for(lambda: self.sequence > sequence, seconds)

    def write_document(
        self, collection: CollectionRecord, document_id: str, change: Callable[[DocumentRecord], None]
    ) -> DocumentRecord:
        """`change` edits the latest revision in place: a tombstone of revision 0 if there has been none.

        If it changes anything, the result becomes the next revision. Returns the revision that then stands.
        """
        uid = collection.uid
        while True:
            with self.view() as view:
                if not _exists(view, collection):
                    raise NotFound(f"The collection {collection.collection.name!r} has been deleted.")
                old = view.document(uid, document_id, with_figures=True)
            old = old or DocumentRecord(document={"id": document_id}, deleted=True)
            new = DocumentRecord()
            new.CopyFrom(old)
            change(new)
            if new == old:
                return old
            new.document.revision = old.document.revision + 1
            new.document.update_time.GetCurrentTime()
            new.key = f"{document_folder(uid, document_id)}{new.document.revision:06d}-{token()}"
            self.blobs.create(new.key, new.SerializeToString())

            def still_true(view: View, key: str = old.key) -> bool:
                return _exists(view, collection) and (view.document(uid, document_id) or DocumentRecord()).key == key

            written = DocumentChange(collection_uid=uid, record_key=new.key)
            entry = LogEntry(documents=[written], obsolete=filter(None, obsolete_keys(old, new)))
            if self._commit(_Proposal((uid, document_id), entry, still_true)):
                return new
            self.blobs.delete(new.key)

    def write_item(
        self, uid: str, kind: str, name: str, change: Callable[[bytes | None], bytes | None]
    ) -> bytes | None:
        """`change` maps a small value to its next; None is no value. Returns the value that then stands."""
        while True:
            with self.view() as view:
                old = view.item(uid, kind, name)
            if (new := change(old)) == old:
                return old
            entry = LogEntry(items=[ItemChange(collection_uid=uid, kind=kind, name=name, value=new)])
            if kind == COLLECTION and old is not None and new is None:
                entry.obsolete.append(collection_folder(CollectionRecord.FromString(old).uid))

            def still_true(view: View, old: bytes | None = old) -> bool:
                return view.item(uid, kind, name) == old

            if self._commit(_Proposal((uid, kind, name), entry, still_true)):
                return new

    def write_collection(self, name: str, change: Callable[[CollectionRecord], None]) -> CollectionRecord:
        """`change` edits the record in place. Raise its `generation` to have every document brought up to date."""

        def edit(value: bytes | None) -> bytes:
            if value is None:
                raise NotFound(f"There is no collection {name!r}.")
            record = CollectionRecord.FromString(value)
            change(record)
            return record.SerializeToString(deterministic=True)

        return CollectionRecord.FromString(self.write_item("", COLLECTION, name, edit) or b"")

    def close(self) -> None:
        self._mirror.close()

    def _commit(self, proposal: _Proposal) -> bool:
        """Whoever gets the lock commits all that waits as one entry, so that writers share the cost of a sync."""
        self._waiting.append(proposal)
        with self._committing:
            if proposal in self._waiting:
                batch = [self._waiting.pop(0) for _ in range(len(self._waiting))]
                try:
                    self._append(batch)
                except Exception as error:
                    for other in batch:
                        other.error = error
        if proposal.error:
            raise proposal.error
        if proposal.accepted:
            self._sweep(list(proposal.entry.obsolete))
        return bool(proposal.accepted)

    def _append(self, batch: list[_Proposal]) -> None:
        while True:
            entry, subjects = LogEntry(token=token()), set()
            # Taken before the view: if the log moves on in between, this number is taken, and the loop repeats.
            sequence = self.sequence + 1
            with self.view() as view:
                for proposal in batch:
                    proposal.accepted = proposal.subject not in subjects and proposal.still_true(view)
                    if proposal.accepted:
                        subjects.add(proposal.subject)
                        entry.MergeFrom(proposal.entry)
            try:
                if subjects:
                    self.log.append(sequence, entry)
            except FileExistsError:
                self._mirror.catch_up()
                continue
            self._mirror.catch_up()
            return

    def _sweep(self, keys: list[str]) -> None:
        """What a crash or a failure leaves here is swept at the next start."""
        if keys:
            try:
                for key in keys:
                    self.blobs.delete(key)
                self._mirror.forget_obsolete(keys)
            except OSError as error:
                logger.warning("Could not delete obsolete objects: %s", error)


def _exists(view: View, collection: CollectionRecord) -> bool:
    current = view.collection(collection.collection.name)
    return current is not None and current.uid == collection.uid
