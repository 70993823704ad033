"""The inputs on which a graph is compared with PyTorch: at export, and at each start."""

import numpy as np
from numpy.typing import NDArray
from skimage import data

from outcrop.images.resize import resize

PROBE_TEXT = "Figure 3. Geological map of the São Francisco basin, with well 7-BR-12"


def probe_windows(window: int) -> NDArray[np.uint8]:
    """A photo, a micrograph, a line drawing and noise: the last two drive reduced precision the hardest."""
    drawing = np.full((window, window, 3), 255, np.uint8)
    drawing[20::48] = drawing[:, 20::48] = 0
    drawing[np.arange(window), np.arange(window)] = (200, 0, 0)
    noise = np.random.default_rng(0).integers(0, 256, drawing.shape, dtype=np.uint8)
    pictures = [
        resize(picture[:400, :400].copy(), window, window) for picture in (data.coffee(), data.immunohistochemistry())
    ]
    return np.stack([*pictures, drawing, noise])
