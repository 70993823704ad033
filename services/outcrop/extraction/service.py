"""The extraction service's gRPC face."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from outcrop import settings
from outcrop.errors import InvalidArgument
from outcrop.extraction.admission import Admission
from outcrop.extraction.cache import VectorCache, cache_keys
from outcrop.extraction.engine import Engine
from outcrop.internal.v1.describing_pb2 import GetMapRequest, GetMapResponse
from outcrop.internal.v1.describing_pb2_grpc import MapServiceServicer
from outcrop.pictures import decoding
from outcrop.pictures.transport import read_image, to_array
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment, Service
from outcrop.serving.metrics import stage
from outcrop.serving.server import Context
from outcrop.spaces import DEFAULT_SPACE, Space, parse_space
from outcrop.v1 import extraction_pb2 as pb
from outcrop.v1 import resources_pb2
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceServicer
from outcrop.v1.resources_pb2 import Embedding
from outcrop.vectors import Floats, quantised

MAX_TEXTS = 1000
MAX_RETURNED_WINDOWS = 1024
_READ_CHARACTERS = 2000  # more than any text encoder's context holds
_PRECISIONS = {pb.PRECISION_INT8: "int8", pb.PRECISION_FP16: "fp16", pb.PRECISION_FP32: "fp32"}


def create(environment: Environment) -> Service:
    device = settings.choice("OUTCROP_DEVICE", ("auto", "cpu", "cuda"))
    precision = settings.choice("OUTCROP_PRECISION", ("auto", *settings.PRECISIONS))
    engine = Engine(environment.threads, device, precision, presets_only=not environment.transient)
    admit = Admission(always=4 * environment.threads)
    environment.cleanup.callback(engine.close)
    # Apart, so that a query's image is not decoded behind those of a large job.
    sandboxes = {
        bulk: environment.cleanup.enter_context(Sandbox(environment.threads, nice=12 * bulk)) for bulk in (False, True)
    }

    def warm_up() -> None:
        with ThreadPoolExecutor() as pool:
            steps = (
                pool.submit(engine.network, DEFAULT_SPACE),
                pool.submit(engine.embed_text, "map", DEFAULT_SPACE),
                pool.submit(sandboxes[False].run, decoding.warm_up),
            )
            for step in steps:
                step.result()

    return Service({"extraction": [Extraction(engine, sandboxes, admit), Maps(engine, admit)]}, warm_up=warm_up)


class Extraction(ExtractionServiceServicer):
    def __init__(self, engine: Engine, sandboxes: dict[bool, Sandbox], admit: Admission) -> None:
        self._engine = engine
        self._admit = admit
        self._sandboxes = sandboxes

    def GetSpace(self, request: pb.GetSpaceRequest, context: Context) -> pb.GetSpaceResponse:
        return pb.GetSpaceResponse(space=self._describe(parse_space(request.space)))

    def EmbedImage(self, request: pb.EmbedImageRequest, context: Context) -> pb.EmbedImageResponse:
        space, precision = parse_space(request.space), _PRECISIONS.get(request.precision, "")
        manifest = self._engine.manifest(space.model)
        keys = []
        if request.cache and request.image.HasField("file") and not request.with_windows:
            keys = cache_keys(
                request.image.file, manifest, space, self._engine.network(space.model, precision).precision
            )
            if len(cached := [v for key in keys if (v := self._cache.get(key)) is not None]) == len(keys):
                return pb.EmbedImageResponse(embedding=_embedding(cached), space=self._describe(space))

        short_side = space.short_side and round(space.short_side * manifest.window / 224)
        with self._admit(self._engine.seconds(space, precision), bulk=request.bulk):
            with stage("decode"):
                pixels = read_image(request.image, self._sandboxes[request.bulk], short_side)
            scales = self._engine.embed_image(
                pixels, space, precision=precision, bulk=request.bulk, wanted=context.is_active
            )
        for key, scale in zip(keys, scales, strict=False):
            self._cache.put(key, scale.vector)
        embedding = _embedding([scale.vector for scale in scales])
        if request.with_windows:
            windows, boxes = np.concatenate([s.windows for s in scales]), np.concatenate([s.boxes for s in scales])
            kept = np.linspace(0, len(windows) - 1, min(len(windows), MAX_RETURNED_WINDOWS)).round().astype(int)
            embedding.window_vectors = quantised(windows[kept]).tobytes()
            embedding.window_boxes.extend(boxes[kept].ravel().tolist())
        return pb.EmbedImageResponse(embedding=embedding, space=self._describe(space))

    def EmbedTexts(self, request: pb.EmbedTextsRequest, context: Context) -> pb.EmbedTextsResponse:
        if len(request.texts) > MAX_TEXTS:
            raise InvalidArgument(f"The request has {len(request.texts):,} texts; the limit is {MAX_TEXTS:,}.")
        space, precision = parse_space(request.space), _PRECISIONS.get(request.precision, "")
        response = pb.EmbedTextsResponse(space=self._describe(space))
        for text in request.texts:
            key = cache_keys(text.encode(), self._engine.manifest(space.model), Space(""), f"text-{precision}")[0]
            if not request.cache or (vector := self._cache.get(key)) is None:
                vector = self._engine.embed_text(text[:_READ_CHARACTERS], space.model, precision)
                if request.cache:
                    self._cache.put(key, vector)
            response.embeddings.append(_embedding([vector]))
        return response

    @functools.cached_property
    def _cache(self) -> VectorCache:
        return VectorCache(settings.cache() / "vectors.sqlite")

    def _describe(self, space: Space) -> resources_pb2.Space:
        manifest = self._engine.manifest_for(space)
        return resources_pb2.Space(
            name=str(space),
            fingerprint=manifest.fingerprint(space),
            dimension=manifest.dimension,
            has_text=manifest.context_length > 0,
        )


class Maps(MapServiceServicer):
    def __init__(self, engine: Engine, admit: Admission) -> None:
        self._engine = engine
        self._admit = admit

    def GetMap(self, request: GetMapRequest, context: Context) -> GetMapResponse:
        model = parse_space(request.model).model
        with self._admit(self._engine.seconds(Space(model, (1,))), bulk=request.bulk):
            values = self._engine.last_map(to_array(request.pixels), model, bulk=request.bulk, wanted=context.is_active)
        return GetMapResponse(shape=values.shape, values=values.astype("<f4").tobytes())


def _embedding(scales: list[Floats]) -> Embedding:
    return Embedding(values=np.concatenate(scales).tolist(), dimension=len(scales[0]))
