"""The ingest service: its workers, and its gRPC face for files that are not to be stored."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from outcrop import settings
from outcrop.documents.figure import Skipped
from outcrop.features import Features, short_side
from outcrop.ingest.attempt import Attempts
from outcrop.ingest.parsing import Parsed, parse
from outcrop.ingest.pipeline import Pipeline
from outcrop.ingest.worker import Worker
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceStub
from outcrop.internal.v1.labelling_pb2 import EmbeddedFigure, LabelFiguresRequest
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.pictures.stored import in_chunks
from outcrop.pictures.transport import to_message
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment, Service
from outcrop.serving.server import Context
from outcrop.serving.uploads import first_part, receive
from outcrop.spaces import DEFAULT_SPACE
from outcrop.v1 import ingest_pb2 as pb
from outcrop.v1.ingest_pb2_grpc import IngestServiceServicer
from outcrop.v1.resources_pb2 import Figure, Image, Space

_MAX_WORKERS = 48


def create(environment: Environment) -> Service:
    # A document waits in turn for its parser, the model and the disk, so a few more than CPUs keep those busy.
    slots = settings.number("OUTCROP_WORKERS", min(environment.threads + 2, _MAX_WORKERS))
    features = Features(environment)
    labelling = LabellingServiceStub(environment.channel("classification"))
    sandbox = environment.cleanup.enter_context(Sandbox(slots + 1, nice=12))
    pipeline = Pipeline(environment.blobs, sandbox, features, labelling)
    attempts = Attempts(DispatchServiceStub(environment.channel("dispatch")), pipeline)
    worker = Worker(environment.queue, attempts, slots, environment.stopping)
    servicer = Ingest(environment.cleanup.enter_context(Sandbox(slots)), features, labelling)
    return Service({"ingest": [servicer]}, worker.start, drain=worker.drain)


class Ingest(IngestServiceServicer):
    def __init__(self, sandbox: Sandbox, features: Features, labelling: LabellingServiceStub) -> None:
        self._sandbox = sandbox
        self._features = features
        self._labelling = labelling

    def ExtractFigures(
        self, requests: Iterator[pb.ExtractFiguresRequest], context: Context
    ) -> Iterator[pb.ExtractFiguresResponse]:
        options = first_part(requests, "options")
        with tempfile.NamedTemporaryFile(prefix="outcrop-") as file:
            receive(requests, file, context)
            space = None if options.skip_kinds else self._features.space(DEFAULT_SPACE)
            size = short_side([Space(name=DEFAULT_SPACE)])
            items = self._sandbox.stream(
                parse, Path(file.name), size, ocr=not options.skip_ocr, pictures=options.with_images, for_store=False
            )
            with closing(items):
                for item in items:
                    if isinstance(item, Skipped):
                        yield pb.ExtractFiguresResponse(warning=item.message)
                        continue
                    yield from (pb.ExtractFiguresResponse(image_chunk=chunk) for chunk in in_chunks(item.picture))
                    yield pb.ExtractFiguresResponse(figure=self._with_kind(item, space))

    def _with_kind(self, item: Parsed, space: Space | None) -> Figure:
        figure = Figure.FromString(item.figure)
        if space:
            embedding = self._features.of_image(Image(pixels=to_message(item.pixels)), space, bulk=True)
            embedded = EmbeddedFigure(
                caption=figure.caption, text=figure.text, embeddings={space.fingerprint: embedding}
            )
            request = LabelFiguresRequest(collection={"collection": {"spaces": [space]}}, figures=[embedded])
            figure.MergeFrom(self._labelling.LabelFigures(request).figures[0])
        return figure
