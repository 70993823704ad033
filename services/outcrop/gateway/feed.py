"""The feed of a collection's changes. A cursor is a place in the store's log, so it never expires."""

import itertools
import time

from outcrop.errors import FailedPrecondition
from outcrop.gateway import paging
from outcrop.gateway.archive import EMPTY_UID, Archive
from outcrop.gateway.changes import public_document
from outcrop.serving.server import Context
from outcrop.store.log import Cursor
from outcrop.v1 import documents_pb2 as pb


def list_changes(
    archive: Archive, request: pb.ListChangesRequest, deadline: float, context: Context
) -> pb.ListChangesResponse:
    # The collection, the end of the log as it was then, and the last change that was given.
    uid, head, head_token, number, last_id = paging.position(request.cursor, (EMPTY_UID, 0, "", 0, ""))
    if head < 0 or not archive.catalogue.log.holds(Cursor(head, head_token)):
        raise FailedPrecondition("The cursor is of another archive, or from before a restore. Start without one.")
    size = paging.page_size(request.page_size)
    while True:
        sequence = archive.catalogue.sequence
        present = archive.collection(request.collection).uid
        if uid not in (EMPTY_UID, present):
            raise FailedPrecondition("The collection has been deleted since that cursor. Start without one.")
        with archive.view() as view:
            found = list(itertools.islice(view.changes(present, number, last_id), size))
            head_now = view.cursor()
        left = deadline - time.monotonic()
        if found or left <= 0 or not context.is_active() or archive.stopping.is_set():
            break
        archive.catalogue.wait_for_change(sequence, min(0.25, left))

    def cursor(number: int, document_id: str) -> str:
        return paging.token((present, *head_now, number, document_id))

    changes = (
        pb.Change(document=public_document(record), deleted=record.deleted, cursor=cursor(n, record.document.id))
        for n, record in found
    )
    if page := paging.take_page(enumerate(changes), size)[0]:
        archive.await_index()
    return pb.ListChangesResponse(changes=page, cursor=page[-1].cursor if page else cursor(number, last_id))
