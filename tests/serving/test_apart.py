"""Each service as its own process. The test plays the ingest worker, so that it decides who wins each race."""

import contextlib
import queue
import socket

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from outcrop import settings
from outcrop.client import Client
from outcrop.features import Features
from outcrop.ingest.pipeline import Pipeline
from outcrop.internal.v1.dispatch_pb2 import LeaseRequest
from outcrop.internal.v1.dispatch_pb2_grpc import DispatchServiceStub
from outcrop.internal.v1.labelling_pb2_grpc import LabellingServiceStub
from outcrop.sandbox import Sandbox
from outcrop.serving.environment import Environment
from tests.support import Server, as_file, outcrop, picture

pytestmark = pytest.mark.slow


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def apart(clip, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("apart"), {door: free_address() for door in settings.DOORS}, 1)
    variables = {settings.address_variable(door): address for door, address in environment.addresses.items()}
    environment.run = lambda name: Server(
        environment.home, "--only", name, listen=environment.addresses[name], **variables
    )
    with contextlib.ExitStack() as stack:
        for name in settings.SERVICES:
            if name != "ingest":
                stack.enter_context(environment.run(name))
        labelling = LabellingServiceStub(environment.channel("classification"))
        environment.pipeline = Pipeline(
            environment.blobs, stack.enter_context(Sandbox(1)), Features(environment), labelling
        )
        yield environment


@pytest.fixture
def client(apart):
    with Client(apart.addresses["gateway"]) as connected:
        connected.create_collection(spaces=["clip@1"], ocr=False)
        yield connected
        connected.delete_collection("default")


@contextlib.contextmanager
def worker(apart):
    """Takes the next document and does its work. The block runs before the result is handed in."""
    outcomes = queue.SimpleQueue()
    steps = DispatchServiceStub(apart.channel("dispatch")).Lease(iter(outcomes.get, None), timeout=60)
    task = next(steps).task
    result = apart.pipeline.run(task, lambda: None)
    yield task.document.document.id
    outcomes.put(LeaseRequest(ingested=result))
    outcomes.put(None)
    list(steps)


def uploads(apart):
    return [path.name.split("-")[0] for path in apart.home.glob("store/collections/*/documents/*/*/*/*")]


def test_the_main_job_runs_across_processes_that_each_have_health_and_reflection(apart, client):
    with apart.run("ingest"):
        assert client.add(as_file(picture(0)), id="a").state == "ready"
        assert client.search(image=picture(0))[0].figure.document_id == "a"
        for address in apart.addresses.values():
            with grpc.insecure_channel(address) as channel:
                assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
                reflection = ProtoReflectionDescriptorDatabase(channel)
                name = next(name for name in reflection.get_services() if name.startswith("outcrop."))
                assert reflection.FindFileContainingSymbol(name).service[0].method


def test_a_delete_during_ingest_wins(apart, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with worker(apart):
        client.delete("a")
    assert client.search("rock") == list(client.documents()) == uploads(apart) == []


def test_a_replacement_during_ingest_wins(apart, client):
    client.add(as_file(picture(0, 224, 230)), id="a", wait=False)
    with worker(apart):
        client.add(as_file(picture(1)), id="a", wait=False)
    assert (client.document("a").state, client.search("rock")) == ("pending", [])
    with worker(apart):
        pass
    client.wait(["a"])
    assert [hit.figure.height for hit in client.search("rock")] == [224]
    assert uploads(apart).count("pictures") == 1


def test_changes_made_during_ingest_or_reindexing_stay(apart, client):
    client.add(as_file(picture(0)), id="a", wait=False)
    with worker(apart):
        client.update("a", metadata={"year": 2019}, readers=["team"])
    [figure] = client.figures()
    client.reindex(spaces=["clip@1", "clip@centre"])
    with worker(apart):
        client.set_labels({figure.id: ["shale"]})
    client.settle(timeout=60)
    assert (
        len(client.as_reader(["team"]).search("rock", spaces=["clip@centre"], where={"year": 2019, "label": "shale"}))
        == 1
    )
    assert client.as_reader([]).search("rock") == []


def test_a_single_upload_overtakes_an_import(apart, client):
    for name, bulk in (("import 1", True), ("import 2", True), ("single", False)):
        client.add(as_file(picture(0)), id=name, bulk=bulk, wait=False)
    with worker(apart) as taken:
        assert taken == "single"


def test_a_document_that_kills_its_worker_each_time_fails_and_the_rest_goes_on(apart, client):
    client.add(as_file(picture(0)), id="poison", wait=False)
    for _ in range(3):
        outcomes = queue.SimpleQueue()
        steps = DispatchServiceStub(apart.channel("dispatch")).Lease(iter(outcomes.get, None), timeout=60)
        assert next(steps).task.document.document.id == "poison"
        steps.close()
        outcomes.put(None)
    client.add(as_file(picture(1)), id="good", wait=False)
    with apart.run("ingest"):
        poison, good = client.wait(["poison", "good"], timeout=60)
    assert (poison.cause, good.state) == ("internal", "ready")
    assert "failed 3 times" in poison.error


def test_a_service_refuses_to_listen_beyond_loopback(tmp_path):
    done = outcrop("serve", "--only", "classification", "--listen", "0.0.0.0:0", OUTCROP_HOME=tmp_path, status=1)
    assert "loopback only" in done.stderr
