import base64
import contextlib
import hashlib
import json
import os
import re
import socket
import ssl
import tracemalloc
from urllib.parse import urlencode, urlsplit

import pytest
import trustme
from hypothesis import example, given
from hypothesis import strategies as st

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.v1.documents_pb2 import UploadHeader
from outcrop.web.messages import merge_json, merge_query, to_json
from outcrop.web.methods import public_methods
from outcrop.web.server import Web
from tests.support import ROOT, as_file, eventually, picture
from tests.web.support import connection, path, post, report, request

JSON = {"content-type": "application/json"}


def upload(url, client, body, **fields):
    return request(url, "PUT", path("Document/UploadDocument", collection=client.collection, **fields), body)


def test_every_public_call_is_served_and_no_other(url):
    declared = sum(file.read_text().count("  rpc ") for file in (ROOT / "protos/outcrop/v1").glob("*.proto"))
    assert len(public_methods()) == declared
    assert request(url, "POST", "/outcrop.internal.v1.IndexService/Query", "{}", JSON).status == 404


def test_a_document_goes_up_is_found_and_comes_down(url, client):
    pdf, name = report("Basalt dykes near the coast."), "/réports/a b&c?.pdf"
    fields = {"changes.metadata.year.integer": 2019, "changes.readers.groups": ["legal", "it"], "bulk": "true"}
    document = upload(url, client, pdf, id=name, **fields).json["document"]
    assert (document["id"], document["metadata"]) == (name, {"year": {"integer": "2019"}})
    assert set(document["readers"]) == {"legal", "it"}
    [ready] = post(url, "Document/BatchGetDocuments", collection=client.collection, ids=[name], wait_seconds=60).json[
        "documents"
    ]
    assert ready["state"] == "DOCUMENT_STATE_READY"

    [hit] = post(url, "Search/Search", collection=client.collection, text="dykes").json["hits"]
    assert hit["figure"]["caption"] == "Figure 1. Basalt dykes near the coast."
    by_image = request(url, "PUT", path("Search/Search", collection=client.collection), as_file(picture(0)))
    assert by_image.json["hits"][0]["figure"]["id"] == hit["figure"]["id"]
    shown = request(
        url,
        "GET",
        path("Figure/GetFigureImage", collection=client.collection, id=hit["figure"]["id"], thumbnail="true"),
    )
    assert (shown.headers["content-type"], shown.body) == (
        "image/jpeg",
        client.image(hit["figure"]["id"], thumbnail=True),
    )
    assert request(url, "GET", path("Document/DownloadDocument", collection=client.collection, id=name)).body == pdf

    for groups, count in (("it", 1), ("sales", 0), (",", 0), ("", 0)):
        seen = post(url, "Search/Search", {"outcrop-reader-groups": groups}, collection=client.collection, text="dykes")
        assert len(seen.json["hits"]) == count


def test_a_large_file_passes_in_constant_memory(url, client):
    block, blocks = os.urandom(1 << 20), 96
    client.create_collection()
    tracemalloc.start()
    try:
        document = upload(url, client, (block for _ in range(blocks)), id="large").json["document"]
        with connection(url) as opened:
            opened.request("GET", path("Document/DownloadDocument", collection=client.collection, id="large"))
            digest = hashlib.file_digest(opened.getresponse(), "sha256").hexdigest()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (int(document["sizeBytes"]), document["sha256"]) == (blocks << 20, digest)
    assert peak < 24 << 20


@pytest.mark.parametrize("framing", ["content-length: 9000000", "transfer-encoding: chunked"])
def test_an_upload_that_breaks_off_replaces_nothing(url, client, server, framing):
    before = client.add(b"the first", id="a")
    target, address = path("Document/UploadDocument", collection=client.collection, id="a"), urlsplit(url)
    with socket.create_connection((address.hostname, address.port)) as raw:
        raw.sendall(f"PUT {target} HTTP/1.1\r\nhost: localhost\r\n{framing}\r\n\r\n".encode())
        raw.sendall(b"400000\r\n" + b"x" * 0x400000 + b"\r\n")
        draft = eventually(lambda: next((f for f in (server.home / "store").glob("*/*") if size(f) >= 2 << 20), None))
    eventually(lambda: not draft.exists())
    assert client.document("a").revision == before.revision
    assert b"".join(client.download("a")) == b"the first"


def size(file):
    with contextlib.suppress(FileNotFoundError):
        return file.stat().st_size
    return 0


def test_a_file_over_the_limit_is_refused_before_it_is_sent(url, client):
    target = path("Document/UploadDocument", collection=client.collection, id="huge")
    refused = request(url, "PUT", target, None, {"content-length": str(3 << 30)})
    assert (refused.status, refused.headers["outcrop-cause"]) == (400, "over_limit")
    assert request(url, "POST", path("Search/Search"), None, JSON | {"content-length": str(65 << 20)}).status == 413


def test_streams_are_json_lines_both_ways(url):
    pdf = report("Folded schist.")
    raw = request(url, "PUT", path("Ingest/ExtractFigures", skip_kinds="true"), pdf)
    parts = [{"options": {"skipKinds": True}}, *({"chunk": base64.b64encode(p).decode()} for p in (pdf[:99], pdf[99:]))]
    lines = request(url, "POST", path("Ingest/ExtractFigures"), "\r\n\n".join(map(json.dumps, parts)), JSON)
    assert raw.headers["content-type"] == "application/x-ndjson"
    assert raw.lines == lines.lines and raw.json["figure"]["caption"] == "Figure 1. Folded schist."
    broken = request(url, "POST", path("Ingest/ExtractFigures"), '{"options": {}}\n{"chunk": ', JSON)
    assert (broken.status, broken.json["code"]) == (400, "invalid_argument")


def test_a_stream_that_fails_midway_ends_with_its_error(url, client):
    client.create_collection()
    cut = post(
        url, "Collection/WatchCollection", {"connect-timeout-ms": "1500"}, collection=client.collection, follow=True
    )
    assert cut.lines[0]["collection"]["name"] == client.collection
    assert cut.lines[-1]["error"]["code"] == "deadline_exceeded"


@pytest.mark.parametrize(
    ("verb", "target", "body", "headers", "status", "words"),
    [
        ("POST", path("Search/Search"), '{"text": "a", "collection": "absent"}', JSON, 404, "no collection 'absent'"),
        ("POST", path("Search/Search"), "", JSON, 400, "query is empty"),
        ("POST", path("Search/Search"), '{"txet": "a"}', JSON, 400, "txet"),
        ("POST", path("Search/Search"), "{'text': 1}", JSON, 400, "not JSON"),
        ("POST", path("Search/Search"), "[]", JSON, 400, "JSON object"),
        ("POST", path("Search/Search", collection="a"), "{}", JSON, 400, "nothing from the URL"),
        ("POST", path("Search/Search"), "{}", JSON | {"connect-timeout-ms": "soon"}, 400, "connect-timeout-ms"),
        ("POST", path("Search/Search"), "{}", JSON | {"outcrop-reader-groups": "\xe9"}, 400, "Percent-encode"),
        ("POST", path("Search/Search"), "{}", JSON | {"content-encoding": "gzip"}, 415, "compressed"),
        ("POST", path("Search/Search"), "{}", {"content-type": "text/plain"}, 415, "Content-Type"),
        ("POST", path("Search/Find"), "{}", JSON, 404, "no call"),
        ("GET", path("Document/DeleteDocument", id="a"), None, {}, 405, "takes POST"),
        ("GET", path("Search/Search", filter="x"), None, {}, 400, "in `message`"),
        ("GET", path("Search/Search", text=["a", "b"]), None, {}, 400, "twice"),
        ("PUT", path("Document/UploadDocument", id="a", readers="legal"), "x", {}, 400, "'readers' names no field"),
        ("PUT", path("Classification/Classify"), "no image", {}, 400, "image"),
        ("GET", "/../app.py", None, {}, 404, "nothing here"),
        ("GET", "/%00", None, {}, 404, "nothing here"),
    ],
)
def test_errors_name_their_cause(url, verb, target, body, headers, status, words):
    response = request(url, verb, target, body, headers)
    assert (response.status, words in response.json["message"]) == (status, True), response.json


def test_a_reply_carries_the_requests_id(url):
    assert post(url, "Key/GetOwnKey", {"x-request-id": "dms-1"}).headers["x-request-id"] == "dms-1"
    assert len({post(url, "Key/GetOwnKey").headers["x-request-id"] for _ in range(2)}) == 2


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:7480"},
        {"host": "localhost.example"},
        {"host": "127.0.0.1.example"},
        {"host": "rebound.example", "authorization": "Bearer guess"},
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
    ids=str,
)
def test_without_keys_other_sites_are_refused(url, client, headers):
    assert post(url, "Collection/CreateCollection", headers, collection=client.collection).status == 403
    assert request(url, "GET", path("Collection/ListCollections"), None, headers).status == 403
    assert client.collection not in [collection.name for collection in client.collections()]
    assert request(url, "GET", "/", None, headers).status == (403 if "host" in headers else 200)


def test_an_uploaded_file_cannot_run_script(url, client):
    client.add(b"<!doctype html><script>alert(1)</script>", id="page.html")
    headers = request(
        url, "GET", path("Document/DownloadDocument", collection=client.collection, id="page.html")
    ).headers
    assert (headers["content-type"], headers["content-disposition"]) == ("application/octet-stream", "attachment")
    assert headers["x-content-type-options"] == "nosniff" and headers["content-security-policy"].startswith("sandbox;")
    assert not any(name.startswith("access-control") for name in headers)


def test_browsers_keep_the_pages_files_only_under_their_own_version(url):
    page = request(url, "GET", "/")
    version, name = re.search(r'src="(\w+)/(js/main.js)"', page.body.decode()).groups()
    own, other = (request(url, "GET", f"/{prefix}/{name}") for prefix in (version, "older"))
    assert own.body == other.body and own.headers["content-type"].startswith("text/javascript")
    assert ["immutable" in response.headers["cache-control"] for response in (page, own, other)] == [False, True, False]


def test_a_taken_port_is_explained(url, server):
    with pytest.raises(FailedPrecondition, match="OUTCROP_HTTP_ADDRESS"):
        Web(urlsplit(url).netloc, server.address, None)


def test_a_renewed_certificate_is_taken_up(server, tmp_path):
    files = tmp_path / "cert.pem", tmp_path / "key.pem"

    def issue():
        authority, context = trustme.CA(), ssl.create_default_context()
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(files[0])
        certificate.private_key_pem.write_to_path(files[1])
        authority.configure_trust(context)
        return context

    def first_line(context):
        raw = socket.create_connection(("127.0.0.1", urlsplit(web.url).port))
        with context.wrap_socket(raw, server_hostname="127.0.0.1") as secure:
            secure.sendall(b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n")
            return secure.recv(15)

    context = issue()
    web = Web("127.0.0.1:0", server.address, tuple(map(str, files)))
    try:
        assert web.url.startswith("https://")
        assert first_line(context) == first_line(issue()) == b"HTTP/1.1 200 OK"
    finally:
        web.stop(0)


@given(st.text(min_size=1), st.lists(st.text(), min_size=1), st.integers(-(2**63), 2**63 - 1))
def test_a_url_and_json_say_the_same(name, groups, year):
    wanted = UploadHeader(id=name, changes={"readers": {"groups": groups}, "metadata": {"y": {"integer": year}}})
    query = urlencode({"id": name, "changes.readers.groups": groups, "changes.metadata.y.integer": year}, doseq=True)
    assert merge_query(query.encode(), UploadHeader()) == wanted == merge_json(to_json(wanted), UploadHeader())
    assert to_json(wanted).count(b"\n") == 1


NAMES = st.sampled_from("id changes metadata readers groups labels page time integer location bulk sizeBytes x".split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
)


@given(st.dictionaries(NAMES, VALUES), st.lists(NAMES, min_size=1, max_size=5), st.text(max_size=3))
@example({"id": "\ud800"}, ["changes", "metadata"], "")
@example({"changes": {"metadata": {"\ud800": {}}}}, ["changes", "metadata", "x", "time"], "x")
@example({"changes": 3}, ["changes", "metadata", "x"], "")
@example({"changes": {"metadata": {"x": {"time": 3}}}}, ["sizeBytes"], "inf")
def test_any_request_is_read_or_refused_as_invalid(fields, parameter, value):
    for read in (
        lambda: merge_json(json.dumps(fields), UploadHeader()),
        lambda: merge_query(urlencode({".".join(parameter): value}).encode(), UploadHeader()),
    ):
        try:
            assert UploadHeader.FromString(read().SerializeToString()) is not None
        except InvalidArgument as error:
            assert str(error).encode(errors="replace").endswith(b".")
