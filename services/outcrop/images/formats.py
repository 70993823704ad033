"""Tell an image's format from its first bytes, because file names lie."""

import re
from enum import StrEnum
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

Source = Path | bytes
"""A file, or its content."""

HEAD_BYTES = 2048
"""As much of a file as is needed to tell its format."""


class Format(StrEnum):
    """The image formats that are read, as people name them."""

    JPEG = "JPEG"
    PNG = "PNG"
    TIFF = "TIFF"
    WEBP = "WebP"
    AVIF = "AVIF"
    HEIC = "HEIC"
    JPEG2000 = "JPEG 2000"
    BMP = "BMP"
    GIF = "GIF"


_SIGNATURES = {
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.WEBP: rb"RIFF.{4}WEBP",
    # An AVIF file may lead with HEIF's generic brand, and name its own among the compatible ones.
    Format.AVIF: rb".{4}ftyp(.{4}){0,6}avi[fs]",
    Format.HEIC: rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    Format.JPEG2000: rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    # Text can begin with "BM" too, so the size of the header must be one that exists.
    Format.BMP: rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    Format.GIF: rb"GIF8[79]a",
}
_PATTERNS = {name: re.compile(signature, re.DOTALL) for name, signature in _SIGNATURES.items()}


def identify(head: bytes) -> Format | None:
    """The format of the image file that begins with `head`, or None if it is none that is read."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.match(head)), None)


def open_source(source: Source) -> BinaryIO:
    return BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def read_head(source: Source) -> bytes:
    with open_source(source) as file:
        return file.read(HEAD_BYTES)
