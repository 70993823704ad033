"""The start-up check: a tower's vectors of a few probes, against those that PyTorch gave at its export."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import FailedPrecondition
from outcrop.vectors import Floats, unit

Run = Callable[[NDArray], Floats]
_LEAST_COSINE = {"int8": 0.98, "bf16": 0.99, "fp16": 0.995, "fp32": 0.999}


class Probes:
    def __init__(self, folder: Path, tower: str) -> None:
        with np.load(folder / f"{tower}-probes.npz") as file:
            self.inputs, self._vectors = file["inputs"], unit(file["vectors"])

    def least_cosine(self, run: Run) -> float:
        """How close `run` comes to the reference, at worst. -1 if it gives NaN."""
        vectors = run(self.inputs)
        if vectors.shape != self._vectors.shape or not np.isfinite(vectors).all():
            return -1.0
        return float((unit(vectors) * self._vectors).sum(axis=1).min())

    def require(self, run: Run, precision: str) -> float:
        if (cosine := self.least_cosine(run)) < (least := _LEAST_COSINE[precision]):
            raise FailedPrecondition(
                f"It failed its start-up check: its cosine to the reference is {cosine:.4f}, below {least}."
            )
        return cosine
