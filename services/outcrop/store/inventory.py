"""All that the catalogue holds, and the objects that each part of it needs."""

from collections.abc import Iterator

from outcrop.batches import batches
from outcrop.internal.v1.store_pb2 import DocumentRecord, ItemChange
from outcrop.internal.v1.training_pb2 import ClassifierRecord
from outcrop.store.catalogue import Catalogue
from outcrop.store.classifiers import version_folder
from outcrop.store.records import source_span
from outcrop.v1.descriptors_pb2 import SpaceVersion

ITEM_FOLDERS = ("classifiers", "spaces")
"""Where, in a collection's folder, the objects of items lie."""
_BATCH = 64


def all_items(catalogue: Catalogue) -> list[ItemChange]:
    with catalogue.view() as view:
        return view.all_items()


def all_documents(catalogue: Catalogue, uid: str) -> Iterator[list[DocumentRecord]]:
    """Those that there are at the start, tombstones too, in batches that are each read when they are reached.

    So no snapshot stays open, which would keep SQLite from emptying its write-ahead log.
    """
    with catalogue.view() as view:
        ids = view.document_ids(uid)
    for batch in batches(ids, _BATCH):
        with catalogue.view() as view:
            found = [view.document(uid, document_id, with_figures=True) for document_id in batch]
        yield [record for record in found if record]


def document_objects(record: DocumentRecord) -> dict[str, int]:
    """The least size of the uploaded file and of each pack, by key."""
    if record.deleted:
        return {}
    sizes = {source_span(record).key: record.document.size_bytes}
    for figure in record.figures:
        for span in (figure.picture, figure.thumbnail, figure.keypoints, *figure.embeddings.values()):
            if span.key:
                sizes[span.key] = max(sizes.get(span.key, 0), span.offset + span.length)
    return sizes


def item_objects(item: ItemChange) -> dict[str, str]:
    """What each object is a part of, in words, by key."""
    if item.kind == "classifier":
        return {
            version_folder(item.collection_uid, item.name, version)
            + name: f"version {version} of the classifier {item.name}"
            for version in ClassifierRecord.FromString(item.value).versions
            for name in ("model.npz", "record")
        }
    if item.kind == "space-version":
        space = SpaceVersion.FromString(item.value).space
        return {space.version_key: f"version {space.version} of the space {space.name}"}
    return {}
