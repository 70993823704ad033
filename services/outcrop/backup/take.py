"""Takes a backup while writes go on.

Each document is copied as it stands when it is reached, which is no older than the start. The items come last, so that
a collection is never behind its documents, and a classifier that labelled one of them is there.
"""

import contextlib
import io
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from outcrop.backup.tar import TarWriter
from outcrop.batches import batches
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentChange, DocumentRecord, ItemChange, LogEntry
from outcrop.store.blobs import token
from outcrop.store.catalogue import Catalogue
from outcrop.store.inventory import all_documents, all_items, document_objects, item_objects
from outcrop.store.log import entry_key
from outcrop.store.records import COLLECTION, collection_folder
from outcrop.v1.maintenance_pb2 import Finding

_ENTRY_CHANGES = 500
_AHEAD_BYTES = 32 << 20  # a larger document is fetched only in its turn


class _Held(NamedTuple):
    """A revision, and its objects as open files, which no delete can take away."""

    record: DocumentRecord
    files: dict[str, IO[bytes]]


class Backup:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._blobs = catalogue.blobs
        self._tar = TarWriter()
        self._records: dict[str, list[str]] = {}
        """The keys of the documents' records, by their collection's uid."""

    def parts(self) -> Iterator[bytes | Finding]:
        """The bytes of the file, and a finding for each thing that the store has lost."""
        yield from self._tar.start()
        with self._catalogue.view() as view:
            collections = view.collections()
        for collection in collections:
            yield from self._documents(collection)
        yield from self._items()
        yield from self._tar.end()

    def _documents(self, collection: CollectionRecord) -> Iterator[bytes | Finding]:
        uid = collection.uid
        keys = self._records[uid] = []

        def ahead(record: DocumentRecord) -> tuple[DocumentRecord, _Held | None]:
            small = sum(document_objects(record).values()) <= _AHEAD_BYTES
            return record, self._hold(uid, record) if small else None

        records = (record for batch in all_documents(self._catalogue, uid) for record in batch)
        for record, fetched in self._blobs.map(ahead, records):
            if not (held := fetched or self._hold(uid, record)):
                continue
            keys.append(held.record.key)
            sizes = {key: file.seek(0, io.SEEK_END) for key, file in held.files.items()}
            if any(sizes.get(key, -1) < size for key, size in document_objects(held.record).items()):
                problem = "The store has lost a part of it, so the backup lacks that too."
                yield Finding(collection=collection.collection.name, document_id=record.document.id, problem=problem)
            yield from self._add({held.record.key: io.BytesIO(held.record.SerializeToString()), **held.files})

    def _hold(self, uid: str, record: DocumentRecord) -> _Held | None:
        """An object that vanishes means a newer revision, which is fetched instead. None if the collection has gone."""
        while True:
            files = self._open(needed := document_objects(record))
            if len(files) == len(needed):
                return _Held(record, files)
            with self._catalogue.view() as view:
                latest = view.document(uid, record.document.id, with_figures=True)
            if latest and latest.key == record.key:
                return _Held(record, files)
            for file in files.values():
                file.close()
            if not latest:
                return None
            record = latest

    def _items(self) -> Iterator[bytes | Finding]:
        """The items are read again until they name no object that has not been tried."""
        tried: dict[str, bool] = {}
        while True:
            items = all_items(self._catalogue)
            needed = {key: (item.collection_uid, what) for item in items for key, what in item_objects(item).items()}
            fresh = sorted(needed.keys() - tried.keys())
            for key in fresh:
                tried[key] = bool(files := self._open([key]))
                yield from self._add(files)
            if all(tried[key] for key in fresh):
                break
        names = {CollectionRecord.FromString(i.value).uid: i.name for i in items if i.kind == COLLECTION}
        for uid, what in sorted({needed[key] for key in needed if not tried[key] and needed[key][0] in names}):
            yield Finding(collection=names[uid], problem=f"The store has lost {what}, so the backup lacks it too.")
        # What was copied and then deleted is swept when the restored store is first opened.
        obsolete = [collection_folder(uid) for uid in self._records if uid not in names]
        obsolete += [key for key in tried if key not in needed]
        items = [item for item in items if not item.collection_uid or item.collection_uid in names]
        for sequence, entry in enumerate(self._entries(items, names, obsolete), 1):
            entry.token = token()
            yield from self._add({entry_key(sequence): io.BytesIO(entry.SerializeToString())})

    def _entries(self, items: list[ItemChange], uids: Iterable[str], obsolete: list[str]) -> Iterator[LogEntry]:
        yield from (LogEntry(items=batch) for batch in batches(items, _ENTRY_CHANGES))
        for uid in uids:
            for keys in batches(self._records.get(uid, ()), _ENTRY_CHANGES):
                yield LogEntry(documents=[DocumentChange(collection_uid=uid, record_key=key) for key in keys])
        if obsolete:
            yield LogEntry(obsolete=obsolete)

    def _open(self, keys: Iterable[str]) -> dict[str, IO[bytes]]:
        """Those that exist."""
        files: dict[str, IO[bytes]] = {}
        for key in keys:
            with contextlib.suppress(FileNotFoundError), self._blobs.as_file(key) as path:
                files[key] = path.open("rb")
        return files

    def _add(self, files: dict[str, IO[bytes]]) -> Iterator[bytes]:
        for key, file in files.items():
            with file:
                yield from self._tar.add(key, file)
