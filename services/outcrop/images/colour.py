"""8-bit grey, RGB or CMYK, with or without an ICC profile, to sRGB."""

from functools import lru_cache
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageCms

from outcrop.images.resize import Pixels

_MODES = {3: "RGB", 4: "CMYK"}


def to_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """H x W x 1, 3 or 4 pixels as H x W x 3. Grey profiles differ too little to matter, and are not applied."""
    channels = pixels.shape[2]
    if channels == 1:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), np.uint8)
    if profile and (transform := _transform(profile, _MODES[channels])):
        return _apply(transform, pixels)
    if channels == 4:
        light = ~pixels
        black = cv2.cvtColor(cv2.extractChannel(light, 3), cv2.COLOR_GRAY2RGB)
        return np.asarray(cv2.multiply(cv2.cvtColor(light, cv2.COLOR_RGBA2RGB), black, scale=1 / 255), np.uint8)
    return pixels


def _apply(transform: ImageCms.ImageCmsTransform, pixels: Pixels) -> Pixels:
    height, width, channels = pixels.shape
    image = Image.frombytes(_MODES[channels], (width, height), np.ascontiguousarray(pixels).data)
    return np.array(transform.apply(image))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, and for a broken one, which viewers ignore too."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,  # Without its cache it is thread-safe.
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        cube = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8)
        if cv2.absdiff(_apply(transform, cube), np.ascontiguousarray(cube)).max() <= 3:
            return None
    return transform
