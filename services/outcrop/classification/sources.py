"""The features of an evaluation's images, in each space that it asks for."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from outcrop.classification.evaluation.results import FeatureSource
from outcrop.classification.learning.arrays import Indices
from outcrop.classification.learning.examples import Examples
from outcrop.errors import InvalidArgument
from outcrop.features import Features, scale_vectors
from outcrop.fitted_features import FittedImages
from outcrop.fitted_spaces import is_fitted
from outcrop.serving.streaming import Checkpoint
from outcrop.spaces import parse_space
from outcrop.v1.extraction_pb2 import Precision
from outcrop.v1.resources_pb2 import Image
from outcrop.vectors import Floats, merged

AUTO = "clip+dinov2"


class Sources:
    def __init__(self, features: Features, asked: Sequence[str], precision: Precision, scratch: Path) -> None:
        """Each of `asked` is `auto`, or spaces joined by `+`."""
        self._features, self._precision = features, precision
        parts = {text: (AUTO if text == "auto" else text).split("+") for text in asked}
        if any(not name.strip() for own in parts.values() for name in own):
            raise InvalidArgument("A space is missing beside a `+`.")
        described = {name: features.space(name) for own in parts.values() for name in own}
        self._parts = {text: [described[name].name for name in own] for text, own in parts.items()}
        self.spaces = list({space.name: space for space in described.values()}.values())
        self._fitted = {s.name: FittedImages(features.fitted, s, scratch) for s in self.spaces if is_fitted(s.name)}
        self._fixed = [space for space in self.spaces if space.name not in self._fitted]
        # Spaces share their scales' cached vectors, so the one with the most scales does the work of the others.
        self._fixed.sort(key=lambda space: -len(parse_space(space.name).scales))
        self._of_image: dict[int, dict[str, Floats]] = {}
        self._vectors: dict[str, Floats] = {}
        self._indices: list[int] = []

    def add(self, index: int, image: Image) -> None:
        """Threads may call this at once."""
        embed = functools.partial(self._features.of_image, image, bulk=True, cache=True, precision=self._precision)
        self._of_image[index] = {space.name: scale_vectors(embed(space)) for space in self._fixed}
        for images in self._fitted.values():
            images.add(index, image)

    def keep(self, indices: list[int]) -> None:
        """Makes these images the rows, once all have been added."""
        self._indices = indices
        for space in self._fixed:
            self._vectors[space.name] = np.array([self._of_image[index].pop(space.name) for index in indices])

    def fixed_vectors(self) -> Floats | None:
        """One vector for each row, from a space that needs no fitting."""
        return next(map(merged, self._vectors.values()), None)

    def source(self, asked: str, examples: Examples, checkpoint: Checkpoint) -> FeatureSource:
        labels = [examples.classes[index] for index in examples.targets.argmax(axis=1)]

        def vectors(space: str, training: Indices) -> Floats:
            if space in self._vectors:
                return self._vectors[space]
            return self._fitted[space].vectors(self._indices, training, labels, checkpoint)

        return lambda training: {space: vectors(space, training) for space in self._parts[asked]}

    def close(self) -> None:
        for images in self._fitted.values():
            images.close()
