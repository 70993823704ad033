"""The index through losses, outages and changes of leader."""

import errno
import shutil
import threading
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from outcrop.errors import Unavailable
from outcrop.gateway.doctor.examination import Examination
from outcrop.gateway.doctor.index import check_points, check_surplus
from outcrop.internal.v1.index_pb2 import AwaitLogRequest, QueryRequest
from outcrop.internal.v1.store_pb2 import CollectionRecord, FigureRecord
from outcrop.search import audit, follower
from outcrop.search.index.connection import connect_index
from outcrop.search.index.contract import Point, Selection, Shape
from outcrop.search.index.edge import EdgeIndex
from outcrop.search.service import Search
from outcrop.store.blobs import Blobs, pack
from outcrop.store.catalogue import Catalogue
from outcrop.store.inventory import all_documents
from outcrop.store.log import Cursor
from outcrop.store.records import COLLECTION
from outcrop.v1.resources_pb2 import Embedding
from tests.support import eventually

pytestmark = pytest.mark.filterwarnings("ignore:.*no effect")
CALL = SimpleNamespace(is_active=lambda: True, time_remaining=lambda: None)


class Archive:
    """A store whose document N has the one figure N."""

    def __init__(self, folder, url, stack):
        self.folder, self._url, self._stack = folder, url, stack
        self.blobs = Blobs(folder / "store")
        self.catalogue = Catalogue(self.blobs, folder / "catalogue")
        self.set_spaces("v")

    def vector(self):
        with pack(self.blobs, "vectors") as vectors:
            return vectors.add(Embedding(values=[1, 0, 0, 0], dimension=4).SerializeToString())

    def set_spaces(self, *names):
        spaces = [{"fingerprint": name} for name in names]
        self.collection = CollectionRecord(uid="u", collection={"name": "a", "spaces": spaces})
        self.catalogue.write_item("", COLLECTION, "a", lambda _: self.collection.SerializeToString())

    def write(self, number, spaces="v"):
        """Without spaces, it has no figure."""

        def change(record):
            record.deleted = False
            del record.figures[:]
            if spaces:
                record.figures.add(figure={"id": f"{number:016x}"}, embeddings=dict.fromkeys(spaces, self.vector()))

        self.catalogue.write_document(self.collection, str(number), change)

    def replica(self, leads=lambda: True):
        index = connect_index(self._url, "s") if self._url else EdgeIndex(self.folder / "derived/index")
        following = follower.Follower(self.blobs, index, leads)

        def stop():
            following.stop()
            index.close()

        def found(space="v"):
            request = QueryRequest(collection_uid="u", spaces=[{"fingerprint": space}], limit=99)
            request.good.append(FigureRecord(embeddings={space: self.vector()}))
            request.sequence = self.catalogue.sequence
            return sorted(int(match.figure_id, 16) for match in search.Query(request, CALL).matches)

        search = Search(index, following, self.blobs, None)
        self._stack.callback(stop)
        following.start()
        return SimpleNamespace(index=index, search=search, found=found, stop=stop)


@pytest.fixture(params=["edge", "server"])
def archive(request, tmp_path, monkeypatch, qdrant):
    monkeypatch.setattr(follower, "_CHECK_SECONDS", 0.05)
    monkeypatch.setattr(follower, "_UPKEEP_SECONDS", 0)
    with ExitStack() as stack:
        yield Archive(tmp_path, request.param == "server" and qdrant.url, stack)


shared = pytest.mark.parametrize("archive", ["server"], indirect=True)


def test_replaying_an_old_collection_entry_loses_no_newer_vector(archive):
    replica = archive.replica()
    archive.set_spaces("v", "w")
    archive.write(1, "vw")
    assert replica.found("w") == [1]
    replica.stop()
    index = archive.replica()
    assert index.found("w") == [1]
    index.index.save_cursor(Cursor())  # as after a crash
    eventually(lambda: index.index.saved_cursor().sequence == archive.catalogue.sequence)
    assert index.found("w") == [1]


def test_a_space_that_returns_has_its_vectors_and_one_that_no_point_has_is_dropped(archive):
    replica = archive.replica()
    archive.write(1, "vw")
    archive.set_spaces("w")
    archive.set_spaces("v", "w")
    assert replica.found("v") == [1]
    archive.write(1, "w")
    eventually(lambda: replica.index.vector_names("u") == {"w"})
    assert (replica.found("v"), replica.found("w")) == ([], [1])
    archive.write(2, "v")
    assert replica.found("v") == [2]


@pytest.mark.parametrize("archive", ["edge"], indirect=True)
@pytest.mark.parametrize("part", ["derived", "derived/index", "derived/index/u"])
def test_a_folder_that_is_deleted_under_the_service_is_filled_again(archive, part):
    replica = archive.replica()
    archive.write(1)
    eventually(lambda: replica.found() and replica.index.saved_cursor().sequence == archive.catalogue.sequence)
    shutil.rmtree(archive.folder / part, ignore_errors=True)
    archive.write(2)
    eventually(lambda: replica.index.saved_cursor() == archive.catalogue._mirror.cursor)
    replica.stop()
    index = EdgeIndex(archive.folder / "derived/index")
    assert index.load_cursor().sequence == archive.catalogue.sequence
    assert index.ids("u", Selection(with_vector="v"), 9) == [1, 2]
    index.close()


def answered(replica):
    """An answer may be refused while the index is away, and may never be wrong."""

    def ask():
        try:
            return [replica.found()]
        except Unavailable:
            return None

    return eventually(ask, 30)[0]


@pytest.mark.parametrize("archive", ["edge"], indirect=True)
def test_a_first_document_is_not_skipped_when_the_folder_has_just_been_deleted(archive, monkeypatch, caplog):
    monkeypatch.setattr(follower, "_CHECK_SECONDS", 1000)
    replica = archive.replica()
    assert replica.found() == []
    shutil.rmtree(archive.folder / "derived/index", ignore_errors=True)
    archive.write(1)
    assert answered(replica) == [1]
    assert "store has lost" not in caplog.text


@pytest.mark.parametrize("archive", ["edge"], indirect=True)
def test_a_query_that_a_refill_overtakes_is_answered_from_the_whole_index(archive, monkeypatch):
    replica = archive.replica()
    archive.write(1)
    assert replica.found() == [1]
    refilling, asked = threading.Event(), threading.Event()
    nearest, upsert = replica.index.nearest, replica.index.upsert

    def slow_upsert(*arguments):
        refilling.set()
        asked.wait(10)
        upsert(*arguments)

    def overtaken(*arguments):
        if not asked.is_set():
            shutil.rmtree(archive.folder / "derived/index/u")
            assert refilling.wait(10)
        found = nearest(*arguments)
        asked.set()
        return found

    monkeypatch.setattr(replica.index, "upsert", slow_upsert)
    monkeypatch.setattr(replica.index, "nearest", overtaken)
    assert replica.found() == [1]


@shared
@pytest.mark.parametrize("ending", ["", ".u", ".cursor"])
@pytest.mark.parametrize("written", [False, True])
def test_a_dropped_collection_is_filled_again_and_never_taken_for_empty(archive, qdrant, ending, written):
    replicas = [archive.replica(lambda: False), archive.replica()]
    archive.write(1)
    assert [replica.found() for replica in replicas] == [[1], [1]]
    qdrant.drop(ending)
    if written:
        archive.write(2)
    assert [answered(replica) for replica in replicas] == [[1, 2][: 1 + written]] * 2


def test_the_follower_outlives_an_outage(archive, qdrant, monkeypatch):
    def fail(key):
        raise OSError(errno.EIO, "The store is away")

    replica = archive.replica()
    archive.write(1)
    assert replica.found() == [1]
    with monkeypatch.context() as patch:
        patch.setattr(archive.blobs, "read", fail)
        with pytest.raises(Unavailable, match="The store is away"):
            replica.search.AwaitLog(AwaitLogRequest(sequence=99), CALL)
    qdrant.down = True
    archive.write(2)
    threading.Timer(0.3, setattr, [qdrant, "down", False]).start()
    assert answered(replica) == [1, 2]


@shared
def test_only_the_leader_writes_and_every_replica_reads_what_was_acknowledged(archive, qdrant, monkeypatch):
    leader, replicas = [0], []
    for number in range(2):
        monkeypatch.setenv("OUTCROP_QDRANT_KEY", str(number))
        replicas.append(archive.replica(lambda number=number: leader[0] == number))
    for number in range(6):
        leader[0] = number // 3
        archive.write(number, "v" if number % 3 else "vw")
        assert replicas[1 - leader[0]].found() == list(range(number + 1))
    assert replicas[0].found("w") == [0, 3]
    points = [s for s in qdrant.sent if s.call == "PUT /points" and s.collection.endswith(".u")]
    assert [(s.body["points"][0]["id"], int(s.key)) for s in points] == [(n, n // 3) for n in range(6)]

    archive.catalogue.write_item("", COLLECTION, "a", lambda _: None)
    assert replicas[0].found() == replicas[1].found() == []
    leader[0] = None
    monkeypatch.setattr(follower, "_STALL_SECONDS", 0.1)
    with pytest.raises(Unavailable, match="no search service is writing"):
        replicas[0].search.AwaitLog(AwaitLogRequest(sequence=99), CALL)


@shared
def test_a_late_write_of_a_former_leader_is_undone(archive, monkeypatch):
    leader, paused, resumed = [0], threading.Event(), threading.Event()
    old, new = (archive.replica(lambda number=number: leader[0] == number) for number in range(2))
    archive.write(1)
    assert new.found() == [1]
    upsert, late = old.index.upsert, []
    monkeypatch.setattr(old.index, "upsert", lambda *what: (paused.set(), resumed.wait(30), late.append(upsert(*what))))
    archive.write(2)
    assert paused.wait(30)
    leader[0] = 1
    archive.write(2, "")
    assert new.found() == [1]
    resumed.set()
    eventually(lambda: late and new.found() == [1], 30)


def test_the_doctor_finds_and_mends_missing_stale_and_surplus_points(archive, monkeypatch):
    monkeypatch.setattr(audit, "_PAGE", 2)
    replica = archive.replica()
    for number in range(1, 6):
        archive.write(number, "vw")
    assert replica.found() == [1, 2, 3, 4, 5]
    index, shapes = replica.index, {"v": Shape(4, False, False)}
    payloads = {n: {field: index.read_field("u", [n], field)[n] for field in ("stamps", "terms")} for n in (2, 3)}
    index.delete("u", Selection(only=[1]))
    index.overwrite_payloads("u", {2: payloads[2] | {"terms": ["reader=someone"]}})
    index.upsert("u", [Point(n, {"v": np.ones(4)}, {}, payloads.get(n, {})) for n in (3, 99)], shapes)
    index.upsert("deleted", [Point(1, {"v": np.ones(4)}, {}, {})], shapes)
    calls = ("CheckDocuments", "ListPoints", "DeletePoints")
    stub = SimpleNamespace(**{name: partial(getattr(replica.search, name), context=CALL) for name in calls})
    gateway = SimpleNamespace(catalogue=archive.catalogue, view=archive.catalogue.view, index=stub)

    def problems(repair):
        examination, [records] = Examination(gateway, repair), all_documents(archive.catalogue, "u")
        findings = [*check_points(examination, archive.collection, records), *check_surplus(examination)]
        return [(finding.document_id, finding.problem.removeprefix("The index ")) for finding in findings]

    assert problems(repair=False) == [
        ("1", "lacks 1 of its figures."),
        ("2", "has a wrong copy of 1 of its figures."),
        ("3", "has a wrong copy of 1 of its figures."),
        ("", "holds figures that no document has: 1."),
        ("", "holds a collection that is deleted (deleted)."),
    ]
    assert len(problems(repair=True)) == 5
    assert problems(repair=False) == []
    assert replica.found() == replica.found("w") == [1, 2, 3, 4, 5]


@shared
def test_a_replica_does_not_answer_from_an_index_that_is_half_filled(archive, monkeypatch):
    monkeypatch.setattr(follower, "_STALL_SECONDS", 0.3)
    archive.write(1)
    leader = archive.replica()
    assert leader.found() == [1]
    leader.stop()
    archive.write(2)
    with pytest.raises(Unavailable):
        archive.replica(lambda: False).search.AwaitLog(AwaitLogRequest(sequence=0), CALL)
