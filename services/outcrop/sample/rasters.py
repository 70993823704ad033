"""Invented geology as pixels. The same seed gives the same picture."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Pixels = NDArray[np.uint8]

UNITS = {
    "Alluvium": (250, 240, 170),
    "Sandstone": (240, 190, 90),
    "Limestone": (130, 190, 225),
    "Shale": (135, 175, 120),
    "Basalt": (165, 120, 190),
    "Granite": (235, 130, 130),
}
_COLOURS = np.array(list(UNITS.values()), np.uint8)


def geological_map(seed: int = 0, width: int = 900, height: int = 680) -> Pixels:
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    relief = _smooth(random, (height, width), 40)
    fault = x > width * 0.35 + y * 0.45 + 12 * _smooth(random, (height, width), 90)
    age = _smooth(random, (height, width), 120) + 0.25 * relief + 0.7 * fault + 2 * y / height
    units = np.digitize(age, np.quantile(age, np.linspace(0, 1, len(UNITS) + 1)[1:-1]))
    pixels = _COLOURS[units]
    contours = _edges(np.floor(relief * 1.6))
    pixels[contours] = pixels[contours] * 0.8
    pixels[_edges(units)] = 50
    pixels[ndimage.binary_dilation(_edges(np.sign(_smooth(random, (height, width), 150))))] = (40, 110, 220)
    pixels[ndimage.binary_dilation(_edges(fault), iterations=2)] = 0
    return pixels


def cross_section(seed: int = 0, width: int = 1000, height: int = 420) -> Pixels:
    random = np.random.default_rng(seed)
    depth, blocks = _faulted_depth(random, width, height)
    units = np.clip((depth + 20) // (height / 6), 0, len(UNITS) - 1).astype(int)
    sky = np.arange(height)[:, None] < 50 + 14 * _smooth(random, (1, width), 60)
    pixels = _COLOURS[units]
    pixels[_edges(units) | ndimage.binary_dilation(_edges(blocks))] = 30
    pixels[sky] = 255
    pixels[_edges(sky)] = 0
    return pixels


def seismic_section(seed: int = 0, width: int = 1000, height: int = 560) -> Pixels:
    random = np.random.default_rng(seed)
    depth, _ = _faulted_depth(random, width, height)
    trace = -ndimage.gaussian_filter1d(random.standard_normal(3 * height) ** 3, 2.5, order=2)
    amplitude = np.interp(depth + height, np.arange(3 * height), trace / trace.std())
    amplitude *= 1 + 0.3 * _smooth(random, (height, width), 25)
    noise = ndimage.gaussian_filter(random.standard_normal((height, width)), (1.5, 5))
    value = np.tanh(0.8 * amplitude + 0.4 * noise / noise.std())
    red, blue = np.clip(value, 0, 1), np.clip(-value, 0, 1)
    return (255 * np.stack([1 - blue, 1 - red - 0.9 * blue, 1 - red - 0.4 * blue], axis=-1)).astype(np.uint8)


def thin_section(seed: int = 0, width: int = 800, height: int = 600, grains: int = 260) -> Pixels:
    """Interlocking grains between crossed polars: mostly grey, some twinned, a few brightly coloured."""
    random = np.random.default_rng(seed)
    empty = np.ones((height, width), bool)
    empty[random.integers(height, size=grains), random.integers(width, size=grains)] = False
    rows, columns = ndimage.distance_transform_edt(empty, return_distances=False, return_indices=True)
    y, x = np.mgrid[:height, :width]
    wobble = [y + 4 * _smooth(random, (height, width), 8), x + 4 * _smooth(random, (height, width), 8)]
    grain = ndimage.map_coordinates((rows * 7919 + columns) % 997, wobble, order=0, mode="nearest")
    colours = random.uniform(25, 235, (997, 1)) * np.where(
        random.random((997, 1)) < 0.2, random.uniform(0.3, 1.1, (997, 3)), 1
    )
    angle = random.uniform(0, np.pi, 997)[grain]
    twins = (random.random(997) < 0.25)[grain] & (np.sin((x * np.cos(angle) + y * np.sin(angle)) / 1.6) > 0)
    shade = np.where(twins | _edges(grain), 0.45, 1) * (1 + 0.07 * _smooth(random, (height, width), 2))
    return ndimage.gaussian_filter(colours[grain] * shade[..., None], (0.7, 0.7, 0)).clip(0, 255).astype(np.uint8)


def _faulted_depth(random: np.random.Generator, width: int, height: int) -> tuple[NDArray, NDArray]:
    """Each pixel's depth before folding and faulting, and the fault block that it lies in."""
    y, x = np.mgrid[:height, :width]
    blocks = sum((x > width * place + y * 0.4).astype(int) for place in np.sort(random.uniform(0.1, 0.75, 3)))
    return y - 22 * _smooth(random, (1, width), 110) * (0.5 + y / height) - 24 * blocks + 30, np.asarray(blocks)


def _smooth(random: np.random.Generator, shape: tuple[int, int], sigma: float) -> NDArray:
    """Noise of mean 0 and deviation 1, with features of about `sigma` pixels."""
    field = np.fft.irfft2(ndimage.fourier_gaussian(np.fft.rfft2(random.standard_normal(shape)), sigma, shape[1]), shape)
    return (field - field.mean()) / field.std()


def _edges(labels: NDArray) -> NDArray[np.bool_]:
    return ndimage.maximum_filter(labels, 2) != ndimage.minimum_filter(labels, 2)
