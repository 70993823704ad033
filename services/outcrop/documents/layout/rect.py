"""Rectangles on a page."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating]
"""A 3 x 3 affine transform of the column (x, y, 1)."""


class Rect(NamedTuple):
    """A rectangle; y grows downwards."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return max(0.0, self.x1 - self.x0) * max(0.0, self.y1 - self.y0)

    @property
    def cells(self) -> tuple[slice, slice]:
        """The index of the array cells that the rectangle touches."""
        return (
            slice(max(0, int(self.y0)), max(0, math.ceil(self.y1))),
            slice(max(0, int(self.x0)), max(0, math.ceil(self.x1))),
        )

    def __or__(self, other: "Rect") -> "Rect":
        return Rect(min(self.x0, other.x0), min(self.y0, other.y0), max(self.x1, other.x1), max(self.y1, other.y1))

    def __and__(self, other: "Rect") -> "Rect":
        return Rect(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))

    def grown(self, by: float) -> "Rect":
        return Rect(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def x_gap(self, other: "Rect") -> float:
        """Return the horizontal distance, which is negative by as much as the two overlap."""
        return max(self.x0, other.x0) - min(self.x1, other.x1)

    def y_gap(self, other: "Rect") -> float:
        """Return the vertical distance, which is negative by as much as the two overlap."""
        return max(self.y0, other.y0) - min(self.y1, other.y1)

    def gap(self, other: "Rect") -> float:
        return max(0.0, self.x_gap(other), self.y_gap(other))

    def share_in(self, other: "Rect") -> float:
        """Return the fraction of this rectangle that lies in `other`."""
        across = self.x_gap(other)
        if across >= 0 or (down := self.y_gap(other)) >= 0:
            return 0.0
        return across * down / self.area

    def mapped(self, matrix: Matrix) -> "Rect":
        """Return the bounds of the rectangle's image under `matrix`."""
        (a, b, c), (d, e, f), _ = matrix.tolist()
        ax, by = sorted((a * self.x0, a * self.x1)), sorted((b * self.y0, b * self.y1))
        dx, ey = sorted((d * self.x0, d * self.x1)), sorted((e * self.y0, e * self.y1))
        return Rect(ax[0] + by[0] + c, dx[0] + ey[0] + f, ax[1] + by[1] + c, dx[1] + ey[1] + f)


UNIT = Rect(0.0, 0.0, 1.0, 1.0)


def bounds(rects: Iterable[Rect]) -> Rect:
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return Rect(min(x0), min(y0), max(x1), max(y1))


def scaling(x: float, y: float) -> Matrix:
    return np.diag([x, y, 1.0])


def turning(turns: int, width: float, height: float) -> Matrix:
    """Return the transform that `np.rot90(picture, turns)` applies to a picture of this size."""
    matrix = np.eye(3)
    for _ in range(turns % 4):
        matrix = np.array([[0, 1, 0], [-1, 0, width], [0, 0, 1]]) @ matrix
        width, height = height, width
    return matrix
