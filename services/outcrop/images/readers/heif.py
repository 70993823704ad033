"""HEIC, through libheif, which applies the file's rotation and mirroring itself."""

import numpy as np
import pi_heif

from outcrop.images.formats import Source
from outcrop.images.raster import Need, Raster, split

pi_heif.options.DECODE_THREADS = 1  # Files are read in parallel already.


def open_heic(source: Source, need: Need) -> Raster:
    image = pi_heif.open_heif(source, convert_hdr_to_8bit=True)
    return Raster(
        image.size,
        image.size,
        lambda: split(np.asarray(image)),
        "rgb" if image.mode.startswith("RGB") else "grey",
        alpha=("premultiplied" if image.premultiplied_alpha else "straight") if image.has_alpha else None,
        profile=image.info.get("icc_profile"),
    )
