import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from outcrop.gateway.duplicates import Copies
from outcrop.ingest.parsing import parse
from outcrop.internal.v1.store_pb2 import FigureRecord
from outcrop.sample import rasters
from outcrop.search.fragments import Fragment
from outcrop.store.blobs import Blobs, pack
from outcrop.v1.resources_pb2 import Figure
from tests.support import as_file


def chart(seed):
    """The same axes and grid each time, and one thin curve that differs a little."""
    image = Image.new("RGB", (900, 700), "white")
    draw = ImageDraw.Draw(image)
    for step in range(80, 900, 100):
        draw.line([(step, 40), (step, 640)], "silver")
        draw.text((step, 650), str(step), "black", font_size=22)
    draw.rectangle((80, 40, 880, 640), outline="black", width=2)
    heights = np.linspace(580, 100, 9) + np.random.default_rng(seed).normal(0, 25, 9)
    draw.line(list(zip(range(80, 900, 100), heights, strict=True)), "blue", 2)
    return np.array(image)


PICTURES = [chart(0), chart(1), chart(2), rasters.geological_map(0), rasters.geological_map(1), data.chelsea()]


@pytest.fixture
def blobs(tmp_path):
    return Blobs(tmp_path / "store")


@pytest.fixture
def stored(blobs, tmp_path):
    def store(file, name=""):
        (tmp_path / "file").write_bytes(file)
        [parsed] = parse(tmp_path / "file", 448, ocr=False, pictures=True, for_store=True)
        with pack(blobs, "pictures") as pictures:
            spans = {part: pictures.add(getattr(parsed, part)) for part in ("thumbnail", "keypoints")}
        record = FigureRecord(figure=Figure.FromString(parsed.figure), signature=parsed.signature, **spans)
        record.figure.id = name
        return record

    return store


def test_small_recompressed_copies_are_known_and_charts_in_one_style_are_not(blobs, stored):
    copies = Copies(blobs)
    for number, pixels in enumerate(PICTURES):
        original = stored(as_file(pixels), str(number))
        assert copies.original_of(original) is None
        copies.add(original)
    for number, pixels in enumerate(PICTURES):
        half = np.array(Image.fromarray(pixels).resize((pixels.shape[1] // 2, pixels.shape[0] // 2)))
        assert copies.original_of(stored(as_file(half, "JPEG", quality=60))) == str(number)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_fragment_is_placed_in_its_source_and_in_no_other(blobs, stored, turns):
    source, other = (rasters.thin_section(seed) for seed in (0, 1))
    fragment = Fragment(np.ascontiguousarray(np.rot90(source[120:360, 400:720], turns)))
    assert fragment.place_in(blobs, stored(as_file(source))).edges == pytest.approx((0.5, 0.2, 0.9, 0.6), abs=0.01)
    assert fragment.place_in(blobs, stored(as_file(other))) is None


@pytest.mark.parametrize("shape", [(1, 1), (300, 300), (3, 5000)])
def test_a_blank_or_tiny_fragment_is_placed_nowhere(blobs, stored, shape):
    blank = np.full((*shape, 3), 255, np.uint8)
    assert Fragment(blank).place_in(blobs, stored(as_file(chart(0)))) is None
    assert Fragment(chart(0)).place_in(blobs, stored(as_file(blank))) is None
