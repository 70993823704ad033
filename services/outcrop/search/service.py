"""The search service's gRPC face."""

import importlib
import os
from collections.abc import Callable, Iterator
from typing import TypeVar

from outcrop.features import Features
from outcrop.internal.v1 import index_pb2 as pb
from outcrop.internal.v1.index_pb2_grpc import IndexServiceServicer
from outcrop.search import audit
from outcrop.search.follower import Follower
from outcrop.search.index.contract import Index, IndexLost, Selection
from outcrop.search.points import point_id
from outcrop.search.query import answer
from outcrop.serving.environment import Environment, Service
from outcrop.serving.server import Context, time_left
from outcrop.store.blobs import Blobs

T = TypeVar("T")
_READS = 2


def create(environment: Environment) -> Service:
    index = _open_index(environment)
    environment.cleanup.callback(index.close)
    follower = Follower(environment.blobs, index, lambda: environment.leads("index"))
    environment.cleanup.callback(follower.stop)
    follower.start()
    search = Search(index, follower, environment.blobs, Features(environment))

    def warm_up() -> None:
        importlib.import_module("outcrop.search.fragments")

    return Service({"search": [search]}, warm_up=warm_up)


def _open_index(environment: Environment) -> Index:
    if url := os.environ.get("OUTCROP_QDRANT_URL"):
        from outcrop.search.index.connection import connect_index

        return connect_index(url, environment.blobs.id)
    from outcrop.search.index.edge import EdgeIndex

    return EdgeIndex(environment.derived / "index")


class Search(IndexServiceServicer):
    def __init__(self, index: Index, follower: Follower, blobs: Blobs, features: Features) -> None:
        self._index = index
        self._follower = follower
        self._blobs = blobs
        self._features = features

    def Query(self, request: pb.QueryRequest, context: Context) -> pb.QueryResponse:
        def run() -> list[pb.Match]:
            return answer(request, self._index, self._blobs, self._features, time_left(context))

        return pb.QueryResponse(matches=self._when_at(request.sequence, context, run))

    def AwaitLog(self, request: pb.AwaitLogRequest, context: Context) -> pb.AwaitLogResponse:
        self._follower.wait_for(request.sequence, context.is_active)
        return pb.AwaitLogResponse()

    def CheckDocuments(self, request: pb.CheckDocumentsRequest, context: Context) -> pb.CheckDocumentsResponse:
        def check() -> list[pb.PointFaults]:
            return audit.check_documents(request, self._index, self._blobs)

        return pb.CheckDocumentsResponse(faults=self._when_at(request.sequence, context, check))

    def ListPoints(self, request: pb.ListPointsRequest, context: Context) -> Iterator[pb.ListPointsResponse]:
        self._follower.wait_for(request.sequence, context.is_active)
        return audit.list_points(request, self._index)

    def DeletePoints(self, request: pb.DeletePointsRequest, context: Context) -> pb.DeletePointsResponse:
        if request.whole_collection:
            for uid in self._index.collections() & {request.collection_uid}:
                self._index.drop(uid)
        else:
            self._index.delete(request.collection_uid, Selection(only=list(map(point_id, request.figure_ids))))
        return pb.DeletePointsResponse()

    def _when_at(self, sequence: int, context: Context, read: Callable[[], T]) -> T:
        """Reads an index that holds the log up to `sequence`. If it proves lost, that waits until it is filled."""
        for _ in range(_READS):
            refills = self._follower.wait_for(sequence, context.is_active)
            try:
                result = read()
            except IndexLost:
                self._follower.doubt()
                continue
            if refills == self._follower.refills:
                return result
        raise IndexLost("The index is being filled again from the store.")
