"""Through a real server: the segmentation call, the fitted spaces of a collection, and the commands."""

import contextlib
import csv
import io
import os

import numpy as np
import pytest
import tifffile
from PIL import Image

from outcrop.client import Client
from outcrop.client.channel import connect
from outcrop.descriptors import service
from outcrop.descriptors.cache import RawCache
from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound, UnreadableFile
from outcrop.fitted_features import FittedImages, chosen_for_fitting
from outcrop.internal.v1 import describing_pb2 as pb
from outcrop.internal.v1.describing_pb2_grpc import DescribingServiceStub
from outcrop.magnification import scale_of
from outcrop.sample import rasters
from outcrop.v1.resources_pb2 import Image as ImageMessage
from outcrop.v1.resources_pb2 import Space, Value
from tests.descriptors.rocks import rock
from tests.support import Server, as_file

slow = pytest.mark.slow
SIZES = {"fine": 12, "coarse": 36}


def drawn(kind, seed, **options):
    return as_file(rock(seed, SIZES[kind], size=(200, 200), **options)[0])


def add(client, *names, **options):
    """Names are such as `fine-1`."""
    for name in names:
        kind, seed = name.split("-")
        client.add(drawn(kind, int(seed)), id=name, labels=[kind], wait=False, **options)
    client.settle(timeout=120)


def found(hits):
    return [hit.figure.document_id for hit in hits]


def figure_of(client, document):
    return next(iter(client.figures(where={"document": document}))).id


def active(client):
    return {version.space: version for version in client.space_versions() if version.active}


def test_segmenting_gives_labels_an_overlay_and_physical_sizes(client):
    pixels, diameters = rock(1, 30, size=(240, 180))
    result = client.segment(pixels, micrometres_per_pixel=5, label_image="png", overlay="png")
    assert (result.count, result.unit) == (len(diameters), "micrometre")
    assert result.mean_diameter == pytest.approx(5 * diameters.mean(), rel=0.03)
    assert {own.name for own in result.size_classes} <= {"very fine sand", "fine sand"}
    labels = np.array(Image.open(io.BytesIO(result.label_image)))
    assert [grain.area for grain in result.grains] == pytest.approx(25 * np.bincount(labels.ravel())[1:])
    assert all(labels[int(g.y * 180), int(g.x * 240)] == g.number for g in result.grains)
    assert Image.open(io.BytesIO(result.overlay)).size == (240, 180)


def test_segmenting_explains_bad_input(client):
    blank = client.segment(np.zeros((10, 10), np.uint8), overlay="jpg")
    assert (blank.count, blank.mean_diameter, blank.size_classes, blank.unit) == (0, 0, [], "pixel")
    with pytest.raises(UnreadableFile, match="not an image"):
        client.segment(b"words")
    for options, message in [
        ({"micrometres_per_pixel": 0}, "must be from"),
        ({"micrometres_per_pixel": float("nan")}, "must be from"),
        ({"space": "words"}, "Only the space grains"),
        ({"label_image": "jpeg"}, "PNG or TIFF"),
    ]:
        with pytest.raises(InvalidArgument, match=message):
            client.segment(drawn("fine", 1), **options)


def test_the_segment_command_writes_its_files(cli, tmp_path):
    (image := tmp_path / "rock.png").write_bytes(drawn("coarse", 1))
    outputs = ["--overlay", tmp_path / "o.png", "--labels", tmp_path / "l.tif", "--table", tmp_path / "t.csv"]
    [line] = cli("segment", image, "--json", *outputs).lines
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert line["count"] == len(line["grains"]) == len(rows) == tifffile.imread(tmp_path / "l.tif").max() > 3
    assert float(rows[0]["area"]) == line["grains"][0]["area"]
    assert "overwrite" in cli("segment", image, "--overlay", image, status=2).stderr
    done = cli("segment", image, tmp_path / "missing.png", status=1)
    assert "rock.png" in done.stdout and "missing.png" in done.stderr


@pytest.fixture(scope="module")
def rocks(server):
    with Client(server.address, collection="descriptors") as client:
        client.create_collection(spaces=["clip@1", "grains", "words@size=40"], ocr=False)
        add(client, *(f"{kind}-{seed + 10 * number}" for number, kind in enumerate(SIZES) for seed in range(3)))
        yield client
        client.delete_collection("descriptors")


@slow
def test_a_collection_fits_its_first_versions_and_is_searched(rocks):
    assert set(active(rocks)) == {"grains", "words@size=40"}
    hits = rocks.search(image=drawn("coarse", 50), spaces=["grains"], limit=3)
    assert sorted(found(hits)) == ["coarse-10", "coarse-11", "coarse-12"]
    assert set(found(rocks.search(figure=figure_of(rocks, "fine-0"), spaces=["grains"], limit=2))) == {
        "fine-1",
        "fine-2",
    }
    for spaces in (["words"], ["grains", "words", "clip"]):
        assert found(rocks.search(image=drawn("fine", 1), spaces=spaces, limit=1)) == ["fine-1"]
    [part] = rocks.search(image=drawn("fine", 50), region=(0, 0, 0.7, 0.7), spaces=["grains"], limit=1)
    assert part.figure.labels == ["fine"]
    assert len(rocks.embed(drawn("fine", 1), space="grains")[0]) == 44
    with pytest.raises(NotFound, match="reindex --add conv-words"):
        rocks.embed(drawn("fine", 1), space="conv-words")


@slow
def test_a_chosen_grain_is_found_with_its_box(rocks):
    figure = figure_of(rocks, "coarse-11")
    grain = rocks.segment(figure=figure).grains[2]
    hits = rocks.search(figure=figure, grain=(grain.x, grain.y), limit=3)
    assert found(hits)[0] == "coarse-11" and hits[0].match == pytest.approx(grain.box)
    assert all(hit.figure.labels == ["coarse"] and hit.match for hit in hits)
    with pytest.raises(InvalidArgument, match="no grain at 0,0"):
        rocks.search(figure=figure, grain=(0, 0))
    with pytest.raises(InvalidArgument, match="grains alone"):
        rocks.search(figure=figure, grain=(grain.x, grain.y), spaces=["clip"])


@slow
def test_a_new_scale_holds_without_a_new_upload(rocks):
    def nearest(scale):
        return found(rocks.search(image=drawn("fine", 50), micrometres_per_pixel=scale, spaces=["grains"], limit=1))[0]

    names = [document.id for document in rocks.documents()]
    for name in names:
        rocks.update(name, metadata={"micrometres_per_pixel": 2})
    rocks.settle(timeout=120)
    assert nearest(2).startswith("fine") and nearest(6).startswith("coarse")
    rocks.update("fine-2", metadata={"micrometres_per_pixel": 20})
    rocks.settle(timeout=120)
    assert nearest(20) == "fine-2"
    assert rocks.segment(figure=figure_of(rocks, "fine-2")).mean_diameter == pytest.approx(240, rel=0.1)
    with pytest.raises(InvalidArgument, match=r"a number such as 0\.65"):
        rocks.update("fine-2", metadata={"micrometres_per_pixel": "large"})
    rocks.update("fine-2", metadata={"micrometres_per_pixel": 2})
    rocks.settle(timeout=120)


@slow
def test_a_vocabulary_is_a_version_that_can_be_restored(rocks, server):
    def vector():
        return rocks.embed(drawn("fine", 1), space="words")

    before, first = vector(), active(rocks)["words@size=40"].version
    [line] = server.cli("fit", "words", "--seed", 5, "--json", "--collection", "descriptors").lines
    assert line["active"] and line["figures"] == 6 and vector() != before
    assert found(rocks.search(image=drawn("fine", 1), spaces=["words"], limit=1)) == ["fine-1"]
    server.cli("versions", "--activate", first, "--collection", "descriptors")
    rocks.reindex(ocr=False)
    assert not rocks.status().busy and vector() == before
    with pytest.raises(NotFound, match="no version 99"):
        rocks.activate_space_version(99)


@slow
def test_a_hidden_figure_cannot_be_segmented(rocks):
    figure = figure_of(rocks, "fine-0")
    rocks.update("fine-0", readers=["staff"])
    with pytest.raises(NotFound):
        rocks.as_reader(["visitors"]).segment(figure=figure)
    assert rocks.as_reader(["staff"]).segment(figure=figure).count > 20


@slow
def test_a_growing_collection_is_refitted_unless_a_classifier_rests_on_it(client):
    client.create_collection(spaces=["clip@1", "grains"], ocr=False)
    with pytest.raises(FailedPrecondition, match="outcrop fit grains"):
        client.search(image=drawn("fine", 1), spaces=["grains"])
    for names, fitted_on in [(["fine-1"], 1), (["coarse-2"], 2), (["fine-3"], 2), (["coarse-4"], 4)]:
        add(client, *names)
        assert active(client)["grains"].figures == fitted_on
    client.wait_for_job(client.train("size", space="grains", type="knn", activate=True))
    add(client, "fine-5", "coarse-6", "fine-7", "coarse-8")
    assert active(client)["grains"].figures == 4
    assert all(
        [f.predictions["size"].label] == f.labels for f in client.figures() if f.predictions["size"].label != "unknown"
    )
    # Mediatoil's retrieval: the query's class, nearest first.
    hits = client.search(image=drawn("coarse", 4), spaces=["grains"], within="size")
    assert found(hits)[0] == "coarse-4" and all(name.startswith("coarse") for name in found(hits))


@slow
def test_a_space_can_be_kept_to_one_kind(client):
    section, micrograph = rasters.seismic_section(0, 300, 300), rasters.thin_section(0, 300, 300, 60)
    client.create_collection(spaces=["clip@1", "grains@only=micrograph"], ocr=False)
    client.add(as_file(section), id="section")
    assert not list(client.space_versions()) and not client.settle(timeout=120).busy
    client.add(as_file(micrograph), id="rock")
    client.settle(timeout=120)
    assert [f.document_id for f in client.figures(where={"kind": "micrograph"})] == ["rock"]
    assert found(client.search(image=section, spaces=["grains"])) == ["rock"]


@slow
def test_conv_words_learn_from_labels_on_a_pretrained_network(client):
    client.create_collection(spaces=["clip@1"], ocr=False)
    add(client, "fine-1", "fine-2", "coarse-3", "coarse-4")
    client.update("coarse-4", metadata={"split": "test"})
    client.reindex(spaces=["clip@1", "conv-words@size=64"])
    client.settle(timeout=600)
    assert "labels of 3 images" in active(client)["conv-words@size=64"].notes[0]
    assert found(client.search(figure=figure_of(client, "fine-1"), spaces=["conv-words"], limit=1)) == ["fine-2"]
    with pytest.raises(InvalidArgument, match="convolutional"):
        client.reindex(spaces=["clip@1", "conv-words@backbone=clip"])


@slow
def test_one_command_runs_mediatoils_experiment(cli, tmp_path):
    pytest.importorskip("mahotas")
    shapes = {"fine": (12, 1.2), "coarse": (36, 1.2), "bladed": (20, 5)}
    for number, (name, (size, elongation)) in enumerate(shapes.items()):
        (tmp_path / "set" / name).mkdir(parents=True)
        for seed in range(4):
            pixels, _ = rock(seed + 10 * number, size, size=(200, 200), elongation=elongation)
            Image.fromarray(pixels).convert("L").save(tmp_path / "set" / name / f"{seed}.png")
    (tmp_path / "levels.txt").write_text("round > fine\nround > coarse\nbladed\n")
    lines = cli(
        *("evaluate", tmp_path / "set", "--space", "words@surf@histogram=plain@size=30", "--folds", 2, "--json"),
        *("--classifier", "svm-linear,svm-quadratic,rusboost", "--taxonomy", tmp_path / "levels.txt", "--also-flat"),
    ).lines
    assert len({(line["classifier"], line["hierarchical"]) for line in lines}) == 6
    assert max(line["accuracy"] for line in lines) > 0.6


@slow
def test_the_service_runs_alone(tmp_path):
    with (
        Server(tmp_path, "--only", "descriptors") as alone,
        contextlib.closing(connect(alone.address, key=(tmp_path / "service.key").read_text())) as channel,
    ):
        request = pb.SegmentRequest(picture=pb.Picture(image=ImageMessage(file=drawn("coarse", 1))))
        assert next(DescribingServiceStub(channel).Segment(request)).reply.summary.count > 3


def test_a_fold_is_fitted_on_its_training_rows_alone(tmp_path):
    class Recorder:
        def describe(self, request, space):
            return pb.Sample(raw=request.picture.image.file)

        def fit(self, space, samples, seed, report):
            seen.append([(sample.raw, sample.label) for sample in samples])
            return pb.FitResponse(version=b"v")

        def encode(self, version, samples):
            return [pb.EncodeResponse(embedding={"values": [len(s.label), s.raw[0]]}).embedding for s in samples]

    seen, images = [], FittedImages(Recorder(), Space(name="conv-words", dimension=2), tmp_path)
    for index in range(4):
        images.add(index, ImageMessage(file=bytes([index])))
    for _ in range(2):
        vectors = images.vectors([0, 2, 3], np.array([0, 2]), ["a", "secret", "b"], lambda: None)
    images.close()
    assert seen == [[(b"\0", "a"), (b"\3", "b")]]
    assert vectors[:, 0].tolist() == [[0, 0], [0, 2], [0, 3]]


def test_a_large_collection_is_sampled_with_its_rare_classes_whole():
    labels = [""] * 3000 + ["common"] * 5000 + ["rare"] * 20
    chosen = [labels[row] for row in chosen_for_fitting(Space(name="conv-words"), labels)]
    assert (chosen.count("rare"), chosen.count("common"), chosen.count("")) == (20, 3980, 0)


def test_the_scale_is_read_however_its_field_is_spelled():
    for name in ("micrometres_per_pixel", "Micrometers per pixel", "µm/px", "μm_per_px", "microns-per-pixel"):
        assert scale_of({name: Value(number=0.5), "depth": Value(integer=3)}) == 0.5
    assert scale_of({"um_per_pixel": Value(text=" 2.5")}) == 2.5 and scale_of({}) == 0
    for wrong in ({"um/px": Value(integer=-1)}, {"um/px": Value(integer=1), "microns/pixel": Value(integer=2)}):
        with pytest.raises(InvalidArgument, match="um/px"):
            scale_of(wrong)


def test_the_cache_drops_its_oldest_when_full(tmp_path):
    cache = RawCache(tmp_path)
    cache.put(b"old", "f", b"1" * 60)
    os.utime(next(tmp_path.iterdir()), (0, 0))
    cache.put(b"new", "f", b"2" * 60)
    RawCache(tmp_path, 100).put(b"third", "f", b"3")
    assert [cache.get(name, "f") for name in (b"old", b"new", b"third")] == [None, b"2" * 60, b"3"]
    assert cache.get(b"new", "other") is None


def test_surf_names_its_extra_and_its_patent(monkeypatch, caplog):
    service._announce_surf.cache_clear()
    monkeypatch.setattr(service.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(FailedPrecondition, match=r"`surf` extra.*patented"):
        service._announce_surf()
    monkeypatch.setattr(service.importlib.util, "find_spec", lambda name: name)
    service._announce_surf()
    assert "patented" in caplog.text
