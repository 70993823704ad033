"""The spatial pyramid of Lazebnik, Schmid and Ponce (2006): the whole image, its quarters, their quarters."""

import numpy as np

from outcrop.images.resize import Pixels
from outcrop.vectors import Floats


def grid_places(rows: int, columns: int) -> Pixels:
    """The centres of a grid's cells, row by row, as x and y in 256ths of the image."""
    across, down = ((np.arange(count) + 0.5) * 256 / count for count in (columns, rows))
    return np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2).astype(np.uint8)


def pooling(places: Pixels, levels: int) -> Floats:
    """Cells x features: each feature's weight in each cell. The finest level counts half, the next a quarter."""
    parts = []
    for level in range(levels + 1):
        x, y = (places.astype(int) >> 8 - level).T
        weight = 0.5 ** (levels - max(level - 1, 0))
        parts.append((np.arange(4**level)[:, None] == (y << level) + x) * np.float32(weight))
    return np.concatenate(parts)
