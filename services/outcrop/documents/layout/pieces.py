"""Cut a page's ink into pieces, and tell drawings from tables and frames."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.sheet import Mask, Sheet, dilated, extent, opened
from outcrop.documents.layout.text import Line

_RULE = (15, 9)
"""The shortest straight runs that count as rules: across, and down, where a table's rows are close."""
_SOLID = 20
"""The least width and height of a piece that can be a figure, or a panel of one."""


@dataclass(eq=False)
class Piece:
    """Ink that hangs together, with all that its bounds enclose."""

    box: Rect
    sheet: Sheet

    @property
    def is_solid(self) -> bool:
        return min(self.box.width, self.box.height) >= _SOLID

    @cached_property
    def fingerprint(self) -> int:
        """Equal for a logo that is drawn alike on two pages."""
        pictures = tuple(checksum for box, checksum in self.sheet.checksums if box.share_in(self.box))
        return hash((self.box, zlib.crc32(self.sheet.ink[self.box.cells].tobytes()), pictures))

    @cached_property
    def lines(self) -> list[Line]:
        return self.sheet.lines_in(self.box)

    @property
    def is_table(self) -> bool:
        return self.is_solid and self.is_ruling and len(self.lines) >= 4

    @cached_property
    def picture_share(self) -> float:
        return np.count_nonzero(self.sheet.pictures[self.box.cells]) / self.box.area

    @cached_property
    def strokes(self) -> tuple[Mask, Mask, Mask]:
        """The horizontal rules, the vertical rules and the free-form rest."""
        return _strokes(self.sheet.ink[self.box.cells], self.sheet.pictures[self.box.cells])

    @cached_property
    def is_ruling(self) -> bool:
        """Whether this is only the rules and shading of a table, a text box or a form."""
        if self.picture_share > 0.3:
            return False
        _, uprights, free = self.strokes
        if not self.is_solid:
            return bool(np.count_nonzero(free) < 0.2 * np.count_nonzero(self.sheet.ink[self.box.cells]))
        text = sum(line.box.area for line in self.lines) / self.box.area
        drawn = int(np.count_nonzero(free)) / self.box.area
        if text > 0.05:
            # A borehole log is a table too, but with a pattern or a curve that runs down it.
            return drawn < 0.004 or (drawn < 0.3 * text and free.any(axis=1).mean() < 0.35)
        # Bars are rules too, but they stop short, each at its own height.
        lengths = uprights.sum(axis=0)
        bars = int(np.count_nonzero(np.diff((lengths > 0) & (lengths < 0.7 * self.box.height)))) // 2
        return drawn < 0.004 and bars < 4


def has_graphics(ink: Mask) -> bool:
    """Tell whether a page holds more than rules and bullets, so that its text is worth loading."""
    return any(min(box.width, box.height) >= _SOLID for box in _merge(_parts(ink), ink))


def find_pieces(sheet: Sheet) -> list[Piece]:
    """Return the pieces of a page's ink, less the frames, shading and watermarks that belong to its text."""
    prose = [block.box for block in sheet.blocks if block.is_prose]
    captions = [block.box for block in sheet.blocks if block.label and block.has_title]
    parts = _parts(sheet.ink)
    for _ in range(3):  # Frames nest: a page border, a table, a cell.
        frames = [part for part in parts if part.area > 2000 and _is_frame(Piece(part, sheet), prose, captions)]
        if not frames:
            break
        for frame in frames:
            _erase_rules(sheet, frame)
        parts = _parts(sheet.ink)
    parts = [part for part in parts if not _belongs_to_text(part, prose, captions, sheet)]
    return [Piece(box, sheet) for box in _merge(parts, sheet.ink)]


def _strokes(ink: Mask, pictures: Mask) -> tuple[Mask, Mask, Mask]:
    thick = opened(ink, 9, 9) | pictures
    thin = ink & (1 - thick)
    levels, uprights = opened(thin, _RULE[0], 1), opened(thin, 1, _RULE[1])
    return levels, uprights, ink & (1 - dilated(levels | uprights, 3, 3)) | pictures


def _parts(ink: Mask) -> list[Rect]:
    """Return the bounds of each connected part, also of those inside others."""
    contours, tree = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [cv2.boundingRect(contours[i]) for i in np.flatnonzero(tree[0, :, 3] < 0).tolist()] if contours else []
    return [Rect(x, y, x + width, y + height) for x, y, width, height in outer]


def _merge(boxes: list[Rect], ink: Mask) -> list[Rect]:
    """Merge the boxes that touch. Painting them takes linear time, where comparing pairs would not."""
    while len(boxes) > 1:
        canvas = np.zeros_like(ink)
        for box in boxes:
            canvas[box.cells] = 1
        merged = _parts(canvas)
        if len(merged) == len(boxes):
            break
        boxes = merged
    return boxes


def _is_frame(piece: Piece, prose: list[Rect], captions: list[Rect]) -> bool:
    """Tell whether a piece is drawn around text or several figures, and is not itself a figure."""
    box = piece.box
    held = sum(caption.share_in(box) > 0.8 for caption in captions)
    text = sum((block & box).area for block in prose if block.width > 0.35 * box.width)
    if held > 1 or text > 0.15 * box.area or (held and text > 0.04 * box.area):
        return True
    # A page border around a figure that leaves most of the page empty.
    is_border = box.area > 0.65 * piece.sheet.box.area and bool(held or text)
    return is_border and extent(piece.strokes[2]).area < 0.55 * box.area


def _erase_rules(sheet: Sheet, box: Rect) -> None:
    """Erase the rules of the connected part whose bounds are `box`."""
    ink = sheet.ink[box.cells]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    if len(stats) > 1:
        frame = labels == 1 + np.argmax(stats[1:, cv2.CC_STAT_WIDTH] * stats[1:, cv2.CC_STAT_HEIGHT])
        ink[frame & (_strokes(ink, sheet.pictures[box.cells])[2] == 0)] = 0


def _belongs_to_text(part: Rect, prose: list[Rect], captions: list[Rect], sheet: Sheet) -> bool:
    """Tell whether a part is a fraction bar, an underline, an inline symbol or a watermark."""
    if part.area > 400 and sheet.pictures[part.cells].mean() > 0.5:
        return False
    return sum(part.share_in(block.grown(2)) for block in prose + captions) > 0.4
