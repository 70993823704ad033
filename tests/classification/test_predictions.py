import numpy as np
import pytest

from outcrop.classification.evaluation.classification import evaluate_classifier
from outcrop.classification.evaluation.metrics import calibration_error
from outcrop.classification.evaluation.trials import make_plan
from outcrop.classification.learning.examples import make_examples
from outcrop.classification.learning.suggestions import probably_wrong, to_label_next
from outcrop.classification.learning.training import train
from outcrop.errors import InvalidArgument
from tests.classification.synthetic import accuracy, blobs, centre, examples_of, predicted

TAXONOMY = {"crowd": "people", "protest": "people", "pit": "places", "lake": "places"}
SIZES = dict.fromkeys([*TAXONOMY, "graphics"], 15)


@pytest.mark.parametrize("classifier", ["auto", "linear", "svm-quadratic", "knn"])
def test_confidence_matches_accuracy(classifier):
    features, labels = blobs(dict.fromkeys("abcd", 150), noise=3)
    model = train(features, examples_of(labels), classifier)
    fresh, truth = blobs(dict.fromkeys("abcd", 800), noise=3, seed=1)
    right = np.array(predicted(model, fresh)) == truth
    assert 0.5 < right.mean() < 0.85
    assert calibration_error(model.predict(fresh).confidence, right) < 0.07


def test_an_image_unlike_any_class_is_unknown():
    features, labels = blobs({"a": 50, "b": 50})
    model = train(features, examples_of(labels))
    assert model.predict(blobs({"a": 200, "b": 200}, seed=1)[0]).unknown.mean() < 0.03
    strangers = model.predict(blobs({"stranger": 50})[0])
    assert strangers.unknown.all()
    ((label, confidence),) = strangers.labels(0)
    assert label == "unknown"
    assert 0.5 < confidence <= 1


def test_each_level_has_its_own_classifier():
    features, labels = blobs(SIZES)
    model = train(features, examples_of(labels, taxonomy=TAXONOMY), "svm-quadratic/knn")
    assert [(level.parent, len(level.branches)) for level in model.levels] == [("", 3), ("people", 2), ("places", 2)]
    assert ["SVM" in level.description for level in model.levels] == [True, False, False]
    fresh, truth = blobs(SIZES, seed=1)
    assert accuracy(model, fresh, truth) > 0.95
    np.testing.assert_allclose(model.predict(fresh).probabilities.sum(axis=1), 1, rtol=1e-4)


def test_a_parent_can_be_a_label_and_is_implied_by_its_child():
    features, labels = blobs(SIZES | {"people": 15})
    examples = examples_of([f"{x}+people" if x == "crowd" else x for x in labels], taxonomy=TAXONOMY)
    assert examples.exclusive
    assert examples.labels(0) == ("crowd",)
    assert "graphics" in examples.notes[0]
    assert accuracy(train(features, examples), features, labels) == 1


def test_several_labels_across_a_taxonomy():
    features, labels = blobs(SIZES | {"crowd+lake": 15}, noise=0.3)
    examples = examples_of(labels, taxonomy=TAXONOMY)
    predictions = train(features, examples).predict(features)
    np.testing.assert_array_equal(predictions.chosen, examples.targets)
    assert {label for label, _ in predictions.labels(len(labels) - 1)} == {"crowd", "lake"}


def test_a_stray_double_label_is_named_and_changes_nothing():
    features, labels = blobs({"a": 20, "b": 20})
    examples = make_examples([["a", "b"], *([x] for x in labels[1:])], names=[f"{i}.png" for i in range(40)])
    assert examples.exclusive
    assert "0.png (a, b)" in examples.notes[0]
    assert evaluate_classifier(lambda _: features, examples, make_plan(examples)).scores["accuracy"] == 1


@pytest.mark.parametrize(
    ("labels", "taxonomy", "message"),
    [
        ([], {}, "no labelled images"),
        ([["map"], ["map"]], {}, "only one class, 'map'"),
        ([["map"], []], {}, "none: image 2"),
        ([["a"], ["b"]], {"a": "x", "x": "y", "y": "x"}, "its own ancestor"),
        ([[str(i)] for i in range(1001)], {}, "1,001 different labels"),
    ],
)
def test_bad_labels_are_explained(labels, taxonomy, message):
    with pytest.raises(InvalidArgument, match=message):
        make_examples(labels, taxonomy=taxonomy)


def test_suggestions_are_doubtful_or_new_and_do_not_repeat():
    features, labels = blobs({"a": 30, "b": 30})
    model = train(features, examples_of(labels))
    easy = blobs({"a": 40, "b": 40}, seed=1)[0]["clip"]
    between, new = (centre("a") + centre("b")) / 2, centre("new")
    pool = {"clip": np.concatenate([easy, [between] * 5, [new] * 5]).astype(np.float32)}
    first, second = to_label_next(model, pool, 2)
    assert (first.row // 5, first.label, second.row // 5) == (17, "unknown", 16)
    assert len({suggestion.row for suggestion in to_label_next(model, pool, 500)}) == 90
    assert to_label_next(model, {"clip": easy[:0]}, 5) == []


def test_planted_wrong_labels_are_found():
    features, labels = blobs({"a": 50, "b": 50, "c": 50})
    labels[3], labels[70], labels[140] = "b", "c", "a"
    examples = examples_of(labels)
    held_out = evaluate_classifier(lambda _: features, examples, make_plan(examples)).held_out
    found = probably_wrong(held_out.predictions, examples.targets[held_out.rows], 10)
    assert {(held_out.rows[s.row], s.label) for s in found} == {(3, "a"), (70, "b"), (140, "c")}
