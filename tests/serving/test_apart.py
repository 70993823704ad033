"""The gateway and its workers as separate processes: who wins each race, and what becomes of a troubled document."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from outcrop import errors, scope, settings
from outcrop.features import Features
from outcrop.ingest.pipeline import Pipeline
from outcrop.internal.v1 import dispatch_pb2 as pb
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceStub
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.queue.contract import LANES
from outcrop.queue.redis import RedisQueue
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from tests.cluster import SERVICE_KEY, Cluster, Redis
from tests.support import ROOT, as_file, eventually, picture

pytestmark = pytest.mark.slow

LEASE_SECONDS, BACKLOG = 1, 6


@pytest.fixture(scope="module")
def cluster(clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("apart")
    replicas = {"gateway": 1, "ingest": 2, "extraction": 1, "classification": 1, "search": 1}
    variables = {"OUTCROP_LEASE_SECONDS": LEASE_SECONDS, "OUTCROP_MAX_BACKLOG": BACKLOG, "OUTCROP_WORKERS": 2}
    with (
        Redis(folder) as redis,
        Cluster(folder, replicas, OUTCROP_REDIS_URL=redis.url, PYTHONPATH=ROOT, **variables) as cluster,
        Sandbox(1) as sandbox,
    ):
        cluster.start("gateway", "extraction", "classification", "search")
        addresses = {door: cluster.address(door) for door in settings.DOORS}
        own = Environment(folder, addresses, 1, service_key=SERVICE_KEY)
        cluster.pipeline = Pipeline(
            own.blobs, sandbox, Features(own), LabellingServiceStub(own.channel("classification"))
        )
        cluster.dispatch = DispatchServiceStub(own.channel("dispatch"))
        cluster.queue, cluster.folder = RedisQueue(redis.url, own.blobs.id), folder
        yield cluster


@pytest.fixture
def client(cluster):
    with cluster.client() as connected:
        connected.create_collection(spaces=["clip@1"], ocr=False)
        yield connected
        connected.delete_collection("default")


@pytest.fixture
def workers(cluster, tmp_path):
    """Not yet started. See odd_worker.py."""
    for worker in cluster["ingest"]:
        worker.module, worker.variables["NOTES"] = "tests.serving.odd_worker", tmp_path
    (tmp_path / "runs").touch()
    yield cluster["ingest"]
    for worker in cluster["ingest"]:
        worker.kill()


def runs(tmp_path):
    return (tmp_path / "runs").read_text().splitlines()


@contextlib.contextmanager
def by_hand(cluster):
    """Takes the next document and does its work. The block runs before the result is handed in."""
    task = pb.Task()
    while not task.HasField("document"):
        lease = eventually(lambda: cluster.queue.take(LANES, 1))
        task = cluster.dispatch.GetTask(pb.GetTaskRequest(ticket=lease.ticket._asdict())).task
        cluster.queue.finish(lease)
    request = pb.CommitRequest(task=task, ingested=cluster.pipeline.run(task, lambda: None))
    yield request
    for _ in range(2):  # as after a reply that was lost
        assert cluster.dispatch.Commit(request).over


def uploads(cluster):
    return [path.name.split("-")[0] for path in cluster.folder.glob("store/collections/*/documents/*/*/*/*")]


def test_a_delete_during_ingest_wins(cluster, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with by_hand(cluster):
        client.delete("a")
    assert client.search("rock") == list(client.documents()) == uploads(cluster) == []


@pytest.mark.parametrize("deleted_first", [False, True])
def test_a_replacement_during_ingest_wins(cluster, client, deleted_first):
    client.add(as_file(picture(0, 224, 230)), id="a", wait=False)
    with by_hand(cluster):
        assert not deleted_first or client.delete("a")
        client.add(as_file(picture(1)), id="a", wait=False)
    assert (client.document("a").state, client.search("rock")) == ("pending", [])
    with by_hand(cluster):
        pass
    client.wait(["a"])
    assert [hit.figure.height for hit in client.search("rock")] == [224]
    assert uploads(cluster).count("pictures") == 1


def test_of_two_workers_with_one_ticket_one_is_committed(cluster, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with by_hand(cluster) as slower:
        quicker = pb.CommitRequest(task=slower.task, ingested=cluster.pipeline.run(slower.task, lambda: None))
        cluster.dispatch.Commit(quicker)
    [figure] = client.figures()
    assert (client.document("a").revision, uploads(cluster).count("pictures")) == (2, 1)
    assert client.image(figure.id, thumbnail=True)


def test_a_result_for_spaces_that_are_gone_is_made_again(cluster, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with by_hand(cluster):
        client.reindex(spaces=["clip@centre"])
        eventually(lambda: client.status().spaces == ["clip@centre"])
    assert client.document("a").state == "pending"
    with by_hand(cluster):
        pass
    assert client.wait(["a"]) and len(client.search(image=picture(0))) == 1


def test_changes_made_during_ingest_or_reindexing_stay(cluster, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with by_hand(cluster):
        client.update("a", metadata={"year": 2019}, readers=["team"])
    [figure] = client.figures()
    client.reindex(spaces=["clip@1", "clip@centre"])
    with by_hand(cluster):
        client.set_labels({figure.id: ["shale"]})
    client.settle(timeout=60)
    where = {"year": 2019, "label": "shale"}
    assert len(client.as_reader(["team"]).search("rock", spaces=["clip@centre"], where=where)) == 1
    assert client.as_reader([]).search("rock") == []


def test_a_full_backlog_holds_an_import_back_and_not_a_single_upload(cluster, client):
    for number in range(BACKLOG):
        client.add(as_file(picture(0)), id=f"import {number}", bulk=True, wait=False)
    client.add(as_file(picture(0)), id="single", wait=False)
    eventually(lambda: cluster["gateway"][0].metric("outcrop_backlog_documents") == BACKLOG + 1)
    with scope.deadline(1), pytest.raises((errors.Overloaded, errors.DeadlineExceeded)):
        client.add(as_file(picture(0)), id="one more", bulk=True, wait=False)
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.add, as_file(picture(0)), id="one more", bulk=True, wait=False)
        with by_hand(cluster) as first:
            assert first.task.document.document.id == "single"
        assert not waiting.done()
        assert client.cancel(["import 0", "single", "unknown"]) == 1
        assert waiting.result(60).state == "pending"


def test_long_documents_run_once_and_can_be_cancelled_and_keep_no_single_upload_waiting(client, workers, tmp_path):
    for worker in workers:
        worker.start()
    slow = [f"slow {number}" for number in range(5)]
    for name in slow:
        client.add(as_file(picture(0)), id=name, bulk=True, wait=False)
    eventually(lambda: len(runs(tmp_path)) == 4)  # every slot of both workers
    assert client.add(as_file(picture(1)), id="single").state == "ready"
    time.sleep(3 * LEASE_SECONDS)

    assert client.cancel(slow[:1]) == 1
    eventually(lambda: slow[4] in runs(tmp_path))  # in the slot that the cancelled one gave up
    (tmp_path / "go").touch()
    assert [document.cause for document in client.wait(slow)] == ["cancelled", None, None, None, None]
    assert sorted(runs(tmp_path)) == ["single", *slow]
    assert client.retry() == 1
    assert client.settle(timeout=60).figures == 6


def test_sigterm_lets_a_document_finish_or_else_gives_it_back(client, workers, tmp_path):
    impatient, patient = workers
    impatient.variables["OUTCROP_DRAIN_SECONDS"] = 1
    client.add(as_file(picture(0)), id="slow", wait=False)
    for number, worker in enumerate((impatient, patient), 1):
        worker.start().await_ready()
        eventually(lambda number=number: len(runs(tmp_path)) == number)
        worker.process.terminate()
    assert impatient.process.wait(30) == 0
    eventually(lambda: patient.get("/readyz")[0] == 503)
    assert patient.get("/healthz")[0] == 200
    (tmp_path / "go").touch()
    assert patient.process.wait(30) == 0
    assert client.document("slow").state == "ready"


def test_a_document_that_kills_its_worker_each_time_fails_and_its_neighbour_does_not(client, workers, tmp_path):
    names, worker = ["slow", "poison", "faulty"], workers[0].start()
    for name in names:
        client.add(as_file(picture(0)), id=name, wait=False)

    def restarted_until_done():
        if worker.process.poll() is not None:
            if runs(tmp_path).count("poison") == 2:
                (tmp_path / "go").touch()
            worker.start()
        return not client.status().pending_documents

    eventually(restarted_until_done)
    neighbour, poison, faulty = client.wait(names)
    assert (neighbour.state, poison.cause, runs(tmp_path).count("poison")) == ("ready", "internal", 3)
    assert "3 times: its worker died" in poison.error and "3 times: Outcrop failed with KeyError" in faulty.error
    assert [document.id for document in client.documents("failed")] == ["faulty", "poison"]
