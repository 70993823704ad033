"""A page, reduced to what layout needs."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from outcrop.documents.layout.rect import UNIT, Matrix, Rect
from outcrop.documents.layout.text import Block, Line, find_blocks

Mask = NDArray[np.uint8]
"""Zeros and ones, one cell a unit."""

_LONGEST_SIDE = 16_000


@dataclass
class Sheet:
    """A page turned so that its text is upright. Its unit is a point, on paper of the usual sizes."""

    lines: list[Line]
    ink: Mask
    """The edges of all that is not text. A flat fill leaves only its outline, so backgrounds vanish."""
    pictures: Mask
    """Where raster pictures lie, as far as that is known."""
    to_page: Matrix
    """From units to fractions of the page as displayed."""
    turns: int = 0
    """The quarter turns, anticlockwise, from the displayed page to this sheet."""
    checksums: list[tuple[Rect, int]] = field(default_factory=list)
    """The boxes of small pictures, each with a checksum of its content."""

    @property
    def box(self) -> Rect:
        return Rect(0, 0, self.ink.shape[1], self.ink.shape[0])

    @cached_property
    def blocks(self) -> list[Block]:
        return find_blocks(self.lines)

    @cached_property
    def body(self) -> list[Block]:
        """The running text: prose that is long or starts at a margin, unlike the notes in a legend."""
        starts = [block.box.x0 for block in self.blocks if block.is_prose or block.label]

        def is_body(block: Block) -> bool:
            long_lines = sum(line.length >= 18 for line in block.lines)
            if block.box.x0 < min(starts) + 25:
                return long_lines >= 3 or block.lines[0].size >= 9 or block.box.width > 300
            return long_lines >= (3 if sum(abs(start - block.box.x0) < 3 for start in starts) > 1 else 5)

        return [block for block in self.blocks if block.is_prose and is_body(block)]

    def forget_blocks(self) -> None:
        """Have the blocks found anew, once more lines have been read."""
        for name in ("blocks", "body"):
            vars(self).pop(name, None)

    def on_page(self, box: Rect) -> Rect:
        return box.mapped(self.to_page) & UNIT

    def in_margin(self, box: Rect) -> bool:
        """Tell whether `box` lies where running heads and feet do."""
        page = self.on_page(box)
        # A landscape page of a portrait report may keep them along its sides.
        if self.box.width > self.box.height and (box.x1 < 0.11 * self.box.x1 or box.x0 > 0.89 * self.box.x1):
            return True
        return page.y1 < 0.13 or page.y0 > 0.9 or box.y1 < 0.1 * self.box.y1 or box.y0 > 0.92 * self.box.y1

    def at_edge(self, box: Rect) -> bool:
        """Tell whether `box` lies so far out that it can be no part of a figure that lies further in."""
        page = self.on_page(box)
        return page.y1 < 0.07 or page.y0 > 0.93 or page.x1 < 0.04 or page.x0 > 0.96

    def lines_in(self, box: Rect) -> list[Line]:
        return [line for line in self.lines if line.box.share_in(box) > 0.5]


def size_in_units(width: float, height: float, *, in_points: bool = True) -> tuple[int, int]:
    """Return the size of a page's sheet. Posters, stamps and pages measured in pixels are scaled to about A4."""
    side = math.sqrt(width * height)
    scale = 1 if in_points and 480 < side < 1020 else 720 / side
    scale = min(scale, _LONGEST_SIDE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def moved(lines: list[Line], matrix: Matrix, turns: int) -> list[Line]:
    """Return `lines` under a transform that includes `turns` quarter turns and no scaling."""
    return [replace(line, box=line.box.mapped(matrix), turns=(line.turns - turns) % 4) for line in lines]


def dilated(mask: Mask, width: int, height: int) -> Mask:
    return np.asarray(cv2.dilate(mask, np.ones((height, width), np.uint8)), np.uint8)


def opened(mask: Mask, width: int, height: int) -> Mask:
    """Keep the parts of `mask` that a rectangle of this odd size fits into."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height, width), np.uint8)), np.uint8)


def edges(grey: NDArray[np.uint8], contrast: int) -> Mask:
    return (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > contrast).view(np.uint8)


def extent(mask: Mask) -> Rect:
    x, y, width, height = cv2.boundingRect(mask)
    return Rect(x, y, x + width, y + height)
