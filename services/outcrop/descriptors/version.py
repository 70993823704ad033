"""What the three methods exchange, and its form in the store: NumPy arrays and JSON, never a pickle."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outcrop.errors import FailedPrecondition
from outcrop.fitted_spaces import FittedSpace, parse_fitted_space
from outcrop.vectors import Floats

FORMAT = 1

Arrays = dict[str, NDArray]
"""One image's raw features, or a version's parameters."""
Progress = Callable[[str, float], None]
"""Told the step and how much of it is done. It may raise, to stop the work."""


@dataclass(frozen=True)
class Sample:
    """An image as a version is fitted on it, or encodes it."""

    raw: Arrays
    micrometres_per_pixel: float | None = None


@dataclass(frozen=True)
class Training:
    samples: Sequence[Sample]
    labels: Sequence[str] = ()
    """None at all, or one for each sample: empty where it has none."""
    seed: int = 0
    progress: Progress = lambda step, done: None


@dataclass(frozen=True)
class Version:
    """What was fitted on a collection: a normalisation, a vocabulary or a dictionary."""

    space: FittedSpace
    arrays: Arrays
    notes: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{FORMAT} {self.space}".encode())
        for _, array in sorted(self.arrays.items()):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Encoded:
    vector: Floats
    """Of length 1, so that cosine compares it."""
    parts: Floats = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """For `grains`: a vector for each of the largest grains."""
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4), np.float32))


def pack(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    named: dict[str, Any] = arrays
    np.savez(file, allow_pickle=False, **named)
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    try:
        return dict(np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False))
    except (zipfile.BadZipFile, EOFError, ValueError) as error:
        raise FailedPrecondition("The stored features or vocabulary are damaged. Compute them again.") from error


def dump_version(version: Version) -> bytes:
    about = json.dumps({"format": FORMAT, "space": str(version.space), "notes": version.notes})
    return pack({**version.arrays, "about": np.frombuffer(about.encode(), np.uint8)})


def load_version(data: bytes) -> Version:
    arrays = unpack(data)
    about = json.loads(arrays.pop("about").tobytes())
    if about["format"] > FORMAT:
        raise FailedPrecondition(f"A newer Outcrop fitted this version of {about['space']}. Upgrade, or fit it again.")
    return Version(parse_fitted_space(about["space"]), arrays, tuple(about["notes"]))
