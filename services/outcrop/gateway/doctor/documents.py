"""Each document of the catalogue, beside its folder in the store."""

from collections.abc import Iterator

from google.protobuf.message import DecodeError

from outcrop.gateway.doctor.examination import Examination
from outcrop.gateway.identity import retire_figures
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.store.inventory import document_objects
from outcrop.store.objects import Listed
from outcrop.store.records import document_folder, next_task, source_span
from outcrop.v1.documents_pb2 import DOCUMENT_STATE_PENDING, DOCUMENT_STATE_READY
from outcrop.v1.maintenance_pb2 import Finding


def check_documents(
    examination: Examination, collection: CollectionRecord, records: list[DocumentRecord]
) -> Iterator[Finding]:
    blobs = examination.archive.blobs

    def look(record: DocumentRecord) -> tuple[DocumentRecord | None, list[Listed]]:
        try:
            stored = DocumentRecord.FromString(blobs.read(record.key))
        except (FileNotFoundError, DecodeError):
            stored = None
        return stored, list(blobs.list(document_folder(collection.uid, record.document.id)))

    for record, (stored, listed) in zip(records, blobs.map(look, records), strict=True):
        needed, sizes = document_objects(record), {found.key: found.size for found in listed}
        lost = {key for key, size in needed.items() if sizes.get(key, -1) < size}
        unneeded = [found for found in listed if found.key not in (record.key, *needed)]
        if _awaits_ingest(record, collection):  # a worker may have published a pack, and be working still
            unneeded = [found for found in unneeded if not found.key.startswith(record.folder)]
        name = record.document.id
        if (stored == record and not lost and not unneeded) or not examination.stands(collection, name, record.key):
            continue
        if stored and stored.key == record.key and stored != record:
            problem = "The catalogue differs from the store. Stop Outcrop, and delete derived/catalogue.sqlite."
            yield examination.finding(collection, name, problem)
        elif lost or stored != record:
            yield _damage(examination, collection, record, lost)
        else:
            yield from examination.orphans(collection, name, unneeded)


def _awaits_ingest(record: DocumentRecord, collection: CollectionRecord) -> bool:
    state = record.document.state
    return state == DOCUMENT_STATE_PENDING or (
        state == DOCUMENT_STATE_READY and record.generation < collection.generation
    )


def _damage(examination: Examination, collection: CollectionRecord, seen: DocumentRecord, lost: set[str]) -> Finding:
    """No repair touches a label: figures that are extracted again get theirs back, as after a new upload."""
    pictures = {span.key for f in seen.figures for span in (f.picture, f.thumbnail, f.keypoints)}
    file_is_lost = source_span(seen).key in lost

    def change(record: DocumentRecord) -> None:
        if not lost & document_objects(record).keys():
            return
        if file_is_lost:
            record.document.sha256 = ""  # or the same file would be taken for a repeated upload, and not be stored
            return
        next_task(record)
        if lost & pictures:
            retire_figures(record)
            record.document.state, record.bulk = DOCUMENT_STATE_PENDING, True
        else:
            record.generation = 0
            for figure in record.figures:
                for fingerprint in [name for name, span in figure.embeddings.items() if span.key in lost]:
                    del figure.embeddings[fingerprint]

    def mend() -> None:
        examination.revise(collection, seen.document.id, change)

    if not file_is_lost:
        what = "its pictures" if lost & pictures else "vectors of it" if lost else "its record"
        return examination.finding(collection, seen.document.id, f"The store has lost {what}.", mend)
    if seen.document.sha256 and examination.repair:
        mend()
    first = "Add" if examination.repair or not seen.document.sha256 else "Run a repair, and then add"
    problem = f"The store has lost its file. {first} the file again, which keeps its labels, or delete the document."
    return examination.finding(collection, seen.document.id, problem)
