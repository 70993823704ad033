"""Training and evaluation through a real server. The pictures are few, and embedded at one scale."""

import numpy as np
import pytest

from outcrop.client import Client
from outcrop.client.evaluation import Example
from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from tests.support import as_file, picture

SPACE = "clip@1"
pytestmark = pytest.mark.slow


def drawing(label, seed):
    random, (y, x) = np.random.default_rng(seed), np.mgrid[:224, :224]
    period, shift = random.integers(22, 40), random.integers(0, 20)
    marked = {
        "bedded": (y + shift) % period < period / 2,
        "dotted": np.hypot((x + shift) % period - period / 2, y % period - period / 2) < period / 4,
    }[label]
    return np.where(marked[..., None], random.integers(0, 90, 3), random.integers(170, 256, 3)).astype(np.uint8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("rocks")
    for label in "bedded", "dotted":
        (root / label).mkdir()
        for seed in range(7):
            (root / label / f"{seed}.png").write_bytes(as_file(drawing(label, seed)))
    return root


@pytest.fixture(scope="module")
def rocks(server, folder):
    """A collection of the folder's labelled pictures and two without a label, of which one is secret."""
    with Client(server.address, collection="rocks") as client:
        client.create_collection(spaces=[SPACE], ocr=False)
        server.cli("add", folder, "--labels", "folders", "--collection", "rocks")
        client.add(as_file(drawing("dotted", 50)), id="open")
        client.add(as_file(drawing("bedded", 51)), id="secret", readers=["board"])
        client.settle()
        yield client
        client.delete_collection("rocks")


@pytest.fixture
def run(server, rocks):
    yield lambda *arguments, **options: server.cli(*arguments, OUTCROP_COLLECTION="rocks", **options)
    for name in {classifier.name for classifier in rocks.classifiers()}:
        rocks.delete_classifier(name)


def trained(client, name, **options):
    version = client.wait_for_job(client.train(name, **options)).version
    client.settle()
    return client.classifier(name, version)


def prediction(client, document, name):
    (figure,) = client.figures({"document": document})
    return figure.predictions.get(name)


def test_train_labels_the_collection_and_classifies_files(rocks, run, tmp_path):
    (line,) = run("train", "texture", "--json").lines
    assert (line["version"], line["active"], line["examples"], line["macro_f1"]) == (1, True, 14, 1)
    assert prediction(rocks, "open", "texture").label == "dotted"
    assert len(list(rocks.figures({"predicted.texture": "bedded"}))) == 8
    (tmp_path / "a.png").write_bytes(as_file(drawing("bedded", 60)))
    (tmp_path / "b.png").write_bytes(as_file(picture(1)))
    lines = run("classify", tmp_path, "--classifier", "texture", "--json").lines
    assert [line["label"] for line in lines] == ["bedded", "unknown"]
    assert lines[0]["confidence"] > 0.7
    assert run("jobs", "--json").lines[-1]["state"] == "done"
    assert "dotted" in run("classifiers", "texture:1").stdout


def test_versions_are_activated_restored_and_deleted(rocks, run):
    trained(rocks, "t", type="linear")
    figures = [figure for figure in rocks.figures() if figure.labels]
    rocks.set_labels({figure.id: [figure.labels[0].upper()] for figure in figures})
    try:
        assert not trained(rocks, "t", activate=False).active
        assert prediction(rocks, "open", "t").label == "dotted"
        assert rocks.classify(drawing("dotted", 50), classifier="t", version=2)[0].label == "DOTTED"
        assert [line["active"] for line in run("classifiers", "t", "--activate", "--json").lines] == [False, True]
        assert prediction(rocks, "open", "t").label == "DOTTED"
        assert rocks.restore_classifier("t").version == 1
        rocks.settle()
        assert prediction(rocks, "open", "t").label == "dotted"
        assert rocks.figure(figures[0].id).labels == ["BEDDED"]
    finally:
        rocks.set_labels({figure.id: figure.labels for figure in figures})
    with pytest.raises(FailedPrecondition, match="is active"):
        rocks.delete_classifier("t", 1)
    rocks.delete_classifier("t")
    rocks.settle()
    assert prediction(rocks, "open", "t") is None
    with pytest.raises(NotFound, match="no classifier 't'"):
        rocks.classify(picture(1), classifier="t")
    assert trained(rocks, "t", type="knn", activate=False).version == 3


def test_suggestions_follow_labels_and_readers(rocks, run):
    figure = next(rocks.figures({"label": "bedded"}))
    rocks.set_labels({figure.id: ["dotted"]})
    try:
        trained(rocks, "s", activate=False)
        (line,) = run("suggest", "s", "--wrong", "--json").lines
        assert (line["id"], line["labels"], line["label"]) == (figure.id, ["dotted"], "bedded")
    finally:
        rocks.set_labels({figure.id: ["bedded"]})
    assert rocks.suggest("s", wrong=True) == []
    assert {one.figure.document_id for one in rocks.suggest("s")} == {"open", "secret"}
    assert [one.figure.document_id for one in rocks.as_reader(["staff"]).suggest("s")] == ["open"]


def test_a_figure_gets_several_labels(rocks, run):
    figures = list(rocks.figures({"label": "dotted"}))
    rocks.set_labels({figure.id: ["dotted", "porous"] for figure in figures})
    try:
        trained(rocks, "m")
        assert trained(rocks, "some", labels=["bedded", "porous"], activate=False).classes == ["bedded", "porous"]
    finally:
        rocks.set_labels({figure.id: ["dotted"] for figure in figures})
    found = prediction(rocks, "open", "m")
    assert {found.label, *found.other_labels} == {"dotted", "porous"}
    assert all(len(list(rocks.figures({"predicted": label}))) == 8 for label in ("dotted", "porous"))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"where": {"label": "bedded"}}, InvalidArgument, "only one class, 'bedded'"),
        ({"labels": ["bedded", "doted"]}, InvalidArgument, "'doted'"),
        ({"type": "forest"}, InvalidArgument, "'forest'"),
        ({"space": "dinov2"}, FailedPrecondition, "reindex --add dinov2"),
    ],
)
def test_bad_training_is_refused_before_a_job_starts(rocks, options, error, message):
    with pytest.raises(error, match=message):
        rocks.train("bad", **options)
    assert "train bad" not in [job.title for job in rocks.jobs()]


def test_a_classifier_whose_space_is_gone_says_so(client):
    client.create_collection(spaces=[SPACE], ocr=False)
    for label in "bedded", "dotted":
        client.add(as_file(drawing(label, 0)), id=label, labels=[label])
    client.settle()
    first = trained(client, "t")
    assert first.evaluation is None
    assert "no evaluation" in " ".join(first.notes)
    client.reindex(spaces=["clip@centre"])
    client.settle()
    assert prediction(client, "bedded", "t") is None
    assert "space clip@1" in client.classifier("t").problem
    with pytest.raises(FailedPrecondition, match="space clip@1"):
        client.activate_classifier("t")


def test_evaluate_compares_and_reports(server, folder, tmp_path):
    (taxonomy := tmp_path / "tree.txt").write_text("\ufeff# rocks\r\npattern > bedded\r\npattern>dotted\r\n")
    report = tmp_path / "report.html"
    options = "--classifier", "auto,knn", "--taxonomy", taxonomy, "--also-flat", "--report", report
    lines = server.cli("evaluate", folder, "--space", SPACE, *options, "--json").lines
    assert [(x["classifier"], x["hierarchical"]) for x in lines] == [
        (c, h) for c in ("auto", "knn") for h in (True, False)
    ]
    assert (lines[0]["accuracy"], lines[0]["macro_f1"], lines[0]["confusion"]) == (1, 1, [[7, 0], [0, 7]])
    assert lines[0]["friedman_p"] > 0.05
    assert report.read_text().count("data:image/jpeg") == 12
    (line,) = server.cli("evaluate", folder, "--space", SPACE, "--task", "retrieve", "--json").lines
    assert (line["precision_at_1"], line["precision_at_10"]) == (1, 0.6)


def test_evaluate_names_bad_images_and_double_labels(client, folder):
    examples = [Example(path, path.parent.name) for path in sorted(folder.glob("*/*"))]
    extra = [
        Example(b"", "bedded", name="empty"),
        Example(folder / "gone", "dotted"),
        examples[0]._replace(labels="dotted"),
    ]
    failed = []
    study = client.evaluate(
        examples + extra, spaces=SPACE, several_labels=False, unreadable=lambda name, _: failed.append(name)
    )
    assert sorted(failed) == [str(folder / "gone"), "empty"]
    assert study.images == 15
    assert "0.png (bedded, dotted)" in study.notes[0]
    assert study.results[0].scores["accuracy"] == 1


def test_a_resized_copy_never_finds_its_original(client):
    images = [picture(seed) for seed in range(10)]
    copies = [as_file(picture(seed, 320, 320)) for seed in (0, 1)]
    labels = [*"abcccddddd", "a", "b"]
    study = client.evaluate(map(Example, [*images, *copies], labels), spaces=SPACE, task="retrieve")
    assert [study.results[0].classes[label]["mean_average_precision"] for label in "ab"] == [0, 0]


def test_evaluate_refuses_one_class_before_embedding(server, tmp_path):
    (tmp_path / "shale").mkdir()
    (tmp_path / "shale" / "a.png").write_bytes(b"never read")
    assert "only one class, 'shale'" in server.cli("evaluate", tmp_path, status=2).stderr


def test_a_vocabulary_is_fitted_in_each_fold(client, folder):
    study = client.evaluate(folder, spaces="words@size=8", classifiers="svm-intersection", folds=2)
    assert study.results[0].scores["accuracy"] > 0.9
