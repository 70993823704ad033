"""Starts what the manifests would start, and runs a document through it.

No Qdrant server can be installed here, so a mock of its API takes that container's key and certificate.
"""

import functools
import http.client
import json
import re
import socket
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import redis

from outcrop import settings
from outcrop.client import Client
from outcrop.errors import Unauthenticated
from tests.deploy import image
from tests.deploy.containers import Container, Machine, of_compose, of_kubernetes, read_variables
from tests.deploy.manifests import build, may_connect, of_kind
from tests.search.qdrant import MockQdrant
from tests.support import as_file, eventually, picture

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Local mode performs exact")]


def get(port, path, tls=None):
    kind = functools.partial(http.client.HTTPSConnection, context=tls) if tls else http.client.HTTPConnection
    connection = kind("127.0.0.1", port, timeout=30)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    except ConnectionError:
        return None, ""
    finally:
        connection.close()


def passes(machine, name, probe):
    assert machine.processes[name].poll() is None, machine.log(name)
    if isinstance(probe, list):
        return machine.execute(name, probe).returncode == 0
    return get(machine.port(name, probe[0]), probe[1])[0] == 200


def await_probes(machine, *names):
    for name in names:
        if name != "redis":  # which is cheaper to repeat than a probe that is a command
            eventually(functools.partial(passes, machine, name, (9090, "/readyz")))
        assert machine.containers[name].probes
        for probe in machine.containers[name].probes.values():
            eventually(functools.partial(passes, machine, name, probe))


def mock_qdrant(machine):
    variables = machine.variables("qdrant")
    assert variables["QDRANT__SERVICE__ENABLE_TLS"] == variables["QDRANT__TELEMETRY_DISABLED"] == "true"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(variables["QDRANT__TLS__CERT"], variables["QDRANT__TLS__KEY"])
    mock = machine.enter_context(MockQdrant(variables["QDRANT__SERVICE__API_KEY"], tls))
    machine.ports["qdrant", 6333] = mock.server_port
    return mock


def export_models(machine, clip):
    """The export itself has its own tests, and takes minutes. Here the job finds its work done."""
    volume = machine.containers["models"].mounts["/var/cache/outcrop/models"]
    (volume / clip.parent.name).mkdir(parents=True)
    (volume / clip.parent.name / clip.name).symlink_to(clip)
    assert machine.start("models").wait(120) == 0, machine.log("models")


def check_the_main_job(machine, qdrant, docker, sample):
    authority, keys = docker / "secrets/tls/ca.crt", read_variables(docker / ".env")
    address, tls = f"127.0.0.1:{machine.port('gateway', 7420)}", ssl.create_default_context(cafile=authority)
    with Client(address, ca=authority) as stranger, pytest.raises(Unauthenticated):
        stranger.search("map")
    with Client(address, key=keys["OUTCROP_ADMIN_KEY"], ca=authority) as client:
        client.add(sample / "barra-rasa-basin.pdf", id="report", wait=False)
        assert [document.figure_count for document in client.wait(["report"], timeout=120)] == [9]
        assert "Geological map" in client.search("geological map")[0].figure.caption
        assert client.search(image=picture(0))
        assert client.classify(picture(0))
        assert client.segment(picture(0)).count
        assert [figure.kind for figure in client.extract(as_file(picture(0)))] != [""]
    assert "POST /points/query" in {sent.call for sent in qdrant.sent}
    assert get(machine.port("gateway", 7480), "/", tls)[0] == 200

    tls.set_alpn_protocols(["h2"])
    for host, port in machine.dialled:  # the certificate must hold each name by which it is reached
        with socket.create_connection(("127.0.0.1", machine.port(host, port))) as plain:
            tls.wrap_socket(plain, server_hostname=host).close()
    with (
        redis.Redis("127.0.0.1", machine.port("redis", 6379), ssl=True, ssl_ca_certs=authority, retry=None) as stranger,
        pytest.raises(redis.AuthenticationError),
    ):
        stranger.ping()
    assert list(machine.containers["redis"].mounts["/data"].glob("appendonlydir/*.aof"))


def check_the_end(machine, docker):
    for name in settings.SERVICES:
        machine.processes[name].terminate()
    for name in settings.SERVICES:
        assert machine.processes[name].wait(60) == 0, machine.log(name)
        assert not [key for key in read_variables(docker / ".env").values() if key in machine.log(name)]
        # It is also the home folder, where a library's telemetry would keep its id and its events.
        assert list(machine.containers[name].mounts["/tmp"].rglob("*")) == [], name
    for name in machine.processes:
        assert machine.written_outside_volumes(name) == []
    models = machine.containers["extraction"].mounts["/var/cache/outcrop/models"]
    assert len(list(models.glob("*")) + list(models.glob("*/*"))) == 2


def test_the_pods_do_the_main_job_within_their_network_policies(images, docker, clip, sample, s3, tmp_path):
    objects = build("cpu", "keda")
    secrets = {"outcrop-keys": read_variables(docker / ".env"), "outcrop-store": s3.variables("pods")}
    containers = of_kubernetes(objects, secrets, docker / "secrets/tls", tmp_path / "volumes")
    with Machine(containers, images, tmp_path, functools.cache(functools.partial(may_connect, objects))) as machine:
        qdrant = mock_qdrant(machine)
        waiting = machine.start("await-models")
        others = ["redis", *(name for name in settings.SERVICES if name != "extraction")]
        for name in others:  # in no order, as a cluster would
            machine.start(name)
        eventually(lambda: "has not been exported" in machine.log("await-models"))
        assert waiting.poll() is None
        export_models(machine, clip)
        assert waiting.wait(120) == 0
        machine.start("extraction")
        assert {*machine.processes, "qdrant"} == containers.keys()
        await_probes(machine, *others, "extraction")

        check_the_main_job(machine, qdrant, docker, sample)
        for scaler in of_kind(objects, "ScaledObject").values():
            for trigger in (own["metadata"] for own in scaler["spec"]["triggers"] if own["type"] == "metrics-api"):
                url = urlsplit(trigger["url"])
                _, metrics = get(machine.port(url.hostname.partition(".")[0], url.port), url.path)
                assert re.search(rf"^{re.escape(trigger['valueLocation'])} \d", metrics, re.MULTILINE)
        check_the_end(machine, docker)


def test_the_compose_files_containers_do_the_main_job(images, docker, clip, sample, tmp_path):
    containers, project = of_compose(docker, tmp_path / "volumes")

    def share_a_network(caller, target, port):
        return project["services"][caller]["networks"].keys() & project["services"][target]["networks"].keys()

    with Machine(containers, images, tmp_path, share_a_network) as machine:
        qdrant = mock_qdrant(machine)
        machine.start("redis")
        export_models(machine, clip)
        await_probes(machine, "redis")
        for name in settings.SERVICES:
            machine.start(name)
        assert {*machine.processes, "qdrant"} == containers.keys()
        await_probes(machine, *settings.SERVICES)
        check_the_main_job(machine, qdrant, docker, sample)
        assert list((tmp_path / "volumes/store").glob("collections/*"))
        check_the_end(machine, docker)


def test_the_images_own_command_serves_the_whole(images, docker, clip, tmp_path):
    """As the manual runs one container."""
    keys = read_variables(docker / ".env")
    mounts = {path: tmp_path / Path(path).name for path in ("/tmp", "/var/lib/outcrop")}
    mounts["/var/cache/outcrop/models"] = clip.parent.parent
    command = image.ENTRYPOINT + json.loads(image.instructions("CMD")[0])
    whole = Container("gateway", next(iter(image.EXTRAS)), command, keys | {"OUTCROP_TLS": "off"}, mounts)
    with Machine({"gateway": whole}, images, tmp_path, None) as machine:
        process = machine.start("gateway")
        eventually(lambda: process.poll() is not None or "Outcrop serves" in machine.log("gateway"))
        with Client(f"127.0.0.1:{machine.port('gateway', 7420)}", key=keys["OUTCROP_ADMIN_KEY"]) as client:
            assert client.add(as_file(picture(0)), id="a").figure_count == 1
        assert get(machine.port("gateway", 7480), "/")[0] == 200
        process.terminate()
        assert process.wait(60) == 0
