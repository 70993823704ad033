"""One PDF page, from its objects to its figures."""

from collections import Counter
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium

from outcrop.documents.captions import parse_label
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.layout.anchors import Region
from outcrop.documents.layout.pieces import Piece, find_pieces, has_graphics
from outcrop.documents.layout.rect import Rect, scaling, turning
from outcrop.documents.layout.sheet import Mask, Sheet, edges, moved, size_in_units
from outcrop.documents.layout.text import Line, find_blocks
from outcrop.documents.pdf.canvas import Canvas
from outcrop.documents.pdf.textlayer import read_lines
from outcrop.documents.scans.figures import finish_figure, scanned_pieces
from outcrop.documents.scans.sheet import DENSITY, scanned_sheet


class Page:
    """A page of a PDF. Each step is taken when first needed, so a page of plain text costs little."""

    def __init__(self, page: pdfium.PdfPage, number: int, ocr: bool) -> None:
        self.canvas = Canvas(page)
        self.number = number
        self.ocr = ocr
        self.size = size_in_units(self.canvas.width, self.canvas.height)
        self._to_units = scaling(*self.size)

    @cached_property
    def pieces(self) -> list[Piece]:
        if not self.canvas.pictures and not has_graphics(self._ink):
            return []
        return scanned_pieces(self.sheet) if self._is_scan else find_pieces(self.sheet)

    @cached_property
    def sheet(self) -> Sheet:
        if self._is_scan:
            with self.canvas.hiding(self.canvas.texts if self._lines else []):
                grey = self.canvas.render_grey(self.size[0] * DENSITY, self.size[1] * DENSITY)
            return scanned_sheet(grey, self._lines, self._turns, ocr=self.ocr)
        turn = turning(self._turns, *self.size)
        small = [picture for picture in self.canvas.pictures if picture.box.area < 0.1][:100]
        return Sheet(
            moved(self._lines, turn, self._turns) if self._turns else self._lines,
            np.rot90(self._ink, self._turns).copy(),
            np.ascontiguousarray(np.rot90(self._pictures, self._turns)),
            np.linalg.inv(turn @ self._to_units),
            self._turns,
            [(picture.box.mapped(turn @ self._to_units), picture.checksum()) for picture in small],
        )

    def figure(self, region: Region) -> FoundFigure | Skipped | None:
        """Render a region, unless it turns out to be blank, or a picture of text."""
        box = self.sheet.on_page(region.box)
        # A figure that is one picture takes its exact bounds, so that its pixels are not resampled.
        alike = [p.box for p in self.canvas.pictures if min(box.share_in(p.box), p.box.share_in(box)) > 0.975]
        box = alike[0] if alike else self.sheet.on_page(region.box.grown(1))
        if box.area <= 0:
            return None
        has_layer = any(line.box.share_in(box.mapped(self._to_units)) for line in self._lines)
        is_drawn = self._drawn[box.mapped(self._to_units).grown(-3).cells].any()
        pixels = self.canvas.render(box, with_lettering=bool(is_drawn or (has_layer and not self._is_scan)))
        if pixels[::7, ::7].min() == 255 and any(
            picture.box.share_in(box) and picture.is_damaged() for picture in self.canvas.pictures
        ):
            return Skipped(f"a picture on page {self.number} is damaged")
        return finish_figure(pixels, box, region, self.sheet, self.number, ocr=self.ocr, is_scan=self._is_scan)

    @cached_property
    def _lines(self) -> list[Line]:
        if not self.canvas.texts:
            return []
        page = Rect(0, 0, *self.size)
        lines = read_lines(self.canvas.page, self._to_units @ self.canvas.to_page)
        # A font that does not say which letters its glyphs are gives lines with hardly any: OCR must read those.
        length = sum(max(line.box.width, line.box.height) / line.size for line in lines)
        if length > 100 and sum(char.isalnum() or char in "._-" for line in lines for char in line.text) < 0.4 * length:
            return []
        # Type as large as a tenth of the page is a watermark.
        return [line for line in lines if line.box.share_in(page) > 0.5 and line.size < 0.1 * min(self.size)]

    @cached_property
    def _turns(self) -> int:
        """How to turn the page: as its captions read, since a sideways figure keeps an upright running head."""
        letters: Counter[int] = Counter({0: 10})
        for line in self._lines:
            is_caption = len(line.text) > 20 and parse_label(line.text)
            letters[line.turns] += len(line.text) * (100 if is_caption else 1 if line.turns else 2)
        return letters.most_common(1)[0][0]

    @cached_property
    def _pictures(self) -> Mask:
        mask = np.zeros(self.size[::-1], np.uint8)
        for picture in self.canvas.pictures:
            mask[picture.box.mapped(self._to_units).cells] = 1
        return mask

    @cached_property
    def _drawn(self) -> Mask:
        """The edges of the vector art as it is painted, whatever clips, covers or patterns it."""
        if not self.canvas.drawings:
            return np.zeros(self.size[::-1], np.uint8)
        with self.canvas.hiding(self.canvas.texts + [picture.handle for picture in self.canvas.pictures]):
            return edges(self.canvas.render_grey(*self.size), 12)

    @cached_property
    def _ink(self) -> Mask:
        return self._drawn | self._pictures

    @cached_property
    def _is_scan(self) -> bool:
        """Whether only the page's pixels can tell its text from its figures."""
        if len(self._lines) < 3 and (self.canvas.drawings > 30 or len(self.canvas.texts) > 10):
            return not any(parse_label(line.text) for line in self._lines)  # The text is outlines, or unreadable.
        if not self.canvas.pictures:
            return False
        turn = turning(self._turns, *self.size)
        pictures = np.rot90(self._pictures, self._turns)
        blocks = find_blocks(moved(self._lines, turn, self._turns))
        cover = np.count_nonzero(pictures)
        under_prose = sum(np.count_nonzero(pictures[block.box.cells]) for block in blocks if block.is_prose)
        if under_prose > max(0.1 * cover, 0.01 * pictures.size):
            return True
        if any(block.label and not pictures[block.box.cells].all() for block in blocks):
            return False
        return bool(cover > 0.6 * pictures.size) or len(self.canvas.pictures) > 30
