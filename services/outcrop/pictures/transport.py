"""Pictures in messages."""

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import InvalidArgument
from outcrop.pictures import decoding
from outcrop.sandbox import Sandbox
from outcrop.v1.resources_pb2 import Box, Image, Pixels

Edges = tuple[float, float, float, float]
WHOLE: Edges = (0, 0, 1, 1)


def to_message(pixels: NDArray[np.uint8]) -> Pixels:
    return Pixels(width=pixels.shape[1], height=pixels.shape[0], rgb=pixels.tobytes())


def to_array(message: Pixels) -> NDArray[np.uint8]:
    rgb, width, height = message.rgb, message.width, message.height
    if min(width, height) < 1 or len(rgb) != width * height * 3:
        raise InvalidArgument(f"An image of {width} x {height} RGB pixels cannot have {len(rgb):,} bytes.")
    return np.frombuffer(rgb, np.uint8).reshape(height, width, 3)


def read_image(image: Image, sandbox: Sandbox, short_side: int | None, part: Edges = WHOLE) -> NDArray[np.uint8]:
    """A request's image, or a part of it, with at least `short_side` pixels a side if it has them."""
    if image.HasField("pixels"):
        return decoding.cut(to_array(image.pixels), part)
    if not image.HasField("file"):
        raise InvalidArgument("The request holds no image.")
    return sandbox.run(decoding.read_part, image.file, 0, short_side, part)


def box_message(edges: Edges) -> Box:
    return Box(x0=edges[0], y0=edges[1], x1=edges[2], y1=edges[3])


def checked_edges(box: Box) -> Edges:
    if not (0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1):
        raise InvalidArgument(
            f"The box {box.x0:g},{box.y0:g},{box.x1:g},{box.y1:g} is empty or lies outside the image. "
            "Give x0,y0,x1,y1 as fractions from 0 to 1, from the top left corner."
        )
    return box.x0, box.y0, box.x1, box.y1
