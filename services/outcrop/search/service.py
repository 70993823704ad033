"""The search service's gRPC face."""

import importlib
import os

from outcrop.features import Features
from outcrop.internal.v1 import index_pb2 as pb
from outcrop.internal.v1.index_pb2_grpc import IndexServiceServicer
from outcrop.search.follower import Follower
from outcrop.search.index.contract import Index
from outcrop.search.query import Query
from outcrop.serving.environment import Environment, Service
from outcrop.serving.server import Context, time_left
from outcrop.store.blobs import Blobs


def create(environment: Environment) -> Service:
    index = _open_index(environment)
    environment.cleanup.callback(index.close)
    follower = Follower(environment.blobs, index)
    environment.cleanup.callback(follower.stop)
    follower.start()
    search = Search(index, follower, environment.blobs, Features(environment))

    def warm_up() -> None:
        importlib.import_module("outcrop.search.fragments")

    return Service({"search": [search]}, warm_up=warm_up)


def _open_index(environment: Environment) -> Index:
    if url := os.environ.get("OUTCROP_QDRANT_URL"):
        from qdrant_client import QdrantClient

        from outcrop.search.index.server import ServerIndex

        # Named after the store, so that two archives can share a server.
        client = QdrantClient(url, api_key=os.environ.get("OUTCROP_QDRANT_KEY"))
        return ServerIndex(client, f"outcrop-{environment.blobs.id}")
    from outcrop.search.index.edge import EdgeIndex

    return EdgeIndex(environment.derived / "index")


class Search(IndexServiceServicer):
    def __init__(self, index: Index, follower: Follower, blobs: Blobs, features: Features) -> None:
        self._index = index
        self._follower = follower
        self._blobs = blobs
        self._features = features

    def Query(self, request: pb.QueryRequest, context: Context) -> pb.QueryResponse:
        self._follower.wait_for(0, context.is_active)
        return pb.QueryResponse(
            matches=Query(request, self._index, self._blobs, self._features, time_left(context)).run()
        )

    def AwaitLog(self, request: pb.AwaitLogRequest, context: Context) -> pb.AwaitLogResponse:
        self._follower.wait_for(request.sequence, context.is_active)
        return pb.AwaitLogResponse()
