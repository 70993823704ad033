import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outcrop.images.resize import resize, resize_bands
from tests.images.pictures import bicubic, difference

SIDES = st.integers(1, 200)


def noise(*shape):
    """Of a range that the filter's overshoot cannot leave, as the order of clipping differs from Pillow's."""
    return np.random.default_rng(0).integers(64, 192, shape, np.uint8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(SIDES, SIDES, SIDES, SIDES, st.sampled_from([(), (3,)]))
def test_it_is_pillows_bicubic(columns, rows, width, height, channels):
    pixels = noise(rows, columns, *channels)
    assert np.abs(resize(pixels, width, height).astype(int) - bicubic(pixels, width, height)).max() <= 2


@pytest.mark.parametrize("size", [(333, 224), (1999, 1700)])
def test_a_large_image_has_no_seams(size):
    pixels = noise(1500, 1400, 3)[:, ::-1]
    assert np.abs(resize(pixels, *size).astype(int) - bicubic(pixels, *size)).max() <= 2


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 900), SIDES, st.integers(1, 90))
def test_bands_give_the_same_as_the_whole(rows, height, band):
    pixels = noise(rows, 20, 3)
    bands = (pixels[top : top + band] for top in range(0, rows, band))
    result = resize_bands(bands, rows, 9, height)
    assert np.abs(result.astype(int) - bicubic(pixels, 9, height)).max() <= 2


def test_stripes_do_not_alias():
    stripes = np.zeros((400, 400, 3), np.uint8)
    stripes[::2] = 255
    assert difference(resize(stripes, 37, 37), np.full((37, 37, 3), 127.5)) < 1.5


def test_missing_bands_are_an_error():
    with pytest.raises(ValueError, match="ends before"):
        resize_bands([noise(10, 10, 3)], 20, 5, 5)
