"""Which areas of a label image touch, and joining those that hardly differ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from outcrop.images.resize import Pixels

Labels = NDArray[np.int32]

_BAND_PIXELS = 500_000
_ROUNDS, _MOST_THICKNESS = 5, 4
_RIM_WIDTH, _RIM_RATIO, _RIM_CONTACT = 4, 2, 0.2


@dataclass(frozen=True)
class Regions:
    """Label 0 touches nothing."""

    sums: NDArray
    """4 x regions: the area, and the sums of red, green and blue."""
    borders: sparse.coo_array
    """Regions x regions, above the diagonal: the length of each border, in sides of pixels."""

    @property
    def areas(self) -> NDArray:
        return self.sums[0]

    @property
    def colours(self) -> NDArray:
        return self.sums[1:] / np.maximum(self.areas, 1)

    def joined(self, numbers: NDArray) -> "Regions":
        """The regions after each has been given a new number."""
        sums = np.array([np.bincount(numbers, values) for values in self.sums])
        first, second = numbers.take(self.borders.row), numbers.take(self.borders.col)
        return Regions(sums, _borders(first, second, self.borders.data, sums.shape[1]))


def regions(labels: Labels, pixels: Pixels) -> Regions:
    """Works in bands of rows, so that a large image needs little more memory than its labels."""
    count, rows = int(labels.max()) + 1, max(1, _BAND_PIXELS // labels.shape[1])
    sums, parts = np.zeros((4, count)), []
    for top in range(0, len(labels), rows):
        band = labels[top : top + rows + 1]
        flat = band[:rows].ravel().astype(np.intp)
        for total, values in zip(sums, (None, *pixels[top : top + rows].reshape(-1, 3).T), strict=True):
            total += np.bincount(flat, values, count)
        for own, other in ((band[:rows, :-1], band[:rows, 1:]), (band[:-1], band[1:])):
            at = np.flatnonzero(own != other)
            parts.append((own.take(at), other.take(at)))
    first, second = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Regions(sums, _borders(first, second, np.ones(len(first), np.float32), count))


def join_alike(graph: Regions, limit: float) -> tuple[NDArray, Regions]:
    """New numbers for the regions, and the graph under them.

    A grain whose colour lies between two clusters falls to pieces. In rounds, each piece joins the larger
    neighbour that costs least, if that is under `limit`. The cost is Mumford and Shah's, the variance lost for each
    pixel of border saved, so a thin piece joins across a larger difference than a thick one.
    """
    numbers = np.arange(len(graph.areas))
    for _ in range(_ROUNDS):
        first, second = graph.borders.row.astype(np.intp), graph.borders.col.astype(np.intp)
        one, other = graph.areas[first], graph.areas[second]
        distances = sum(np.square(mean[first] - mean[second]) for mean in graph.colours)
        costs = np.minimum(one * other / (one + other) / graph.borders.data, _MOST_THICKNESS) * distances / 3
        if not len(cheap := np.flatnonzero(costs < limit)):
            break
        smaller = np.where(one < other, first, second)[cheap]
        least = np.full(len(graph.areas), np.inf)
        np.minimum.at(least, smaller, costs[cheap])
        chosen = cheap[costs[cheap] == least[smaller]]
        links = sparse.coo_array((np.ones(len(chosen)), (first[chosen], second[chosen])), graph.borders.shape)
        renumbered = connected_components(links, directed=False)[1]
        numbers, graph = renumbered[numbers], graph.joined(renumbered)
    return numbers, graph


def rims(graph: Regions, grain: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which grains are only thin strips or specks against a much thicker grain, as blur and JPEG leave them."""
    own, other = np.hstack([graph.borders.coords, graph.borders.coords[::-1]])
    lengths = np.tile(graph.borders.data, 2)
    border = np.maximum(np.bincount(own, lengths, len(grain)), 1)
    thickness = 2 * graph.areas / border
    contact = np.bincount(own, lengths * ((thickness * grain)[other] >= _RIM_RATIO * thickness[own]), len(grain))
    return grain & (thickness <= _RIM_WIDTH) & (contact >= _RIM_CONTACT * border)


def _borders(one: NDArray, other: NDArray, lengths: NDArray, count: int) -> sparse.coo_array:
    first, second = np.minimum(one, other), np.maximum(one, other)
    kept = np.flatnonzero((first > 0) & (first != second))
    # The compressed form sums the entries of each pair without sorting them all.
    return sparse.csr_array((lengths[kept], (first[kept], second[kept])), (count, count)).tocoo()
