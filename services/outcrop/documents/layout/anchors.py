"""Pair each caption with the piece of its figure that lies nearest."""

import math
from dataclasses import dataclass
from typing import Literal

from outcrop.documents.layout.pieces import Piece
from outcrop.documents.layout.rect import Rect
from outcrop.documents.layout.text import Block

Side = Literal["below", "above", "beside", "inside"]
"""Where a caption lies from its figure."""

REACH = 320
"""The farthest that a caption lies from its figure's ink; legends and notes come between."""


@dataclass(eq=False)
class Region:
    """Where a figure lies on its sheet."""

    box: Rect
    pieces: list[Piece]
    caption: Block | None = None
    side: Side | None = None


def anchor(
    captions: list[Block], seeds: list[Piece], walls: list[Block], doubtful: set[Piece], usual: Side
) -> list[Region]:
    """Give each caption one piece. A page puts all its captions on one side, so try both and keep the better.

    A caption outside beats one inside, since a map that is borrowed from another report keeps its old number.
    """
    links = []
    for caption in captions:
        for piece in [piece for piece in seeds if caption.box.share_in(piece.box) > 0.8] or seeds:
            if link := _link(caption, piece.box, walls):
                side, distance = link
                smallness = max(0.0, 110 - math.sqrt(piece.box.area))
                links.append(
                    (distance + smallness + 30 * piece.is_ruling + 90 * (piece in doubtful), side, caption, piece)
                )

    def attempt(favoured: Side) -> tuple[float, list[Region]]:
        penalty = {"below": 70, "above": 70, "beside": 60, "inside": 50, favoured: 0 if favoured == usual else 25}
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
