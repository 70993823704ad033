import numpy as np
import pytest

from outcrop.images.decode import decode
from outcrop.images.encode import encode, thumbnail
from tests.images.pictures import difference, scene


def photograph(width, height):
    return (scene(width, height) * 0.9 + np.random.default_rng(0).integers(0, 6, (height, width, 1))).astype(np.uint8)


@pytest.mark.parametrize("ink", [(0, 0, 0), (200, 0, 30)])
def test_a_drawing_is_kept_exactly(ink):
    drawing = np.full((300, 400, 3), 255, np.uint8)
    drawing[1, :] = drawing[:, 50] = 0
    drawing[3, 100:200] = ink
    data, media_type = encode(drawing)
    assert media_type == "image/png"
    assert np.array_equal(decode(data).pixels, drawing)


@pytest.mark.parametrize("channels", [[0, 1, 2], [0, 0, 0]])
def test_a_photograph_is_a_close_jpeg(channels):
    photo = photograph(400, 300)[..., channels]
    data, media_type = encode(photo)
    assert media_type == "image/jpeg"
    assert difference(decode(data).pixels, photo) < 2


def test_a_strip_too_long_for_jpeg_is_kept():
    strip = photograph(8, 70_000)
    assert np.array_equal(decode(encode(strip)[0]).pixels, strip)


@pytest.mark.parametrize(
    ("size", "expected"), [((800, 600), (384, 288)), ((8, 70_000), (1, 384)), ((30, 20), (30, 20))]
)
def test_a_thumbnail_fits(size, expected):
    data = thumbnail(scene(*size))
    assert data.startswith(b"\xff\xd8") and decode(data).full_size == expected
