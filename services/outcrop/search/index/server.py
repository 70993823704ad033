"""The index on a Qdrant server: a Qdrant collection for each of Outcrop's, and one more for the cursor."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from qdrant_client import QdrantClient, models

from outcrop.batches import batches
from outcrop.errors import FailedPrecondition
from outcrop.search.index.contract import WORDS, IndexLost, Payload, Point, Selection, Shape, Sparse, field_type
from outcrop.search.index.filters import qdrant_filter
from outcrop.store.log import Cursor
from outcrop.vectors import Floats

T = TypeVar("T")
_CURSOR = "cursor"
_REQUEST_NUMBERS = 800_000  # as JSON, about half of the 32 MB that Qdrant takes
# One peer orders the writes of all search services, so that replicas cannot apply those of two in different orders.
_WRITE: dict[str, Any] = {"wait": True, "ordering": models.WriteOrdering.MEDIUM}
_RESCORED = models.SearchParams(quantization=models.QuantizationSearchParams(rescore=True, oversampling=2))


class _Schema(NamedTuple):
    vectors: set[str]
    fields: set[str]
    """Those that have their payload index, or need none."""


class ServerIndex:
    shared = True

    def __init__(self, client: QdrantClient, prefix: str, shards: int = 1, replicas: int = 1) -> None:
        """Touches only the collections whose names begin with `prefix` and a dot."""
        self._client = client
        self._prefix = f"{prefix}."
        self._shards = shards
        self._replicas = replicas
        self._known: dict[str, _Schema] = {}
        # The cursor lists the collections, so that one which is lost is not taken for empty.
        self._listed: set[str] = set()
        self._unlisted: set[str] = set()

    def upsert(self, uid: str, points: Sequence[Point], shapes: Mapping[str, Shape]) -> None:
        collection, schema = self._prefix + uid, self._schema(uid) or self._create(uid)
        self._unlisted.add(uid)
        for name in shapes.keys() - schema.vectors:
            self._client.create_vector_name(collection, name, _vector_config(shapes[name]))
            if shapes[name].many:  # windows are most of the bytes, and only rescoring reads them
                self._client.update_collection(
                    collection, vectors_config={name: models.VectorParamsDiff(memory=models.Memory.COLD)}
                )
            schema.vectors.add(name)
        self._index_fields(uid, [point.payload for point in points])
        numbers = max((sum(vector.size for vector in point.vectors.values()) for point in points), default=0)
        for batch in batches(points, max(1, _REQUEST_NUMBERS // (numbers + 1))):
            self._client.upsert(collection, [_point(point) for point in batch], **_WRITE)

    def overwrite_payloads(self, uid: str, payloads: Mapping[int, Payload]) -> None:
        self._index_fields(uid, list(payloads.values()))
        operations = [
            models.OverwritePayloadOperation(overwrite_payload=models.SetPayload(payload=payload, points=[point_id]))
            for point_id, payload in payloads.items()
        ]
        self._client.batch_update_points(self._prefix + uid, operations, **_WRITE)

    def read_field(self, uid: str, ids: Sequence[int], field: str) -> dict[int, Any]:
        found = self._read(uid, "", lambda collection: self._client.retrieve(collection, ids, with_payload=[field]))
        return {int(point.id): (point.payload or {}).get(field) for point in found}

    def ids(self, uid: str, selection: Selection, limit: int, start: int = 0) -> list[int]:
        def scroll(collection: str) -> list[models.Record]:
            return self._client.scroll(collection, _filter(selection), limit, offset=start, with_payload=False)[0]

        return [point.id for point in self._read(uid, selection.with_vector, scroll) if isinstance(point.id, int)]

    def delete(self, uid: str, selection: Selection) -> None:
        if self._schema(uid):
            self._client.delete(self._prefix + uid, models.FilterSelector(filter=_filter(selection)), **_WRITE)

    def nearest(
        self, uid: str, name: str, query: Floats | Sparse, selection: Selection, limit: int
    ) -> dict[int, float]:
        def search(collection: str) -> list[models.ScoredPoint]:
            return self._client.query_points(
                collection,
                _vector(query),
                name,
                query_filter=_filter(selection),
                search_params=_RESCORED,
                limit=limit,
                with_payload=False,
            ).points

        return {int(hit.id): hit.score for hit in self._read(uid, "" if name == WORDS else name, search)}

    def collections(self) -> set[str]:
        return self._present() - {_CURSOR}

    def vector_names(self, uid: str) -> set[str]:
        return set(schema.vectors) if (schema := self._schema(uid)) else set()

    def drop_vectors(self, uid: str, name: str) -> None:
        self._known.pop(uid, None)
        self._client.delete_vector_name(self._prefix + uid, name)
        self._known.pop(uid, None)

    def drop(self, uid: str) -> None:
        cursor = self.saved_cursor() if uid in self._listed else None
        self._listed, self._unlisted = self._listed - {uid}, self._unlisted - {uid}
        if cursor is not None:  # first, so that no other service takes the collection for lost
            self.save_cursor(cursor, cursor)
        self._client.delete_collection(self._prefix + uid)
        self._known.pop(uid, None)

    def clear(self) -> None:
        self._listed, self._unlisted = set(), set()
        for uid in (_CURSOR, *self.collections()):
            self.drop(uid)

    def load_cursor(self) -> Cursor:
        cursor = self.saved_cursor()
        self._known, self._listed, self._unlisted = {}, set(), self.collections()
        return cursor or Cursor()

    def saved_cursor(self) -> Cursor | None:
        def retrieve(collection: str) -> list[models.Record]:
            return self._client.retrieve(collection, [0])

        for saved in (point.payload or {} for point in self._read(_CURSOR, "", retrieve)):
            self._listed = set(saved["collections"])
            if self._present() >= self._listed | self._unlisted:
                return Cursor(saved["sequence"], saved["token"])
        return None

    def save_cursor(self, cursor: Cursor, replacing: Cursor | None = None) -> None:
        if not self._schema(_CURSOR):
            self._create(_CURSOR)
        self._listed, self._unlisted = self._listed | self._unlisted, set()
        saved = {**cursor._asdict(), "collections": sorted(self._listed)}
        options: dict[str, Any] = {}
        if replacing is not None:
            same = models.FieldCondition(key="sequence", match=models.MatchValue(value=replacing.sequence))
            options = {"update_filter": models.Filter(must=[same]), "update_mode": models.UpdateMode.UPDATE_ONLY}
        point = models.PointStruct(id=0, vector={}, payload=saved)
        self._client.upsert(self._prefix + _CURSOR, [point], **options, **_WRITE)

    def maintain(self) -> None:
        """The server optimises itself."""

    def close(self) -> None:
        self._client.close()

    def _read(self, uid: str, name: str, read: Callable[[str], list[T]]) -> list[T]:
        """Nothing, if there is no such collection or dense vector. Another service may just have changed that."""
        if (schema := self._known.get(uid)) and (not name or name in schema.vectors):
            with contextlib.suppress(FailedPrecondition, ValueError):
                return read(self._prefix + uid)
        self._known.pop(uid, None)
        schema = self._schema(uid)
        return read(self._prefix + uid) if schema and (not name or name in schema.vectors) else []

    def _schema(self, uid: str) -> _Schema | None:
        if schema := self._known.get(uid):
            return schema
        if not self._client.collection_exists(self._prefix + uid):
            if uid in self._listed or uid in self._unlisted:
                raise IndexLost("A collection of the index has been deleted. It is being filled again from the store.")
            return None
        info = self._client.get_collection(self._prefix + uid)
        vectors = info.config.params.vectors
        schema = _Schema(set(vectors) if isinstance(vectors, dict) else set(), set(info.payload_schema))
        return self._known.setdefault(uid, schema)

    def _present(self) -> set[str]:
        names = (collection.name for collection in self._client.get_collections().collections)
        return {name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix)}

    def _create(self, uid: str) -> _Schema:
        four_bits = models.TurboQuantQuantizationConfig(
            bits=models.TurboQuantBitSize.BITS4, memory=models.Memory.CACHED
        )
        self._client.create_collection(
            self._prefix + uid,
            vectors_config={},
            sparse_vectors_config={WORDS: models.SparseVectorParams(modifier=models.Modifier.IDF)},
            shard_number=1 if uid == _CURSOR else self._shards,
            replication_factor=self._replicas,
            quantization_config=models.TurboQuantization(turbo=four_bits),
        )
        if uid == _CURSOR:  # in strict mode, as on Qdrant Cloud, a filter needs an index
            self._client.create_payload_index(self._prefix + uid, "sequence", models.PayloadSchemaType.INTEGER)
        return self._known.setdefault(uid, _Schema(set(), set()))

    def _index_fields(self, uid: str, payloads: Sequence[Payload]) -> None:
        fields = schema.fields if (schema := self._schema(uid)) else set()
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
    return qdrant_filter(
        selection,
        models,
        models.Range,
        lambda ids: models.HasIdCondition(has_id=list(ids)),
        lambda name: models.HasVectorCondition(has_vector=name),
    )
