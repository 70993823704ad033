"""Grow a figure from one piece, over its panels, its legend and its lettering."""

import math

from outcrop.documents.layout.anchors import REACH, Region
from outcrop.documents.layout.pieces import Piece
from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.sheet import Sheet
from outcrop.documents.layout.text import Block

_PANEL_GAP = 90
"""The widest gap between panels under one caption."""
NEAR = 20
"""The widest gap between parts that no caption ties together."""


def _crosses(grown: Rect, before: list[Rect], walls: list[Rect]) -> bool:
    """Tell whether `grown` covers a part of a wall that the boxes it was made from do not."""
    for wall in walls:
        cut = wall & grown
        if cut.width > 4 and cut.height > 4 and cut.area > 1.5 * sum((wall & box).area for box in before):
            return True
    return False


def gather(regions: list[Region], loose: list[Piece], fences: list[Rect], sheet: Sheet, logos: set[Piece]) -> None:
    """Move pieces from `loose` to the regions, the nearest first, without crossing text or another region."""
    for limit in (5, 10, NEAR, 30, 45, 65, _PANEL_GAP + NEAR):
        count = None
        while regions and count != len(loose):
            count, left = len(loose), []
            for piece in loose:
                distances = [
                    _distance(region, piece, piece in logos or sheet.in_margin(piece.box)) for region in regions
                ]
                for distance, region in sorted(zip(distances, regions, strict=True), key=lambda pair: pair[0]):
                    grown = region.box | piece.box
                    others = [other.box for other in regions if other is not region]
                    if distance <= limit and not _crosses(grown, [region.box, piece.box], fences + others):
                        region.box = grown
                        region.pieces.append(piece)
                        break
                else:
                    left.append(piece)
            loose[:] = left


def _distance(region: Region, piece: Piece, may_be_logo: bool) -> float:
    """Return how far a piece is from belonging to a region; infinite if it cannot belong."""
    gap = region.box.gap(piece.box)
    if region.caption is None:
        return gap if gap <= NEAR else math.inf
    caption = region.caption.box
    # Of two figures side by side, a piece belongs to the one whose caption is in line with it.
    astray = NEAR if region.side in ("below", "above") and caption.x_gap(piece.box) > 0 else 0
    if gap <= NEAR:
        return gap + astray
    if _is_spanned(piece.box, region.box, region.caption):
        return min(gap, _PANEL_GAP)
    if (
        may_be_logo
        or (piece.is_table and gap > 30)
        or not piece.is_solid
        or gap > min(_PANEL_GAP, max(piece.box.width, piece.box.height))
    ):
        return math.inf
    return gap + astray


def _is_spanned(part: Rect, figure: Rect, caption: Block | None) -> bool:
    """Tell whether `part` lies in the space that a figure and its caption span, as legends do."""
    span = figure
    if caption:
        # The span ends where the caption starts: what lies level with the caption is more of its text.
        level = caption.box.y0 if caption.box.y0 > figure.y0 else caption.box.y1
        span |= caption.box._replace(y0=level, y1=level)
    return part.share_in(span._replace(x0=span.x0 - NEAR, x1=span.x1 + NEAR)) > 0.7


def cut_off_caption(region: Region, caption: Rect, sheet: Sheet) -> None:
    """Leave out a caption that shares a frame with its figure and has a band of the frame to itself."""
    box = region.box
    if caption.y0 + caption.y1 > box.y0 + box.y1:
        band, rest = box._replace(y0=caption.y0 - 1), box._replace(y1=caption.y0 - 1)
    else:
        band, rest = box._replace(y1=caption.y1 + 1), box._replace(y0=caption.y1 + 1)
    inner = band.grown(-6)
    if band.height < caption.height + NEAR and rest.height > NEAR and not sheet.ink[inner.cells].any():
        region.box, region.side = rest, "below" if rest.y0 == box.y0 else "above"


def add_labels(region: Region, sheet: Sheet, walls: list[Block], others: list[Rect]) -> None:
    """Take in the tick labels, axis titles and legends around a region's ink."""
    fixed = [wall.box for wall in walls] + others
    is_raster = all(piece.picture_share > 0.9 for piece in region.pieces)
    lines = [
        line
        for block in sheet.blocks
        if block is not region.caption and block not in walls
        for line in block.lines
        if line.box.gap(region.box) < REACH
    ]
    for _ in range(6):
        box, left = region.box, []
        for line in lines:
            if line.box.share_in(box) > 0.99:
                continue
            is_head = sheet.at_edge(line.box)
            # Headings and equations are set as large as the text, and lettering mostly smaller.
            is_large = line.size > 10.5 and not line.turns and line.box.y_gap(box) > 0
            reach = 2 if is_head else 6 if is_large else 16
            between = not is_head and _is_spanned(line.box, box, region.caption) and not (is_raster and line.size > 9)
            grown = region.box | line.box
            if (line.box.gap(box) <= reach or between) and not _crosses(grown, [region.box], fixed):
                region.box = grown
            else:
                left.append(line)
        lines = left
        if region.box == box:
            break
