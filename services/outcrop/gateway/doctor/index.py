"""The index beside the catalogue. A wrong point is deleted, and a new revision of its document brings it back."""

import functools
from collections.abc import Iterator

from outcrop.gateway.doctor.examination import Examination
from outcrop.internal.v1 import index_pb2 as pb
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.v1.maintenance_pb2 import Finding


def check_points(
    examination: Examination, collection: CollectionRecord, records: list[DocumentRecord]
) -> Iterator[Finding]:
    archive, keys = examination.archive, [record.key for record in records if record.figures]
    request = pb.CheckDocumentsRequest(
        sequence=archive.catalogue.sequence, collection_uid=collection.uid, record_keys=keys
    )
    for faults in archive.index.CheckDocuments(request).faults if keys else ():
        if examination.stands(collection, faults.document_id, faults.record_key):
            counts = {"lacks": len(faults.missing), "has a wrong copy of": len(faults.stale)}
            problem = f"The index {' and '.join(f'{verb} {n:,}' for verb, n in counts.items() if n)} of its figures."
            mend = functools.partial(_rewrite, examination, collection, [*faults.missing, *faults.stale])
            yield examination.finding(collection, faults.document_id, problem, mend)


def check_surplus(examination: Examination) -> Iterator[Finding]:
    """A point counts only if it is still there when the index has caught up with the view that lacks its figure."""
    archive = examination.archive

    def pages(uid: str = "", ids: list[str] | None = None) -> Iterator[pb.ListPointsResponse]:
        sequence = archive.catalogue.sequence
        return archive.index.ListPoints(pb.ListPointsRequest(sequence=sequence, collection_uid=uid, figure_ids=ids))

    def unknown(page: pb.ListPointsResponse) -> tuple[CollectionRecord | None, list[str]]:
        with archive.view() as view:
            found = view.figures_by_id(page.collection_uid, page.figure_ids, None)
            collection = view.collection_of(page.collection_uid)
        return collection, [figure_id for figure_id in page.figure_ids if figure_id not in found]

    strays = set()
    for page in pages():
        collection, ids = unknown(page)
        if not collection:
            strays.add(page.collection_uid)
        elif ids and (ids := [each for again in pages(collection.uid, ids) for each in unknown(again)[1]]):
            problem = f"The index holds figures that no document has: {len(ids):,}."
            yield examination.finding(
                collection, "", problem, functools.partial(_rewrite, examination, collection, ids)
            )
    for uid in sorted(strays):
        if next(pages(uid), None):
            request = pb.DeletePointsRequest(collection_uid=uid, whole_collection=True)
            mend = functools.partial(archive.index.DeletePoints, request)
            yield examination.finding(None, "", f"The index holds a collection that is deleted ({uid}).", mend)


def _rewrite(examination: Examination, collection: CollectionRecord, figure_ids: list[str]) -> None:
    """In this order, so that a figure which a write adds meanwhile is not left without its point."""
    archive = examination.archive
    archive.index.DeletePoints(pb.DeletePointsRequest(collection_uid=collection.uid, figure_ids=figure_ids))
    with archive.view() as view:
        owners = {f.document.document.id for f in view.figures_by_id(collection.uid, figure_ids, None).values()}
    for document_id in owners:
        examination.revise(collection, document_id)
