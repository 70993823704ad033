"""Runs the checks in order."""

import contextlib
from collections.abc import Callable, Iterator

from outcrop.errors import FailedPrecondition, NotFound, Unavailable
from outcrop.gateway.archive import Archive
from outcrop.gateway.doctor.documents import check_documents
from outcrop.gateway.doctor.examination import Examination
from outcrop.gateway.doctor.index import check_points, check_surplus
from outcrop.gateway.doctor.store import check_items, check_log, check_strays
from outcrop.store.inventory import all_documents
from outcrop.store.records import document_folder
from outcrop.v1.maintenance_pb2 import CheckSummary, Finding


def check(archive: Archive, repair: bool, wanted: Callable[[], bool]) -> Iterator[Finding | CheckSummary]:
    """The store comes first: the index is made from it, and may be waiting for its repair."""
    examination, summary = Examination(archive, repair), CheckSummary()
    folders: set[str] = set()
    with archive.view() as view:
        collections = view.collections()
    yield from check_log(examination)
    for collection in collections:
        with contextlib.suppress(NotFound):  # deleted meanwhile
            for records in all_documents(archive.catalogue, collection.uid):
                if not wanted():
                    return
                folders.update(document_folder(collection.uid, record.document.id) for record in records)
                summary.documents += sum(not record.deleted for record in records)
                summary.figures += sum(len(record.figures) for record in records)
                yield from check_documents(examination, collection, records)
    yield from check_items(examination, collections)
    yield from check_strays(examination, collections, folders)
    try:
        for collection in collections:
            with contextlib.suppress(NotFound):
                for records in all_documents(archive.catalogue, collection.uid):
                    if not wanted():
                        return
                    yield from check_points(examination, collection, records)
        yield from check_surplus(examination)
    except (Unavailable, FailedPrecondition) as error:
        yield examination.finding(None, "", f"The index could not be checked. {error}")
    if repair:
        archive.await_index()
    yield summary
