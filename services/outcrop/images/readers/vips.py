"""libvips streams rows, so it reads PNG and GIF, and the JPEG and TIFF files too large or odd for the rest."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyvips

from outcrop.images.formats import Source
from outcrop.images.raster import Model, Need, Raster, Samples, band_rows

# The cache would keep files open, and answer for a file that has changed since.
pyvips.cache_set_max(0)

_TYPES = {
    "uchar": np.uint8,
    "char": np.int8,
    "ushort": np.uint16,
    "short": np.int16,
    "uint": np.uint32,
    "int": np.int32,
    "float": np.float32,
    "double": np.float64,
}


def open_png(source: Source, need: Need) -> Raster:
    return open_with("pngload", source, unlimited=True)


def open_gif(source: Source, need: Need) -> Raster:
    return open_with("gifload", source)


def open_with(loader: str, source: Source, **options: Any) -> Raster:
    """Open an image with the named loader, so that libvips never picks one by a file's name."""

    def load() -> pyvips.Image:
        stream = (
            pyvips.Source.new_from_memory(source)
            if isinstance(source, bytes)
            else pyvips.Source.new_from_file(os.fsencode(source))
        )
        image = pyvips.Operation.call(f"{loader}_source", stream, access="sequential", fail_on="truncated", **options)
        return image.colourspace("srgb") if image.interpretation in ("lab", "labq", "labs") else image

    image = load()
    fields = image.get_fields()
    model: Model = "cmyk" if image.interpretation == "cmyk" else "rgb" if image.bands >= 3 else "grey"
    return Raster(
        full_size=(image.width, image.height),
        size=(image.width, image.height),
        bands=_band_reader(image, load),
        model=model,
        alpha="straight" if image.bands == {"grey": 2, "rgb": 4, "cmyk": 5}[model] else None,
        profile=image.get("icc-profile-data") if "icc-profile-data" in fields else None,
        orientation=image.get("orientation") if "orientation" in fields else 1,
    )


def _band_reader(opened: pyvips.Image, load: Callable[[], pyvips.Image]) -> Callable[[], Iterator[Samples]]:
    unread = [opened]  # A stream can be read once.

    def bands() -> Iterator[Samples]:
        image = unread.pop() if unread else load()
        width, height, rows = image.width, image.height, band_rows(image.width)
        # A region is computed on the calling thread, without libvips' thread pool.
        region = pyvips.Region.new(image)
        for top in range(0, height, rows):
            data = region.fetch(0, top, width, min(rows, height - top))
            yield np.frombuffer(data, _TYPES[image.format]).reshape(-1, width, image.bands)

    return bands
