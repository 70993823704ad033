"""Time and peak memory of decoding, at one size and at ten times its pixels, beside Pillow.

    python benchmarks/large_inputs.py [--megapixels 40] [--only png]

Each case runs in a fresh process and reduces the image to a short side of 672. The baseline is Pillow's `draft`,
`convert` and `resize`. Times are processor seconds, and memory is the growth of the peak resident size.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyvips
from PIL import Image

from outcrop.images.decode import decode

SHORT_SIDE = 672

CASES: dict[str, Callable[[pyvips.Image, str], None]] = {
    "jpeg": lambda image, path: image.jpegsave(path, Q=85),
    "png": lambda image, path: image.pngsave(path, compression=1),
    "tiff, G4 in one strip": lambda image, path: (image[1] > 128).tiffsave(
        path, compression="ccittfax4", bitdepth=1, miniswhite=True, tile_height=image.height
    ),
    "tiff, LZW strips": lambda image, path: image.tiffsave(path, compression="lzw"),
    "tiff, JPEG pyramid": lambda image, path: image.tiffsave(path, compression="jpeg", tile=True, pyramid=True),
    "tiff, float tiles": lambda image, path: (image[1] * 3.7).tiffsave(path, compression="deflate", level=1, tile=True),
}


def write(case: str, path: Path, megapixels: float) -> None:
    """A square sheet of coloured patches under a grid, like a scanned map."""
    side = round((megapixels * 1e6) ** 0.5)
    tile = np.random.default_rng(0).integers(60, 256, (40, 40, 3), np.uint8).repeat(25, axis=0).repeat(25, axis=1)
    tile[::100] = tile[:, ::100] = 0
    count = -(-side // len(tile))
    CASES[case](pyvips.Image.new_from_array(tile).replicate(count, count).crop(0, 0, side, side), str(path))


def with_outcrop(path: Path) -> None:
    decode(path, short_side=SHORT_SIDE)


def with_pillow(path: Path) -> None:
    Image.MAX_IMAGE_PIXELS = None
    with Image.open(path) as image:
        image.draft("RGB", (SHORT_SIDE, SHORT_SIDE))
        plain = image if image.mode == "RGB" else image.convert("L")
        plain.resize((SHORT_SIDE, SHORT_SIDE), Image.Resampling.BICUBIC)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(reader: Callable[[Path], None], path: Path) -> tuple[float, float]:
    memory, start = peak_megabytes(), time.process_time()
    reader(path)
    return time.process_time() - start, peak_megabytes() - memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megapixels", type=float, default=40, help="the smaller of the two sizes")
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    options = parser.parse_args()
    print("| File | Megapixels | Outcrop, s | Outcrop, MB | Pillow, s | Pillow, MB | Speed-up |")
    print("| --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        path = Path(folder) / "image"
        for case in (case for case in CASES if options.only in case):
            for megapixels in (options.megapixels, 10 * options.megapixels):
                pool.submit(write, case, path, megapixels).result()
                ours, theirs = (pool.submit(measure, reader, path).result() for reader in (with_outcrop, with_pillow))
                figures = " | ".join(f"{seconds:.2f} | {memory:.0f}" for seconds, memory in (ours, theirs))
                print(f"| {case} | {megapixels:g} | {figures} | {theirs[0] / ours[0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
