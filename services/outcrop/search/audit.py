"""What the index holds, beside what the store says that it should."""

import contextlib
from collections.abc import Iterator

from google.protobuf.message import DecodeError

from outcrop.batches import batches
from outcrop.internal.v1 import index_pb2 as pb
from outcrop.internal.v1.store_pb2 import DocumentRecord
from outcrop.search.index.contract import TERMS, Index, Selection
from outcrop.search.points import STAMPS, figure_id, outlines, point_id, read_points
from outcrop.store.blobs import Blobs

_BATCH, _PAGE = 128, 2000


def check_documents(request: pb.CheckDocumentsRequest, index: Index, blobs: Blobs) -> list[pb.PointFaults]:
    def check(key: str) -> pb.PointFaults | None:
        with contextlib.suppress(FileNotFoundError, DecodeError):
            return _faults(request.collection_uid, DocumentRecord.FromString(blobs.read(key)), index, blobs)
        return None

    return [faults for faults in blobs.map(check, request.record_keys) if faults and (faults.missing or faults.stale)]


def list_points(request: pb.ListPointsRequest, index: Index) -> Iterator[pb.ListPointsResponse]:
    selection = Selection(only=list(map(point_id, request.figure_ids)) or None)
    for uid in sorted(uid for uid in index.collections() if request.collection_uid in ("", uid)):
        ids = [0]
        while ids:
            page = index.ids(uid, selection, _PAGE + 1, ids[0])
            yield pb.ListPointsResponse(collection_uid=uid, figure_ids=map(figure_id, page[:_PAGE]))
            ids = page[_PAGE:]


def _faults(uid: str, record: DocumentRecord, index: Index, blobs: Blobs) -> pb.PointFaults:
    faults = pb.PointFaults(document_id=record.document.id, record_key=record.key)
    for batch in batches(outlines(record), _BATCH):
        points, shapes = read_points(blobs, batch)
        ids = [point.id for point in points]
        fields = {field: index.read_field(uid, ids, field) for field in (STAMPS, TERMS)}
        holders = {name: set(index.ids(uid, Selection(only=ids, with_vector=name), len(ids))) for name in shapes}
        for point in points:
            if point.id not in fields[STAMPS]:
                faults.missing.append(figure_id(point.id))
            elif any(found.get(point.id) != point.payload[field] for field, found in fields.items()) or any(
                point.id not in holders[name] for name in point.vectors
            ):
                faults.stale.append(figure_id(point.id))
    return faults
