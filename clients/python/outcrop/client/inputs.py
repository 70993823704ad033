"""Files and pictures as callers hold them."""

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from outcrop.errors import Cause, InvalidArgument, UnreadableFile
from outcrop.v1.resources_pb2 import Image, Pixels

FileInput = str | os.PathLike[str] | bytes | BinaryIO
ImageInput = Any
"""A FileInput, a PIL image, or a uint8 array of height x width, or height x width x RGB."""

MAX_IMAGE_BYTES = 250_000_000
_CHUNK_BYTES = 1 << 20


def path_id(path: str | os.PathLike[str]) -> str:
    """A file's id as a document: its absolute, normalised path. Bytes that are not UTF-8 are spelled out."""
    return os.fsencode(os.path.abspath(path)).decode(errors="backslashreplace")  # noqa: PTH100


@contextlib.contextmanager
def opened(file: FileInput) -> Iterator[BinaryIO]:
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as stream:
            yield stream
    else:
        yield io.BytesIO(file) if isinstance(file, bytes | bytearray | memoryview) else file


def chunks(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.read(_CHUNK_BYTES), b"")


def image_message(image: ImageInput) -> Image:
    if hasattr(image, "getbands"):  # as a file, so that transparency, depth and orientation are read as in any other
        image.save(buffer := io.BytesIO(), "TIFF", exif={274: image.getexif().get(274, 1)})
        image = buffer.getvalue()
    elif hasattr(image, "__array_interface__"):
        if str(image.dtype) != "uint8" or not (image.ndim == 2 or image.shape[2:] == (3,)):
            raise InvalidArgument(f"An array must be uint8, grey or RGB, and not {image.dtype} of shape {image.shape}.")
        rgb = image if image.ndim == 3 else image.repeat(3, axis=1)
        return Image(pixels=Pixels(width=image.shape[1], height=image.shape[0], rgb=rgb.tobytes()))
    with opened(image) as stream:
        data = b"".join(
            chunk for chunk, _ in zip(chunks(stream), range(MAX_IMAGE_BYTES // _CHUNK_BYTES + 1), strict=False)
        )
    if len(data) > MAX_IMAGE_BYTES:
        raise UnreadableFile(Cause.OVER_LIMIT, "it is over 250 MB, the limit for a query; add it, and use its figure")
    return Image(file=data)
