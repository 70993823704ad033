"""TIFF: its pages, their overviews, and their strips or tiles, one row of them at a time."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import BinaryIO

import cv2
import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF, TiffFile, TiffPage, TiffPages

from outcrop.documents import limits
from outcrop.errors import Cause, UnreadableFile
from outcrop.images.formats import Source
from outcrop.images.raster import COLOUR_CHANNELS, Model, Need, Raster, Samples, band_rows, split

# It logs every oddity of a file that it reads all the same. What matters is raised.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_MAX_STRIP_BYTES = 64 << 20
"""A larger strip is streamed by libvips, not decoded whole."""
_PLAIN = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED)
_STREAMED = {COMPRESSION[name] for name in ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "JPEG")}
_STREAMED |= {COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)


@dataclass(frozen=True)
class _Level:
    """One image directory, and the options with which libvips finds it."""

    page: TiffPage
    address: dict[str, int]


@dataclass
class Page:
    """A page as people count them: its image, and any smaller copies of it."""

    image: _Level
    overviews: list[_Level] = field(default_factory=list)


def list_pages(file: BinaryIO) -> tuple[list[Page], bool]:
    """The pages of a TIFF, without overviews, thumbnails and masks, and whether the list is complete."""
    # Microscopy flavours are switched off: they would open other files that this one names.
    tiff = TiffFile(file, name="image.tif", is_ome=False, is_lsm=False, is_ndpi=False, is_scanimage=False)
    pages: list[Page] = []
    reduced: list[_Level] = []
    for index, directory in enumerate(islice(tiff.pages, 16 * limits.MAX_PAGES)):
        level = _Level(directory.aspage(), {"page": index})
        if level.page.is_mask:
            continue
        if level.page.is_reduced:
            (pages[-1].overviews if pages else reduced).append(level)
        else:
            pages.append(Page(level))
    limits.check(len(pages), limits.MAX_PAGES, "pages")
    if not pages and not reduced:
        raise ValueError("it is cut short before its first page")
    # The library stops in silence at a link that leads past the end of the file.
    file.seek(tiff.pages.next_page_offset or 0)
    complete = not any(file.read(tiff.tiff.offsetsize))
    return pages or [Page(reduced[0])], complete


def open_page(source: Source, page: Page, need: Need) -> Raster:
    full = page.image.page
    level = _smallest_level(page, need.size(full.imagewidth, full.imagelength))
    stored = level.page
    ends = [offset + count for offset, count in zip(stored.dataoffsets, stored.databytecounts, strict=False)]
    if not ends or max(ends) > stored.parent.filehandle.size:
        raise ValueError("it is cut short")
    if _needs_libtiff(stored):
        from outcrop.images.readers.vips import open_with

        raster = open_with("tiffload", source, unlimited=True, **level.address)
        if stored.photometric in _PLAIN and stored.photometric != PHOTOMETRIC.PALETTE:
            raster.alpha = raster.alpha if set(stored.extrasamples) & set(_ALPHAS) else None
    else:
        raster = _open_segments(stored)
    return replace(
        raster,
        full_size=_square_size(full),
        nodata=_nodata(full) if full.photometric != PHOTOMETRIC.PALETTE else None,
        profile=full.iccprofile,
        orientation=int(full.tags.valueof("Orientation", 1)),
    )


def _smallest_level(page: Page, size: tuple[int, int]) -> _Level:
    full = page.image.page
    levels = list(page.overviews)
    if full.subifds:
        children = enumerate(TiffPages(full))
        levels += [_Level(child.aspage(), page.image.address | {"subifd": index}) for index, child in children]

    def serves(small: TiffPage) -> bool:
        # A slide scanner marks its photograph of the label as reduced too, but that has another shape.
        same_shape = abs(small.imagewidth * full.imagelength / full.imagewidth - small.imagelength) <= 2
        large_enough = small.imagewidth >= size[0] and small.imagelength >= size[1]
        return same_shape and large_enough and not small.is_mask and small.samplesperpixel == full.samplesperpixel

    return min([page.image, *(level for level in levels if serves(level.page))], key=lambda x: x.page.imagewidth)


def _needs_libtiff(page: TiffPage) -> bool:
    if page.compression == COMPRESSION.OJPEG:
        return True
    if page.compression not in TIFF.DECOMPRESSORS:
        name = getattr(page.compression, "name", page.compression)
        raise UnreadableFile(Cause.UNSUPPORTED, f"it is a TIFF with compression {name}; save it with LZW or Deflate")
    if page.dtype is None or page.dtype.kind == "c":
        raise UnreadableFile(Cause.UNSUPPORTED, "it is a TIFF whose samples are not plain integers or real numbers")
    if page.photometric == PHOTOMETRIC.CIELAB:
        return False
    if page.photometric not in _PLAIN:
        return not (page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG)
    strip_bytes = _segment_size(page)[1] * page.imagewidth * page.samplesperpixel * page.dtype.itemsize
    streams = not page.is_tiled and page.compression in _STREAMED and page.bitspersample in (1, 2, 4, 8, 16, 32)
    return streams and strip_bytes > _MAX_STRIP_BYTES


def _segment_size(page: TiffPage) -> tuple[int, int]:
    if page.is_tiled:
        return page.tilewidth, page.tilelength
    return page.imagewidth, min(page.rowsperstrip or page.imagelength, page.imagelength)


def _open_segments(page: TiffPage) -> Raster:
    size = page.imagewidth, page.imagelength
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        # The colours should have 16 bits, but some writers leave them at 8.
        palette = (page.colormap >> (8 if page.colormap.max() > 255 else 0)).T.astype(np.uint8)
        if (nodata := _nodata(page)) in range(len(palette)):
            palette[int(nodata or 0)] = 255
        return Raster(size, size, lambda: (palette.take(band[..., 0], axis=0) for band in _bands(page, [0])), "rgb")
    if page.photometric == PHOTOMETRIC.CIELAB and page.samplesperpixel >= 3:
        return Raster(size, size, lambda: map(_lab_to_rgb, _bands(page, [0, 1, 2])), "rgb")

    first_extra = page.samplesperpixel - len(page.extrasamples)
    alphas = [first_extra + index for index, kind in enumerate(page.extrasamples) if kind in _ALPHAS]
    # Of a multispectral image the first three bands are shown, as GIS software does.
    colours = page.samplesperpixel - len(alphas)
    model: Model = "grey" if colours < 3 else "rgb"
    if page.photometric == PHOTOMETRIC.SEPARATED and colours >= 4:
        model = "cmyk"
    channels = [*range(COLOUR_CHANNELS[model]), *alphas[:1]]
    raster = Raster(size, size, lambda: _bands(page, channels), model)
    raster.inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if alphas:
        raster.alpha = "premultiplied" if EXTRASAMPLE.ASSOCALPHA in page.extrasamples else "straight"
    if isinstance(page.bitspersample, int) and page.bitspersample % 8:
        raster.bits = page.bitspersample
    return raster


def _lab_to_rgb(band: Samples) -> Samples:
    high_bytes = (band >> 8 * (band.itemsize - 1)).astype(np.uint8)
    # TIFF's a and b are signed, and OpenCV's are offset by 128.
    return cv2.cvtColor(high_bytes ^ np.array([0, 128, 128], np.uint8), cv2.COLOR_Lab2RGB)


def _bands(page: TiffPage, channels: list[int]) -> Iterator[Samples]:
    """The chosen channels, in bands of whole strips or rows of tiles."""
    width, height = page.imagewidth, page.imagelength
    segment_width, segment_height = _segment_size(page)
    across, down = -(-width // segment_width), -(-height // segment_height)
    planar = page.shaped[0] > 1
    chosen = slice(len(channels)) if channels == list(range(len(channels))) else channels
    step = max(1, band_rows(width) // segment_height)
    dtype = np.uint8 if page.dtype == np.bool_ else page.dtype
    for first in range(0, down, step):
        top, last = first * segment_height, min(first + step, down)
        band = np.zeros((min(last * segment_height, height) - top, width, len(channels)), dtype)
        for slot, plane in enumerate(channels if planar else [0]):
            for position in range(first * across, last * across):
                y, x = position // across * segment_height - top, position % across * segment_width
                target = band[y : y + segment_height, x : x + segment_width]
                segment = _segment(page, plane * page.shaped[1] * down * across + position)
                if segment is None:  # A sparse file leaves out the tiles that hold no data.
                    target[:] = page.nodata
                elif planar:
                    target[..., slot] = segment[: len(target), : target.shape[1], 0]
                else:
                    target[:] = segment[: len(target), : target.shape[1], chosen]
        yield from split(band)


def _segment(page: TiffPage, index: int) -> Samples | None:
    if not page.databytecounts[index]:
        return None
    file = page.parent.filehandle
    file.seek(page.dataoffsets[index])
    data = file.read(page.databytecounts[index])  # Before `page.decode`, whose first use moves the file's position.
    segment = page.decode(data, index, jpegtables=page.jpegtables)[0]
    return None if segment is None else segment[0]


def _nodata(page: TiffPage) -> float | None:
    try:
        return float(page.tags.valueof("GDAL_NODATA", ""))
    except ValueError:
        return None


def _square_size(page: TiffPage) -> tuple[int, int]:
    """Fax machines and well-log scanners take fewer dots an inch in one direction, and viewers stretch them."""
    across, down = page.tags.valueof("XResolution", (1, 1)), page.tags.valueof("YResolution", (1, 1))
    try:
        ratio = across[0] * down[1] / (across[1] * down[0])
    except (TypeError, ZeroDivisionError):
        ratio = 1
    if 1.1 < ratio < 4.5:
        return page.imagewidth, round(page.imagelength * ratio)
    if 1 / 4.5 < ratio < 1 / 1.1:
        return round(page.imagewidth / ratio), page.imagelength
    return page.imagewidth, page.imagelength
