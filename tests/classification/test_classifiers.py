import io
import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from outcrop.classification.learning import auto, boosting, linear, svm
from outcrop.classification.learning.folds import splits
from outcrop.classification.learning.kernels import kernel
from outcrop.classification.learning.ridge import solve_dual, solve_primal
from outcrop.classification.learning.storage import dump_model, load_model
from outcrop.classification.learning.training import CLASSIFIERS, parse_classifier, train
from outcrop.errors import FailedPrecondition, InvalidArgument
from tests.classification.synthetic import accuracy, blobs, centre, examples_of, predicted

SIZES = {"map": 24, "chart": 18, "photo": 12}
every_type = pytest.mark.parametrize("classifier", CLASSIFIERS)


def table(classes=3, count=60, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    x = random.normal(size=(count, 6)) + random.normal(size=(classes, 6))[labels]
    return x.astype(np.float32), labels, np.eye(classes, dtype=bool)[labels]


@every_type
def test_each_type_learns_and_survives_storage(classifier):
    features, labels = blobs(SIZES)
    model = train(features, examples_of(labels), classifier)
    fresh, truth = blobs(SIZES, seed=1)
    assert accuracy(model, fresh, truth) > 0.9
    before, after = model.predict(fresh), load_model(dump_model(model)).predict(fresh)
    np.testing.assert_array_equal(before.probabilities, after.probabilities)
    np.testing.assert_allclose(before.probabilities.sum(axis=1), 1, rtol=1e-4)


@every_type
def test_each_type_gives_several_labels(classifier):
    def make(seed):
        features, labels = blobs({"map": 20, "chart": 20, "map+chart": 20, "photo": 20}, seed=seed, noise=0.3)
        features["clip"][40:60] += centre("map") + centre("chart") - centre("map+chart")
        return features, examples_of(labels)

    model = train(*make(0), classifier)
    fresh, truth = make(1)
    assert (model.predict(fresh).chosen == truth.targets).all(axis=1).mean() > 0.85


@every_type
@pytest.mark.parametrize("sizes", [{"a": 1, "b": 1}, {"a": 1, "b": 9}, {"a": 1, "b": 6, "c": 6}])
def test_each_type_trains_on_a_single_example(classifier, sizes):
    features, labels = blobs(sizes, noise=0.1)
    model = train(features, examples_of(labels), classifier)
    assert predicted(model, features) == labels
    assert model.predict(features).confidence.max() < 0.995


@pytest.mark.parametrize("classifier", sorted(set(CLASSIFIERS) - {"rusboost"}))
def test_identical_vectors_give_an_honest_shrug(classifier):
    features = {"clip": np.ones((20, 2, 4), np.float32)}
    model = train(features, examples_of(["a", "b"] * 10), classifier)
    np.testing.assert_allclose(model.predict(features).probabilities, 0.5, atol=0.1)


@pytest.mark.parametrize("solver", ["dual", "primal"])
def test_closed_form_folds_equal_refitting(solver):
    x, labels, targets = table()
    folds = np.random.default_rng(0).integers(0, 4, len(x))
    solve, data = (solve_dual, x @ x.T) if solver == "dual" else (solve_primal, x)
    ridge = next(solve(data, targets, folds, [2.0], False))
    _, discriminant = solve(
        data.astype(float) if solver == "primal" else x.astype(float) @ x.T, targets, folds, [1e-4], True
    )
    for training, test in splits(folds):
        expected = Ridge(2.0).fit(x[training], targets[training].astype(float)).predict(x[test])
        np.testing.assert_allclose(ridge.held_out[test], expected, atol=1e-3)
        reference = LinearDiscriminantAnalysis(solver="lsqr").fit(x[training], labels[training])
        gap = discriminant.held_out[test] - (reference.decision_function(x[test]) - np.log(reference.priors_))
        np.testing.assert_allclose(gap - gap[:, :1], 0, atol=1e-2)


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_margins_equal_scikit_learn(classes):
    x, labels, targets = table(classes)
    gram = kernel("quadratic", x, x, 0.1)
    reference = SVC(C=3, kernel="poly", degree=2, gamma=0.1, coef0=1, decision_function_shape="ovo").fit(x, labels)
    expected = reference.decision_function(x).reshape(len(x), -1) * (-1 if classes == 2 else 1)
    np.testing.assert_allclose(svm._solve(gram, targets, True, 3)(gram), expected, atol=1e-2)


def test_logistic_equals_scikit_learn():
    x, labels, targets = table()
    weights = linear._logistic(np.column_stack([x, np.ones(len(x), np.float32)]), targets, True, 0.5, None)
    np.testing.assert_allclose(weights[:-1].T, LogisticRegression(C=0.5).fit(x, labels).coef_, atol=0.02)


def test_trees_vote_as_imbalanced_learn(monkeypatch):
    x, labels, _ = table(count=300)
    made, real = [], boosting.RUSBoostClassifier
    monkeypatch.setattr(boosting, "RUSBoostClassifier", lambda *a, **k: made.append(real(*a, **k)) or made[0])
    trees = boosting._trees(x, labels, np.eye(3), 0)
    fresh = x + np.float32(0.3)
    assert len(trees) == 30
    np.testing.assert_array_equal(sum(tree(fresh) for tree in trees).argmax(axis=1), made[0].predict(fresh))


def test_intersection_kernel_sums_minima():
    x = np.random.default_rng(0).random((40, 5000), np.float32)
    expected = np.minimum(x[:, None], x).sum(axis=2)
    np.testing.assert_allclose(kernel("intersection", x, x), expected, rtol=1e-4)
    np.testing.assert_allclose(kernel("intersection", x[:7], x), expected[:7], rtol=1e-4)


def test_auto_ignores_a_space_of_noise():
    def make(seed, size=1000):
        features, labels = blobs(dict.fromkeys("abc", size), noise=1.3, seed=seed)
        return features | {"noise": np.random.default_rng(seed + 9).normal(size=(3 * size, 2, 3)).astype("f4")}, labels

    features, labels = make(0, 60)
    both, alone = (train(own, examples_of(labels)) for own in (features, {"clip": features["clip"]}))
    assert accuracy(both, *make(1)) > accuracy(alone, *make(1)) - 0.02
    assert sum(int(share.strip(" %")) for share in both.description.split("noise")[1].split("+")) < 25


def test_auto_bends_where_a_line_cannot():
    x = np.random.default_rng(0).normal(size=(400, 1, 2)).astype(np.float32)
    labels = np.where(x.prod(axis=(1, 2)) > 0, "same", "opposite")
    model = train({"s": x[:200]}, examples_of(labels[:200]))
    assert accuracy(model, {"s": x[200:]}, labels[200:]) > 0.9


@pytest.mark.parametrize("most", [150, 2000])
def test_auto_finds_a_rare_class_beside_a_huge_one(monkeypatch, most):
    monkeypatch.setattr(auto, "MAX_EXACT", most)
    features, labels = blobs({"huge": 700, "common": 100, "rare": 6}, noise=1.1)
    model = train(features, examples_of(labels))
    assert accuracy(model, *blobs({"rare": 100}, noise=1.1, seed=1)) > 0.8
    assert accuracy(model, *blobs({"huge": 300}, noise=1.1, seed=1)) > 0.97


def test_svm_thins_the_largest_class_and_says_so(monkeypatch):
    monkeypatch.setattr(svm, "MAX_EXAMPLES", 40)
    features, labels = blobs({"a": 100, "b": 5})
    model = train(features, examples_of(labels), "svm-linear")
    assert "on 40 of 105" in model.description
    assert accuracy(model, features, labels) == 1


def test_a_checkpoint_stops_training():
    def stop():
        raise TimeoutError

    features, labels = blobs(SIZES)
    for classifier in CLASSIFIERS:
        with pytest.raises(TimeoutError):
            train(features, examples_of(labels), classifier, checkpoint=stop)


def test_bad_types_and_vectors_are_named():
    with pytest.raises(InvalidArgument, match=r"'forest'.*rusboost"):
        parse_classifier("forest")
    features, labels = blobs(SIZES)
    model = train(features, examples_of(labels), "knn")
    with pytest.raises(FailedPrecondition, match="space clip"):
        model.predict({"clip": features["clip"][:, :1]})
    features["clip"][3, 0, 0] = np.nan
    with pytest.raises(InvalidArgument, match="clip holds NaN"):
        train(features, examples_of(labels))


def test_damaged_and_newer_models_are_refused():
    features, labels = blobs(SIZES)
    data = dump_model(train(features, examples_of(labels), "knn"))
    for damaged in b"", data[: len(data) // 2]:
        with pytest.raises(FailedPrecondition, match="damaged"):
            load_model(damaged)
    newer = io.BytesIO()
    np.savez(newer, layout=np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8))
    with pytest.raises(FailedPrecondition, match="newer"):
        load_model(newer.getvalue())


def test_prediction_needs_only_numpy(tmp_path):
    features, labels = blobs(SIZES)
    (tmp_path / "model").write_bytes(dump_model(train(features, examples_of(labels))))
    script = (
        "import sys, numpy; from outcrop.classification.learning.storage import load_model\n"
        "model = load_model(open(sys.argv[1], 'rb').read()); model.predict({'clip': numpy.zeros((1, 2, 12), 'f4')})\n"
        "assert not {'sklearn', 'scipy', 'imblearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)
