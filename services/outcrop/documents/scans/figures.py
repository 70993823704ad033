"""Turn the regions of a page into figures, reading no more of it than that takes."""

from collections.abc import Callable

import cv2
import numpy as np

from outcrop.documents.captions import may_open_caption
from outcrop.documents.figure import FoundFigure
from outcrop.documents.layout.anchors import REACH, Region
from outcrop.documents.layout.pieces import Piece, find_pieces
from outcrop.documents.layout.rect import Rect, scaling
from outcrop.documents.layout.regions import arrange, caption_of
from outcrop.documents.layout.sheet import Sheet, extent, size_in_units
from outcrop.documents.layout.text import Line
from outcrop.documents.ocr import add_text
from outcrop.documents.ocr.engine import Pixels, shrink
from outcrop.documents.scans.sheet import DENSITY, scanned_sheet

_MAX_CANDIDATES = 30
_ORNAMENT = 0.1
"""The share of a page that logos, signatures and seals stay under."""


def figures_on_scan(pixels: Pixels, page: int, *, ocr: bool = True) -> list[FoundFigure]:
    """Return the figures on an RGB picture of a page. Plain text and tables give none."""
    height, width = pixels.shape[:2]
    sheet = scanned_sheet(_grey(pixels, *size_in_units(width, height, in_points=False)), [], ocr=ocr)
    figures = []
    for region in arrange(sheet, scanned_pieces(sheet)).regions:
        box = sheet.on_page(region.box.grown(1))
        crop = pixels[box.mapped(scaling(width, height)).cells]
        if figure := finish_figure(crop, box, region, sheet, page, ocr=ocr, is_scan=True):
            figures.append(figure)
    return figures


def scanned_pieces(sheet: Sheet) -> list[Piece]:
    """Return the pieces of a scan, after reading those of its lines that are captions."""
    ink = sheet.ink.copy()
    pieces = find_pieces(sheet)
    solid = [piece.box for piece in pieces if piece.is_solid]

    def may_be_caption(line: Line) -> bool:
        # Short lines inside a drawing are its lettering, which is read later.
        if any(line.box.share_in(box) > 0.8 for box in solid):
            return line.length > 12
        return any(line.box.gap(box) < REACH for box in solid)

    if not read_captions(sheet, may_be_caption):
        return pieces
    sheet.ink = ink
    return find_pieces(sheet)


def read_captions(sheet: Sheet, wanted: Callable[[Line], bool]) -> bool:
    """Read the first word of each wanted line that starts a block, and the rest if it may be a caption.

    Return whether any line was read whole.
    """
    starts = [
        line
        for block in sheet.blocks
        for before, line in zip([None, *block.lines], block.lines, strict=False)
        # A caption that follows an axis title closely is taken for its second line.
        if before is None or before.box.width < 0.8 * line.box.width or before.box.x0 > line.box.x0 + 40
        if line.reader and line.length > 2.2 and wanted(line)
    ]
    found = False
    for line in sorted(starts, key=lambda line: -line.box.width)[:_MAX_CANDIDATES]:
        first_word = line.box._replace(x1=min(line.box.x1, line.box.x0 + 3 * line.size))
        if line.reader and may_open_caption(line.reader(first_word)):
            found = bool(line.read()) or found
    sheet.forget_blocks()
    # What seems a caption's second line may be the next entry in a list of figures.
    for line in [line for block in sheet.blocks if block.label for line in block.lines[1:2]]:
        line.read()
    sheet.forget_blocks()
    return found


def finish_figure(
    pixels: Pixels, box: Rect, region: Region, sheet: Sheet, page: int, *, ocr: bool, is_scan: bool
) -> FoundFigure | None:
    """Make a figure of a region's pixels, which show `box` of the page, unless they show no figure after all."""
    height, width = pixels.shape[:2]
    step = max(1, min(height, width) // 400)
    marked = extent(
        (cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY) < 248).view(np.uint8)
    )
    if not marked.area:
        return None
    kept = Rect(*(step * side for side in marked.grown(3))) & Rect(0, 0, width, height)
    if kept.area < 0.97 * width * height:
        pixels = pixels[kept.cells]
        x0, y0, x1, y1 = kept.mapped(scaling(box.width / width, box.height / height))
        box = Rect(box.x0 + x0, box.y0 + y0, box.x0 + x1, box.y0 + y1)
    pixels = np.ascontiguousarray(np.rot90(pixels, sheet.turns))
    place = box.mapped(np.linalg.inv(sheet.to_page))
    if region.caption is None and not _shows_figure(pixels, place, region, sheet):
        return None
    figure = FoundFigure(pixels, page, (box.x0, box.y0, box.x1, box.y1), *caption_of(region, sheet))
    layer = [line for line in sheet.lines_in(region.box) if line.text]
    figure.text = "\n".join(line.text for line in layer)
    # A text layer over a picture may hold only a few added labels; beside paths it holds all, or they are outlines.
    is_raster = not is_scan and any(piece.picture_share > 0.2 for piece in region.pieces)
    if ocr and len(layer) < (25 if is_raster else 8 if is_scan else 3):
        to_pixels = scaling(pixels.shape[1] / place.width, pixels.shape[0] / place.height)
        shift = np.array([[1, 0, -place.x0], [0, 1, -place.y0], [0, 0, 1]])
        add_text(figure, [line.box.mapped(to_pixels @ shift) for line in layer])
    return figure


def _shows_figure(pixels: Pixels, box: Rect, region: Region, sheet: Sheet) -> bool:
    """Tell a figure without a caption from a logo, a signature, a seal, or a picture of text or of a table."""
    share = box.area / sheet.box.area
    if share > _ORNAMENT and not any(piece.picture_share for piece in region.pieces):
        return True
    grey = _grey(pixels, max(8, round(box.width)), max(8, round(box.height)))
    inside = scanned_sheet(grey, [], ocr=False, straighten=False)
    if inside.pictures.mean() > 0.3:
        return True
    if share <= _ORNAMENT and (share < 0.04 or len(inside.lines) < 5 or box.width > 3.5 * box.height):
        return False
    drawings = [piece for piece in find_pieces(inside) if piece.is_solid and not piece.is_ruling]
    return sum(piece.box.area for piece in drawings) > 0.1 * box.area


def _grey(pixels: Pixels, width: int, height: int) -> Pixels:
    return shrink(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8), width * DENSITY, height * DENSITY)
