"""The clients in TypeScript, Go and Java. Their tests share a file because they share the builds."""

import filecmp
import hashlib
import json
import os
import subprocess
import threading
from urllib.parse import unquote

import pytest
import trustme

from outcrop.client import Client
from outcrop.client.where import conditions
from outcrop.errors import Unauthenticated
from outcrop.values import from_message
from tests.clients import builds
from tests.clients.drivers import FILTER, METADATA, Driver, Failed, environment
from tests.clients.scripted import BreakingRelay, Failure, ScriptedServer
from tests.programs import free_port
from tests.support import as_file, picture

pytestmark = pytest.mark.slow

COLOURS = ["a blue picture", "a red picture"]
DOCUMENT = {"document": {"revision": 7}}


@pytest.fixture(scope="module", params=["typescript", "go", "java"])
def build(request, tmp_path_factory):
    return getattr(builds, request.param)(tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def driver(build):
    with Driver(build.driver) as running:
        yield running


@pytest.fixture
def real(driver, archive, tmp_path):
    """The driver on the real archive, in a collection of its own."""
    return driver.connect(archive.address, collection=tmp_path.name, **archive.access)


@pytest.fixture
def scripted(driver):
    """A server that answers as it is told, with the driver connected to it."""
    with ScriptedServer() as server:
        driver.connect(server.address, key="secret", collection="acme")
        yield server


def fails(kind, cause="", message=""):
    return pytest.raises(Failed, match=rf"^{kind}\({cause}\): .*{message}")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class TestScenario:
    """Upload a 20 MB PDF, wait, search, classify, delete and be refused without a key, on the real server with TLS."""

    def test_typescript_go_and_java(self, real, archive, files):
        real("upload", "dms-4711", files / "report.pdf")
        assert real("wait", "dms-4711") == ["READY", "2", sha256(files / "report.pdf"), "UNSPECIFIED"]
        assert real("search", 0, "seismic section with faults") == ["Figure 1", "Figure 2"]
        assert real("search-image", 1, files / "photo.jpg") == ["Figure 2"]
        assert real("classify", files / "photo.jpg", *COLOURS) == ["a red picture", "a blue picture"]
        assert real("delete", "dms-4711") == ["true"]
        assert real("search-image", 0, files / "photo.jpg") == []

        real.connect(archive.address, ca=archive.ca)
        with fails("Unauthenticated"):
            real("search", 0, "seismic section with faults")
        with fails("Unauthenticated"):
            real("upload", "dms-4711", files / "report.pdf")

    def test_python(self, archive, files):
        with Client(archive.address, collection="python", **archive.access) as client:
            report = client.add(files / "report.pdf", id="dms-4711", metadata=METADATA)
            assert (report.state, report.figure_count, report.sha256) == ("ready", 2, sha256(files / "report.pdf"))
            hits = client.search("seismic section with faults", where=FILTER)
            assert [hit.figure.caption_label for hit in hits] == ["Figure 1", "Figure 2"]
            assert client.search(image=files / "photo.jpg")[0].figure.caption_label == "Figure 2"
            assert client.classify(files / "photo.jpg", labels=COLOURS)[0].label == "a red picture"
            assert client.delete("dms-4711")
            assert client.search(image=files / "photo.jpg") == []

        with Client(archive.address, ca=archive.ca) as stranger:
            with pytest.raises(Unauthenticated):
                stranger.search("seismic section with faults")
            with pytest.raises(Unauthenticated):
                stranger.add(files / "report.pdf")

    def test_curl_as_the_manual_has_it(self, archive, files):
        builds.need("curl")
        script = builds.blocks("docs/http.md", "sh")[0]
        assert "http://127.0.0.1:7480" in script
        command = ["bash", "-ec", script.replace("http://127.0.0.1:7480", archive.url)]
        variables = environment(CURL_CA_BUNDLE=archive.ca, **archive.variables)
        printed, replies = builds.run(*command, cwd=files, env=variables), []
        while printed := printed.lstrip():
            reply, end = json.JSONDecoder().raw_decode(printed)
            replies, printed = [*replies, reply], printed[end:]
        _, waited, by_words, by_image, classified, deleted = replies
        [report] = waited["documents"]
        assert (report["state"], report["figureCount"]) == ("DOCUMENT_STATE_READY", 2)
        assert [found["hits"][0]["figure"]["captionLabel"] for found in (by_words, by_image)] == [
            "Figure 1",
            "Figure 2",
        ]
        assert classified["predictions"][0]["confidence"] > 0
        assert filecmp.cmp(files / "copy.pdf", files / "report.pdf", shallow=False)
        assert deleted == {"existed": True}

        refused = subprocess.run(command, cwd=files, env=variables | {"OUTCROP_KEY": ""}, capture_output=True)
        assert (refused.returncode, json.loads(refused.stdout)["code"]) == (22, "unauthenticated")


class TestOnTheRealServer:
    def test_the_readmes_example_runs(self, build, archive, files):
        printed = builds.run(*build.example, cwd=files, env=environment(**archive.variables))
        assert printed.splitlines()[:2] == ["2 figures", "report.pdf, page 1: Figure 1. Seismic section with faults"]
        assert printed.splitlines()[-1] in ("sandstone", "basalt")

    def test_readers_updates_and_changes(self, real, tmp_path):
        (tmp_path / "core.png").write_bytes(as_file(picture(1)))
        real("upload-bytes", "testemunho ã", tmp_path / "core.png", "R&D, São Paulo+1")
        real("wait", "testemunho ã")
        [cursor] = real("changes", 0, "")
        assert real("changes", 0, cursor) == []
        [revision] = real("get", "testemunho ã")
        real("update", "testemunho ã", revision, "R&D, São Paulo+1", "legal")
        with fails("Superseded"):
            real("update", "testemunho ã", revision)
        assert real("follow", 1, cursor) != [cursor]
        for groups, seen in [(["it", "R&D, São Paulo+1"], 1), (["R&D"], 0), ([], 0), ([""], 0)]:
            real("reader", *groups)
            assert real("documents", 0) == ["testemunho ã"] * seen, groups

    def test_bad_files_are_named_with_their_cause(self, real, tmp_path):
        (tmp_path / "empty.pdf").touch()
        real("upload", "empty", tmp_path / "empty.pdf")
        assert real("wait", "empty")[::3] == ["FAILED", "EMPTY"]
        with fails("InvalidArgument", "empty"):
            real("classify", tmp_path / "empty.pdf")
        with fails("InvalidArgument", message="not a regular file"):
            real("upload", "folder", tmp_path)
        with fails("Other", message="absent.pdf"):
            real("upload", "absent", tmp_path / "absent.pdf")
        os.truncate(tmp_path / "empty.pdf", 250_000_001)
        with fails("InvalidArgument", "over_limit"):
            real("classify", tmp_path / "empty.pdf")
        with fails("NotFound"):
            real("wait", "absent")

    def test_a_server_is_not_trusted_on_another_authority(self, driver, archive, tmp_path):
        trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
        for options in ({"ca": tmp_path / "other.pem"}, {}):
            driver.connect(f"https://{archive.address}", key=archive.access["key"], attempts=1, **options)
            with fails("Unavailable"):
                driver("documents", 0)


class TestConnecting:
    # 0.0.0.0 leads to this machine, and is not loopback.
    @pytest.mark.parametrize("start", ["localhost", "127.0.0.1", "http://0.0.0.0"])
    def test_the_key_goes_in_clear_on_loopback_or_when_told(self, driver, scripted, start):
        scripted.will(DOCUMENT)
        driver.connect(f"{start}:{scripted.port}", key="secret ")("get", "a")
        assert scripted.calls[0].headers["authorization"] == "Bearer secret"
        assert "outcrop-reader-groups" not in scripted.calls[0].headers

    @pytest.mark.parametrize("start, with_ca", [("0.0.0.0", False), ("https://localhost", False), ("localhost", True)])
    def test_otherwise_it_needs_tls(self, driver, scripted, tmp_path, start, with_ca):
        trustme.CA().cert_pem.write_to_path(ca := tmp_path / "ca.pem")
        scripted.will(DOCUMENT)
        driver.connect(f"{start}:{scripted.port}", key="secret", ca=ca if with_ca else "", attempts=1)
        with fails("Unavailable"):
            driver("get", "a")
        assert not scripted.calls

    def test_wrong_settings_are_refused_at_once(self, driver, scripted, tmp_path):
        for address in ("localhost", "localhost:65536", f"ftp://{scripted.address}", f"{scripted.address}/api"):
            with fails("InvalidArgument", message="is no address"):
                driver.connect(address)
        with fails("InvalidArgument", message="key holds a character"):
            driver.connect(scripted.address, key="sécret")
        (tmp_path / "ca.pem").write_text("no certificate")
        with fails("InvalidArgument", message="ca.pem holds no PEM"):
            driver.connect(scripted.address, ca=tmp_path / "ca.pem")

    def test_the_generated_code_calls_as_the_client_does(self, driver, scripted):
        driver("reader", "a b", "c,d")
        scripted.will({"job": {"id": "j"}}, [{"chunk": b"12"}, {"chunk": b"345"}], [{}, Failure("NOT_FOUND")])
        assert (driver("train", "rocks"), driver("download", "a")) == (["j"], ["2", "3"])
        with fails("NotFound", message="Não deu"):
            driver("download", "a")
        for headers, [request] in scripted.calls:
            assert (request.collection, headers["authorization"]) == ("acme", "Bearer secret")
            assert list(map(unquote, headers["outcrop-reader-groups"].split(","))) == ["a b", "c,d"]


class TestRequests:
    def test_an_upload_is_described_in_its_header(self, driver, scripted, files):
        scripted.will(then=DOCUMENT)
        driver("upload", "a", files / "photo.jpg")
        driver("upload-bytes", "a", files / "photo.jpg")
        from_path, from_bytes = (request.header for request in scripted.requests)
        assert {name: from_message(value) for name, value in from_path.changes.metadata.items()} == METADATA
        assert from_path.changes.metadata["year"].HasField("integer")
        assert (from_path.collection, from_path.source, from_path.bulk) == ("acme", "report.pdf", False)
        assert not (from_path.changes.HasField("readers") or from_path.options.HasField("if_revision"))
        assert from_bytes.changes.HasField("readers") and from_bytes.bulk
        assert from_bytes.changes.labels[0].labels == ["core"]
        assert from_path.options.request_id != from_bytes.options.request_id

    def test_an_update_can_remove_a_field_and_ask_for_revision_0(self, driver, scripted):
        scripted.will(DOCUMENT)
        driver("update", "a", 0)
        [request] = scripted.requests
        assert {name: from_message(value) for name, value in request.changes.metadata.items()} == {"basin": None}
        assert request.options.HasField("if_revision") and request.changes.HasField("readers")

    def test_a_search_by_a_part_of_a_figure(self, driver, scripted):
        scripted.will({"hits": [{"figure": {"caption_label": "Plate 3"}}]})
        assert driver("search-part", "f1") == ["Plate 3"]
        [request] = scripted.requests
        assert (request.collection, request.example.figure_id, request.example.box.x1) == ("acme", "f1", 0.5)

    def test_filters_are_those_of_the_python_client(self, driver, scripted):
        scripted.will(then={"next_page_token": ""})
        driver("search", 0, "map")
        driver("figures", 0)
        for request in scripted.requests:
            request.filter[2].range.max.SetInParent()  # an open end is empty, or left out
            assert list(request.filter) == conditions(FILTER)

    @pytest.mark.parametrize(
        "code, kind",
        [
            ("ALREADY_EXISTS", "AlreadyExists"),
            ("FAILED_PRECONDITION", "FailedPrecondition"),
            ("PERMISSION_DENIED", "PermissionDenied"),
            ("RESOURCE_EXHAUSTED", "ResourceExhausted"),
            ("DEADLINE_EXCEEDED", "DeadlineExceeded"),
        ],
    )
    def test_an_error_has_its_type_and_is_not_repeated(self, driver, scripted, code, kind):
        scripted.will(Failure(code), DOCUMENT)
        with fails(kind, message="Não deu"):
            driver("get", "a")


class TestRetries:
    @pytest.mark.parametrize("command", ["upload", "upload-bytes"])
    def test_an_upload_starts_again_under_the_same_request_id(self, driver, scripted, tmp_path, command):
        (path := tmp_path / "file").write_bytes(content := os.urandom(2_500_000))
        scripted.will(Failure("UNAVAILABLE"), Failure("RESOURCE_EXHAUSTED", "overloaded"), DOCUMENT)
        assert driver(command, "a", path) == ["7"]
        header = scripted.requests[0].header
        assert header.options.request_id and header.size_bytes == len(content)
        for _, (first, *rest) in scripted.calls:
            assert first.header == header and len(rest) == 3 and b"".join(part.chunk for part in rest) == content

    def test_an_upload_outlives_a_broken_connection(self, driver, archive, files, tmp_path):
        with BreakingRelay(archive.port, limit=5 << 20) as relay:
            driver.connect(relay.address, collection=tmp_path.name, attempts=8, **archive.access)
            driver("upload", "a", files / "report.pdf")
            assert relay.broken and driver("wait", "a")[:3] == ["READY", "2", sha256(files / "report.pdf")]

    @pytest.mark.parametrize("command", [("update", "a", 1), ("delete", "a")], ids=["update", "delete"])
    def test_a_repeated_write_is_the_same_write(self, driver, scripted, command):
        scripted.will(Failure("UNAVAILABLE", None), {} if "delete" in command else DOCUMENT)
        driver(*command)
        first, second = scripted.requests
        assert first == second and first.options.request_id

    def test_a_call_that_is_not_idempotent_is_repeated_only_if_it_never_began(self, driver, scripted):
        scripted.will(
            Failure("RESOURCE_EXHAUSTED", "overloaded"), Failure("RESOURCE_EXHAUSTED", None), {"job": {"id": "j"}}
        )
        assert driver("train", "rocks") == ["j"]
        scripted.will(Failure("UNAVAILABLE"), {"job": {"id": "j"}})
        with fails("Unavailable"):
            driver("train", "rocks")

    def test_a_message_that_is_too_large_is_no_overload(self, driver, scripted, files):
        with fails("ResourceExhausted", message="larger than max"):  # this server has gRPC's default limit of 4 MB
            driver("classify", files / "report.pdf")

    def test_attempts_are_counted(self, driver, scripted):
        scripted.will(then=Failure("RESOURCE_EXHAUSTED", "overloaded"))
        with fails("ResourceExhausted", "overloaded"):
            driver("get", "a")
        assert len(scripted.calls) == 3

    def test_attempts_pause_and_end_at_the_deadline(self, driver, scripted):
        scripted.will(then=Failure("UNAVAILABLE"))
        driver.connect(scripted.address, attempts=1000)("deadline", 300)
        with fails("DeadlineExceeded"):
            driver("get", "a")
        assert len(scripted.calls) <= 4  # the pauses are at least 50, 100 and 200 ms

    def test_a_server_that_starts_late_is_found(self, driver):
        port, done = free_port(), threading.Event()

        def serve():
            with ScriptedServer(port, then=DOCUMENT):
                done.wait()

        driver.connect(f"127.0.0.1:{port}", attempts=10)
        (late := threading.Timer(0.3, serve)).start()
        try:
            assert driver("get", "a") == ["7"]
        finally:
            done.set()
            late.join()


class TestPaging:
    @pytest.mark.parametrize(
        "command, item",
        [
            (("documents",), lambda name: {"documents": [{"id": name}, {"id": name}]}),
            (("figures",), lambda name: {"figures": [{"caption_label": name}] * 2}),
            (("search", "map"), lambda name: {"hits": [{"figure": {"caption_label": name}}] * 2}),
        ],
        ids=["documents", "figures", "search"],
    )
    def test_pages_are_fetched_as_they_are_reached(self, driver, scripted, command, item):
        name, *words = command
        pages = [item("a") | {"next_page_token": "2"}, {"next_page_token": "3"}, Failure("UNAVAILABLE"), item("b")]
        scripted.will(*pages)
        assert driver(name, 0, *words) == ["a", "a", "b", "b"]
        assert [request.page_token for request in scripted.requests] == ["", "2", "3", "3"]
        scripted.will(*pages)
        assert driver(name, 2, *words) == ["a", "a"] and len(scripted.calls) == 1
        scripted.will(pages[0], Failure("NOT_FOUND"))
        with fails("NotFound"):
            driver(name, 0, *words)

    def test_changes_end_where_following_goes_on(self, driver, scripted):
        batches = [{"changes": [{}], "cursor": "b"}, {"cursor": "c"}, {"changes": [{}], "cursor": "d"}]
        scripted.will(*batches)
        assert driver("changes", 0, "a") == ["b"]
        assert [(request.cursor, request.wait_seconds) for request in scripted.requests] == [("a", 0), ("b", 0)]
        scripted.will(*batches)
        assert driver("follow", 2, "a") == ["b", "d"]
        assert [request.cursor for request in scripted.requests if request.wait_seconds] == ["a", "b", "c"]

    def test_waiting_goes_on_while_the_document_is_pending(self, driver, scripted):
        pending, ready = ({"documents": [{"state": f"DOCUMENT_STATE_{state}"}]} for state in ("PENDING", "READY"))
        scripted.will(pending, pending, ready)
        assert driver("wait", "a")[0] == "READY" and all(request.wait_seconds for request in scripted.requests)
        scripted.will(then=pending)
        driver("deadline", 100)
        with fails("DeadlineExceeded"):
            driver("wait", "a")
