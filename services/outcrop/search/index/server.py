"""The index on a Qdrant server: a Qdrant collection for each of Outcrop's, and one more for the cursor."""

from collections.abc import Mapping, Sequence
from typing import Any

from qdrant_client import QdrantClient, models

from outcrop.search.index.contract import WORDS, Payload, Point, Selection, Shape, Sparse, field_type
from outcrop.search.index.filters import qdrant_filter
from outcrop.store.log import Cursor
from outcrop.vectors import Floats


class ServerIndex:
    def __init__(self, client: QdrantClient, prefix: str) -> None:
        """Touches only the collections whose names begin with `prefix` and a dot."""
        self._client = client
        self._prefix = f"{prefix}."
        self._known: dict[str, tuple[set[str], set[str]]] = {}

    def upsert(self, uid: str, points: Sequence[Point], shapes: Mapping[str, Shape]) -> None:
        collection = self._prefix + uid
        if not self._schema(uid):
            words = {WORDS: models.SparseVectorParams(modifier=models.Modifier.IDF)}
            self._client.create_collection(collection, vectors_config={}, sparse_vectors_config=words)
        for name in shapes.keys() - self.vector_names(uid):
            self._client.create_vector_name(collection, name, _vector_config(shapes[name]))
            self._known[uid][0].add(name)
        self._index_fields(uid, [point.payload for point in points])
        self._client.upsert(collection, [_point(point) for point in points])

    def overwrite_payloads(self, uid: str, payloads: Mapping[int, Payload]) -> None:
        self._index_fields(uid, list(payloads.values()))
        operations = [
            models.OverwritePayloadOperation(overwrite_payload=models.SetPayload(payload=payload, points=[point_id]))
            for point_id, payload in payloads.items()
        ]
        self._client.batch_update_points(self._prefix + uid, operations)

    def read_field(self, uid: str, ids: Sequence[int], field: str) -> dict[int, Any]:
        found = self._client.retrieve(self._prefix + uid, ids, with_payload=[field]) if self._schema(uid) else []
        return {int(point.id): (point.payload or {}).get(field) for point in found}

    def delete(self, uid: str, selection: Selection) -> None:
        if self._schema(uid):
            self._client.delete(self._prefix + uid, models.FilterSelector(filter=_filter(selection)))

    def nearest(
        self, uid: str, name: str, query: Floats | Sparse, selection: Selection, limit: int
    ) -> dict[int, float]:
        if not self._schema(uid) or name not in (WORDS, *self.vector_names(uid)):
            return {}
        response = self._client.query_points(
            self._prefix + uid, _vector(query), name, query_filter=_filter(selection), limit=limit, with_payload=False
        )
        return {int(hit.id): hit.score for hit in response.points}

    def vector_names(self, uid: str) -> set[str]:
        return set(schema[0]) if (schema := self._schema(uid)) else set()

    def drop_vectors(self, uid: str, name: str) -> None:
        self._client.delete_vector_name(self._prefix + uid, name)
        self._known.pop(uid, None)

    def drop(self, uid: str) -> None:
        self._known.pop(uid, None)
        self._client.delete_collection(self._prefix + uid)

    def clear(self) -> None:
        self.drop("cursor")
        for collection in self._client.get_collections().collections:
            if collection.name.startswith(self._prefix):
                self.drop(collection.name.removeprefix(self._prefix))

    def load_cursor(self) -> Cursor:
        return Cursor(*self.read_field("cursor", [0], "cursor").get(0, ()))

    def save_cursor(self, cursor: Cursor) -> None:
        self.upsert("cursor", [Point(0, {}, {}, {"cursor": list(cursor)})], {})

    def maintain(self) -> None:
        """The server optimises itself."""

    def close(self) -> None:
        self._client.close()

    def _schema(self, uid: str) -> tuple[set[str], set[str]] | None:
        """The names of the collection's dense vectors and indexed fields, if it exists."""
        if uid not in self._known and self._client.collection_exists(self._prefix + uid):
            info = self._client.get_collection(self._prefix + uid)
            vectors = info.config.params.vectors
            self._known[uid] = set(vectors) if isinstance(vectors, dict) else set(), set(info.payload_schema)
        return self._known.get(uid)

    def _index_fields(self, uid: str, payloads: Sequence[Payload]) -> None:
        _, fields = self._schema(uid) or (set(), set())
        for key in {key for payload in payloads for key in payload} - fields:
            if kind := field_type(key):
                self._client.create_payload_index(self._prefix + uid, key, models.PayloadSchemaType(kind))
            fields.add(key)


def _vector_config(shape: Shape) -> models.DenseVectorNameConfig:
    many = models.MultiVectorConfig(comparator=models.MultiVectorComparator.MAX_SIM) if shape.many else None
    dense = models.DenseVectorConfig(
        size=shape.dimension,
        distance=models.Distance.EUCLID if shape.euclidean else models.Distance.DOT,
        multivector_config=many,
        datatype=models.VectorStorageDatatype.FLOAT16,
    )
    return models.DenseVectorNameConfig(dense=dense)


def _point(point: Point) -> models.PointStruct:
    vectors = {name: _vector(vector) for name, vector in point.vectors.items()}
    return models.PointStruct(id=point.id, vector={**vectors, WORDS: _vector(point.words)}, payload=point.payload)


def _vector(vector: Floats | Sparse) -> Any:
    if isinstance(vector, dict):
        return models.SparseVector(indices=list(vector), values=list(vector.values()))
    return vector.tolist()


def _filter(selection: Selection) -> Any:
    return qdrant_filter(selection, models, models.Range, lambda ids: models.HasIdCondition(has_id=list(ids)))
