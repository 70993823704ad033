"""Vectors of images and texts that need not be stored."""

import contextvars
import functools
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from outcrop.client.base import Connection, texts
from outcrop.client.inputs import ImageInput, image_message
from outcrop.errors import InvalidArgument
from outcrop.settings import PRECISIONS
from outcrop.v1 import extraction_pb2 as pb
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceStub

AT_ONCE = 32


class EmbeddingCalls(Connection):
    def embed(
        self, image: ImageInput, *, space: str = "", precision: str = "", bulk: bool = False
    ) -> list[list[float]]:
        """The image's vector at each of the space's scales, coarsest first."""
        request = pb.EmbedImageRequest(
            image=image_message(image),
            space=space,
            precision=precision_name(precision),
            bulk=bulk,
            collection=self.collection,
        )
        embedding = ExtractionServiceStub(self._channel).EmbedImage(request).embedding
        values, size = list(embedding.values), embedding.dimension
        return [values[start : start + size] for start in range(0, len(values), size)]

    def embed_all(
        self, images: Iterable[ImageInput], *, space: str = "", precision: str = "", at_once: int = AT_ONCE
    ) -> Iterator[list[list[float]]]:
        """As `embed`, for many images, in their order. With `at_once` under way, the server fills its batches."""
        running: deque[Future[list[list[float]]]] = deque()
        embed = functools.partial(self.embed, space=space, precision=precision, bulk=True)
        pool = ThreadPoolExecutor(at_once)
        try:
            for image in images:
                running.append(pool.submit(contextvars.copy_context().run, embed, image))  # with its deadline
                if len(running) >= 2 * at_once:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def embed_texts(self, words: Iterable[str], *, space: str = "", precision: str = "") -> list[list[float]]:
        """A unit vector for each text, which can be compared with an image's at any scale."""
        request = pb.EmbedTextsRequest(texts=texts(words), space=space, precision=precision_name(precision))
        return [
            list(embedding.values) for embedding in ExtractionServiceStub(self._channel).EmbedTexts(request).embeddings
        ]


def precision_name(name: str) -> str:
    if name not in ("", "auto", *PRECISIONS):
        raise InvalidArgument(f"The precision is {name!r}; it must be one of auto, {', '.join(PRECISIONS)}.")
    return f"PRECISION_{name.upper() if name in PRECISIONS else 'UNSPECIFIED'}"
