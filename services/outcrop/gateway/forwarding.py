"""The public calls that another service answers."""

from collections.abc import Iterator

from outcrop.fitted_spaces import is_fitted
from outcrop.gateway.archive import Archive
from outcrop.gateway.collections import named_space
from outcrop.serving.environment import Environment
from outcrop.serving.server import Context, time_left
from outcrop.v1 import extraction_pb2, ingest_pb2
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceServicer, ExtractionServiceStub
from outcrop.v1.ingest_pb2_grpc import IngestServiceServicer, IngestServiceStub
from outcrop.v1.resources_pb2 import Embedding


class Extraction(ExtractionServiceServicer):
    def __init__(self, environment: Environment, archive: Archive) -> None:
        self._archive = archive
        self._stub = ExtractionServiceStub(environment.channel("extraction"))

    def GetSpace(self, request: extraction_pb2.GetSpaceRequest, context: Context) -> extraction_pb2.GetSpaceResponse:
        if is_fitted(request.space):
            return extraction_pb2.GetSpaceResponse(space=self._archive.features.space(request.space))
        return self._stub.GetSpace(request, timeout=time_left(context))

    def EmbedImage(
        self, request: extraction_pb2.EmbedImageRequest, context: Context
    ) -> extraction_pb2.EmbedImageResponse:
        if is_fitted(request.space):
            space = named_space(self._archive.collection(request.collection).collection, request.space)
            embedding = self._archive.features.of_image(request.image, space, timeout=time_left(context))
            if not request.with_windows:
                embedding = Embedding(values=embedding.values, dimension=embedding.dimension)
            return extraction_pb2.EmbedImageResponse(embedding=embedding, space=space)
        return self._stub.EmbedImage(request, timeout=time_left(context))

    def EmbedTexts(
        self, request: extraction_pb2.EmbedTextsRequest, context: Context
    ) -> extraction_pb2.EmbedTextsResponse:
        return self._stub.EmbedTexts(request, timeout=time_left(context))


class Ingest(IngestServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._stub = IngestServiceStub(environment.channel("ingest"))

    def ExtractFigures(
        self, requests: Iterator[ingest_pb2.ExtractFiguresRequest], context: Context
    ) -> Iterator[ingest_pb2.ExtractFiguresResponse]:
        return self._stub.ExtractFigures(requests, timeout=time_left(context))
