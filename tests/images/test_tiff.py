from io import BytesIO

import numpy as np
import pytest
import pyvips
import tifffile
from PIL import Image

from outcrop.errors import Cause, UnreadableFile
from outcrop.images import raster, tone
from outcrop.images.decode import decode, open_frames
from outcrop.images.readers import tiff as reader
from outcrop.sandbox import Sandbox
from tests.images.pictures import bicubic, difference, saved, scene, tiff


@pytest.fixture(params=["whole", "in bands", "streamed"])
def route(request, monkeypatch):
    """Sends small files down the routes that large ones take."""
    if request.param != "whole":
        monkeypatch.setattr(raster, "BAND_PIXELS", 500)
        monkeypatch.setattr(tone, "_KEPT_PIXELS", 0)
    if request.param == "streamed":
        monkeypatch.setattr(reader, "_MAX_STRIP_BYTES", 0)


@pytest.mark.parametrize(
    "options",
    [
        {"rowsperstrip": 7, "compression": "lzw", "predictor": True},
        {"tile": (16, 64), "compression": "deflate"},
        {"compression": "zstd"},
        {"bigtiff": True, "byteorder": ">"},
        {"tile": (32, 32), "compression": "jpeg"},
    ],
)
def test_layouts(options, route):
    assert difference(decode(tiff(scene(), photometric="rgb", **options)).pixels, scene()) < 3


@pytest.mark.parametrize("options", [{"rowsperstrip": 9}, {"tile": (48, 64)}])
def test_planes_stored_apart(options, route):
    data = tiff(scene().transpose(2, 0, 1), photometric="rgb", planarconfig="separate", **options)
    assert np.array_equal(decode(data).pixels, scene())


@pytest.mark.parametrize(
    ("dtype", "white"),
    [("u2", 1023), ("u2", 65535), ("u4", 2**32 - 1), ("f2", 1), ("f4", 1), ("f4", 255), ("f8", 1e-6)],
)
def test_deep_samples(dtype, white, route):
    data = tiff((scene() * (white / 255)).astype(dtype), photometric="rgb")
    assert difference(decode(data).pixels, scene()) < 1


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt", "raw"])
def test_one_bit(compression, route):
    ink = scene()[..., 0] > 128
    assert np.array_equal(decode(saved(ink, "TIFF", compression=compression)).pixels[..., 0], ink * 255)


def test_white_as_zero(route):
    grey = scene()[..., 0]
    assert np.array_equal(decode(tiff(~grey, photometric="miniswhite")).pixels[..., 0], grey)


def test_a_palette(route):
    image = Image.fromarray(scene()).quantize(16)
    assert np.array_equal(decode(saved(image, "TIFF")).pixels, np.asarray(image.convert("RGB")))


@pytest.mark.parametrize(
    ("dtype", "hole", "declared"),
    [
        ("f4", np.nan, None),
        ("f4", -3.4028235e38, "-3.40282e+38"),
        ("f4", -9999, None),
        ("i2", -500, "-500"),
        ("u2", 0, "0"),
    ],
)
def test_holes_in_a_grid_are_white_and_do_not_flatten_the_relief(dtype, hole, declared, route):
    relief = np.tile(np.linspace(1200, 1455, 96), (64, 1))
    grid = relief.astype(dtype)
    grid[:20] = hole
    pixels = decode(tiff(grid, extratags=[(42113, "s", 0, declared)] if declared else [])).pixels[..., 0]
    assert pixels[:20].min() == 255
    assert difference(pixels[20:], relief[20:] - 1200) < 1


def test_a_grid_with_no_data_at_all_is_white():
    assert decode(tiff(np.full((8, 8), np.nan, "f4"))).pixels.min() == 255


def test_a_hot_pixel_does_not_darken_the_rest():
    samples = scene()[..., 0].astype("u2") * 16
    samples[0, 0] = 65535
    assert difference(decode(tiff(samples)).pixels[..., 0], scene()[..., 0]) < 1


def test_a_fourth_band_is_not_transparency_unless_it_says_so(route):
    infrared = np.dstack([scene(), np.zeros((64, 96), np.uint8)])
    assert np.array_equal(decode(tiff(infrared, photometric="rgb", extrasamples=["unspecified"])).pixels, scene())


def test_oblong_pixels_are_made_square():
    decoded = decode(tiff(scene(), resolution=(200, 100)))
    assert decoded.full_size == (96, 128)
    assert difference(decoded.pixels, bicubic(scene(), 96, 128)) < 1


@pytest.mark.parametrize("subifds", [None, 2])
def test_overviews_serve_small_requests_and_are_not_pages(subifds, route):
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(np.full((256, 384), 10, np.uint8), subifds=subifds)
        writer.write(np.full((128, 192), 20, np.uint8), subfiletype=1)
        writer.write(np.full((64, 96), 30, np.uint8), subfiletype=1)
        writer.write(np.ones((256, 384), bool), subfiletype=4, photometric="mask")
        writer.write(np.full((50, 50), 40, np.uint8))
    with open_frames(file.getvalue()) as (first, second):
        assert [first.decode(short_side=side).pixels[0, 0, 0] for side in (None, 129, 128, 40)] == [10, 10, 20, 30]
        assert first.decode(short_side=40).full_size == (384, 256)
        assert second.decode().pixels[0, 0, 0] == 40


def test_an_unknown_compression_is_named():
    data = BytesIO(tiff(scene()))
    with tifffile.TiffFile(data) as file:
        file.pages.first.tags["Compression"].overwrite(34661)
    with pytest.raises(UnreadableFile, match="JBIG") as caught:
        decode(data.getvalue())
    assert caught.value.cause == Cause.UNSUPPORTED


@pytest.mark.slow
def test_a_400_megapixel_scan_is_read_in_less_memory_than_its_pixels(tmp_path):
    path = tmp_path / "scan.tif"
    sheet = pyvips.Image.black(10_000, 10_000).embed(0, 0, 20_000, 20_000, extend="white")
    sheet.tiffsave(str(path), compression="ccittfax4", bitdepth=1, miniswhite=True, tile_height=20_000)
    with Sandbox(1, memory_bytes=250 << 20) as sandbox:
        decoded = sandbox.run(decode, path, short_side=1000)
    assert decoded.full_size == (20_000, 20_000) and decoded.pixels.shape == (1000, 1000, 3)
    assert decoded.pixels[:498, :498].max() == 0 and decoded.pixels[502:].min() == 255
