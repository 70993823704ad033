"""Gather a page's pieces into figures, and give each its caption."""

from collections.abc import Container
from dataclasses import dataclass, field

from outcrop.documents.layout.anchors import Region, Side, anchor
from outcrop.documents.layout.growth import NEAR, add_labels, cut_off_caption, gather
from outcrop.documents.layout.pieces import Piece
from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.sheet import Sheet
from outcrop.documents.layout.text import Block, whole_caption

_SMALLEST = 0.015
"""The share of a page under which a drawing without a caption is an ornament."""
_LOGO = 0.08
"""The share of a page over which a drawing is no logo."""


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
    regions = anchor(captions, seeds, walls, doubtful, usual)
    walls = [wall for wall in walls if not any(_is_note(wall, region) for region in regions)]
    fences = [wall.box for wall in walls]
    seeded = {region.pieces[0] for region in regions}
    loose = [piece for piece in pieces if piece not in heads and piece not in tables and piece not in seeded]
    gather(regions, loose, fences, sheet, logos)

    for piece in sorted(loose, key=lambda piece: -piece.box.area):
        if piece.is_solid and piece in loose and piece not in logos and not piece.is_ruling:
            loose.remove(piece)
            region = Region(piece.box, [piece])
            gather([region], loose, fences + [other.box for other in regions], sheet, logos)
            regions.append(region)

    for region in regions:
        if region.caption is None:
            marks = [block for block in enclosed if block.label and block.box.share_in(region.box) > 0.8]
            if marks:
                region.caption, region.side = max(marks, key=lambda block: block.box.y1 + block.box.x1), "inside"
        if region.caption and region.side == "inside":
            cut_off_caption(region, region.caption.box, sheet)
        add_labels(region, sheet, walls, [other.box for other in regions if other is not region])
    regions = [region for region in regions if region.caption or _stands_alone(region, sheet, repeated)]
    used = {region.caption for region in regions}
    regions.sort(key=lambda region: (round(region.box.y0 / NEAR), region.box.x0))
    return Layout(regions, [caption for caption in captions if caption not in used | enclosed])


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
    return is_rule or sheet.at_edge(piece.box)


def _is_note(block: Block, region: Region) -> bool:
    """Tell whether prose lies between a figure and the caption below it, and so is a part of its legend."""
    if region.caption is None or region.side != "below" or not block.is_prose:
        return False
    return region.box.y1 < block.box.y0 < region.caption.box.y0 and block.box.x_gap(region.box) < 0


def _is_under(title: Rect, piece: Rect) -> bool:
    return -5 < piece.y0 - title.y1 < 30 and piece.x_gap(title) < 0


def _stands_alone(region: Region, sheet: Sheet, repeated: Container[object]) -> bool:
    """Tell whether a region without a caption is a figure, and not a logo, a signature or a banner."""
    box = region.box
    share = box.area / sheet.box.area
    if share < _SMALLEST or min(box.width, box.height) < 45:
        return False
    # Scattered marks are a plot's points if they are many, but a table's shading or a formula if text fills the gaps.
    if max(piece.box.area for piece in region.pieces) < 0.1 * box.area and (
        len(region.pieces) < 20 or sum(line.box.area for line in sheet.lines_in(box)) > 0.1 * box.area
    ):
        return False
    if region.pieces[0].fingerprint in repeated and any(block.box.share_in(box) > 0.8 for block in sheet.body):
        return False  # The background of slides.
    is_masthead = box.y0 < 0.1 * sheet.box.y1 and box.y1 < 0.21 * sheet.box.y1 and box.width > 3 * box.height
    return not is_masthead and not sheet.in_margin(box)
