"""The features of an evaluation's images, in each space that it asks for."""

import functools
from collections.abc import Sequence

import numpy as np

from outcrop.classification.evaluation.results import FeatureSource
from outcrop.classification.learning.examples import Examples
from outcrop.errors import InvalidArgument
from outcrop.features import Features, scale_vectors
from outcrop.spaces import parse_space
from outcrop.v1.extraction_pb2 import Precision
from outcrop.v1.resources_pb2 import Image
from outcrop.vectors import Floats, merged

AUTO = "clip+dinov2"


class Sources:
    def __init__(self, features: Features, asked: Sequence[str], precision: Precision) -> None:
        """Each of `asked` is `auto`, or spaces joined by `+`."""
        self._features, self._precision = features, precision
        parts = {text: (AUTO if text == "auto" else text).split("+") for text in asked}
        if any(not name.strip() for own in parts.values() for name in own):
            raise InvalidArgument("A space is missing beside a `+`.")
        described = {name: features.space(name) for own in parts.values() for name in own}
        self._parts = {text: [described[name].name for name in own] for text, own in parts.items()}
        self.spaces = list({space.name: space for space in described.values()}.values())
        # Spaces share their scales' cached vectors, so the one with the most scales does the work of the others.
        self._in_order = sorted(self.spaces, key=lambda space: -len(parse_space(space.name).scales))
        self._of_image: dict[int, dict[str, Floats]] = {}
        self._vectors: dict[str, Floats] = {}

    def add(self, index: int, image: Image) -> None:
        """Threads may call this at once."""
        embed = functools.partial(self._features.of_image, image, bulk=True, cache=True, precision=self._precision)
        self._of_image[index] = {space.name: scale_vectors(embed(space)) for space in self._in_order}

    def keep(self, indices: list[int], examples: Examples) -> None:
        """Makes these images the rows, once all have been added."""
        for space in self.spaces:
            self._vectors[space.name] = np.array([self._of_image[index].pop(space.name) for index in indices])

    def fixed_vectors(self) -> Floats | None:
        """One vector for each row, from a space that needs no fitting."""
        return next(map(merged, self._vectors.values()), None)

    def source(self, asked: str) -> FeatureSource:
        return lambda training: {name: self._vectors[name] for name in self._parts[asked]}

    def searched(self, space: str, scales: Floats) -> Floats:
        return merged(scales)
