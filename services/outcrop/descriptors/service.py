"""The descriptors service's gRPC face. The methods are slow to import, so they wait for the first call."""

import contextlib
import functools
import hashlib
import importlib.util
import logging
import threading
from collections.abc import Callable, Iterator

import numpy as np

from outcrop import settings
from outcrop.descriptors import work
from outcrop.descriptors.cache import RawCache
from outcrop.descriptors.version import Sample, Training, Version, dump_version, load_version, pack, unpack
from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.fitted_spaces import SCRATCH, SURF_NOTICE, ConvWords, FittedSpace, Grains, Words, parse_fitted_space
from outcrop.internal.v1 import describing_pb2 as pb
from outcrop.internal.v1.describing_pb2_grpc import DescribingServiceServicer, MapServiceStub
from outcrop.pictures.stored import stored_source
from outcrop.pictures.transport import WHOLE, checked_edges, to_array, to_message
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment, Service
from outcrop.serving.server import Context, time_left
from outcrop.serving.streaming import Checkpoint, streamed
from outcrop.v1.descriptors_pb2 import FILE_FORMAT_JPEG, SegmentResponse
from outcrop.v1.extraction_pb2 import GetSpaceRequest
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceStub
from outcrop.v1.resources_pb2 import Embedding, Space
from outcrop.vectors import quantised

log = logging.getLogger(__name__)

_RAW_FORMAT = 1  # raise it when an image's raw features change, so that old and new ones do not mix
_LOADED_VERSIONS = 32


def create(environment: Environment) -> Service:
    return Service({"descriptors": [Describing(environment)]})


class Describing(DescribingServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._extraction = ExtractionServiceStub(environment.channel("extraction"))
        self._maps = MapServiceStub(environment.channel("extraction"))
        # Apart, so that a query's image is not described behind those of a large job.
        self._sandboxes = {
            bulk: environment.cleanup.enter_context(Sandbox(environment.threads, nice=5 * bulk))
            for bulk in (False, True)
        }
        self._cache = RawCache(settings.cache() / "descriptors")
        self._fitting = threading.Semaphore(min(environment.threads, 4))
        self._stored_version = functools.lru_cache(_LOADED_VERSIONS)(self._read_version)

    def GetSpace(self, request: pb.GetSpaceRequest, context: Context) -> pb.GetSpaceResponse:
        space = parse_fitted_space(request.space)
        if isinstance(space, Words) and space.features == "surf":
            _announce_surf()
        raw = self._raw_fingerprint(space)
        described = Space(
            name=str(space), fingerprint=_digest(raw, space), raw_fingerprint=raw, dimension=space.dimension
        )
        return pb.GetSpaceResponse(space=described)

    def Describe(self, request: pb.DescribeRequest, context: Context) -> pb.DescribeResponse:
        space = parse_fitted_space(request.space)
        fingerprint, file = self._raw_fingerprint(space), request.picture.image.file if request.cache else b""
        if file and (known := self._cache.get(file, fingerprint)):
            return pb.DescribeResponse(raw=known, raw_fingerprint=fingerprint)
        part = checked_edges(request.part) if request.HasField("part") else WHOLE
        grain = (request.grain.x, request.grain.y) if request.HasField("grain") else None
        with self._source(request.picture) as source:
            arrays = self._sandboxes[request.bulk].run(work.describe, source, space, part, grain)
        if model := _backbone(space):
            from outcrop.descriptors.words.convolutional import map_features

            asked = pb.GetMapRequest(model=model, pixels=to_message(arrays["pixels"]), bulk=request.bulk)
            found = self._maps.GetMap(asked, timeout=time_left(context))
            arrays = map_features(np.frombuffer(found.values, "<f4").reshape(found.shape))
        raw = pack(arrays)
        if file:
            self._cache.put(file, fingerprint, raw)
        return pb.DescribeResponse(raw=raw, raw_fingerprint=fingerprint)

    def Fit(self, requests: Iterator[pb.FitRequest], context: Context) -> Iterator[pb.FitResponse]:
        from outcrop.descriptors.methods import fit

        def run(send: Callable[[pb.FitResponse], None], checkpoint: Checkpoint) -> None:
            def progress(step: str, done: float) -> None:
                checkpoint()
                send(pb.FitResponse(step=step, progress=done))

            start = next(requests)
            space = parse_fitted_space(start.space)
            with self._fitting:  # before the samples are read, which are the bulk of its memory
                received = [(_sample(request.sample), request.sample.label) for request in requests]
                samples, labels = [sample for sample, _ in received], [label for _, label in received]
                version = fit(space, Training(samples, labels, start.seed, progress))
            fingerprint = _digest(self._raw_fingerprint(space), version.fingerprint)
            send(pb.FitResponse(version=dump_version(version), fingerprint=fingerprint, notes=version.notes))

        return streamed(run, context, self._environment.stopping)

    def Encode(self, requests: Iterator[pb.EncodeRequest], context: Context) -> Iterator[pb.EncodeResponse]:
        from outcrop.descriptors.methods import encode

        start = next(requests)
        version = load_version(start.version) if start.version else self._stored_version(start.version_key)
        for request in requests:
            encoded = encode(_sample(request.sample), version)
            embedding = Embedding(
                values=encoded.vector.tolist(),
                dimension=len(encoded.vector),
                micrometres_per_pixel=request.sample.micrometres_per_pixel,
            )
            if len(encoded.parts):
                embedding.window_vectors = quantised(encoded.parts).tobytes()
                embedding.window_dimension = encoded.parts.shape[1]
                embedding.window_boxes.extend(encoded.boxes.ravel().tolist())
            yield pb.EncodeResponse(embedding=embedding)

    def Segment(self, request: pb.SegmentRequest, context: Context) -> Iterator[pb.SegmentResponse]:
        options = request.options
        if not isinstance(space := parse_fitted_space(options.space or Grains.name), Grains):
            raise InvalidArgument(f"Only the space grains segments an image, and not {space}.")
        if options.label_image == FILE_FORMAT_JPEG:
            raise InvalidArgument("JPEG would change the labels. Ask for the label image as PNG or TIFF.")
        with self._source(request.picture) as source:
            # All at once, so that a slow reader holds no worker.
            replies = list(self._sandboxes[False].stream(work.segment, source, space, options.SerializeToString()))
        return (pb.SegmentResponse(reply=SegmentResponse.FromString(reply)) for reply in replies)

    @contextlib.contextmanager
    def _source(self, picture: pb.Picture) -> Iterator[work.Source]:
        if picture.HasField("figure"):
            with stored_source(self._environment.blobs, picture.document, picture.figure) as source:
                yield source
        elif picture.image.WhichOneof("source"):
            yield to_array(picture.image.pixels) if picture.image.HasField("pixels") else picture.image.file, 0
        else:
            raise InvalidArgument("The request holds no image.")

    def _raw_fingerprint(self, space: FittedSpace) -> str:
        weights = ""
        if model := _backbone(space):  # as `whole`, which only a convolutional network can be
            weights = self._extraction.GetSpace(GetSpaceRequest(space=f"{model}@whole")).space.fingerprint
        return _digest(_RAW_FORMAT, space.raw_name, weights)

    def _read_version(self, key: str) -> Version:
        return load_version(self._environment.blobs.read(key))


@functools.cache
def _announce_surf() -> None:
    if importlib.util.find_spec("mahotas") is None:
        raise FailedPrecondition(f"SURF needs Outcrop's `surf` extra. {SURF_NOTICE}")
    log.warning(SURF_NOTICE)


def _backbone(space: FittedSpace) -> str:
    return space.backbone if isinstance(space, ConvWords) and space.backbone != SCRATCH else ""


def _sample(message: pb.Sample) -> Sample:
    return Sample(unpack(message.raw), message.micrometres_per_pixel or None)


def _digest(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:16]
