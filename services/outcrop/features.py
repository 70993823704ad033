"""How the other services get a picture's or a text's features in any space."""

import time
from collections.abc import Iterable, Sequence

import numpy as np

from outcrop.fitted_features import FittedFeatures
from outcrop.fitted_spaces import is_fitted
from outcrop.internal.v1.describing_pb2 import Picture
from outcrop.serving.environment import Environment
from outcrop.spaces import WeightsChanged, parse_space
from outcrop.v1.extraction_pb2 import (
    PRECISION_UNSPECIFIED,
    EmbedImageRequest,
    EmbedTextsRequest,
    GetSpaceRequest,
    Precision,
)
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceStub
from outcrop.v1.resources_pb2 import Embedding, Image, Space
from outcrop.vectors import Floats, merged, unit

_CHECKED_SECONDS = 1


class Features:
    """Each call checks that the space still has the fingerprint that the caller knows it by."""

    def __init__(self, environment: Environment) -> None:
        self._extraction = ExtractionServiceStub(environment.channel("extraction"))
        self.fitted = FittedFeatures(environment)
        self._checked: dict[tuple[str, str], float] = {}

    def space(self, name: str) -> Space:
        """The space of that name as it is now. Its first use may take a minute."""
        if is_fitted(name):
            return self.fitted.space(name)
        return self._extraction.GetSpace(GetSpaceRequest(space=name)).space

    def check(self, space: Space) -> None:
        """A good answer holds for a moment: every vector comes with its fingerprint, and is checked again."""
        key = space.name, space.raw_fingerprint or space.fingerprint
        if time.monotonic() > self._checked.get(key, 0):
            _require_same(space, self.space(space.name))
            self._checked[key] = time.monotonic() + _CHECKED_SECONDS

    def of_image(
        self,
        image: Image,
        space: Space,
        *,
        windows: bool = False,
        bulk: bool = False,
        cache: bool = False,
        precision: Precision = PRECISION_UNSPECIFIED,
        timeout: float | None = None,
    ) -> Embedding:
        if space.raw_fingerprint:
            return self.fitted.of_picture(Picture(image=image), space, timeout=timeout)
        request = EmbedImageRequest(
            image=image, space=space.name, with_windows=windows, bulk=bulk, cache=cache, precision=precision
        )
        response = self._extraction.EmbedImage(request, timeout=timeout)
        _require_same(space, response.space)
        return response.embedding

    def of_fragment(self, image: Image, space: Space, timeout: float | None = None) -> Floats:
        """The vector to compare with windows: the fragment seen whole, at one scale."""
        self.check(space)
        request = EmbedImageRequest(image=image, space=f"{parse_space(space.name).model}@1")
        return search_vector(self._extraction.EmbedImage(request, timeout=timeout).embedding)

    def of_texts(
        self, texts: Sequence[str], space: Space, *, cache: bool = False, timeout: float | None = None
    ) -> Floats:
        """Texts x dimension, each of length 1."""
        request = EmbedTextsRequest(texts=texts, space=space.name, cache=cache)
        response = self._extraction.EmbedTexts(request, timeout=timeout)
        _require_same(space, response.space)
        return np.array([embedding.values for embedding in response.embeddings], np.float32)


def short_side(spaces: Iterable[Space]) -> int | None:
    """The short side at which a picture holds all that these spaces see of it. None is its full size.

    Fitted spaces ask for no more than the default one: the descriptors service reads their pictures itself.
    """
    sides = [parse_space("" if space.raw_fingerprint else space.name).short_side for space in spaces]
    return None if None in sides else max(filter(None, sides), default=None)


def scale_vectors(embedding: Embedding) -> Floats:
    """Scales x dimension."""
    return np.array(embedding.values, np.float32).reshape(-1, embedding.dimension)


def search_vector(embedding: Embedding) -> Floats:
    return scale_vectors(embedding).ravel() if embedding.euclidean else merged(scale_vectors(embedding))


def window_vectors(embedding: Embedding) -> Floats:
    """Windows x dimension, each of length 1."""
    dimension = embedding.window_dimension or embedding.dimension
    return unit(np.frombuffer(embedding.window_vectors, np.int8).reshape(-1, dimension).astype(np.float32))


def window_boxes(embedding: Embedding) -> Floats:
    return np.array(embedding.window_boxes, np.float32).reshape(-1, 4)


def _require_same(known: Space, present: Space) -> None:
    if (known.raw_fingerprint or known.fingerprint) != (present.raw_fingerprint or present.fingerprint):
        raise WeightsChanged(known.name)
