import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import regionprops

from outcrop.descriptors.grains import colours
from outcrop.descriptors.grains.measure import measure
from outcrop.descriptors.grains.report import overlay, percentile_diameters, size_classes
from outcrop.descriptors.grains.segment import segment
from outcrop.fitted_spaces import Grains, parse_fitted_space
from tests.descriptors.rocks import crystalline, rock

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def table_of(pixels, space="grains"):
    return measure(segment(pixels, parse_fitted_space(space)).labels)


def changed(drawn, change):
    return change(drawn[0]).astype(np.uint8), drawn[1]


ROCKS = {
    "medium": lambda seed: rock(seed),
    "fine": lambda seed: rock(seed, 9, size=(200, 150)),
    "coarse": lambda seed: rock(seed, 70),
    "without noise": lambda seed: rock(seed, noise=0),
    "noisy": lambda seed: rock(seed, noise=12),
    "blurred": lambda seed: rock(seed, 40, blur=2),
    "one mineral": lambda seed: rock(seed, colours=1),
    "six minerals": lambda seed: rock(seed, colours=6),
    "faint": lambda seed: changed(rock(seed, noise=12), lambda pixels: pixels * 0.3 + 90),
    "unevenly lit": lambda seed: changed(rock(seed), lambda pixels: pixels * np.linspace(0.75, 1, 480)[:, None]),
    "jpeg": lambda seed: changed(rock(seed), lambda p: cv2.imdecode(cv2.imencode(".jpg", p, [1, 90])[1], 1)),
    "touching": crystalline,
}


@pytest.mark.parametrize("seed", [101, 102])
@pytest.mark.parametrize("kind", ROCKS)
def test_count_and_diameter_are_within_five_percent(kind, seed):
    pixels, diameters = ROCKS[kind](seed)
    found = table_of(pixels).column("equivalent_diameter")
    assert len(found) == pytest.approx(len(diameters), rel=0.05)
    assert found.mean() == pytest.approx(diameters.mean(), rel=0.05)


@pytest.mark.parametrize("options", ["elbow=stable", "superpixels=500", "cluster=mosaic@superpixels=4000"])
def test_every_variant_finds_the_grains(options):
    pixels, diameters = rock(103, 50)
    found = table_of(pixels, f"grains@{options}").column("equivalent_diameter")
    assert len(found) == pytest.approx(len(diameters), rel=0.05)
    assert found.mean() == pytest.approx(diameters.mean(), rel=0.05)


def test_without_cleanup_the_matrix_is_a_conglomerate_too():
    pixels = np.full((90, 120, 3), 30, np.uint8)
    pixels[10:40, 10:50] = pixels[50:80, 70:100] = 200
    assert sorted(table_of(pixels, "grains@cleanup=off").column("area")) == [900, 1200, 8700]
    assert sorted(table_of(pixels).column("area")) == pytest.approx([900, 1200], abs=4)


@pytest.mark.parametrize("angle", [0, 2, 45, 90, 135, 178])
def test_orientation_is_anticlockwise_and_axial(angle):
    found = table_of(rock(angle, 30, size=(240, 180), elongation=2.5, angle=angle)[0]).column("orientation")
    assert found.min() >= 0 and found.max() < 180
    assert np.abs((found - angle + 90) % 180 - 90).max() < 6


def test_measures_agree_with_scikit_image():
    labels = segment(crystalline(1, 20, size=(200, 150))[0], Grains()).labels
    table, reference = measure(labels), regionprops(labels)
    for ours, theirs, tolerance in [
        ("area", "area", 0),
        ("perimeter", "perimeter_crofton", 1e-5),
        ("longest_diameter", "axis_major_length", 0.01),
        ("shortest_diameter", "axis_minor_length", 0.01),
        ("max_feret_diameter", "feret_diameter_max", 0.02),
    ]:
        assert table.column(ours) == pytest.approx([region[theirs] for region in reference], rel=tolerance)
    boxes = np.array([region.bbox for region in reference])[:, [1, 0, 3, 2]]
    assert table.boxes * ([200, 150] * 2) == pytest.approx(boxes, abs=1e-3)


def test_a_disc_is_round_and_a_bar_has_its_width():
    labels = cv2.circle(np.zeros((100, 200), np.int32), (50, 50), 40, 1, -1)
    labels[20:30, 110:190] = 2
    table = measure(labels)
    assert table.column("circularity")[0] > 0.97
    assert table.column("min_feret_diameter") == pytest.approx([80, 10], abs=1)
    assert table.column("elongation") == pytest.approx([1, 8], rel=0.01)


def test_the_elbow_rules_differ_over_a_small_fourth_colour():
    tiles = np.repeat(np.float32([[0, 0, 0], [200, 0, 0], [0, 200, 0], [0, 200, 80]]), [30, 30, 25, 5], axis=0)
    assert [colours.elbow(tiles, rule, 16) for rule in ("fixed", "stable")] == [3, 4]
    assert colours.elbow(tiles, "stable", 2) == 2


def test_a_colourful_image_gets_more_superpixels():
    colourful = cv2.resize(
        np.random.default_rng(0).integers(256, size=(24, 24, 3), dtype=np.uint8), (240, 240), 0, 0, 0, 0
    )
    assert segment(colourful, Grains()).superpixels > 2 * segment(rock(1, noise=0)[0], Grains()).superpixels


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.integers(1, 9),
    st.sampled_from(["grains", "grains@mosaic", "grains@stable@superpixels=4", "grains@cleanup=off"]),
)
def test_any_image_gives_the_same_whole_labelling_each_time(height, width, block, space):
    blocks = np.random.default_rng(height * width).integers(256, size=(40, 40, 3), dtype=np.uint8)
    pixels = blocks.repeat(block, 0).repeat(block, 1)[:height, :width]
    labels = segment(pixels, parse_fitted_space(space)).labels
    assert np.array_equal(labels, segment(pixels.copy(), parse_fitted_space(space)).labels)
    assert np.unique(labels[labels > 0]).tolist() == list(range(1, labels.max() + 1))
    table = measure(labels)
    assert np.isfinite(table.measures).all() and table.column("area").sum() == np.count_nonzero(labels)


@pytest.mark.parametrize("noise", [0, 2])
def test_a_blank_image_has_no_grains(noise):
    pixels = np.random.default_rng(0).normal(180, noise, (120, 160, 3)).astype(np.uint8)
    assert not segment(pixels, Grains()).labels.any()


def test_the_overlay_marks_grains_and_leaves_the_matrix():
    pixels, _ = rock(1, size=(160, 120))
    labels = segment(pixels, Grains()).labels
    differs = (overlay(pixels, labels) != pixels).any(axis=2)
    assert not differs[labels == 0].any() and differs[labels > 0].mean() > 0.99


def test_sizes_fall_into_wentworth_classes():
    diameters = np.float32([40, 62.5, 100, 300])
    classes = size_classes(diameters, physical=True)
    assert [(c.name, c.least, c.count) for c in classes] == [
        ("coarse silt", 31.25, 1),
        ("very fine sand", 62.5, 2),
        ("fine sand", 125, 0),
        ("medium sand", 250, 1),
    ]
    assert sum(c.area_share for c in classes) == pytest.approx(1)
    assert percentile_diameters(diameters) == [100, 300, 300]
