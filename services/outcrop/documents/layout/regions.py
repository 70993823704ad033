"""Gather a page's pieces into figures, and give each its caption."""

import math
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from outcrop.documents.layout.pieces import Piece
from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.sheet import Sheet
from outcrop.documents.layout.text import Block, whole_caption

Side = Literal["below", "above", "beside", "inside"]
"""Where a caption lies from its figure."""

REACH = 320
"""The farthest that a caption lies from its figure's ink; legends and notes come between."""
_PANEL_GAP = 90
"""The widest gap between panels under one caption."""
_NEAR = 20
"""The widest gap between parts that no caption ties together."""
_SMALLEST = 0.015
"""The share of a page under which a drawing without a caption is an ornament."""
_LOGO = 0.08
"""The share of a page over which a drawing is no logo."""


@dataclass(eq=False)
class Region:
    """Where a figure lies on its sheet."""

    box: Rect
    pieces: list[Piece]
    caption: Block | None = None
    side: Side | None = None


@dataclass
class Layout:
    """A page's figures, in reading order, and the captions that found none."""

    regions: list[Region] = field(default_factory=list)
    spare_captions: list[Block] = field(default_factory=list)


def arrange(sheet: Sheet, pieces: list[Piece], repeated: Container[object] = (), usual: Side = "below") -> Layout:
    """Find the figures among `pieces`.

    `repeated` holds the fingerprints of pieces on other pages, and `usual` is where the document puts captions.
    """
    solid = [piece for piece in pieces if piece.is_solid]
    enclosed = {block for block in sheet.blocks if any(block.box.share_in(piece.box) > 0.8 for piece in solid)}
    # A bare "Figure 5" on a map may mark the area that another figure shows, so it is the last resort.
    captions = [block for block in sheet.blocks if block.label and (block.has_title or block not in enclosed)]
    titles = [block for block in sheet.blocks if block.of_table and block not in enclosed]
    walls = [block for block in dict.fromkeys(sheet.body + captions + titles) if block not in enclosed]

    small = [piece for piece in pieces if piece.box.area < _LOGO * sheet.box.area]
    logos = {piece for piece in small if piece.fingerprint in repeated}
    heads = {piece for piece in small if (piece in logos and sheet.in_margin(piece.box)) or _is_head_rule(piece, sheet)}
    tables = {piece for piece in solid for title in titles if _is_under(title.box, piece.box)}
    seeds = [piece for piece in solid if piece not in heads]
    doubtful = tables | logos | {piece for piece in small if sheet.in_margin(piece.box)}
    regions = _anchor(captions, seeds, walls, doubtful, usual)
    walls = [wall for wall in walls if not any(_is_note(wall, region) for region in regions)]
    fences = [wall.box for wall in walls]
    seeded = {region.pieces[0] for region in regions}
    loose = [piece for piece in pieces if piece not in heads and piece not in tables and piece not in seeded]
    _gather(regions, loose, fences, sheet, logos)

    for piece in sorted(loose, key=lambda piece: -piece.box.area):
        if piece.is_solid and piece in loose and piece not in logos and not piece.is_ruling:
            loose.remove(piece)
            region = Region(piece.box, [piece])
            _gather([region], loose, fences + [other.box for other in regions], sheet, logos)
            regions.append(region)

    for region in regions:
        if region.caption is None:
            marks = [block for block in enclosed if block.label and block.box.share_in(region.box) > 0.8]
            if marks:
                region.caption, region.side = max(marks, key=lambda block: block.box.y1 + block.box.x1), "inside"
        if region.caption and region.side == "inside":
            _cut_off_caption(region, region.caption.box, sheet)
        _add_labels(region, sheet, walls, [other.box for other in regions if other is not region])
    regions = [region for region in regions if region.caption or _stands_alone(region, sheet)]
    used = {region.caption for region in regions}
    regions.sort(key=lambda region: (round(region.box.y0 / _NEAR), region.box.x0))
    return Layout(regions, [caption for caption in captions if caption not in used])


def caption_of(region: Region, sheet: Sheet) -> tuple[str, str]:
    """Return a region's label and caption."""
    if region.caption is None:
        return "", ""
    if region.side == "inside":
        return region.caption.label, whole_caption(region.caption, sheet.blocks)
    return region.caption.label, region.caption.text


def _is_head_rule(piece: Piece, sheet: Sheet) -> bool:
    page = sheet.on_page(piece.box)
    is_rule = sheet.in_margin(piece.box) and not piece.is_solid and max(page.width, page.height) > 0.6
    return is_rule or _is_at_edge(piece.box, sheet)


def _is_at_edge(box: Rect, sheet: Sheet) -> bool:
    page = sheet.on_page(box)
    return page.y1 < 0.07 or page.y0 > 0.93 or page.x1 < 0.04 or page.x0 > 0.96


def _is_note(block: Block, region: Region) -> bool:
    """Tell whether prose lies between a figure and the caption below it, and so is a part of its legend."""
    if region.caption is None or region.side != "below" or not block.is_prose:
        return False
    return region.box.y1 < block.box.y0 < region.caption.box.y0 and block.box.x_gap(region.box) < 0


def _is_under(title: Rect, piece: Rect) -> bool:
    return -5 < piece.y0 - title.y1 < 30 and piece.x_gap(title) < 0


def _anchor(
    captions: list[Block], seeds: list[Piece], walls: list[Block], doubtful: set[Piece], usual: Side
) -> list[Region]:
    """Give each caption one piece. A page puts all its captions on one side, so try both and keep the better."""
    links = []
    for caption in captions:
        for piece in seeds:
            if link := _link(caption, piece.box, walls):
                side, distance = link
                smallness = max(0.0, 110 - math.sqrt(piece.box.area))
                links.append(
                    (distance + smallness + 30 * piece.is_ruling + 90 * (piece in doubtful), side, caption, piece)
                )

    def attempt(favoured: Side) -> tuple[float, list[Region]]:
        penalty = {"below": 70, "above": 70, "beside": 60, "inside": 0, favoured: 0 if favoured == usual else 25}
        total, regions = 400.0 * len(captions), []
        taken: set[Block | Piece] = set()
        for cost, side, caption, piece in sorted(links, key=lambda link: link[0] + penalty[link[1]]):
            if caption not in taken and piece not in taken:
                taken |= {caption, piece}
                total += cost + penalty[side] - 400
                regions.append(Region(piece.box, [piece], caption, side))
        return total, regions

    return min(attempt("below"), attempt("above"), key=lambda result: result[0])[1]


def _link(caption: Block, piece: Rect, walls: list[Block]) -> tuple[Side, float] | None:
    """Return where and how far a caption lies from a piece, unless it is too far or text lies between."""
    box = caption.box
    if box.share_in(piece) > 0.8:
        return "inside", 0
    across, down = box.x_gap(piece), box.y_gap(piece)
    side: Side
    if down > -0.5 * min(box.height, piece.height):
        side = "below" if box.y1 > piece.y1 else "above"
        upper, lower = (piece, box) if side == "below" else (box, piece)
        shared = box & piece if across < 0 else piece
        between = Rect(shared.x0, upper.y1, shared.x1, lower.y0)
        # A short caption at the margin may lie clear of a centred figure.
        distance = max(0.0, down) + (10 + across / 2 if across > 0 else 0)
    else:
        side = "beside"
        left, right = (piece, box) if box.x1 > piece.x1 else (box, piece)
        between = Rect(left.x1, box.y0, right.x0, box.y1)
        distance = max(0.0, across)
    for wall in walls:
        if wall is not caption and (wall.box & between).area and (wall.box & between).height > 4:
            # A line or two, such as a note on the source, may come between.
            distance += math.inf if wall.label or wall.of_table or len(wall.lines) > 2 else 40 + distance
    return (side, distance) if distance <= REACH else None


def _crosses(grown: Rect, before: list[Rect], walls: list[Rect]) -> bool:
    """Tell whether `grown` covers a part of a wall that the boxes it was made from do not."""
    for wall in walls:
        cut = wall & grown
        if cut.width > 4 and cut.height > 4 and cut.area > 1.5 * sum((wall & box).area for box in before):
            return True
    return False


def _gather(regions: list[Region], loose: list[Piece], fences: list[Rect], sheet: Sheet, logos: set[Piece]) -> None:
    """Move pieces from `loose` to the regions, the nearest first, without crossing text or another region."""
    for limit in (5, 10, _NEAR, 30, 45, 65, _PANEL_GAP + _NEAR):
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
        return gap if gap <= _NEAR else math.inf
    caption = region.caption.box
    # Of two figures side by side, a piece belongs to the one whose caption is in line with it.
    astray = _NEAR if region.side in ("below", "above") and caption.x_gap(piece.box) > 0 else 0
    if gap <= _NEAR:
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
    span = figure | caption.box if caption else figure
    return part.share_in(span._replace(x0=span.x0 - _NEAR, x1=span.x1 + _NEAR)) > 0.7


def _cut_off_caption(region: Region, caption: Rect, sheet: Sheet) -> None:
    """Leave out a caption that shares a frame with its figure and has a band of the frame to itself."""
    box = region.box
    if caption.y0 + caption.y1 > box.y0 + box.y1:
        band, rest = box._replace(y0=caption.y0 - 1), box._replace(y1=caption.y0 - 1)
    else:
        band, rest = box._replace(y1=caption.y1 + 1), box._replace(y0=caption.y1 + 1)
    inner = band.grown(-6)
    if band.height < caption.height + _NEAR and rest.height > _NEAR and not sheet.ink[inner.cells].any():
        region.box, region.side = rest, "below" if rest.y0 == box.y0 else "above"


def _add_labels(region: Region, sheet: Sheet, walls: list[Block], others: list[Rect]) -> None:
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
            is_head = _is_at_edge(line.box, sheet)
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


def _stands_alone(region: Region, sheet: Sheet) -> bool:
    """Tell whether a region without a caption is a figure, and not a logo, a signature or a banner."""
    box = region.box
    share = box.area / sheet.box.area
    if share < _SMALLEST or min(box.width, box.height) < 45:
        return False
    if max(piece.box.area for piece in region.pieces) < 0.1 * box.area and len(region.pieces) < 20:
        return False
    is_masthead = box.y0 < 0.1 * sheet.box.y1 and box.y1 < 0.21 * sheet.box.y1 and box.width > 3 * box.height
    return not is_masthead and not sheet.in_margin(box)
