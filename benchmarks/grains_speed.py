"""`python benchmarks/grains_speed.py FOLDER`: `grains` against a plain scikit-image version, and at 20 megapixels.

Both run on one thread, image by image in turn, and are timed in processor time.
"""

import resource
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import stats
from skimage import measure, morphology, segmentation
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from outcrop.descriptors.grains.features import describe
from outcrop.fitted_spaces import Grains
from outcrop.images.decode import decode
from outcrop.images.resize import Pixels
from outcrop.tables.dataset import read_dataset

IMAGES = 12
_PROPERTIES = ("area", "perimeter", "equivalent_diameter_area", "axis_major_length", "axis_minor_length", "orientation")


def plain(pixels: Pixels) -> list[np.ndarray]:
    """The paper's steps in stock calls. It is spared the Feret diameters and all specks, which would cost it most."""
    pieces = segmentation.slic(pixels, n_segments=256, start_label=0).ravel()
    colours = pixels.reshape(-1, 3).astype(np.float32)
    tiles = np.stack([np.bincount(pieces, channel) for channel in colours.T], axis=1) / np.bincount(pieces)[:, None]
    total = np.square(tiles - tiles.mean(axis=0)).sum()
    count = next((k for k in range(2, 16) if KMeans(k, random_state=0).fit(tiles).inertia_ < 0.05 * total), 16)
    classes = KMeans(count, random_state=0).fit(colours[::64]).predict(colours).reshape(pixels.shape[:2])
    labels = morphology.remove_small_objects(measure.label(classes + 1, connectivity=1), max_size=20)
    labels[morphology.erosion(labels) != labels] = 0
    table = np.array(list(measure.regionprops_table(labels, properties=_PROPERTIES).values()))
    return [table.mean(axis=1), stats.variation(table, axis=1), np.ptp(table, axis=1), stats.skew(table, axis=1)]


def main(folder: str) -> None:
    cv2.setNumThreads(1)
    examples = read_dataset(Path(folder))
    images = [decode(example.path).pixels for example in examples[:: max(1, len(examples) // IMAGES)][:IMAGES]]
    methods = {"scikit-image": plain, "grains": lambda pixels: describe(pixels, Grains())}
    seconds = dict.fromkeys(methods, 0.0)
    for number, pixels in enumerate([images[0], *images]):
        for name, method in methods.items():
            start = time.process_time()
            method(pixels)
            seconds[name] += (time.process_time() - start) * (number > 0) / len(images)
    for name, taken in seconds.items():
        print(f"{name}: {taken * 1000:.0f} ms an image")
    print(f"ratio: {seconds['scikit-image'] / seconds['grains']:.1f}")

    # Tiles keep the grains as small and as many as they are, which is the worst case for memory.
    height, width = images[0].shape[:2]
    large = np.pad(images[0], ((0, max(0, 3872 - height)), (0, max(0, 5168 - width)), (0, 0)), "wrap")
    start = time.process_time()
    describe(large, Grains())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{large[..., 0].size / 1e6:.0f} megapixels: {time.process_time() - start:.1f} s, {peak:.2f} GB at the peak")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
