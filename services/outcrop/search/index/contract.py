"""What search asks of an index. `uid` is a collection's; one that has had no points behaves as empty."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from outcrop.errors import Unavailable
from outcrop.internal.v1.index_pb2 import Clause
from outcrop.store.facets import Facets
from outcrop.store.log import Cursor
from outcrop.vectors import Floats

WORDS = "words"
"""The name of the sparse vector. Qdrant weighs its entries by how rare they are."""
TERMS = "terms"

Sparse = dict[int, float]
Payload = dict[str, Any]


class IndexLost(Unavailable):
    """A part of the index has been deleted, and the follower has yet to notice."""


class Shape(NamedTuple):
    """Of a named vector."""

    dimension: int
    many: bool
    """A point has several, and the best of them scores."""
    euclidean: bool


@dataclass(frozen=True)
class Point:
    id: int
    vectors: dict[str, Floats]
    words: Sparse
    payload: Payload


@dataclass(frozen=True)
class Selection:
    clauses: Sequence[Clause] = ()
    only: Collection[int] | None = None
    without: Collection[int] = ()
    with_vector: str = ""


class Index(Protocol):
    shared: bool
    """Several services may read it, while one of them writes."""

    def upsert(self, uid: str, points: Sequence[Point], shapes: Mapping[str, Shape]) -> None: ...

    def overwrite_payloads(self, uid: str, payloads: Mapping[int, Payload]) -> None: ...

    def read_field(self, uid: str, ids: Sequence[int], field: str) -> dict[int, Any]:
        """One field of the payload of those points that exist."""

    def ids(self, uid: str, selection: Selection, limit: int, start: int = 0) -> list[int]:
        """The least that are no less than `start`, in order."""

    def delete(self, uid: str, selection: Selection) -> None: ...

    def nearest(
        self, uid: str, name: str, query: Floats | Sparse, selection: Selection, limit: int
    ) -> dict[int, float]:
        """Scores by id, best first: dot products, or Euclidean distances."""

    def collections(self) -> set[str]: ...

    def vector_names(self, uid: str) -> set[str]: ...

    def drop_vectors(self, uid: str, name: str) -> None: ...

    def drop(self, uid: str) -> None: ...

    def clear(self) -> None: ...

    def load_cursor(self) -> Cursor:
        """Prepares for writing, and gives the place in the log to go on from: its start, if a part has been lost."""

    def saved_cursor(self) -> Cursor | None:
        """None if there is none, or if a part of the index has been lost since. It changes nothing."""

    def save_cursor(self, cursor: Cursor, replacing: Cursor | None = None) -> None:
        """Makes all that was written durable first. With `replacing`, a cursor that another has saved is kept."""

    def maintain(self) -> None:
        """Called between writes, for upkeep that the index does not do by itself."""

    def close(self) -> None: ...


def payload_of(facets: Facets) -> Payload:
    places = {payload_key(facet): {"lat": lat, "lon": lon} for facet, (lat, lon) in facets.places.items()}
    return {TERMS: facets.terms, **{payload_key(facet): number for facet, number in facets.numbers.items()}, **places}


def payload_key(facet: str) -> str:
    """Qdrant reads dots and brackets in a key as a path, so no user's text becomes one."""
    return f"{'geo' if facet.startswith('place:') else 'float'}_{hashlib.sha256(facet.encode()).hexdigest()[:16]}"


def field_type(key: str) -> str | None:
    """The type of payload index that a key needs."""
    return "keyword" if key == TERMS else key.partition("_")[0] if key.startswith(("geo_", "float_")) else None
