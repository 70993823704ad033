"""What the engine sees of a model's tower, whichever runtime runs it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outcrop.vectors import Floats


@dataclass(frozen=True)
class Windows:
    """Windows of one size in one image, not yet cut out."""

    image: NDArray[np.uint8]
    edges: NDArray[np.int64]
    """Windows x (x0, y0, x1, y1), in pixels."""

    def __len__(self) -> int:
        return len(self.edges)

    def __getitem__(self, part: slice | NDArray) -> "Windows":
        return Windows(self.image, self.edges[part])

    @property
    def size(self) -> tuple[int, int]:
        """Of each window: rows and columns."""
        x0, y0, x1, y1 = self.edges[0].tolist()
        return y1 - y0, x1 - x0

    def views(self) -> list[NDArray[np.uint8]]:
        return [self.image[y0:y1, x0:x1] for x0, y0, x1, y1 in self.edges.tolist()]

    @staticmethod
    def whole(image: NDArray[np.uint8]) -> "Windows":
        return Windows(image, np.array([(0, 0, image.shape[1], image.shape[0])]))


@dataclass(eq=False)
class Network(ABC):
    """One tower of a model, ready to run. Any number of threads may call it."""

    runtime: str
    device: str
    precision: str
    outputs: Sequence[str]
    batch: int
    """How many windows it runs best at once."""

    @abstractmethod
    def __call__(self, inputs: NDArray, output: str = "vectors") -> Floats:
        """`maps`, where it is among the outputs, is windows x rows x columns x channels."""

    def of_windows(self, parts: Sequence[Windows], output: str = "vectors") -> Floats:
        return self(np.stack([view for part in parts for view in part.views()]), output)
