"""Open a PDF and go through its pages."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from outcrop.documents import limits
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.layout.anchors import Region, Side
from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.regions import Layout, arrange
from outcrop.documents.layout.text import Block, Line
from outcrop.documents.pdf.page import Page
from outcrop.documents.scans.figures import read_captions
from outcrop.errors import Cause, UnreadableFile

# PDFium keeps each object that it has parsed until the document is closed.
_PAGES_PER_OPENING = 50
_ERRORS = {
    raw.FPDF_ERR_PASSWORD: (Cause.ENCRYPTED, "the PDF needs a password; save a copy without one"),
    raw.FPDF_ERR_SECURITY: (Cause.ENCRYPTED, "the PDF is locked by a certificate or by DRM"),
}
# What a page raises that PDFium cannot load, or whose geometry is degenerate or not finite.
_PAGE_ERRORS = (pdfium.PdfiumError, cv2.error, ArithmeticError, ValueError)


def read_pdf(
    path: Path, *, ocr: bool = True, progress: Callable[[], None] = lambda: None
) -> Iterator[FoundFigure | Skipped]:
    """Yield a PDF's figures in page order, and a `Skipped` for each page that cannot be read.

    `progress` is called at each page and each figure. PDFium is not thread-safe: read one PDF at a time in a process.

    Raises:
        UnreadableFile: the file is empty, damaged, locked with a password or over a limit.
    """
    book = _Book(path, ocr)
    try:
        for index in range(book.count):
            progress()
            book.turn_to(index)
            for found in book.figures(index):
                yield found
                progress()
    finally:
        book.close()


def _open(path: Path) -> pdfium.PdfDocument:
    size = path.stat().st_size
    if not size:
        raise UnreadableFile(Cause.EMPTY, "the file is empty")
    limits.check(size, limits.MAX_BYTES, "bytes")
    handle = raw.FPDF_LoadDocument(os.fsencode(path) + b"\0", None)
    if not handle:
        raise UnreadableFile(*_ERRORS.get(raw.FPDF_GetLastError(), (Cause.DAMAGED, "the PDF is cut short or damaged")))
    document = pdfium.PdfDocument(handle)
    try:
        # PDFium rebuilds what it can of a file that is cut short, and would show the lost pages blank.
        if not raw.FPDF_DocumentHasValidCrossReferenceTable(document) and not _has_end(path, size):
            raise UnreadableFile(Cause.DAMAGED, "the PDF is cut short")
        if not len(document):
            raise UnreadableFile(Cause.EMPTY, "the PDF has no pages")
        limits.check(len(document), limits.MAX_PAGES, "pages")
    except UnreadableFile:
        document.close()
        raise
    return document


def _has_end(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, size - 16_384))
        return b"%%EOF" in file.read()


class _Book:
    """The pages around the one being read: logos and captions can only be judged across pages."""

    def __init__(self, path: Path, ocr: bool) -> None:
        self.path, self.ocr = path, ocr
        self.documents = [_open(path)]
        self.count = len(self.documents[0])
        self.pages: dict[int, Page | None] = {}
        self.layouts: dict[int, Layout] = {}
        self.seen: dict[object, int] = {}
        self.repeated: set[object] = set()
        self.sides: Counter[Side] = Counter({"below": 1})

    def close(self) -> None:
        for document in self.documents:
            document.close()

    def turn_to(self, index: int) -> None:
        """Let go of what lies behind a page."""
        self.layouts.pop(index - 2, None)
        if page := self.pages.pop(index - 2, None):
            page.canvas.page.close()
        if index and index % _PAGES_PER_OPENING == 0:
            self.documents.append(_open(self.path))
            if len(self.documents) > 2:
                self.documents.pop(0).close()

    def figures(self, index: int) -> Iterator[FoundFigure | Skipped]:
        damaged = Skipped(f"page {index + 1} is damaged")
        page = self.page(index)
        if page is None:
            yield damaged
            return
        for pixels in page.canvas.oversized:
            yield Skipped(
                f"a picture on page {index + 1} has {pixels:,} pixels, and the limit is {limits.MAX_PIXELS:,}"
            )
        self.page(index + 1)  # Its pieces tell which of this page's are logos.
        try:
            regions = self.layout(index).regions if page.pieces else []
            for region in regions:
                region.caption = region.caption or self.caption_nearby(index, region, regions)
                if found := page.figure(region):
                    yield found
        except _PAGE_ERRORS:
            yield damaged

    def page(self, index: int) -> Page | None:
        if index not in self.pages and 0 <= index < self.count:
            try:
                page = self.pages[index] = Page(self.documents[-1][index], index + 1, self.ocr)
                for piece in page.pieces:
                    if piece.is_solid and self.seen.setdefault(piece.fingerprint, index) != index:
                        self.repeated.add(piece.fingerprint)
            except _PAGE_ERRORS:
                self.pages[index] = None
        return self.pages.get(index)

    def layout(self, index: int) -> Layout:
        if index not in self.layouts:
            page = self.page(index)
            if page is None:
                return Layout()
            usual: Side = "above" if self.sides["above"] > self.sides["below"] else "below"
            self.layouts[index] = arrange(page.sheet, page.pieces, self.repeated, usual)
            self.sides.update(region.side for region in self.layouts[index].regions if region.side)
        return self.layouts[index]

    def caption_nearby(self, index: int, region: Region, regions: list[Region]) -> Block | None:
        """Find the caption that a page break has parted from a page's first or last figure."""
        for step, outermost in ((-1, regions[0]), (1, regions[-1])):
            here, there = self.page(index), self.page(index + step)
            if region is not outermost or here is None or there is None or not _ends_page(here, region.box, step):
                continue
            layout = self.layout(index + step)
            if not layout.regions and read_captions(there.sheet, partial(_line_ends_page, there, -step)):
                layout = arrange(there.sheet, [])
            spare = layout.spare_captions
            caption = min(spare, key=lambda caption: step * caption.box.y0, default=None)
            # A caption with another close by is an entry in a list of figures.
            is_alone = caption and sum(other.box.gap(caption.box) < 40 for other in spare) == 1
            if caption and is_alone and _ends_page(there, caption.box, -step):
                spare.remove(caption)
                return caption
        return None


def _line_ends_page(page: Page, step: int, line: Line) -> bool:
    return _ends_page(page, line.box.grown(2 * line.size), step)


def _ends_page(page: Page, box: Rect, step: int) -> bool:
    """Tell whether no running text lies between `box` and the foot (`step` 1) or the head (-1) of its page."""
    return not any(
        block.is_prose
        and not page.sheet.in_margin(block.box)
        and block.box.x_gap(box) < 0
        and (block.box.y0 > box.y1 if step > 0 else block.box.y1 < box.y0)
        for block in page.sheet.blocks
    )
