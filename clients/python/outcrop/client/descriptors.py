"""Grains, and the versions of the spaces that are fitted on a collection."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Self

from outcrop.client.base import pages
from outcrop.client.inputs import ImageInput, image_message
from outcrop.client.jobs import Job, JobCalls
from outcrop.client.results import Box
from outcrop.errors import InvalidArgument
from outcrop.v1 import descriptors_pb2 as pb
from outcrop.v1.descriptors_pb2_grpc import DescriptorServiceStub

FILE_FORMATS = {"png": "PNG", "tif": "TIFF", "tiff": "TIFF", "jpg": "JPEG", "jpeg": "JPEG"}


@dataclass(frozen=True)
class Grain:
    """Lengths are in the segmentation's `unit`, and places are fractions of the picture."""

    number: int
    x: float
    y: float
    box: Box
    area: float
    perimeter: float
    equivalent_diameter: float
    longest_diameter: float
    shortest_diameter: float
    max_feret_diameter: float
    min_feret_diameter: float
    circularity: float
    elongation: float
    orientation: float
    """Degrees anticlockwise from the x axis, from 0 up to 180."""


@dataclass(frozen=True)
class SizeClass:
    name: str
    least: float
    most: float
    count: int
    area_share: float


@dataclass(frozen=True)
class Segmentation:
    width: int
    height: int
    unit: str
    """`micrometre`, or `pixel` where the scale is not known."""
    micrometres_per_pixel: float | None
    count: int
    coverage: float
    mean_diameter: float
    d10: float
    d50: float
    d90: float
    size_classes: list[SizeClass]
    superpixels: int
    colours: int
    grains: list[Grain]
    label_image: bytes
    """A file in which each pixel holds its grain's number, or 0."""
    overlay: bytes


@dataclass(frozen=True)
class SpaceVersion:
    space: str
    version: int
    active: bool
    figures: int
    notes: list[str]
    create_time: datetime

    @classmethod
    def of(cls, found: pb.SpaceVersion) -> Self:
        space, created = found.space, found.create_time.ToDatetime(UTC)
        return cls(space.name, space.version, found.active, found.figures, list(found.notes), created)


class DescriptorCalls(JobCalls):
    @property
    def _descriptors(self) -> DescriptorServiceStub:
        return DescriptorServiceStub(self._channel)

    def segment(
        self,
        image: ImageInput | None = None,
        *,
        figure: str | None = None,
        space: str = "",
        micrometres_per_pixel: float | None = None,
        grains: bool = True,
        label_image: str | None = None,
        overlay: str | None = None,
    ) -> Segmentation:
        """The grains of an image or a stored figure. `label_image` and `overlay` ask for files: `png` or `tiff`."""
        if (image is None) == (figure is None):
            raise InvalidArgument("Give an image or a figure to segment, and not both.")
        request = pb.SegmentRequest(
            image=None if image is None else image_message(image),
            figure_id=figure,
            collection=self.collection,
            space=space,
            micrometres_per_pixel=micrometres_per_pixel,
            with_grains=grains,
            label_image=_file_format(label_image),
            overlay=_file_format(overlay),
        )
        first, *replies = self._descriptors.Segment(request)
        scale = first.summary.micrometres_per_pixel or None
        return _copied(
            Segmentation,
            first.summary,
            unit="micrometre" if scale else "pixel",
            micrometres_per_pixel=scale,
            size_classes=[_copied(SizeClass, own) for own in first.summary.size_classes],
            grains=[
                _copied(Grain, own, box=(own.box.x0, own.box.y0, own.box.x1, own.box.y1))
                for reply in replies
                for own in reply.grains.grains
            ],
            label_image=b"".join(reply.label_image_chunk for reply in replies),
            overlay=b"".join(reply.overlay_chunk for reply in replies),
        )

    def fit_space(self, space: str, *, seed: int = 0) -> Job:
        """Starts fitting a new version of one of the collection's spaces. See `wait_for_job`, then `settle`."""
        request = pb.FitSpaceRequest(collection=self.collection, space=space, seed=seed)
        return Job.of(self._descriptors.FitSpace(request).job)

    def space_versions(self) -> Iterator[SpaceVersion]:
        """Oldest first."""
        request = pb.ListSpaceVersionsRequest(collection=self.collection)
        return map(SpaceVersion.of, pages(self._descriptors.ListSpaceVersions, request, "versions"))

    def activate_space_version(self, version: int) -> SpaceVersion:
        """Starts re-indexing under it, from the stored raw features. See `settle`."""
        request = pb.ActivateSpaceVersionRequest(collection=self.collection, version=version)
        return SpaceVersion.of(self._descriptors.ActivateSpaceVersion(request).version)


def _copied(kind: Any, message: Any, **given: Any) -> Any:
    """A dataclass from the message's fields of the same names."""
    return kind(**{f.name: getattr(message, f.name) for f in fields(kind) if f.name not in given}, **given)


def _file_format(name: str | None) -> str:
    if name and name.lower() not in FILE_FORMATS:
        raise InvalidArgument(f"The format is {name!r}; it must be png, tiff or jpeg.")
    return f"FILE_FORMAT_{FILE_FORMATS[name.lower()] if name else 'UNSPECIFIED'}"
