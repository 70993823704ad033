import functools

import cv2
import numpy as np
import pytest

from outcrop.descriptors.grains.features import describe, x42
from outcrop.descriptors.methods import encode, fit
from outcrop.descriptors.version import Sample, Training
from outcrop.fitted_spaces import SUBSPACES, Grains, parse_fitted_space
from tests.descriptors.rocks import rock

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sample(pixels, scale=None):
    return Sample(describe(pixels, Grains()), scale)


def similarities(samples, space="grains"):
    version = fit(parse_fitted_space(space), Training(samples))
    vectors = np.array([encode(one, version).vector for one in samples])
    return vectors @ vectors.T - 9 * np.eye(len(samples))


@functools.cache
def textures():
    random = np.random.default_rng(0)
    sizes = np.repeat([10, 20, 40], 11)
    drawn = [
        rock(seed, size * random.uniform(0.9, 1.1), size=(240, 180), colours=random.integers(1, 5))[0]
        for seed, size in enumerate(sizes)
    ]
    return [sample(pixels) for pixels in drawn], sizes


@pytest.mark.parametrize("space", ["grains", "grains@x10m", "grains@x2", "grains@statistics=plain"])
def test_textures_retrieve_their_own_kind_whatever_their_colours(space):
    samples, sizes = textures()
    nearest = np.argsort(-similarities(samples, space), axis=1)[:, :10]
    assert (sizes[nearest] == sizes[:, None]).mean() >= 0.95


def test_each_subspace_has_its_features():
    samples, _ = textures()
    lengths = [len(encode(samples[0], fit(Grains(subspace=name), Training(samples))).vector) for name in SUBSPACES]
    # One more for the sphere, and one more where the mean orientation takes two.
    assert lengths == [44, 3, 12, 11, 11, 11] == [Grains(subspace=name).dimension for name in SUBSPACES]


def test_a_fabric_at_2_degrees_is_like_one_at_178():
    angles = [2, 178, 40, 90, 140]
    samples = [sample(rock(a, 16, size=(320, 240), elongation=2.5, angle=a)[0]) for a in angles]
    assert similarities(samples, "grains@x10m")[:2].argmax(axis=1).tolist() == [1, 0]


def test_orientations_across_zero_have_a_small_spread_and_range():
    measures = np.ones((4, 10), np.float32)
    measures[:, -1] = 176, 179, 1, 4
    features = x42(measures, 100, logarithms=True)
    assert features[[9, 10, 20, 30, 40]] == pytest.approx([1, 0, 0, 8 / 180, 0], abs=0.01)


@pytest.mark.parametrize("space", ["grains", "grains@statistics=plain"])
def test_with_a_scale_the_same_rock_matches_across_magnifications(space):
    shots = [(size, zoom) for size in (12, 24, 48) for zoom in (1, 2)]
    raws = [sample(rock(size + zoom, size, size=(300, 240), zoom=zoom)[0]).raw for size, zoom in shots]
    scaled = [Sample(raw, 5 / zoom) for raw, (_, zoom) in zip(raws, shots, strict=True)]
    assert similarities(scaled, space).argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]
    assert similarities([Sample(raw) for raw in raws], space)[1].argmax() == 2


def test_a_reduced_image_keeps_its_sizes():
    pixels, _ = rock(1, 40)
    half = describe(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), Grains(), 2)
    assert half["log"][:9] == pytest.approx(describe(pixels, Grains())["log"][:9], abs=0.05)


def test_images_without_a_scale_are_taken_at_the_median():
    raw = textures()[0][0].raw
    version = fit(Grains(), Training([Sample(raw, 2), Sample(raw, 3), Sample(raw, 9), Sample(raw)]))
    assert "1 images give no scale" in version.notes[0]
    assert encode(Sample(raw), version).vector == pytest.approx(encode(Sample(raw, 3), version).vector)


def test_a_grain_finds_its_like_however_it_is_turned():
    def scene(*shapes):
        pixels = np.full((150, 450, 3), 40, np.uint8)
        for place, (axes, angle) in enumerate(shapes):
            cv2.ellipse(pixels, (75 + 150 * place, 75), axes, angle, 0, 360, (220, 200, 120), -1)
        return sample(pixels)

    samples = [scene(((60, 12), 20), ((28, 28), 0)), scene(((27, 27), 0), ((10, 8), 0), ((58, 12), 110))]
    query, other = (encode(one, fit(Grains(), Training(samples))) for one in samples)
    found = other.boxes[(query.parts @ other.parts.T).argmax(axis=1)][np.argsort(query.boxes[:, 0])]
    assert (found[:, 0] + found[:, 2]) / 2 == pytest.approx([5 / 6, 1 / 6], abs=0.01)
