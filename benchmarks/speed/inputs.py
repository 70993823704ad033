"""The benchmarks' images and documents: drawn by a fixed seed from a folder, or made up where there is none."""

import functools
import itertools
import random
import secrets
from pathlib import Path

import numpy as np
from PIL import Image

from outcrop.extraction.windows import tile
from outcrop.images.decode import decode
from outcrop.images.resize import resize
from outcrop.spaces import parse_space

_LEAST_PHOTO_SIDE = 400


class Inputs:
    """In `data`, each folder with a labels.csv is a set of images in class folders, and `documents` holds PDFs."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self.scratch = scratch
        self._data = data if data.is_dir() else _made_up(scratch / "data")
        self._numbers = itertools.count()

    @functools.cached_property
    def sets(self) -> list[list[Path]]:
        folders = sorted(table.parent for table in self._data.glob("*/labels.csv"))
        found = [sorted(p for p in folder.glob("*/*") if p.suffix in (".jpg", ".png")) for folder in folders]
        return [random.Random(1).sample(files, len(files)) for files in found]

    @functools.cached_property
    def photo_sets(self) -> list[list[Path]]:
        """The sets of colour JPEGs that are no thumbnails."""

        def is_photo(path: Path) -> bool:
            with Image.open(path) as image:
                return (image.format, image.mode) == ("JPEG", "RGB") and max(image.size) >= _LEAST_PHOTO_SIDE

        return [files for files in self.sets if sum(map(is_photo, files[:20])) > 10]

    def photos(self, count: int) -> list[Path]:
        return _in_turn(self.photo_sets, count)

    def documents(self) -> list[Path]:
        """Smallest first."""
        return sorted(self._data.glob("documents/*.pdf"), key=lambda path: path.stat().st_size)

    def windows(self, count: int) -> np.ndarray:
        """One window of the default plan from each of `count` images of all sets."""
        chance, space, windows = random.Random(1), parse_space("clip"), []
        for path in _in_turn(self.sets, count):
            pixels = decode(path).pixels
            tiling = tile(pixels.shape[1], pixels.shape[0], space, chance.choice(space.scales), 224)
            x0, y0, x1, y1 = chance.choice(tiling.windows.tolist())
            windows.append(resize(pixels, tiling.width, tiling.height)[y0:y1, x0:x1])
        return np.stack(windows)

    def large_photo(self, source: Path) -> Path:
        """12 megapixels, with a camera's grain, so that it takes as long to decode."""
        pixels = resize(decode(source).pixels, 4000, 3000)
        grain = np.random.default_rng(0).integers(-6, 7, (3000, 4000, 1), dtype=np.int16)
        path = self.folder() / "large.jpg"
        Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(path, quality=90)
        return path

    def folder(self) -> Path:
        (folder := self.scratch / str(next(self._numbers))).mkdir()
        return folder

    def copies(self, files: list[Path]) -> Path:
        """A new folder of the files in their class folders. Each has a few bytes more, so that no cache knows it."""
        folder = self.folder()
        for number, file in enumerate(files):
            (folder / file.parent.name).mkdir(exist_ok=True)
            (folder / file.parent.name / f"{number}{file.suffix}").write_bytes(
                file.read_bytes() + secrets.token_hex(8).encode()
            )
        return folder


def _in_turn(sets: list[list[Path]], count: int) -> list[Path]:
    return list(itertools.islice(itertools.chain.from_iterable(zip(*map(itertools.cycle, sets), strict=True)), count))


def _made_up(data: Path) -> Path:
    """Crops of scikit-image's photos, and the sample archive's reports."""
    import skimage.data

    from outcrop.sample.archive import make_sample

    make_sample(data / "documents")
    chance = random.Random(0)
    for name in ("astronaut", "chelsea", "coffee", "immunohistochemistry"):
        (folder := data / "photos" / name).mkdir(parents=True)
        photo = Image.fromarray(getattr(skimage.data, name)())
        for number in range(100):
            x, y = chance.randrange(photo.width - 240), chance.randrange(photo.height - 180)
            photo.resize((800, 600), box=(x, y, x + 240, y + 180)).save(folder / f"{number}.jpg", quality=85)
    (data / "photos/labels.csv").touch()
    return data
