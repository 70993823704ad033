"""The embedded index: a Qdrant Edge shard for each collection, in a folder."""

import contextlib
import fcntl
import json
import logging
import shutil
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import qdrant_edge as edge
from qdrant_edge import UpdateOperation

from outcrop.search.index.contract import WORDS, Payload, Point, Selection, Shape, Sparse, field_type
from outcrop.search.index.filters import qdrant_filter
from outcrop.store.log import Cursor
from outcrop.vectors import Floats

log = logging.getLogger(__name__)

_FIELD_TYPES = {
    "keyword": edge.PayloadSchemaType.Keyword,
    "float": edge.PayloadSchemaType.Float,
    "geo": edge.PayloadSchemaType.Geo,
}

_LEAST_RESCORED = 40  # of each segment
_SEGMENT_POINTS = 4000
_LULL_SECONDS = 2
_CONFIG_FILE = "edge_config.json"


class _Shard:
    def __init__(self, folder: Path, shapes: Mapping[str, Shape]) -> None:
        """`shapes` are those of a new shard."""
        if folder.is_dir():
            self.points = edge.EdgeShard.load(str(folder))
        else:
            folder.mkdir()
            self.points = edge.EdgeShard.create(str(folder), _config(shapes))
        self.vectors = set(json.loads((folder / _CONFIG_FILE).read_bytes()).get("vectors", ()))
        self.fields = set(self.points.info().payload_schema)
        self.dirty = False
        self.unoptimised = 0
        """Points written since it was last optimised."""

    def update(self, operation: UpdateOperation, points: int = 0) -> None:
        self.dirty = True
        self.unoptimised += points
        self.points.update(operation)

    def index_fields(self, payload: Payload) -> None:
        for key in payload.keys() - self.fields:
            if kind := field_type(key):
                self.update(UpdateOperation.create_field_index(key, _FIELD_TYPES[kind]))
            self.fields.add(key)


class EdgeIndex:
    shared = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._owner = self._take_folder()
        self._lock = threading.RLock()
        self._shards: dict[str, _Shard] = {}
        self._last_query = 0.0

    def upsert(self, uid: str, points: Sequence[Point], shapes: Mapping[str, Shape]) -> None:
        with self._lock:
            if uid not in self._shards:
                self._shards[uid] = _Shard(self._folder / uid, shapes)
            shard = self._shards[uid]
            for name in shapes.keys() - shard.vectors:
                shard.update(UpdateOperation.create_dense_vector(name, **_vector_settings(shapes[name])))
                shard.vectors.add(name)
            for point in points:
                shard.index_fields(point.payload)
            shard.update(UpdateOperation.upsert_points([_point(point) for point in points]), len(points))

    def overwrite_payloads(self, uid: str, payloads: Mapping[int, Payload]) -> None:
        for point_id, payload in payloads.items():
            with self._lock:
                self._shards[uid].index_fields(payload)
                self._shards[uid].update(UpdateOperation.overwrite_payload([point_id], payload), 1)

    def read_field(self, uid: str, ids: Sequence[int], field: str) -> dict[int, Any]:
        with self._lock:
            found = self._shards[uid].points.retrieve(list(ids), [field], False) if uid in self._shards else []
        return {point.id: (point.payload or {}).get(field) for point in found if isinstance(point.id, int)}

    def ids(self, uid: str, selection: Selection, limit: int, start: int = 0) -> list[int]:
        request = edge.ScrollRequest(start, limit, _filter(selection), with_payload=False, with_vector=False)
        with self._lock:
            if uid not in self._shards or selection.with_vector not in ("", *self._shards[uid].vectors):
                return []
            found, _ = self._shards[uid].points.scroll(request)
        return [point.id for point in found if isinstance(point.id, int)]

    def delete(self, uid: str, selection: Selection) -> None:
        with self._lock:
            if uid in self._shards:
                self._shards[uid].update(UpdateOperation.delete_points_by_filter(_filter(selection)))

    def nearest(
        self, uid: str, name: str, query: Floats | Sparse, selection: Selection, limit: int
    ) -> dict[int, float]:
        nearest = edge.Query.Nearest(_vector(query), name)
        rescored = edge.QuantizationSearchParams(rescore=True, oversampling=max(1, _LEAST_RESCORED / limit))
        # A filter is tested on every point, so the few that are left out by id are dropped afterwards instead.
        request = edge.QueryRequest(
            limit + len(selection.without),
            query=nearest,
            filter=_filter(replace(selection, without=())),
            params=edge.SearchParams(quantization=rescored),
        )
        self._last_query = time.monotonic()
        with self._lock:
            if uid not in self._shards or name not in (WORDS, *self._shards[uid].vectors):
                return {}
            hits = self._shards[uid].points.query(request)
        kept = [(hit.id, hit.score) for hit in hits if isinstance(hit.id, int) and hit.id not in selection.without]
        return dict(kept[:limit])

    def collections(self) -> set[str]:
        return set(self._shards)

    def vector_names(self, uid: str) -> set[str]:
        return set(self._shards[uid].vectors) if uid in self._shards else set()

    def drop_vectors(self, uid: str, name: str) -> None:
        with self._lock:
            self._shards[uid].update(UpdateOperation.delete_vector_name(name))
            self._shards[uid].vectors.discard(name)

    def drop(self, uid: str) -> None:
        with self._lock:
            if shard := self._shards.pop(uid, None):
                shard.points.close()
            shutil.rmtree(self._folder / uid, ignore_errors=True)

    def clear(self) -> None:
        (self._folder / "cursor.json").unlink(missing_ok=True)
        for uid in self.collections() | {folder.name for folder in self._folder.glob("*/")}:
            self.drop(uid)

    def load_cursor(self) -> Cursor:
        if not self._folder.with_suffix(".lock").exists():
            self._owner.close()
            self._owner = self._take_folder()
        self._folder.mkdir(exist_ok=True)
        try:
            saved = json.loads((self._folder / "cursor.json").read_bytes())
            with self._lock:
                if lost := self._lost([*saved["shards"], *self._shards]):
                    raise FileNotFoundError(lost[0])
                for folder in self._folder.glob("*/"):
                    self._shards[folder.name] = self._shards.get(folder.name) or _Shard(folder, {})
                    self._shards[folder.name].unoptimised = saved["shards"].get(folder.name, 0)
            threading.Thread(target=_read_ahead, args=[self._folder], daemon=True).start()
            return Cursor(*saved["cursor"])
        except Exception as error:  # Edge raises nothing narrower
            if any(self._folder.glob("*/")):
                log.info("The index cannot be used as it is (%s). It is built again from the store.", error)
            self.clear()
            return Cursor()

    def saved_cursor(self) -> Cursor | None:
        with self._lock, contextlib.suppress(FileNotFoundError, ValueError):
            if not self._lost(self._shards):
                return Cursor(*json.loads((self._folder / "cursor.json").read_bytes())["cursor"])
        return None

    def save_cursor(self, cursor: Cursor, replacing: Cursor | None = None) -> None:
        with self._lock:
            for shard in self._shards.values():
                if shard.dirty:
                    shard.points.flush()
                    shard.dirty = False
        draft = self._folder / "cursor.draft"
        shards = {uid: shard.unoptimised for uid, shard in self._shards.items()}
        draft.write_text(json.dumps({"cursor": cursor, "shards": shards}), encoding="utf-8")
        draft.replace(self._folder / "cursor.json")

    def maintain(self) -> None:
        """Quantises a segment's worth of new points. No query runs meanwhile, so it waits for a lull if it can."""
        lull = time.monotonic() > self._last_query + _LULL_SECONDS
        for shard in list(self._shards.values()):
            if shard.unoptimised >= _SEGMENT_POINTS * (1 if lull else 2):
                with self._lock:
                    shard.points.optimize()
                shard.unoptimised, shard.dirty = 0, True

    def close(self) -> None:
        with self._lock:
            while self._shards:
                self._shards.popitem()[1].points.close()
            self._owner.close()

    def _take_folder(self) -> IO[str]:
        """Waits for a predecessor that is still on its way out."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        owner = self._folder.with_suffix(".lock").open("w")
        fcntl.flock(owner, fcntl.LOCK_EX)
        self._folder.mkdir(exist_ok=True)
        return owner

    def _lost(self, uids: Iterable[str]) -> list[str]:
        return [uid for uid in uids if not (self._folder / uid / _CONFIG_FILE).exists()]


def _config(shapes: Mapping[str, Shape]) -> edge.EdgeConfig:
    """A scan of four-bit vectors, rescored from the full ones, is fast enough for an embedded archive.

    Unlike a graph, it costs little to build, and no filter can make it miss. The full vectors are only mapped, so that
    a shard opens without reading them.
    """
    cold = edge.Memory.Cold
    return edge.EdgeConfig(
        vectors={name: edge.EdgeVectorParams(**_vector_settings(s), memory=cold) for name, s in shapes.items()},
        sparse_vectors={WORDS: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
        quantization_config=edge.TurboQuantQuantizationConfig(
            bits=edge.TurboQuantBitSize.Bits4, memory=edge.Memory.Pinned
        ),
        hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=100, full_scan_threshold=10_000),
        optimizers=edge.EdgeOptimizersConfig(indexing_threshold=2_000, max_segment_size=48_000),  # both in kB
        wal_enabled=True,
    )


def _vector_settings(shape: Shape) -> dict[str, Any]:
    return {
        "size": shape.dimension,
        "distance": edge.Distance.Euclid if shape.euclidean else edge.Distance.Dot,
        "multivector_config": edge.MultiVectorConfig(edge.MultiVectorComparator.MaxSim) if shape.many else None,
        "datatype": edge.VectorStorageDatatype.Float16,
    }


def _read_ahead(folder: Path) -> None:
    """Brings the full vectors into the system's cache, which queries would otherwise fill a page at a time."""
    buffer = bytearray(1 << 20)
    with contextlib.suppress(OSError):
        for name in ("matrix.dat", "vectors/*.mmap"):
            for path in folder.glob(f"*/segments/*/vector_storage-*/{name}"):
                with path.open("rb", buffering=0) as file:
                    for _ in range(path.stat().st_blocks * 512 // len(buffer) + 1):  # its end may be a hole
                        file.readinto(buffer)


def _point(point: Point) -> edge.Point:
    vectors = {name: _vector(vector) for name, vector in point.vectors.items()}
    return edge.Point(point.id, {**vectors, WORDS: _vector(point.words)}, point.payload)


def _vector(vector: Floats | Sparse) -> Any:
    return edge.SparseVector(list(vector), list(vector.values())) if isinstance(vector, dict) else vector.tolist()


def _filter(selection: Selection) -> Any:
    return qdrant_filter(
        selection, edge, edge.RangeFloat, lambda ids: edge.HasIdCondition(set(ids)), edge.HasVectorCondition
    )
