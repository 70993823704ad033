import cv2
import numpy as np
import pytest

from outcrop.descriptors.methods import describe, encode, fit
from outcrop.descriptors.version import Sample, Training, dump_version, load_version, pack, unpack
from outcrop.descriptors.words import dictionary, prepare, pyramid, small_network
from outcrop.descriptors.words.convolutional import map_features
from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.fitted_spaces import parse_fitted_space
from tests.descriptors.rocks import rock

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WORDS = ["words@size=30", "words@sift@size=30", "words@surf@size=30", "words@size=30@pyramid=2@histogram=plain"]
SPACES = ["grains", *WORDS, "conv-words@size=32", "conv-words@size=31@k-means@enhance=on"]


def backbone(pixels):
    """Stands in for a network: the strength of the edges in four directions, in each 32 px square."""
    grey = pixels.mean(axis=2)
    edges = np.stack([np.abs(grey - np.roll(grey, by, (0, 1))) for by in ((0, 1), (1, 0), (1, 1), (1, -1))], axis=2)
    return edges.reshape(len(grey) // 32, 32, -1, 32, 4).mean(axis=(1, 3), dtype=np.float32)


def samples_of(images, space):
    if "surf" in str(space):
        pytest.importorskip("mahotas")
    raws = [describe(pixels, space) for pixels in images]
    if getattr(space, "backbone", "scratch") != "scratch":
        raws = [map_features(backbone(raw["pixels"])) for raw in raws]
    return [Sample(unpack(pack(raw))) for raw in raws]


def vectors_of(images, text, labels=()):
    space = parse_fitted_space(text)
    samples = samples_of(images, space)
    version = load_version(dump_version(fit(space, Training(samples, labels))))
    return np.array([encode(sample, version).vector for sample in samples]), version


def grey(pixels):
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def two_textures(each=3):
    def drawn(seed):
        pixels, _ = rock(seed, 16, size=(160, 160), colours=1, elongation=5 if seed % 2 else 1, angle=0, noise=0)
        inside = np.abs(pixels.astype(int) - pixels[0, 0]).sum(axis=2, keepdims=True)
        return np.repeat(40 + 170 * inside / inside.max(), 3, axis=2).astype(np.uint8)

    return [drawn(seed) for seed in range(2 * each)], ["round", "flat"] * each


@pytest.mark.parametrize("space", SPACES)
def test_an_image_is_nearest_to_its_own_texture(space):
    images, labels = two_textures()
    vectors, _ = vectors_of(images, space, labels)
    assert [labels[i] for i in (vectors @ vectors.T - 9 * np.eye(len(images))).argmax(axis=1)] == labels


ODD = {
    "white": np.full((60, 80, 3), 255, np.uint8),
    "one colour": np.full((60, 80, 3), (200, 30, 30), np.uint8),
    "no keypoints": np.tile(np.arange(80, dtype=np.uint8)[:, None], (60, 1, 3)),
    "ten pixels": np.random.default_rng(0).integers(256, size=(10, 10, 3), dtype=np.uint8),
    "one pixel": np.zeros((1, 1, 3), np.uint8),
    "strip": np.random.default_rng(0).integers(256, size=(3, 4000, 3), dtype=np.uint8),
    "grey": grey(rock(1, size=(80, 60))[0]),
}


@pytest.mark.parametrize("space", SPACES)
def test_odd_images_give_unit_vectors_under_any_version(space):
    space = parse_fitted_space(space)
    samples = samples_of(ODD.values(), space)
    lengths = set()
    for training in (samples, samples[:1]):
        version = fit(space, Training(training))
        vectors = np.array([encode(sample, version).vector for sample in samples])
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
        lengths.add(vectors.shape[1])
    assert lengths == {space.dimension}


def test_fewer_features_than_words_are_explained():
    _, version = vectors_of([ODD["white"], ODD["one colour"]], "words")
    assert version.notes == ("The images have only 2 different features for 750 words.",)
    with pytest.raises(FailedPrecondition, match="no images"):
        fit(parse_fitted_space("words"), Training([]))


def test_colour_counts():
    vectors, _ = vectors_of(
        [np.full((40, 40, 3), colour, np.uint8) for colour in ((200, 60, 60), (60, 140, 60))], "words"
    )
    assert vectors[0] @ vectors[1] == 0


def test_only_the_pyramid_knows_where_things_are():
    top = np.full((256, 256, 3), 128, np.uint8)
    top[32:96] = grey(rock(1, size=(256, 64))[0])
    images = [top, np.roll(top, 128, axis=0)]
    flat, layered = (vectors_of(images, f"words@size=30@pyramid={levels}")[0] for levels in (0, 2))
    assert flat[0] @ flat[1] > 0.99 and layered[0] @ layered[1] < 0.8


def test_pyramid_levels_have_the_published_weights():
    weights = pyramid.pooling(np.uint8([[255, 0]]), 2)[:, 0]
    assert {int(cell): float(weights[cell]) for cell in np.flatnonzero(weights)} == {0: 0.25, 2: 0.25, 8: 0.5}


@pytest.mark.parametrize("features", ["sift", "surf"])
def test_keypoints_lie_where_the_detail_is(features):
    pixels = np.full((300, 400, 3), 128, np.uint8)
    pixels[60:130, 260:340] = rock(1, 14, size=(80, 70))[0]
    [sample] = samples_of([pixels], parse_fitted_space(f"words@{features}"))
    assert np.median(sample.raw["places"], axis=0) / 256 == pytest.approx([0.75, 0.32], abs=0.06)


@pytest.mark.parametrize("space", ["words@size=20", "conv-words@size=16"])
def test_fitting_twice_gives_the_same_version(space):
    images, labels = two_textures(2)
    first, second, other = (vectors_of(own, space, labels)[1].fingerprint for own in (images, images, images[::-1]))
    assert first == second != other


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    features, targets = random.normal(size=(3, 5, 4)), np.eye(3)
    parameters = [random.normal(size=(4, 6)), random.normal(size=(3, 3))]
    loss, *slopes = dictionary.gradients(features, targets, *parameters)
    for parameter, slope in zip(parameters, slopes, strict=True):
        for index in np.ndindex(parameter.shape):
            parameter[index] += 1e-7
            change = dictionary.gradients(features, targets, *parameters)[0] - loss
            parameter[index] -= 1e-7
            assert change / 1e-7 == pytest.approx(slope[index], abs=1e-4)


def test_the_bag_is_the_maxout_of_summed_positive_parts():
    words = np.float32([[1, 0, -1, 0], [0, 1, 0, -1]])
    assert dictionary.bag(np.float32([[1, 2], [3, -5]]), words, np.ones((1, 2), np.float32)).tolist() == [[4, 5]]


def test_back_propagation_draws_classes_apart():
    random = np.random.default_rng(0)
    classes = np.arange(120) % 2
    maps = random.normal(size=(120, 24, 32)).astype(np.float32) + random.normal(size=(120, 1, 32)).astype(np.float32)
    maps[:, :, 0] += 2 * classes[:, None] - 1

    def separation(labels):
        words = dictionary.learn(maps[:80], labels[:80], 16, lambda x: x, Training([]))
        bags = np.array([dictionary.bag(own, words, np.ones((1, 24), np.float32))[0] for own in maps[80:]])
        return np.linalg.norm(bags[::2].mean(axis=0) - bags[1::2].mean(axis=0)) / bags.std()

    assert separation(classes) > 1.1 * separation(random.permutation(classes))


def test_without_labels_the_dictionary_comes_from_k_means():
    assert "k-means" in vectors_of(two_textures(1)[0], "conv-words@size=8")[1].notes[0]
    with pytest.raises(FailedPrecondition, match="at least two classes"):
        vectors_of(two_textures(1)[0], "conv-words@scratch")


def test_enhancing_spreads_the_tones():
    dull = (grey(rock(1, size=(80, 60))[0]) // 8 + 100).astype(np.uint8)
    assert np.ptp(dull) < 32 and np.ptp(prepare.enhanced(dull)) == 255


@pytest.mark.slow
def test_the_small_network_runs_in_numpy_as_in_pytorch():
    torch = pytest.importorskip("torch")
    from outcrop.descriptors.words import small_network_training as training

    torch.manual_seed(0)
    pixels = rock(1, size=(198, 198))[0]
    inputs, trunk = torch.from_numpy(pixels).permute(2, 0, 1)[None] / 127.5 - 1, training.convolutions()
    trunk(inputs)  # moves the batch normalisation off the identity
    found = small_network.last_map(pixels, training.weights(trunk))
    assert found.shape == (9, 9, 50)
    assert found == pytest.approx(trunk(inputs)[0].permute(1, 2, 0).detach().numpy(), abs=1e-4)


@pytest.mark.slow
def test_the_small_network_trains_in_a_process_of_its_own():
    pytest.importorskip("torch")
    images, labels = two_textures()
    vectors, version = vectors_of(images, "conv-words@scratch@epochs=3@size=32", labels)
    assert version.arrays["weight0"].shape == (11, 11, 3, 20)
    assert [labels[i] for i in (vectors @ vectors.T - 9 * np.eye(6)).argmax(axis=1)] == labels


@pytest.mark.parametrize(
    ("typed", "canonical", "raw"),
    [
        (" grains@X10m ", "grains@subspace=x10m", "grains"),
        ("grains@subspace=x42@stable", "grains@elbow=stable", "grains@elbow=stable"),
        ("words@pyramid=2@features=SURF", "words@features=surf@pyramid=2", "words@features=surf"),
        ("conv-words@backbone=timm:resnet18.a1_in1k@size=64", "conv-words@backbone=timm:resnet18.a1_in1k@size=64", ""),
    ],
)
def test_spaces_have_one_spelling(typed, canonical, raw):
    space = parse_fitted_space(typed)
    assert str(space) == canonical and parse_fitted_space(canonical) == space
    assert space.raw_name == (raw or canonical.removesuffix("@size=64"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("grains@subspace=x11", "x42 or x2"),
        ("grains@1,2", "no option '1,2'"),
        ("words@size=1", "from 2 to 4096"),
        ("words@size=²", "whole number"),
        ("words@size=4096@pyramid=3", "348,161 values"),
        ("conv-words@backbone=../x", "no model name"),
    ],
)
def test_a_wrong_space_is_explained(typed, message):
    with pytest.raises(InvalidArgument, match=message):
        parse_fitted_space(typed)


def test_damaged_bytes_are_refused():
    with pytest.raises(FailedPrecondition, match="damaged"):
        load_version(b"not an archive")
