"""A PDF page's objects, and renderings of it."""

import ctypes
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from outcrop.documents import limits
from outcrop.documents.layout.rect import UNIT, Matrix, Rect, bounds, scaling, turning

_VECTOR_DPI = 200
_MAX_DPI = 1200
_MIN_PIXELS = 400_000
"""A small drawing is rendered finer, since it has detail to show at any resolution."""
_MAX_PIXELS = 24_000_000
_MAX_SIDE = 65_000
"""What a JPEG can hold."""


@dataclass(frozen=True)
class Picture:
    """A raster image as a page places it."""

    box: Rect
    """Its visible part, as fractions of the displayed page."""
    density: float
    """Pixels a point."""
    handle: Any

    def is_damaged(self) -> bool:
        bitmap = raw.FPDFImageObj_GetBitmap(self.handle)
        raw.FPDFBitmap_Destroy(bitmap)
        return not bitmap

    def checksum(self) -> int:
        """Return a checksum of the image as it is stored, without decoding it."""
        stored = ctypes.create_string_buffer(raw.FPDFImageObj_GetImageDataRaw(self.handle, None, 0))
        raw.FPDFImageObj_GetImageDataRaw(self.handle, stored, len(stored))
        return zlib.crc32(stored)


class Canvas:
    """An open page. Boxes are fractions of the page as displayed."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.width, self.height = page.get_size()
        box = raw.FS_RECTF()
        raw.FPDF_GetPageBoundingBox(page, box)
        across, down = box.right - box.left, box.top - box.bottom
        upright = scaling(1 / across, 1 / down) @ np.array([[1, 0, -box.left], [0, -1, box.top], [0, 0, 1]])
        self.to_page: Matrix = turning(-page.get_rotation() // 90, 1, 1) @ upright
        """From the page's own coordinates."""
        self.texts: list[Any] = []
        self.pictures: list[Picture] = []
        self.oversized: list[int] = []
        """The pixels of each picture that is over the limit, and is left out."""
        self.drawings = raw.FPDFPage_GetAnnotCount(page)
        """The number of paths, shadings and annotations."""
        self._walk(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, self.to_page, UNIT)

    def _walk(self, parent: Any, count: Any, child: Any, to_page: Matrix, clip: Rect) -> None:
        type_of = raw.FPDFPageObj_GetType
        for index in range(count(parent)):
            item = child(parent, index)
            kind = type_of(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.append(item)
            elif kind not in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
                self.drawings += 1
            else:
                inner, visible = to_page @ _matrix(item), _clipped(item, to_page, clip)
                if kind == raw.FPDF_PAGEOBJ_FORM:
                    self._walk(item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner, visible)
                else:
                    self._add_picture(item, inner, visible)

    def _add_picture(self, item: Any, to_page: Matrix, clip: Rect) -> None:
        box = UNIT.mapped(to_page) & clip
        points = abs(to_page[0, 0] * to_page[1, 1] - to_page[0, 1] * to_page[1, 0]) * self.width * self.height
        width, height = ctypes.c_uint(), ctypes.c_uint()
        raw.FPDFImageObj_GetImagePixelSize(item, width, height)
        pixels = width.value * height.value
        if pixels > limits.MAX_PIXELS:
            raw.FPDFPageObj_SetIsActive(item, False)
            self.oversized.append(pixels)
        elif box.area > 0 and points > 0:
            self.pictures.append(Picture(box, math.sqrt(pixels / points), item))

    @contextmanager
    def hiding(self, items: list[Any]) -> Iterator[None]:
        """Leave some of the page's objects out of what is rendered."""
        for item in items:
            raw.FPDFPageObj_SetIsActive(item, False)
        try:
            yield
        finally:
            for item in items:
                raw.FPDFPageObj_SetIsActive(item, True)

    def render_grey(self, width: int, height: int) -> NDArray[np.uint8]:
        """Render the whole page at this size."""
        pixels = np.full((height, width), 255, np.uint8)
        self._render(pixels, raw.FPDFBitmap_Gray, 0, 0, width, height)
        return pixels

    def render(self, box: Rect, *, with_lettering: bool) -> NDArray[np.uint8]:
        """Render a part of the page in RGB, finely enough for its pictures and for any lettering over them."""
        scale = self._scale(box, with_lettering)
        width, height = max(1, round(self.width * scale)), max(1, round(self.height * scale))
        left, top = round(box.x0 * width), round(box.y0 * height)
        shape = max(1, round(box.y1 * height) - top), max(1, round(box.x1 * width) - left), 3
        pixels = np.full(shape, 255, np.uint8)
        self._render(pixels, raw.FPDFBitmap_BGR, left, top, width, height)
        return pixels

    def _scale(self, box: Rect, with_lettering: bool) -> float:
        width, height = box.width * self.width, box.height * self.height
        # The finest picture that is more than a symbol sets the resolution; tiles count together.
        scale = covered = 0.0
        for picture in sorted(self.pictures, key=lambda picture: -picture.density):
            covered += box.share_in(picture.box)
            if covered > 0.1 and not scale:
                scale = picture.density
        if with_lettering or covered < 0.8:
            scale = max(scale, _VECTOR_DPI / 72, math.sqrt(_MIN_PIXELS / (width * height)))
        finest = max(_MAX_DPI / 72, math.sqrt(_MIN_PIXELS / (width * height)))
        return min(max(scale, 1), finest, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE / max(width, height))

    def _render(self, pixels: NDArray[np.uint8], layout: int, left: int, top: int, width: int, height: int) -> None:
        buffer = pixels.ctypes.data_as(ctypes.c_void_p)
        bitmap = raw.FPDFBitmap_CreateEx(pixels.shape[1], pixels.shape[0], layout, buffer, pixels.strides[0])
        if not bitmap:
            raise pdfium.PdfiumError("Failed to create a bitmap.")
        flags = raw.FPDF_ANNOT | (raw.FPDF_REVERSE_BYTE_ORDER if pixels.ndim == 3 else 0)
        raw.FPDF_RenderPageBitmap(bitmap, self.page, -left, -top, width, height, 0, flags)
        raw.FPDFBitmap_Destroy(bitmap)


def _matrix(item: Any) -> Matrix:
    m = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, m)
    return np.array([[m.a, m.c, m.e], [m.b, m.d, m.f], [0, 0, 1]])


def _clipped(item: Any, to_page: Matrix, clip: Rect) -> Rect:
    """Narrow `clip` to the bounds of an object's clipping paths, which is how word processors crop pictures."""
    paths = raw.FPDFPageObj_GetClipPath(item)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(paths)):
        count = raw.FPDFClipPath_CountPathSegments(paths, path)
        points = []
        # A coastline clips with many thousand points, and a sample of them bounds it well enough.
        for index in range(0, count, 1 + count // 200):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(paths, path, index), x, y)
            points.append(Rect(x.value, y.value, x.value, y.value))
        if points:
            clip &= bounds(points).mapped(to_page)
    return clip
