"""What the checks share."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from outcrop.gateway.archive import Archive
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.store.objects import Listed
from outcrop.v1.maintenance_pb2 import Finding

ORPHAN_SECONDS = 24 * 3600
"""A younger object that nothing refers to may belong to a write that is still under way."""


@dataclass
class Examination:
    archive: Archive
    repair: bool
    log_is_whole: bool = True
    """If not, the catalogue may lack documents, and nothing can be called an orphan."""

    def finding(
        self,
        collection: CollectionRecord | None,
        document_id: str,
        problem: str,
        mend: Callable[[], object] | None = None,
    ) -> Finding:
        if mend and self.repair:
            mend()
        repaired = self.repair and mend is not None
        name = collection.collection.name if collection else ""
        return Finding(collection=name, document_id=document_id, problem=problem, repaired=repaired)

    def stands(self, collection: CollectionRecord, document_id: str, record_key: str) -> bool:
        """False if a write has overtaken the check, which explains whatever that found."""
        with self.archive.view() as view:
            latest = view.document(collection.uid, document_id)
        return latest is not None and latest.key == record_key

    def revise(
        self, collection: CollectionRecord, document_id: str, change: Callable[[DocumentRecord], None] = lambda _: None
    ) -> None:
        """Writes a revision even if nothing changes, so that the store has its record and the index applies it."""

        def revised(record: DocumentRecord) -> None:
            change(record)
            record.document.revision += 1

        self.archive.catalogue.write_document(collection, document_id, revised)

    def orphans(
        self, collection: CollectionRecord | None, document_id: str, unneeded: Iterable[Listed]
    ) -> Iterator[Finding]:
        old = [found for found in unneeded if found.written < time.time() - ORPHAN_SECONDS]
        if old and self.log_is_whole:
            blobs, size = self.archive.blobs, sum(found.size for found in old)
            problem = f"A write that never ended has left {size:,} bytes in the store, such as {old[0].key}."
            # Key by key: an upload may be under way in the same folder.
            yield self.finding(
                collection, document_id, problem, lambda: list(blobs.map(blobs.delete, [o.key for o in old]))
            )
