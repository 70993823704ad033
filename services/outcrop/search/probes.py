"""A query's words, examples and feedback as one vector in each space."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from outcrop.errors import FailedPrecondition
from outcrop.features import Features, scale_vectors, search_vector, window_vectors
from outcrop.internal.v1.index_pb2 import QueryRequest
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.search.points import windows_name
from outcrop.store.blobs import Blobs
from outcrop.store.records import read_embedding
from outcrop.v1.resources_pb2 import Embedding, Image, Space
from outcrop.vectors import Floats, unit

_BAD_WEIGHT = 0.5


@dataclass(frozen=True)
class Probe:
    """One vector of a query, and the named vector that it meets."""

    space: Space
    name: str
    vector: Floats
    euclidean: bool = False


class Probes:
    def __init__(self, request: QueryRequest, blobs: Blobs, features: Features, timeout: float | None) -> None:
        self._request = request
        self._blobs = blobs
        self._features = features
        self._timeout = timeout
        self.as_fragment: Probe | None = None
        """An uploaded example, as it would meet the windows of a figure that it was cut from."""
        self.by_space = [probe for space in request.spaces if (probe := self._probe(space))]

    def _probe(self, space: Space) -> Probe | None:
        """Rocchio's query: the mean of the good examples, moved away from the bad ones, plus the words."""
        request = self._request
        examples = self._all_stored(request.good, space)
        region = request.region and not space.raw_fingerprint  # a fitted space compares a region with whole figures
        if described := request.described.get(space.fingerprint):
            if not described.values:
                return Probe(space, windows_name(space.fingerprint), window_vectors(described))
            examples.append(described)
        elif request.HasField("figure"):
            examples.append(self._stored(request.figure, space))
        elif request.HasField("pixels") and not request.region:
            examples.append(self._features.of_image(Image(pixels=request.pixels), space, timeout=self._timeout))
            if not self.as_fragment and space.has_text:
                self.as_fragment = Probe(space, windows_name(space.fingerprint), unit(scale_vectors(examples[-1])[:1]))
        good = [search_vector(example) for example in examples]
        if region:
            good.append(self._features.of_fragment(Image(pixels=request.pixels), space, self._timeout))
        words = request.text and space.has_text
        if not good and not words:
            return None

        euclidean = any(example.euclidean for example in examples)
        vector = np.mean(good, axis=0) if good else np.zeros(space.dimension, np.float32)
        if request.bad:
            bad = np.mean([search_vector(example) for example in self._all_stored(request.bad, space)], axis=0)
            vector = vector + _BAD_WEIGHT * (vector * euclidean - bad)
        if words:
            # Cosines between pictures spread wider than those between a text and pictures.
            vector = self._features.of_texts([request.text], space, timeout=self._timeout)[0] + vector * (
                0.5 if good else 0.2
            )
        if region:
            return Probe(space, windows_name(space.fingerprint), unit(vector)[None])
        return Probe(space, space.fingerprint, vector if euclidean else unit(vector), euclidean)

    def _all_stored(self, figures: Iterable[FigureRecord], space: Space) -> list[Embedding]:
        return list(self._blobs.map(lambda figure: self._stored(figure, space), figures))

    def _stored(self, figure: FigureRecord, space: Space) -> Embedding:
        embedding = read_embedding(self._blobs, figure, space.fingerprint)
        if not embedding or not embedding.values:
            raise FailedPrecondition(f"The figure {figure.figure.id} has no vector in the space {space.name}.")
        return embedding
