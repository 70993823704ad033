"""Stored samples of any depth to opaque 8-bit ones, as a viewer shows them on white."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.images.raster import COLOUR_CHANNELS, Raster, Samples
from outcrop.images.resize import Pixels

_SAMPLED_PIXELS = 250_000
_KEPT_PIXELS = 16_000_000
"""A deep image is read twice, for its range and for its picture, unless it is small enough to keep."""
_USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_USUAL_NODATA = (-9999, -32767, -32768, -99999, -999999, -(2**31))
"""What elevation and survey grids mark their holes with, often without saying so."""


@dataclass(frozen=True)
class _Levels:
    black: float
    white: float
    nodata: float | None


def opaque_bands(raster: Raster) -> Iterator[Pixels]:
    """The raster's bands with its colour channels alone, 8 bits each. Transparency and missing data are white."""
    channels = COLOUR_CHANNELS[raster.model]
    bands = raster.bands()
    band = next(bands, None)
    levels = None
    if band is not None and band.dtype != np.uint8:
        if raster.size[0] * raster.size[1] <= _KEPT_PIXELS:
            kept = [band, *bands]
            levels, bands = _find_levels(kept, raster), iter(kept[1:])
        else:
            levels = _find_levels(raster.bands(), raster)
    elif raster.bits and raster.bits < 8:
        levels = _Levels(0, 2**raster.bits - 1, raster.nodata)
    while band is not None:
        yield _opaque(band, channels, raster, levels)
        band = next(bands, None)


def _opaque(band: Samples, channels: int, raster: Raster, levels: _Levels | None) -> Pixels:
    colour: Samples
    if levels is None and raster.alpha == "straight" and raster.model == "rgb" and band.shape[2] == 4:
        colour = np.asarray(cv2.cvtColor(band, cv2.COLOR_RGBA2RGB), np.uint8)  # Far faster than copying the slice.
    else:
        colour = band[..., :channels]
    missing = _missing(colour, levels.nodata if levels else raster.nodata)
    if levels:
        colour = _to_bytes(colour, levels.black, levels.white)
    if raster.inverted:
        colour = ~colour
    paper = 0 if raster.model == "cmyk" else 255
    if raster.alpha:
        colour = _flatten(colour, _alpha(band[..., channels], raster.bits), paper, raster.alpha == "premultiplied")
    if missing is not None:
        colour = np.where(missing[..., None], np.uint8(paper), colour)
    return colour


def _missing(colour: Samples, nodata: float | None) -> NDArray[np.bool_] | None:
    missing = None
    if nodata is not None:
        with np.errstate(over="ignore"):
            missing = (colour == nodata).all(axis=2)
    if colour.dtype.kind == "f":
        # The largest floats are markers too, and the tag that declares them is often rounded.
        unknown = ~(np.abs(colour) < np.float32(1e30)).all(axis=2)
        missing = unknown if missing is None else missing | unknown
    return missing


def _find_levels(bands: Iterable[Samples], raster: Raster) -> _Levels:
    """The values shown as black and white: the usual ones where the picture fills them, else its own extremes."""
    channels = COLOUR_CHANNELS[raster.model]
    step = max(1, raster.size[0] * raster.size[1] // _SAMPLED_PIXELS) | 1
    while np.gcd(step, raster.size[0]) > 1:  # Or the same few columns would be all that is seen.
        step += 2
    sample = np.concatenate([band.reshape(-1, 1, band.shape[2])[::step].copy() for band in bands])
    if raster.alpha:
        sample = sample[sample[:, 0, channels] > 0]
    sample = sample[..., :channels]
    nodata = raster.nodata
    if nodata is None and sample.size and float(np.fmin.reduce(sample, axis=None)) in _USUAL_NODATA:
        nodata = float(np.fmin.reduce(sample, axis=None))
    missing = _missing(sample, nodata)
    values = (sample if missing is None else sample[~missing[:, 0]]).astype(np.float64)
    if not values.size:
        return _Levels(0, 1, nodata)
    low, high = np.percentile(values, [0.1, 99.9])  # A few hot pixels must not darken the rest.
    if low == high:
        low, high = values.min(), values.max()
    declared = 2**raster.bits - 1 if raster.bits else None
    white = declared or next((white for white in _USUAL_WHITES if high <= white), None)
    if low >= 0 and white and (high - low >= white / 4 or high == low):
        return _Levels(0, white, nodata)
    return _Levels(float(low), float(high) if high > low else float(low) + 1, nodata)


def _to_bytes(samples: Samples, black: float, white: float) -> Pixels:
    # Single precision would lose the small differences between large 32- and 64-bit values.
    with np.errstate(over="ignore", invalid="ignore"):
        scaled: Samples = samples.astype(
            np.float32 if samples.itemsize <= 2 or samples.dtype == np.float32 else np.float64
        )
        scaled -= black
        scaled *= 255 / (white - black)
        scaled += 0.5
        return np.clip(scaled, 0, 255, out=scaled).astype(np.uint8)


def _alpha(alpha: Samples, bits: int | None) -> Pixels:
    if alpha.dtype == np.uint8 and not bits:
        return np.ascontiguousarray(alpha)
    opaque = 1 if alpha.dtype.kind == "f" else 2**bits - 1 if bits else np.iinfo(alpha.dtype).max
    # GIS software writes an alpha of 0 and 255 whatever the type of the other bands.
    return _to_bytes(alpha, 0, 255 if alpha.max() == 255 else opaque)


def _flatten(colour: Pixels, alpha: Pixels, paper: int, premultiplied: bool) -> Pixels:
    if alpha.min() == 255:
        return colour
    cover: Samples = cv2.merge([alpha] * colour.shape[2])
    shown: Samples = np.ascontiguousarray(colour).reshape(cover.shape)
    if not premultiplied:
        shown = cv2.multiply(shown, cover, scale=1 / 255)
    if paper:
        shown = cv2.add(shown, ~cover)
    return shown.reshape(colour.shape)
