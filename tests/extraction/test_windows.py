import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outcrop.errors import InvalidArgument
from outcrop.extraction.windows import MAX_COVERING_WINDOWS, tile
from outcrop.spaces import parse_space


def count(name, width, height):
    space = parse_space(name)
    return [len(tile(width, height, space, scale, 224).windows) for scale in space.scales]


def test_the_default_plan_sees_a_four_by_three_image_at_two_scales_in_eight_windows():
    assert count("clip", 4000, 3000) == count("clip", 300, 400) == [2, 6]


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("clip@1,2,3", 20),
        ("clip@1,2,3@stride=0.01", 96_994),
        ("clip@1,2,3@stride=0.01@cross", 2_533),
        ("clip@centre", 1),
    ],
)
def test_the_papers_settings_have_their_known_costs(name, total):
    assert sum(count(name, 800, 600)) == total


@given(st.integers(1, 200_000), st.integers(1, 5000), st.sampled_from([1, 1.5, 2, 3, 8]), st.booleans())
def test_windows_cover_any_image_and_stay_bounded(long, short, scale, upright):
    tiling = tile(*((short, long) if upright else (long, short)), parse_space("clip"), scale, 224)
    assert len(tiling.windows) <= MAX_COVERING_WINDOWS
    assert (tiling.windows[:, 2:] - tiling.windows[:, :2] == 224).all()
    starts = [np.unique(tiling.windows[:, axis]) for axis in (0, 1)]
    assert len(tiling.windows) == len(starts[0]) * len(starts[1])
    for along, length in zip(starts, (tiling.width, tiling.height), strict=True):
        assert (along[0], along[-1] + 224) == (0, length)
        assert (np.diff(along) <= 224).all()


def test_too_fine_a_stride_is_refused_with_the_remedy():
    with pytest.raises(InvalidArgument, match="larger stride"):
        count("clip@8@stride=0.005", 800, 600)


@pytest.mark.parametrize(
    ("written", "canonical"),
    [("", "clip"), ("clip@2,1", "clip"), ("clip@center", "clip@centre"), ("dinov2@3@scales=1.50", "dinov2@1.5")],
)
def test_one_recipe_has_one_name(written, canonical):
    assert str(parse_space(written)) == canonical
    assert parse_space(canonical) == parse_space(written)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../weights", "no model name"),
        ("timm:local-dir:/tmp", "no model name"),
        ("clip@0", "scale"),
        ("clip@stride=nan", "stride"),
        ("clip@pooling=max", "pooling"),
        ("clip@cross", "stride"),
        ("clip@fast", "unknown option"),
    ],
)
def test_a_wrong_space_names_its_fault(name, cause):
    with pytest.raises(InvalidArgument, match=cause):
        parse_space(name)
