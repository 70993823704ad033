"""Where a server listens, how keys come into force, what is logged and traced, and a full disk."""

import logging
import os
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from outcrop import errors
from outcrop.client import Client
from outcrop.client.channel import with_header
from outcrop.serving.guards import ServiceGuard, require_safe
from outcrop.serving.logs import Formatter
from tests import support
from tests.cluster import SERVICE_KEY
from tests.protos import call
from tests.support import Server, as_file, outcrop, picture

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["--only", "classification"], {}, "Set OUTCROP_SERVICE_KEY"),
        (["--only", "classification"], {"OUTCROP_SERVICE_KEY": "short"}, "at least 24"),
        (["--only", "classification"], {"OUTCROP_SERVICE_KEY": SERVICE_KEY}, "in clear"),
        (["--only", "classification"], {"OUTCROP_TLS_CERT": "cert.pem"}, "needs both"),
        (["--only", "gateway"], {}, "OUTCROP_REDIS_URL"),
        ([], {"OUTCROP_TLS": "off", "OUTCROP_SERVICE_KEY": SERVICE_KEY}, "outcrop keys create"),
    ],
)
def test_a_service_refuses_to_listen_beyond_loopback_unprotected(tmp_path, arguments, variables, cause):
    done = outcrop("serve", *arguments, "--listen", "0.0.0.0:0", OUTCROP_HOME=tmp_path, **variables, status=(1, 2))
    assert cause in done.stderr


@pytest.mark.parametrize("address", ["[::]:1", "0:1", "10.1.2.3:1", "example.org:1", "127.0.0.1.example.org:1", "1"])
def test_only_loopback_is_private(address):
    with pytest.raises(errors.FailedPrecondition):
        require_safe(address, ServiceGuard(["key"], chosen=False), has_tls=True)


def test_on_loopback_internal_calls_need_the_key_in_the_data_folder(tmp_path):
    name = "outcrop.internal.v1.LabellingService/CheckTaxonomy"
    with Server(tmp_path, "--only", "classification") as server, grpc.insecure_channel(server.address) as channel:
        assert call(channel, name).code == grpc.StatusCode.UNAUTHENTICATED
        assert call(channel, name, key=(tmp_path / "service.key").read_text()).code != grpc.StatusCode.UNAUTHENTICATED
        assert stat.S_IMODE((tmp_path / "service.key").stat().st_mode) == 0o600


def test_from_the_first_key_on_only_the_folders_owner_needs_none(clip, tmp_path):
    def local(*arguments, **options):
        return outcrop(*arguments, OUTCROP_HOME=tmp_path, **options)

    with Server(tmp_path) as server:
        assert Client(server.address).own_key().role == "admin"
        secret = server.cli("keys", "create", "Ana", "--role", "write", "--collections", "default").stdout.strip()
        assert "needs an API key" in server.cli("status", status=1).stderr
        assert server.cli("status", "--json", OUTCROP_KEY=f"{secret}\n").lines[0]["documents"] == 0
        assert "role admin" in server.cli("keys", OUTCROP_KEY=secret, status=1).stderr
        assert "is empty" in local("keys", "create", "Bo", "--groups", "", status=2).stderr
        [key] = local("keys", "--json").lines
        assert (key["name"], key["collections"], "secret" in key) == ("Ana", ["default"], False)
        local("keys", "revoke", key["id"])
        assert "revoked" in server.cli("status", OUTCROP_KEY=secret, status=1).stderr
        assert "needs an API key" in server.cli("status", status=1).stderr
        assert stat.S_IMODE((tmp_path / "owner.key").stat().st_mode) == 0o600


def test_secrets_are_struck_out_of_the_log(monkeypatch):
    monkeypatch.setenv("OUTCROP_SERVICE_KEY", "the-new-one, the-old-one")
    monkeypatch.setenv("OUTCROP_REDIS_URL", "redis://:p%40ssword@127.0.0.1")
    secrets = ["the-new-one", "the-old-one", "p@ssword", f"outcrop_{'0' * 12}_{'f' * 48}", "https://me:hunter2@host"]
    failure = ValueError(" and ".join(secrets))
    record = logging.makeLogRecord(
        {"msg": "It failed:\n%s", "args": (failure,), "exc_info": (ValueError, failure, None)}
    )
    for as_json in (False, True):
        line = Formatter("gateway", as_json=as_json).format(record)
        assert line.count("[secret]") == 2 * len(secrets) and ("\n" not in line) == as_json


def test_a_trace_follows_a_call_through_the_services(clip, tmp_path):
    spans, trace = [], "ab" * 16

    class Collector(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            spans.extend(span for one in request.resource_spans for scope in one.scope_spans for span in scope.spans)
            return trace_service_pb2.ExportTraceServiceResponse()

    collector = grpc.server(ThreadPoolExecutor(2))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Collector(), collector)
    port = collector.add_insecure_port("127.0.0.1:0")
    collector.start()
    with (
        Server(tmp_path, OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{port}") as server,
        Client(server.address) as client,
    ):
        client.add(as_file(picture(0)), id="a")
        client._channel = with_header(client._channel, "traceparent", f"00-{trace}-{'cd' * 8}-01")
        client.search("rock")
    collector.stop(0)
    own = {span.name.partition("/")[2]: span for span in spans if span.trace_id.hex() == trace}
    assert own["Search"].parent_span_id.hex() == "cd" * 8
    assert own["Query"].parent_span_id == own["Search"].span_id
    assert own["EmbedTexts"].parent_span_id == own["Query"].span_id
    assert "ingest" in [span.name for span in spans]


def test_a_full_disk_gives_an_error_and_no_acknowledgement(clip, tmp_path, monkeypatch):
    small_disk = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=6m none "$0" && exec "$@"',
    ]
    (store := tmp_path / "store").mkdir()
    if os.uname().sysname != "Linux" or subprocess.run([*small_disk, store, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace of its own")
    monkeypatch.setattr(support, "OUTCROP", [*small_disk, store, *support.OUTCROP])
    with Server(tmp_path) as server, Client(server.address) as client:
        client.create_collection(spaces=["clip@1"], ocr=False)
        client.add(as_file(picture(0)), id="kept")
        with pytest.raises(errors.ResourceExhausted, match="disk is full"):
            client.add(as_file(picture(1)) + bytes(7 << 20), id="kept")

        filler = f"/proc/{server.process.pid}/root{store}/filler"
        with open(filler, "wb", buffering=0) as file, pytest.raises(OSError, match="No space"):  # noqa: PTH123
            while True:
                file.write(bytes(4096))
        for write in (lambda: client.add(as_file(picture(2)), id="refused"), lambda: client.update("kept", labels="x")):
            with pytest.raises(errors.ResourceExhausted, match="disk is full"):
                write()
        assert [(hit.figure.document_id, hit.figure.labels) for hit in client.search("rock")] == [("kept", [])]
        os.truncate(filler, 0)
        assert client.add(as_file(picture(2)), id="later").state == "ready"
        assert [(document.id, document.revision) for document in client.documents()] == [("kept", 2), ("later", 2)]
