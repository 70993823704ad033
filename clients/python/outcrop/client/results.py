"""What calls return, as plain Python values. The protos document each field."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from outcrop.v1 import collections_pb2, documents_pb2, resources_pb2, search_pb2
from outcrop.values import Value, from_message

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 as fractions, from the top left corner."""


@dataclass(frozen=True)
class Prediction:
    label: str
    confidence: float
    other_labels: tuple[str, ...] = ()
    """From a classifier that gives several labels: the others that fit too."""

    @staticmethod
    def of(message: resources_pb2.Prediction) -> "Prediction":
        return Prediction(message.label, round(message.confidence, 6), tuple(message.other_labels))


@dataclass(frozen=True)
class Figure:
    id: str
    document_id: str
    source: str
    page: int | None
    box: Box | None
    caption_label: str
    caption: str
    text: str
    width: int
    height: int
    kind: str
    subkind: str
    kind_confidence: float
    labels: list[str]
    predictions: dict[str, Prediction]
    metadata: dict[str, Value]
    image: bytes | None = field(default=None, repr=False)
    """A JPEG or PNG file, from `extract` when it is asked for."""

    @staticmethod
    def of(message: resources_pb2.Figure, image: bytes | None = None) -> "Figure":
        plain = (
            "id",
            "document_id",
            "source",
            "caption_label",
            "caption",
            "text",
            "width",
            "height",
            "kind",
            "subkind",
        )
        return Figure(
            **{name: getattr(message, name) for name in plain},
            page=message.page if message.HasField("page") else None,
            box=_box(message, "box"),
            kind_confidence=round(message.kind_confidence, 6),
            labels=list(message.labels),
            predictions={name: Prediction.of(value) for name, value in sorted(message.predictions.items())},
            metadata=_metadata(message),
            image=image,
        )


@dataclass(frozen=True)
class Hit:
    figure: Figure
    score: float
    match: Box | None
    duplicate_ids: list[str]

    @staticmethod
    def of(message: search_pb2.Hit) -> "Hit":
        return Hit(
            Figure.of(message.figure), round(message.score, 6), _box(message, "match"), list(message.duplicate_ids)
        )


@dataclass(frozen=True)
class Document:
    id: str
    source: str
    revision: int
    state: Literal["pending", "ready", "failed"]
    cause: str | None
    """Of a failure: empty, unsupported, damaged, encrypted, over_limit, internal or cancelled."""
    error: str | None
    warnings: list[str]
    sha256: str
    size_bytes: int
    figure_count: int
    metadata: dict[str, Value]
    readers: list[str]
    lost_figures: list[Figure]
    updated: datetime

    @staticmethod
    def of(message: documents_pb2.Document) -> "Document":
        failed = message.HasField("failure")
        state: Any = documents_pb2.DocumentState.Name(message.state).removeprefix("DOCUMENT_STATE_").lower()
        cause = documents_pb2.FailureCause.Name(message.failure.cause).removeprefix("FAILURE_CAUSE_").lower()
        return Document(
            **{
                name: getattr(message, name)
                for name in ("id", "source", "revision", "sha256", "size_bytes", "figure_count")
            },
            state=state,
            cause=cause if failed else None,
            error=message.failure.message if failed else None,
            warnings=list(message.warnings),
            metadata=_metadata(message),
            readers=list(message.readers),
            lost_figures=[Figure.of(figure) for figure in message.lost_figures],
            updated=message.update_time.ToDatetime(UTC),
        )


@dataclass(frozen=True)
class Change:
    id: str
    document: Document | None
    """None if it has been deleted."""
    cursor: str
    """Where to go on from, once this change has been dealt with."""

    @staticmethod
    def of(message: documents_pb2.Change) -> "Change":
        return Change(message.document.id, None if message.deleted else Document.of(message.document), message.cursor)


@dataclass(frozen=True)
class Collection:
    name: str
    spaces: list[str]
    next_spaces: list[str]
    taxonomy: str = field(repr=False)
    ocr: bool
    active_classifiers: dict[str, int]
    documents: int
    figures: int
    pending_documents: int
    failed_documents: int
    outdated_documents: int

    @staticmethod
    def of(response: collections_pb2.GetCollectionResponse | collections_pb2.WatchCollectionResponse) -> "Collection":
        message, counts = response.collection, response.counts
        return Collection(
            message.name,
            [space.name for space in message.spaces],
            [space.name for space in message.next_spaces],
            message.taxonomy,
            message.ocr,
            dict(message.active_classifiers),
            **{name: getattr(counts, name) for name in counts.DESCRIPTOR.fields_by_name},
        )

    @property
    def busy(self) -> bool:
        return bool(self.pending_documents or self.outdated_documents or self.next_spaces)


def _box(message: Any, name: str) -> Box | None:
    box = getattr(message, name)
    return (round(box.x0, 5), round(box.y0, 5), round(box.x1, 5), round(box.y1, 5)) if message.HasField(name) else None


def _metadata(message: Any) -> dict[str, Value]:
    return {
        name: plain for name, value in sorted(message.metadata.items()) if (plain := from_message(value)) is not None
    }
