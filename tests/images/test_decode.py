import struct
import zlib
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from outcrop.errors import Cause, InvalidArgument, UnreadableFile
from outcrop.images.decode import decode, open_frames
from outcrop.images.readers import jpeg
from tests.images.pictures import bicubic, difference, saved, scene

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "JPEG2000", "BMP", "GIF"]
SAMPLES = Path(__file__).parents[2].parent / "shared/data/formats"


def cause_of(data):
    with pytest.raises(UnreadableFile) as caught:
        decode(data)
    return caught.value.cause


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_told_by_content(kind, tmp_path):
    path = tmp_path / "seção 1[2].JPG"
    path.write_bytes(saved(scene(), kind))
    decoded = decode(path)
    assert decoded.full_size == (96, 64)
    assert decoded.pixels.dtype == np.uint8 and decoded.pixels.flags.c_contiguous and decoded.pixels.flags.writeable
    assert difference(decoded.pixels, scene()) < 8
    assert np.array_equal(decode(path.read_bytes()).pixels, decoded.pixels)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(kind, orientation):
    turns = Image.Transpose
    undo = [None, turns.FLIP_LEFT_RIGHT, turns.ROTATE_180, turns.FLIP_TOP_BOTTOM, turns.TRANSPOSE]
    undo += [turns.ROTATE_90, turns.TRANSVERSE, turns.ROTATE_270]
    image = Image.fromarray(scene())
    exif = Image.Exif()
    exif[274] = orientation
    decoded = decode(saved(image.transpose(undo[orientation - 1]) if orientation > 1 else image, kind, exif=exif))
    assert decoded.full_size == (96, 64)
    assert difference(decoded.pixels, scene()) < 6


def test_broken_exif_and_profile_do_not_lose_the_picture():
    data = saved(scene(), "JPEG", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert difference(decode(data).pixels, scene()) < 6


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", "RGBA"), ("PNG", "LA"), ("PNG", "P"), ("GIF", "RGBA"), ("TIFF", "RGBA"), ("TIFF", "LA"), ("WEBP", "RGBA")],
)
def test_black_lines_on_transparency_are_the_same_as_on_white(kind, mode):
    drawing = np.zeros((40, 60, 4), np.uint8)
    drawing[::8, :, 3] = 255
    data = saved(Image.fromarray(drawing).convert(mode), kind, lossless=True)
    assert np.array_equal(decode(data).pixels, np.dstack([255 - drawing[..., 3]] * 3))


def test_half_transparent_colour_is_blended():
    assert decode(saved(np.full((4, 4, 4), (200, 0, 100, 128), np.uint8))).pixels[0, 0].tolist() == [227, 127, 177]


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG2000"])
@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_looks_like_its_8_bit_copy(kind, white):
    grey = scene()[..., 0]
    data = saved((grey * (white / 255)).round().astype(np.uint16), kind)
    assert difference(decode(data).pixels[..., 1], grey) < 0.5


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_is_not_inverted(kind):
    inks = np.dstack([~scene(), np.zeros((64, 96), np.uint8)])
    inks[:16, :, 3] = 255
    pixels = decode(saved(Image.frombytes("CMYK", (96, 64), inks.tobytes()), kind)).pixels
    assert pixels[:16].max() < 10
    assert difference(pixels[16:], scene()[16:]) < 5


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(decode(saved(scene(), icc_profile=profile)).pixels, scene())
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    assert difference(decode(saved(scene(), icc_profile=swapped)).pixels, scene()[..., ::-1]) < 1


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_its_first_frame(kind):
    data = saved(scene(), kind, save_all=True, append_images=[Image.fromarray(scene(seed=1))])
    assert difference(decode(data).pixels, scene()) < 8
    with pytest.raises(InvalidArgument, match="no page 2"):
        decode(data, frame=1)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_reduced_image_is_faithful(kind):
    picture = scene(645, 489)  # Sizes that halve unevenly.
    decoded = decode(saved(picture, kind), short_side=100)
    height, width = decoded.pixels.shape[:2]
    assert 100 <= height < 200 and decoded.full_size == (645, 489)
    assert difference(decoded.pixels, bicubic(picture, width, height)) < 6


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "JPEG2000"]),
    st.integers(1, 300),
    st.integers(1, 300),
    st.none() | st.integers(1, 400),
    st.integers(1, 100_000),
)
def test_the_size_keeps_both_promises(kind, width, height, short_side, max_pixels):
    data = saved(scene(width, height), kind)
    rows, columns, _ = decode(data, short_side=short_side, max_pixels=max_pixels).pixels.shape
    assert 1 <= rows * columns <= max_pixels and rows <= height and columns <= width
    if width * height <= max_pixels:
        assert min(rows, columns) >= min(short_side or width, width, height)


def test_a_large_jpeg_is_streamed_to_the_same_picture(monkeypatch):
    exif = Image.Exif()
    exif[274] = 6
    data = saved(Image.fromarray(scene(640, 480)).convert("CMYK"), "JPEG", exif=exif)
    held = decode(data, short_side=100)
    monkeypatch.setattr(jpeg, "_MAX_HELD_BYTES", 0)
    streamed = decode(data, short_side=100)
    assert streamed.full_size == held.full_size == (480, 640)
    assert difference(streamed.pixels, held.pixels) < 1


def test_a_well_log_strip_keeps_its_whole_length():
    strip = np.full((36_861, 790), 255, np.uint8)
    strip[:50] = strip[-50:] = 0
    decoded = decode(saved(strip, compress_level=1), short_side=224)
    assert decoded.pixels.shape == (10_451, 224, 3) and decoded.full_size == (790, 36_861)
    assert decoded.pixels[[0, 5000, -1], 100, 0].tolist() == [0, 255, 0]


def test_a_section_keeps_what_lies_at_its_edge():
    section = np.full((500, 2000, 3), 255, np.uint8)
    section[:, -24:] = (255, 0, 0)
    assert difference(decode(saved(section, "JPEG"), short_side=112).pixels[:, -1].mean(axis=0), np.r_[255, 0, 0]) < 9


@pytest.mark.parametrize("kind", FORMATS)
def test_half_a_file_is_damaged(kind):
    data = saved(scene(300, 200), kind)
    assert cause_of(data[: len(data) // 2]) == Cause.DAMAGED


@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_faults_that_lose_no_pixels_are_passed(progressive):
    data = saved(scene(300, 200), "JPEG", progressive=progressive)
    stray = data.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)
    for faulty in (data + b"appended video", stray, *([] if progressive else [data[:-2]])):
        assert np.array_equal(decode(faulty).pixels, decode(data).pixels)
    assert cause_of(data[: len(data) * 2 // 3]) == cause_of(stray[: len(data) * 2 // 3]) == Cause.DAMAGED


def test_a_progressive_jpeg_cut_between_scans_is_damaged():
    data = saved(scene(300, 200), "JPEG", progressive=True)
    assert cause_of(data[: data.index(b"\xff\xc4", data.index(b"\xff\xda"))]) == Cause.DAMAGED


def test_a_12_bit_jpeg_is_unsupported_not_damaged():
    assert cause_of(imagecodecs.jpeg8_encode(scene().astype(np.uint16) * 16, bitspersample=12)) == Cause.UNSUPPORTED


def test_each_bad_input_has_its_cause():
    assert cause_of(b"") == Cause.EMPTY
    assert cause_of(b"BM is how this text begins") == Cause.UNSUPPORTED
    header = b"IHDR" + struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0)
    data = saved(scene())
    assert cause_of(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]) == Cause.OVER_LIMIT


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF"]), st.integers(0, 2000), st.integers(0, 255))
def test_a_flipped_byte_gives_a_picture_or_a_cause(kind, position, value):
    data = BytesIO(saved(scene(24, 16), kind)).getbuffer()
    data[position % len(data)] = value
    try:
        assert decode(bytes(data), max_pixels=10_000).pixels.shape[2] == 3
    except UnreadableFile as error:
        assert error.message


@pytest.mark.shared
@pytest.mark.slow
@pytest.mark.skipif(not SAMPLES.exists(), reason="needs ../shared")
def test_every_sample_file_is_read():
    paths = [path for path in SAMPLES.rglob("*.*") if path.suffix not in (".md", ".txt")]
    assert len(paths) > 200
    for path in paths:
        with open_frames(path) as frames:
            for decoded in (frame.decode() for frame in frames):
                assert decoded.pixels.shape == (*decoded.full_size[::-1], 3), path
    heic = SAMPLES / "pillow-heif/RGB_8__128x128.heif"
    assert decode(heic).pixels.std() > 30
    assert cause_of(heic.read_bytes()[:3000]) == Cause.DAMAGED


def test_a_jpeg_beyond_pillows_own_limit_is_read():
    import pyvips

    data = (pyvips.Image.black(14_000, 13_000) + 200).cast("uchar").jpegsave_buffer()
    decoded = decode(data, short_side=224)
    assert decoded.full_size == (14_000, 13_000) and (decoded.pixels == 200).all()
