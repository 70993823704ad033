"""`outcrop backup`, `restore` and `doctor` on a running archive."""

import os
import shutil
import stat
import threading
import time

import pytest

from outcrop.client import Client
from outcrop.client.channel import connect
from outcrop.gateway.doctor.examination import ORPHAN_SECONDS
from outcrop.internal.v1.index_pb2 import DeletePointsRequest
from outcrop.internal.v1.index_pb2_grpc import IndexServiceStub
from outcrop.store.blobs import Blobs
from outcrop.store.catalogue import Catalogue
from outcrop.store.log import entry_key
from outcrop.store.records import document_folder, source_span
from tests.support import Server, as_file, eventually, outcrop, picture

pytestmark = pytest.mark.slow


def tinted(number):
    pixels = picture(number)
    pixels[..., number % 2] //= 8
    return as_file(pixels)


@pytest.fixture(scope="module")
def served(clip, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("archive")) as running:
        yield running


@pytest.fixture
def client(served):
    with Client(served.address) as connected:
        yield connected
        connected.delete_collection("default")


class Inside:
    """The store behind the server, which holds the labelled documents 0, 1 and 2."""

    def __init__(self, served, client, folder):
        for number in range(3):
            client.add(tinted(number), id=str(number), labels=[f"label {number}"])
        self.root = served.home / "store"
        self.catalogue = Catalogue(Blobs(self.root), folder / "catalogue.sqlite")
        with self.catalogue.view() as view:
            self.uid = view.collection("default").uid

    def record(self, name):
        with self.catalogue.view() as view:
            return view.document(self.uid, name, with_figures=True)

    def leave(self, key, *, old):
        self.catalogue.blobs.create(key, b"left over")
        os.utime(self.root / key, (time.time() - old * 2 * ORPHAN_SECONDS,) * 2)
        return self.root / key


@pytest.fixture
def inside(served, client, tmp_path):
    return Inside(served, client, tmp_path)


def labels(client):
    return {figure.id: (figure.document_id, list(figure.labels)) for figure in client.figures()}


def problems(client, **options):
    return [(found.document_id, found.problem, found.repaired) for found in client.check(**options).findings]


def test_a_backup_during_an_import_holds_all_that_was_acknowledged_before_it(served, client, tmp_path):
    for number in range(10):
        client.add(tinted(number), id=f"labelled {number}", labels=["green" if number % 2 == 0 else "red"], wait=False)
    client.settle()
    client.wait_for_job(client.train("tint", type="logistic"))
    client.set_labels({next(client.figures()).id: ["by hand"]})
    client.update("labelled 1", metadata={"basin": "Santos"}, readers=["geologists"])
    expected, acknowledged, done = labels(client), [], threading.Event()

    def keep_importing():
        for number in range(10, 22):
            acknowledged.append(client.add(tinted(number), id=str(number), wait=False, bulk=True))
        while not done.wait(0.02):
            client.add(tinted(number := number + 1), id="replaced", wait=False, bulk=True)

    importing = threading.Thread(target=keep_importing)
    importing.start()
    try:
        before = eventually(lambda: len(acknowledged) >= 8 and list(acknowledged))
        served.cli("backup", file := tmp_path / "archive.tar")
        assert problems(client) == []
    finally:
        done.set()
        importing.join()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [file]

    outcrop("restore", file, OUTCROP_HOME=tmp_path / "new")
    assert "not empty" in outcrop("restore", file, status=1, OUTCROP_HOME=tmp_path / "new").stderr
    assert "Stop it" in outcrop("restore", file, status=1, OUTCROP_HOME=served.home).stderr
    with Server(tmp_path / "new") as second, Client(second.address) as copy:
        copy.settle()
        assert labels(copy).items() >= expected.items()
        for document in before:
            assert copy.document(document.id).state == "ready"
            assert b"".join(copy.download(document.id)) == tinted(int(document.id))
        assert copy.search(image=tinted(12))[0].figure.document_id == "12"
        assert [figure.document_id for figure in copy.figures({"basin": "Santos"})] == ["labelled 1"]
        assert not list(copy.as_reader([]).figures({"document": "labelled 1"}))
        assert copy.classify(tinted(99), classifier="tint") == client.classify(tinted(99), classifier="tint")
        assert problems(copy) == []


def test_a_backup_replaces_only_a_backup_and_only_when_it_is_whole(served, client, inside, tmp_path):
    def interrupt(size):
        raise KeyboardInterrupt

    (other := tmp_path / "report.pdf").write_bytes(b"%PDF")
    assert "is no backup" in served.cli("backup", other, status=1).stderr
    file = tmp_path / "b.tar"
    assert client.backup(file) == client.backup(file) == []
    whole, names = file.read_bytes(), set(tmp_path.iterdir())
    with pytest.raises(KeyboardInterrupt):
        client.backup(file, report=interrupt)
    assert (file.read_bytes(), other.read_bytes(), set(tmp_path.iterdir())) == (whole, b"%PDF", names)


def test_lost_records_vectors_and_pictures_are_made_again_and_the_labels_stay(served, client, inside):
    expected = labels(client)
    assert "3 documents and 3 figures: nothing is wrong" in served.cli("doctor").stdout
    (inside.root / inside.record("0").key).unlink()
    [vectors] = inside.record("1").figures[0].embeddings.values()
    os.truncate(inside.root / vectors.key, 10)
    (inside.root / inside.record("2").figures[0].thumbnail.key).unlink()
    found = served.cli("doctor", "--json", status=1).lines
    assert [(line["document_id"], line["problem"].split("lost ")[1], line["repaired"]) for line in found] == [
        ("0", "its record.", False),
        ("1", "vectors of it.", False),
        ("2", "its pictures.", False),
    ]
    assert "3 problems, 3 repaired" in served.cli("doctor", "--repair").stdout
    client.settle()
    assert (problems(client), labels(client)) == ([], expected)
    for number in range(3):
        hit = client.search(image=tinted(number))[0]
        assert hit.figure.document_id == str(number)
        assert client.image(hit.figure.id, thumbnail=True)


def test_a_lost_file_stays_a_problem_until_it_is_added_again(served, client, inside, tmp_path):
    expected = labels(client)
    (inside.root / source_span(inside.record("1")).key).unlink()
    assert "default: 1: The store has lost" in served.cli("backup", tmp_path / "b.tar", status=1).stderr
    [(name, problem, repaired)] = problems(client, repair=True)
    assert (name, repaired, "Add the file again" in problem) == ("1", False, True)
    assert labels(client) == expected
    client.add(tinted(1), id="1")
    assert (problems(client), labels(client)) == ([], expected)


def test_only_old_orphans_are_deleted(client, inside):
    known, unknown = document_folder(inside.uid, "0"), document_folder(inside.uid, "uploading")
    keys = [f"{known}upload/source", f"{inside.record('1').folder}pack", f"{unknown}upload/source"]
    keys.append(f"collections/{inside.uid}/classifiers/name/1/model.npz")
    old, young = ([inside.leave(f"{key}-{age}", old=age) for key in keys] for age in (True, False))
    for path in inside.root.rglob("*"):
        if path not in young:
            os.utime(path, (0, 0))
    assert [repaired for *_, repaired in problems(client)] == [False] * 4
    assert all(path.exists() for path in old)
    assert [repaired for *_, repaired in problems(client, repair=True)] == [True] * 4
    assert [path.exists() for path in old + young] == [False] * 4 + [True] * 4
    assert problems(client) == []


def test_what_a_damaged_log_has_forgotten_is_no_orphan(client, inside):
    record = inside.record("0")
    record.document.id, record.key = "forgotten", f"{document_folder(inside.uid, 'forgotten')}000002-0"
    record.figures[0].figure.id = "0" * 16
    inside.catalogue.blobs.create(record.key, record.SerializeToString())
    stranger = inside.leave("collections/stranger/documents/a/b/000002-0", old=True)
    orphan = inside.leave(f"{document_folder(inside.uid, '1')}upload/source", old=True)
    entry = inside.root / entry_key(inside.catalogue.sequence - 1)
    entry.rename(aside := inside.root.parent / "entry")
    first, second = problems(client, repair=True)
    assert ("take a backup now" in first[1], "knows nothing of" in second[1]) == (True, True)
    assert stranger.exists() and orphan.exists()
    aside.rename(entry)
    shutil.rmtree(inside.root / "collections/stranger")
    assert [(name, repaired) for name, _, repaired in problems(client, repair=True)] == [
        ("1", True),
        ("forgotten", True),
    ]
    assert labels(client)["0" * 16] == ("forgotten", ["label 0"])


def test_a_point_that_is_missing_is_written_again(served, client, inside):
    figure_id = inside.record("1").figures[0].figure.id
    channel = connect(f"unix:{(served.home / 'sockets').readlink() / 'search'}")
    IndexServiceStub(channel).DeletePoints(DeletePointsRequest(collection_uid=inside.uid, figure_ids=[figure_id]))
    channel.close()
    assert len(client.search("rock")) == 2
    assert problems(client, repair=True) == [("1", "The index lacks 1 of its figures.", True)]
    assert (len(client.search("rock")), problems(client)) == (3, [])
