"""How the other services use the spaces that are fitted: describe, fit, encode."""

import itertools
import os
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import FailedPrecondition, Unavailable
from outcrop.fitted_spaces import parse_fitted_space
from outcrop.internal.v1 import describing_pb2 as pb
from outcrop.internal.v1.describing_pb2_grpc import DescribingServiceStub
from outcrop.magnification import image_scale, scale_of
from outcrop.serving.environment import Environment
from outcrop.spaces import WeightsChanged
from outcrop.v1.resources_pb2 import Box, Embedding, Image, Point, Space
from outcrop.vectors import Floats

_REMEMBERED_BYTES = 1 << 30


class FittedFeatures:
    def __init__(self, environment: Environment) -> None:
        self.stub = DescribingServiceStub(environment.channel("descriptors"))

    def space(self, name: str) -> Space:
        """The space before it is fitted."""
        return self.stub.GetSpace(pb.GetSpaceRequest(space=name)).space

    def describe(self, request: pb.DescribeRequest, space: Space, timeout: float | None = None) -> pb.Sample:
        scale = picture_scale(request.picture)
        request.space = space.name
        response = self.stub.Describe(request, timeout=timeout)
        if response.raw_fingerprint != space.raw_fingerprint:
            raise WeightsChanged(space.name)
        return pb.Sample(raw=response.raw, micrometres_per_pixel=scale)

    def fit(
        self, space: Space, samples: Iterable[pb.Sample], seed: int, report: Callable[[float, str], None]
    ) -> pb.FitResponse:
        """`report` is told of progress, and may raise."""
        start = pb.FitRequest(space=space.name, seed=seed)
        for response in self.stub.Fit(itertools.chain([start], (pb.FitRequest(sample=one) for one in samples))):
            if response.version:
                return response
            report(response.progress, response.step)
        raise Unavailable("The descriptors service stopped while it was fitting.")

    def encode(
        self, version: Space | bytes, samples: Iterable[pb.Sample], timeout: float | None = None
    ) -> Iterator[Embedding]:
        """Under a collection's space, or under a version that is not stored."""
        start = (
            pb.EncodeRequest(version=version)
            if isinstance(version, bytes)
            else pb.EncodeRequest(version_key=require_fitted(version).version_key)
        )
        requests = itertools.chain([start], (pb.EncodeRequest(sample=sample) for sample in samples))
        return (response.embedding for response in self.stub.Encode(requests, timeout=timeout))

    def of_picture(
        self,
        picture: pb.Picture,
        space: Space,
        *,
        part: Box | None = None,
        grain: Point | None = None,
        timeout: float | None = None,
    ) -> Embedding:
        request = pb.DescribeRequest(picture=picture, part=part, grain=grain)
        [embedding] = self.encode(space, [self.describe(request, require_fitted(space), timeout)], timeout)
        return embedding


class FittedImages:
    """The raw features of an evaluation's images, in a nameless file in `folder`, and their vectors for any fold."""

    def __init__(self, features: FittedFeatures, space: Space, folder: Path) -> None:
        self._features = features
        self._space = space
        folder.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._writing = threading.Lock()
        self._spans: dict[int, tuple[int, int]] = {}
        self._remembered: dict[bytes, Floats] = {}

    def add(self, index: int, image: Image) -> None:
        """Threads may call this at once."""
        request = pb.DescribeRequest(picture=pb.Picture(image=image), bulk=True, cache=True)
        data = self._features.describe(request, self._space).SerializeToString()
        with self._writing:
            self._spans[index] = len(data), self._file.tell()
            self._file.write(data)
            self._file.flush()

    def vectors(
        self, indices: Sequence[int], training: NDArray, labels: Sequence[str], checkpoint: Callable[[], None]
    ) -> Floats:
        """Rows x 1 x dimension, under a version that has seen only the images and labels of the `training` rows."""
        if (known := self._remembered.get(training.tobytes())) is not None:
            return known
        rows = training[chosen_for_fitting(self._space, [labels[row] for row in training])]
        samples = (self._sample(indices[row], labels[row]) for row in rows)
        version = self._features.fit(self._space, samples, 0, lambda progress, step: checkpoint()).version
        vectors = np.empty((len(indices), 1, self._space.dimension), np.float32)
        for vector, embedding in zip(vectors, self._features.encode(version, map(self._sample, indices)), strict=True):
            checkpoint()
            vector[0] = embedding.values
        if (len(self._remembered) + 1) * vectors.nbytes <= _REMEMBERED_BYTES:
            self._remembered[training.tobytes()] = vectors
        return vectors

    def close(self) -> None:
        self._file.close()

    def _sample(self, index: int, label: str = "") -> pb.Sample:
        sample = pb.Sample.FromString(os.pread(self._file.fileno(), *self._spans[index]))
        sample.label = label
        return sample


def chosen_for_fitting(space: Space, labels: Sequence[str]) -> list[int]:
    """The rows to fit on, in order. Where labels count, each class gives in turn, and the unlabelled come last."""
    options = parse_fitted_space(space.name)
    rows = np.random.default_rng(0).permutation(len(labels)).tolist()
    if options.uses_labels:
        seen: Counter[str] = Counter()
        turns = {}
        for row in rows:
            seen[labels[row]] += 1
            turns[row] = not labels[row], seen[labels[row]]
        rows.sort(key=turns.__getitem__)
    return sorted(rows[: options.most_images])


def picture_scale(picture: pb.Picture) -> float:
    return image_scale(picture.image) or scale_of(picture.document.document.metadata)


def wanted_figures(space: Space) -> str:
    only = parse_fitted_space(space.name).only
    return "some figures" if only == "all" else f"figures of the kind {only!r} (`outcrop kinds` lists the kinds)"


def require_fitted(space: Space) -> Space:
    if not space.version:
        raise FailedPrecondition(
            f"The space {space.name} is fitted on a collection's own figures, and this one has no version of it yet. "
            f"Add {wanted_figures(space)}, then run `outcrop fit {space.name}`."
        )
    return space
