"""Where the windows of one scale lie (Todescato et al., 2023, algorithm 1)."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import InvalidArgument
from outcrop.spaces import Space

MAX_COVERING_WINDOWS = 512
"""For one scale. A longer strip is covered, end to end, at a lower magnification."""
MAX_STRIDED_WINDOWS = 200_000
MAX_WHOLE_PIXELS = 2_000_000
_SQUEEZE = 1.04  # a side this little over a whole number of windows is squeezed to fit, which saves a row of them


@dataclass(frozen=True)
class Tiling:
    """The size to which the image is scaled, and the windows cut from that."""

    width: int
    height: int
    windows: NDArray[np.int64]
    """Windows x (x0, y0, x1, y1), in pixels."""

    @property
    def boxes(self) -> NDArray[np.float32]:
        """The windows as fractions of the image."""
        return (self.windows / [self.width, self.height, self.width, self.height]).astype(np.float32)


def tile(width: int, height: int, space: Space, scale: float, window: int) -> Tiling:
    """Plans the windows, of `window` pixels a side, for an image of `width` x `height`."""
    if space.layout == "whole":
        return _whole(width, height, window)
    aspect = max(width, height) / min(width, height)
    scale = min(scale, max(1, math.floor(math.sqrt(MAX_COVERING_WINDOWS / aspect))))
    short = round(scale * window)
    long = min(short * max(width, height) // min(width, height), MAX_COVERING_WINDOWS // math.ceil(scale) * window)
    width, height = (long, short) if width > height else (short, long)

    if space.layout == "centre":
        corners = [(round((height - window) / 2), round((width - window) / 2))]
    elif space.stride is None:
        (width, xs), (height, ys) = _cover(width, window), _cover(height, window)
        corners = list(product(ys, xs))
    else:
        step = max(1, int(space.stride * window))
        rows, columns = range(0, height - window + 1, step), range(0, width - window + 1, step)
        grids = [(rows, columns)]
        if space.layout == "cross":
            grids = [(range(0, rows.stop, window), columns), (rows, range(0, columns.stop, window))]
        if (count := sum(len(down) * len(across) for down, across in grids)) > MAX_STRIDED_WINDOWS:
            raise InvalidArgument(
                f"A stride of {space.stride:g} cuts this image into {count:,} windows at scale {scale:g}; "
                f"the limit is {MAX_STRIDED_WINDOWS:,}. Use a larger stride."
            )
        corners = sorted({corner for grid in grids for corner in product(*grid)})
    return Tiling(width, height, np.array([(x, y, x + window, y + window) for y, x in corners]))


def _cover(length: int, window: int) -> tuple[int, list[int]]:
    whole = length // window
    if length - whole * window <= (_SQUEEZE - 1) * window:
        length = whole * window
    return length, np.linspace(0, length - window, math.ceil(length / window)).round().astype(int).tolist()


def _whole(width: int, height: int, window: int) -> Tiling:
    zoom = min(max(1, window / min(width, height)), math.sqrt(MAX_WHOLE_PIXELS / (width * height)))
    least = window // 4  # below this, a convolutional network's last map is empty
    width, height = (min(max(least, round(side * zoom)), MAX_WHOLE_PIXELS // least) for side in (width, height))
    return Tiling(width, height, np.array([(0, 0, width, height)]))
