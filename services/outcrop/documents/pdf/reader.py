"""Open a PDF and go through its pages."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from outcrop.documents import limits
from outcrop.documents.figure import FoundFigure, Skipped
from outcrop.documents.layout.regions import Layout, Region, Side, arrange
from outcrop.documents.layout.text import Block
from outcrop.documents.pdf.page import Page
from outcrop.errors import Cause, UnreadableFile

# PDFium keeps each object that it has parsed until the document is closed.
_PAGES_PER_OPENING = 50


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
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableFile(Cause.ENCRYPTED, "the PDF needs a password; save a copy without one") from error
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise UnreadableFile(Cause.ENCRYPTED, "the PDF is locked by a certificate or by DRM") from error
        if error.err_code == raw.FPDF_ERR_SUCCESS:
            raise UnreadableFile(Cause.EMPTY, "the PDF has no pages") from error
        raise UnreadableFile(Cause.DAMAGED, "the PDF is cut short or damaged") from error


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
        limits.check(self.count, limits.MAX_PAGES, "pages")
        self.layouts.pop(index - 2, None)
        if page := self.pages.pop(index - 2, None):
            page.canvas.page.close()
        if index and index % _PAGES_PER_OPENING == 0:
            self.documents.append(_open(self.path))
            if len(self.documents) > 2:
                self.documents.pop(0).close()

    def figures(self, index: int) -> Iterator[FoundFigure | Skipped]:
        page = self.page(index)
        if page is None:
            yield Skipped(f"page {index + 1} is damaged")
            return
        if not page.pieces:
            return
        regions = self.layout(index).regions
        for region in regions:
            if region.caption is None:
                region.caption = self.caption_nearby(index, region, regions)
            if figure := page.figure(region):
                yield figure

    def page(self, index: int) -> Page | None:
        if index not in self.pages and 0 <= index < self.count:
            try:
                page = self.pages[index] = Page(self.documents[-1][index], index + 1, self.ocr)
                for piece in page.pieces:
                    if piece.is_solid and self.seen.setdefault(piece.fingerprint, index) != index:
                        self.repeated.add(piece.fingerprint)
            except pdfium.PdfiumError:
                self.pages[index] = None
        return self.pages.get(index)

    def layout(self, index: int) -> Layout:
        if index not in self.layouts:
            page = self.page(index)
            if page is None:
                return Layout()
            self.page(index + 1)
            usual: Side = "above" if self.sides["above"] > self.sides["below"] else "below"
            self.layouts[index] = arrange(page.sheet, page.pieces, self.repeated, usual)
            self.sides.update(region.side for region in self.layouts[index].regions if region.side)
        return self.layouts[index]

    def caption_nearby(self, index: int, region: Region, regions: list[Region]) -> Block | None:
        """Find the caption that a page break has parted from a page's first or last figure."""
        for step, outermost in ((-1, regions[0]), (1, regions[-1])):
            here, there = self.page(index), self.page(index + step)
            if region is not outermost or here is None or there is None:
                continue
            spare = self.layout(index + step).spare_captions
            for caption in sorted(spare, key=lambda caption: step * caption.box.y0)[:1] if len(spare) <= 2 else []:
                if _ends_page(here, region.box, step) and _ends_page(there, caption.box, -step):
                    spare.remove(caption)
                    return caption
        return None


def _ends_page(page: Page, box, step: int) -> bool:
    """Tell whether no running text lies between `box` and the foot (`step` 1) or the head (-1) of its page."""
    return not any(
        block.is_prose
        and not page.sheet.in_margin(block.box)
        and block.box.x_gap(box) < 0
        and (block.box.y0 > box.y1 if step > 0 else block.box.y1 < box.y0)
        for block in page.sheet.blocks
    )
