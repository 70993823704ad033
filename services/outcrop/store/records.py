"""Where records lie in the store, and what they refer to."""

import hashlib
from collections.abc import Iterable

from outcrop.internal.v1.store_pb2 import CollectionRecord, DocumentRecord, FigureRecord, Span
from outcrop.store.blobs import Blobs
from outcrop.v1.resources_pb2 import Embedding, Figure, Space

COLLECTION = "collection"
"""The kind of the catalogue's items that are collections."""


def collection_folder(uid: str) -> str:
    return f"collections/{uid}/"


def document_folder(collection_uid: str, document_id: str) -> str:
    """Ids are the callers' own text, so keys hold only their digest."""
    digest = hashlib.sha256(document_id.encode()).hexdigest()
    return f"{collection_folder(collection_uid)}documents/{digest[:2]}/{digest[2:32]}/"


def source_span(record: DocumentRecord) -> Span:
    """The uploaded file."""
    return Span(key=f"{record.folder}source", length=record.document.size_bytes)


def next_task(record: DocumentRecord) -> None:
    """Within a write: whatever a worker is doing with the document no longer counts."""
    record.task_number = record.document.revision + 1


def pack_keys(figures: Iterable[FigureRecord]) -> set[str]:
    spans = (span for f in figures for span in (f.picture, f.thumbnail, f.keypoints, *f.embeddings.values()))
    return {span.key for span in spans if span.key}


def obsolete_keys(old: DocumentRecord, new: DocumentRecord) -> list[str]:
    """What only the old revision needs."""
    if old.folder != new.folder:
        return [key for key in (old.key, old.folder) if key]
    return [old.key, *sorted(pack_keys(old.figures) - pack_keys(new.figures))]


def all_spaces(record: CollectionRecord) -> list[Space]:
    """The spaces that are searched, then those that will be, each once."""
    spaces = (*record.collection.spaces, *record.collection.next_spaces)
    return list({space.fingerprint: space for space in spaces}.values())


def public_figure(document: DocumentRecord, record: FigureRecord) -> Figure:
    figure = Figure(document_id=document.document.id, source=document.document.source)
    figure.MergeFrom(record.figure)
    figure.metadata.MergeFrom(document.document.metadata)
    return figure


def read_embedding(blobs: Blobs, figure: FigureRecord, fingerprint: str) -> Embedding | None:
    """None if the figure has no vector in that space."""
    if fingerprint not in figure.embeddings:
        return None
    return Embedding.FromString(blobs.read_span(figure.embeddings[fingerprint]))
