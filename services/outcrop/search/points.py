"""How a figure appears in the index."""

import base64

from outcrop.internal.v1.store_pb2 import FigureRecord

SPANS = "spans"
"""The payload field that says where the store keeps a figure's keypoints, thumbnail and windows."""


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
