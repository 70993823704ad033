"""One segmentation, as the messages of the Segment call."""

import io
from collections.abc import Iterator

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray

from outcrop.descriptors.grains import report
from outcrop.descriptors.grains.measure import LENGTH_POWERS, MEASURES, measure
from outcrop.descriptors.grains.segment import segment
from outcrop.errors import InvalidArgument
from outcrop.fitted_spaces import Grains
from outcrop.images.resize import Pixels
from outcrop.pictures.stored import in_chunks
from outcrop.pictures.transport import box_message
from outcrop.v1 import descriptors_pb2 as pb

_BATCH = 10_000
_PNG_GRAINS = 65_535


def replies(
    pixels: Pixels, reduction: float, space: Grains, options: pb.SegmentRequest
) -> Iterator[pb.SegmentResponse]:
    found = segment(pixels, space)
    table, scale = measure(found.labels), options.micrometres_per_pixel
    count, length = len(table.measures), reduction * (scale or 1)
    if count > _PNG_GRAINS and options.label_image == pb.FILE_FORMAT_PNG:
        raise InvalidArgument(f"There are {count:,} grains, and a PNG holds {_PNG_GRAINS:,} labels. Ask for a TIFF.")
    diameters = table.column("equivalent_diameter") * length
    d10, d50, d90 = report.percentile_diameters(diameters)
    summary = pb.SegmentSummary(
        width=pixels.shape[1],
        height=pixels.shape[0],
        micrometres_per_pixel=scale or None,
        count=count,
        coverage=np.count_nonzero(found.labels) / found.labels.size,
        mean_diameter=diameters.sum(dtype=float) / max(count, 1),
        d10=d10,
        d50=d50,
        d90=d90,
        size_classes=[vars(own) for own in report.size_classes(diameters, physical=bool(scale))],
        superpixels=found.superpixels,
        colours=found.colours,
    )
    yield pb.SegmentResponse(summary=summary)

    for start in range(0, count * options.with_grains, _BATCH):
        rows = slice(start, start + _BATCH)
        columns = table.centres[rows], table.boxes[rows], table.measures[rows] * length**LENGTH_POWERS
        grains = [
            pb.Grain(number=number, x=x, y=y, box=box_message(box), **dict(zip(MEASURES, measures, strict=True)))
            for number, ((x, y), box, measures) in enumerate(
                zip(*(c.tolist() for c in columns), strict=True), start + 1
            )
        ]
        yield pb.SegmentResponse(grains=pb.GrainBatch(grains=grains))
    if options.label_image:
        labels = found.labels.astype(np.uint16 if count <= _PNG_GRAINS else np.uint32)
        yield from (pb.SegmentResponse(label_image_chunk=c) for c in in_chunks(_file(labels, options.label_image)))
    if options.overlay:
        picture = report.overlay(pixels, found.labels)
        yield from (pb.SegmentResponse(overlay_chunk=c) for c in in_chunks(_file(picture, options.overlay)))


def _file(image: NDArray, kind: int) -> bytes:
    if kind == pb.FILE_FORMAT_JPEG:
        return bytes(imagecodecs.jpeg8_encode(image, 92, subsampling="444"))
    if kind == pb.FILE_FORMAT_TIFF:
        file = io.BytesIO()
        tifffile.imwrite(file, image, photometric="rgb" if image.ndim == 3 else "minisblack", compression="zlib")
        return file.getvalue()
    return bytes(imagecodecs.png_encode(image, level=2))
