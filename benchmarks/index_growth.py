"""What indexing a figure costs as the embedded index grows, and how long that index takes to open.

python benchmarks/index_growth.py [--figures 100000] [--home FOLDER]

Documents of ten figures, with random vectors, windows and words, go through the search service's own writer. A small
index and a large one then take turns at indexing more, so that both meet the same machine.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from outcrop.internal.v1.store_pb2 import DocumentRecord
from outcrop.search.index.edge import EdgeIndex
from outcrop.search.writer import Writer
from outcrop.store.blobs import Blobs, pack
from outcrop.store.log import Cursor
from outcrop.v1.resources_pb2 import Embedding
from outcrop.vectors import quantised

PER_DOCUMENT, TURN, TURNS = 10, 400, 20  # the turns add up to two segments


def indexer(blobs: Blobs, index: EdgeIndex) -> Callable[[int], float]:
    """A function that indexes so many figures, and returns the CPU seconds that took."""
    chance, writer = np.random.default_rng(), Writer(blobs, index)
    with pack(blobs, "vectors") as vectors:
        spans = [
            vectors.add(
                Embedding(
                    values=chance.standard_normal(1024).tolist(),
                    dimension=512,
                    window_vectors=quantised(chance.standard_normal((8, 512), np.float32)).tobytes(),
                ).SerializeToString()
            )
            for _ in range(4000)
        ]

    def add(figures: int) -> float:
        seconds = 0.0
        for _ in range(figures // PER_DOCUMENT):
            year = {"year": {"integer": int(chance.integers(2000, 2020))}}
            record = DocumentRecord(document={"id": chance.bytes(8).hex(), "revision": 2, "metadata": year})
            for number in chance.integers(len(spans), size=PER_DOCUMENT):
                caption = " ".join(f"w{word % 100_000}" for word in chance.zipf(1.3, 40))
                figure = {"id": chance.bytes(8).hex(), "kind": "map", "caption": caption}
                record.figures.add(figure=figure, embeddings={"v": spans[number]})
            started = time.process_time()
            writer.apply_document("u", record)
            index.maintain()
            seconds += time.process_time() - started
        return seconds

    return add


def opening_seconds(folder: Path, *, cached: bool) -> float:
    for path in () if cached else filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    started, index = time.perf_counter(), EdgeIndex(folder)
    assert index.load_cursor().sequence
    seconds = time.perf_counter() - started
    index.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=int, default=100_000)
    parser.add_argument("--home", type=Path, help="keeps the indexes, which a later run fills further")
    parser.add_argument("--fill", type=int, help="only add at most so many figures to each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, blobs = options.home or Path(scratch), Blobs(Path(scratch) / "store")
        sizes = {"small": options.figures // 10, "large": options.figures}
        indexes = {name: EdgeIndex(home / name) for name in sizes}
        adders = {name: indexer(blobs, index) for name, index in indexes.items()}
        for name, index in indexes.items():
            held = index.load_cursor().sequence
            adders[name](more := max(0, min(sizes[name] - held, options.fill or options.figures)))
            index.save_cursor(Cursor(held + more))
        turns = [[add(TURN) for add in adders.values()] for _ in range(0 if options.fill else TURNS)]
        for index in indexes.values():
            index.close()
        if turns:
            small, large = np.mean(turns, axis=0) / TURN * 1000
            print(f"CPU for a figure: {small:.2f} ms at {sizes['small']:,}, {large:.2f} ms at {sizes['large']:,}")
            print(f"growth: {large / small - 1:+.0%}")
            for cached in (False, True):
                print(f"opens in {opening_seconds(home / 'large', cached=cached):.1f} s, cached: {cached}")


if __name__ == "__main__":
    main()
