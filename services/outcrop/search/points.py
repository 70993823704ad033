"""How a figure appears in the index."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from outcrop.features import search_vector, window_vectors
from outcrop.internal.v1.store_pb2 import DocumentRecord, FigureRecord
from outcrop.search.index.contract import Payload, Point, Shape, Sparse, payload_of
from outcrop.search.lexical import figure_words
from outcrop.store.blobs import Blobs
from outcrop.store.facets import document_facets, figure_facets
from outcrop.v1.resources_pb2 import Embedding

SPANS = "spans"
"""The payload field that says where the store keeps a figure's keypoints, thumbnail and windows."""
STAMPS = "stamps"
"""The payload field with digests of the vectors and of the payload, so that a new label rewrites no vector."""


class Outline(NamedTuple):
    """All of a point that its figure's record gives."""

    id: int
    figure: FigureRecord
    words: Sparse
    payload: Payload


def outlines(record: DocumentRecord) -> Iterator[Outline]:
    shared = document_facets(record.document)
    for figure in record.figures:
        words = figure_words(figure.figure, record.document.source)
        payload = payload_of(figure_facets(shared, figure.figure))
        payload[SPANS] = spans_field(figure)
        spans = sorted((name, span.key, span.offset) for name, span in figure.embeddings.items())
        payload[STAMPS] = [_stamp((spans, words)), _stamp(payload)]
        yield Outline(point_id(figure.figure.id), figure, words, payload)


def read_points(blobs: Blobs, wanted: Sequence[Outline]) -> tuple[list[Point], dict[str, Shape]]:
    """With their vectors from the store, and the shapes of those."""
    points, shapes = {o.id: Point(o.id, {}, o.words, o.payload) for o in wanted}, {}
    stored = [(span, fingerprint, o.id) for o in wanted for fingerprint, span in o.figure.embeddings.items()]
    stored.sort(key=lambda each: (each[0].key, each[0].offset))
    for (span, fingerprint, number), data in zip(stored, blobs.read_spans(span for span, *_ in stored), strict=True):
        if len(data) < span.length:
            raise DecodeError(f"{span.key} is cut short")
        if not (embedding := Embedding.FromString(data)).values:
            continue
        found = {fingerprint: search_vector(embedding), windows_name(fingerprint): window_vectors(embedding)}
        for name, vector in found.items():
            if vector.size and np.isfinite(vector).all():  # Edge takes NaN, and then ranks by it
                points[number].vectors[name] = vector
                shapes[name] = Shape(vector.shape[-1], vector.ndim == 2, embedding.euclidean)
    return list(points.values()), shapes


def point_id(figure_id: str) -> int:
    return int(figure_id, 16)


def figure_id(point: int) -> str:
    return f"{point:016x}"


def windows_name(fingerprint: str) -> str:
    """A figure's own vector is named by the fingerprint alone."""
    return f"{fingerprint}-windows"


def spans_field(figure: FigureRecord) -> str:
    spans = FigureRecord(keypoints=figure.keypoints, thumbnail=figure.thumbnail, embeddings=figure.embeddings)
    spans.figure.width, spans.figure.height = figure.figure.width, figure.figure.height
    return base64.b64encode(spans.SerializeToString(deterministic=True)).decode()


def read_spans(field: str) -> FigureRecord:
    return FigureRecord.FromString(base64.b64decode(field))


def _stamp(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=8).hexdigest()
