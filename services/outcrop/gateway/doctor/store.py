"""The store as a whole: its log, the objects of classifiers and spaces, and what the catalogue does not know."""

import contextlib
import itertools
import re
from collections.abc import Iterator

from google.protobuf.message import DecodeError

from outcrop.gateway.doctor.examination import Examination
from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord
from outcrop.store.inventory import ITEM_FOLDERS, all_items, item_objects
from outcrop.store.log import Log, entry_key, entry_number
from outcrop.store.objects import Listed
from outcrop.store.records import collection_folder
from outcrop.v1.maintenance_pb2 import Finding

_LATER_REVISION = re.compile(r"(?!000001-)\d{6,}-\w+")


def check_log(examination: Examination) -> Iterator[Finding]:
    blobs, known = examination.archive.blobs, examination.archive.catalogue.sequence
    numbers = (entry_number(found.key) for found in blobs.list("log/"))
    last = 0
    for number in itertools.chain(numbers, [known + 1]):
        for skipped in range(last + 1, number):
            try:
                blobs.read(entry_key(skipped))  # it may be newer than the listing
            except FileNotFoundError:
                examination.log_is_whole = False
                remedy = (
                    "The catalogue still has it: take a backup now, and restore that."
                    if skipped <= known
                    else "What follows it cannot be seen: restore a backup."
                )
                yield examination.finding(None, "", f"The store has lost entry {skipped} of its log. {remedy}")
                return
        last = max(last, number)


def check_items(examination: Examination, collections: list[CollectionRecord]) -> Iterator[Finding]:
    archive = examination.archive

    def needs() -> dict[str, str]:
        return {key: what for item in all_items(archive.catalogue) for key, what in item_objects(item).items()}

    before = needs()
    listed = {
        record.uid: [
            found for name in ITEM_FOLDERS for found in archive.blobs.list(f"{collection_folder(record.uid)}{name}/")
        ]
        for record in collections
    }
    after = needs()
    missing = (before.keys() & after.keys()) - {found.key for own in listed.values() for found in own}
    for record in collections:
        for what in sorted({before[key] for key in missing if key.startswith(collection_folder(record.uid))}):
            yield examination.finding(
                record, "", f"The store has lost {what}. Make a new version, or restore a backup."
            )
        yield from examination.orphans(record, "", (found for found in listed[record.uid] if found.key not in after))


def check_strays(examination: Examination, collections: list[CollectionRecord], seen: set[str]) -> Iterator[Finding]:
    """`seen` holds the folders of the documents that the catalogue knows."""
    known = {record.uid: record for record in collections}
    deleted: set[str] | None = None
    for uid, objects in itertools.groupby(
        examination.archive.blobs.list("collections/"), lambda o: o.key.split("/")[1]
    ):
        if uid in known:
            documents = (found for found in objects if found.key.split("/")[2:3] == ["documents"])
            for folder, own in itertools.groupby(documents, lambda found: "/".join(found.key.split("/")[:5]) + "/"):
                if folder not in seen:
                    yield from _unknown_document(examination, known[uid], folder, list(own))
            continue
        with examination.archive.view() as view:
            if view.collection_of(uid):
                continue  # created meanwhile
        if deleted is None or collection_folder(uid) not in deleted:
            entries = Log(examination.archive.blobs).after(0)
            deleted = {key for _, entry in entries for key in entry.obsolete if key.count("/") == 2}
        if collection_folder(uid) in deleted:
            yield from examination.orphans(None, "", objects)
        else:
            problem = f"The log knows nothing of {collection_folder(uid)}. Restore a backup, or move that folder away."
            yield examination.finding(None, "", problem)


def _unknown_document(
    examination: Examination, collection: CollectionRecord, folder: str, listed: list[Listed]
) -> Iterator[Finding]:
    """A first revision that was never committed is an orphan. A later one proves that the log has lost its end."""
    archive = examination.archive
    later = [found.key for found in listed if _LATER_REVISION.fullmatch(found.key.removeprefix(folder))]
    if not later:
        yield from examination.orphans(collection, "", listed)
        return
    with contextlib.suppress(FileNotFoundError, DecodeError):
        stored = DocumentRecord.FromString(archive.blobs.read(max(later)))
        with archive.view() as view:
            if view.document(collection.uid, stored.document.id) or not examination.log_is_whole:
                return

        def adopt(record: DocumentRecord) -> None:
            if not record.key:
                record.CopyFrom(stored)

        def mend() -> None:
            examination.revise(collection, stored.document.id, adopt)
            archive.blobs.delete(stored.key)

        yield examination.finding(
            collection, stored.document.id, "The store holds it, and the catalogue does not.", mend
        )
