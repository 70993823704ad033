"""Every service as its own process, on Redis and S3, with TLS and keys; and each of them failing under an import."""

import contextlib
import itertools
import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from outcrop import errors
from outcrop.client.channel import connect, with_header
from outcrop.client.transport import open_channel
from outcrop.v1.search_pb2 import SearchRequest
from outcrop.v1.search_pb2_grpc import SearchServiceStub
from tests.cluster import ADMIN_KEY, SERVICE_KEY, Cluster, Redis, Relay, certificates
from tests.descriptors.rocks import rock
from tests.protos import INTERNAL, call
from tests.s3 import SECRET
from tests.support import as_file, eventually, picture

pytestmark = pytest.mark.slow

REPLICAS = {"gateway": 2, "ingest": 2, "extraction": 2, "classification": 1, "search": 1, "descriptors": 1}


@pytest.fixture(scope="module")
def cluster(clip, s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Redis(folder) as redis, contextlib.closing(Relay(s3.port)) as relay:
        variables = s3.variables("cluster", relay.port) | certificates(folder)
        with Cluster(folder, REPLICAS, OUTCROP_REDIS_URL=redis.url, OUTCROP_LEASE_SECONDS=2, **variables) as cluster:
            cluster.redis, cluster.relay = redis, relay
            yield cluster.start()


def test_the_main_job(cluster, sample):
    with cluster.client("main") as client:
        client.create_collection(spaces=["clip@1"], ocr=False)
        report = client.add(next(sample.glob("*.pdf")), id="report")
        assert report.state == "ready" and report.figure_count > 1
        for seed in range(8):
            pixels = picture(seed) // (1 + 3 * (seed % 2))
            client.add(as_file(pixels), id=str(seed), labels=["dark" if seed % 2 else "bright"], bulk=True, wait=False)
        assert [state.pending_documents for state in client.watch()][-1] == 0
        assert client.search("geological map")[0].figure.document_id == "report"
        assert client.search(image=picture(2))[0].figure.document_id == "2"
        assert client.segment(as_file(rock(0)[0])).grains

        first, second = (cluster.client("main", gateway.address) for gateway in cluster["gateway"])
        assert second.wait_for_job(first.train("shade", type="linear")).version == 1
        assert second.classify(picture(20) // 4, classifier="shade")[0].label == "dark"
        first.delete("2")
        assert "2" not in [hit.figure.document_id for hit in second.search(image=picture(2))]
        client.delete_collection("main")
    for replica in cluster["ingest"]:
        assert replica.metric('outcrop_ingested_documents_total{outcome="ready"}')
        assert replica.metric('outcrop_stage_seconds_count{stage="commit"}')
    assert all(
        replica.metric('outcrop_calls_total{method="ExtractionService/EmbedImage"') for replica in cluster["extraction"]
    )


def test_each_door_has_health_and_reflection_and_admits_only_its_own_key(cluster):
    ca = cluster.variables["OUTCROP_TLS_CA"]
    doors = [replicas[0].address for name, replicas in cluster.replicas.items() if name != "gateway"]
    served = set()
    for address in (*doors, cluster["gateway"][0].dispatch):
        with open_channel(address, ca) as channel:
            assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
            reflection = ProtoReflectionDescriptorDatabase(channel)
            for service in (name for name in reflection.get_services() if name.startswith("outcrop.")):
                file = reflection.FindFileContainingSymbol(service)
                methods = next(s.method for s in file.service if service.endswith(f".{s.name}"))
                for method, key in itertools.product(methods, (None, ADMIN_KEY)):
                    served.add(name := f"{service}/{method.name}")
                    assert call(channel, name, key=key).code == grpc.StatusCode.UNAUTHENTICATED
    assert served >= set(INTERNAL)
    with cluster.client() as client, pytest.raises(errors.Unauthenticated):
        type(client)(client.address, key=SERVICE_KEY, ca=ca).status()


def test_a_request_can_be_followed_through_the_logs(cluster):
    with cluster.client("logged") as client:
        client.create_collection(spaces=["clip@1"], ocr=False)
        client.add(as_file(picture(0)), id="a")
        channel = connect(client.address, key=ADMIN_KEY, ca=cluster.variables["OUTCROP_TLS_CA"])
        stub = SearchServiceStub(with_header(channel, "x-request-id", "followed-1"))
        stub.Search(SearchRequest(collection="logged", text="a confidential prospect"))

    def told():
        lines = [json.loads(line) for replica in cluster for line in replica.log.read_text().splitlines()]
        return {(line["service"], line["method"]) for line in lines if line.get("request_id") == "followed-1"}

    eventually(
        lambda: told() >= {("gateway", "SearchService/Search"), ("extraction", "ExtractionService/EmbedTexts")}, 10
    )
    assert not any("confidential" in replica.log.read_text() for replica in cluster)


def kill(service):
    def fault(cluster):
        victim = cluster[service][0]
        victim.kill()
        victim.start().await_ready()

    return fault


def restart_redis(cluster):
    cluster.redis.stop()
    time.sleep(1)
    cluster.redis.start()


def cut_off_the_store(cluster):
    with cluster.relay.cut():
        time.sleep(10)


FAULTS = {
    **{f"kill -9 of {service}": kill(service) for service in REPLICAS},
    "a Redis restart": restart_redis,
    "Redis emptied": lambda cluster: cluster.redis.client.flushall(),
    "the index deleted": lambda cluster: shutil.rmtree(cluster["search"][0].home / "derived/index", ignore_errors=True),
    "the store unreachable for 10 s": cut_off_the_store,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_acknowledged_document_is_indexed_exactly_once_after(cluster, fault):
    acknowledged, enough, tag = [], threading.Event(), f"fault-{list(FAULTS).index(fault)}"
    spaces = ["clip@1", "words@size=20"] if "descriptors" in fault else ["clip@1"]

    def upload():
        """The client repeats what breaks off, so none of these fails. It keeps some documents pending all along."""
        for seed in itertools.takewhile(lambda _: not enough.is_set(), itertools.count()):
            acknowledged.append(client.add(as_file(picture(seed, 672, 224)), id=str(seed), bulk=True, wait=False).id)
            if seed >= 8:
                client.wait([str(seed - 8)], timeout=120)
                enough.wait(0.2)

    with cluster.client(tag) as client, ThreadPoolExecutor() as threads:
        client.create_collection(spaces=spaces, ocr=False)
        importing = threads.submit(upload)
        try:
            eventually(lambda: (status := client.status()).figures and status.pending_documents)
            FAULTS[fault](cluster)
            before = len(acknowledged)
            eventually(lambda: len(acknowledged) > before or importing.done())
        finally:
            enough.set()
        importing.result()
        client.settle(timeout=120)

        documents = list(client.documents())
        assert [(d.id, d.state, d.figure_count) for d in documents] == [(i, "ready", 1) for i in sorted(acknowledged)]
        for space in spaces:
            hits = client.search(image=picture(0, 672, 224), spaces=[space], limit=500, keep_duplicates=True)
            assert sorted(hit.figure.document_id for hit in hits) == sorted(acknowledged)
        client.delete_collection(tag)


def test_no_secret_is_in_a_log(cluster):
    logs = "".join(replica.log.read_text() for replica in cluster)
    assert logs and not any(secret in logs for secret in (ADMIN_KEY, SERVICE_KEY, Redis.PASSWORD, SECRET))
