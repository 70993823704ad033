"""What only a bucket can suffer, brought about by a relay in front of the S3 server."""

import errno
import http.client
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from outcrop.errors import FailedPrecondition, InvalidArgument
from outcrop.store.blobs import open_store, token
from outcrop.store.bucket import BucketError
from tests.s3 import KEY_ID, SECRET

pytestmark = pytest.mark.slow


class Relay(BaseHTTPRequestHandler):
    """The server's `fault(method, forward)` gives the status, headers and body, or None to hang up."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))

        def forward():
            upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream)
            upstream.request(self.command, self.path, body, dict(self.headers))
            with upstream.getresponse() as answer:
                return answer.status, answer.getheaders(), answer.read()

        if answer := self.server.fault(self.command, forward):
            self.send_response_only(answer[0])
            for header in answer[1]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer[2])

    do_GET = do_PUT = do_HEAD = do_POST = do_DELETE = relay


@pytest.fixture
def relay(s3, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.upstream, server.fault = s3.port, lambda method, forward: forward()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name, value in s3.variables(token(), server.server_port).items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


def once(relay, fault):
    faults = [fault]
    relay.fault = lambda method, forward: faults.pop()(forward) if faults and method == "PUT" else forward()
    return faults


def test_a_put_whose_answer_is_lost_has_not_lost_a_race(relay, tmp_path):
    blobs = open_store(tmp_path)
    left = once(relay, lambda forward: forward() and (503, [], b""))
    blobs.create("a", b"mine")
    assert not left
    assert blobs.read("a") == b"mine"


def test_a_conflict_with_a_put_that_then_fails_is_no_lost_race(relay, tmp_path):
    blobs = open_store(tmp_path)
    once(relay, lambda forward: (409, [], b"<Error><Code>ConditionalRequestConflict</Code></Error>"))
    blobs.create("a", b"mine")
    assert blobs.read("a") == b"mine"


def test_a_server_that_lets_a_second_writer_win_is_refused(relay, tmp_path):
    open_store(tmp_path)
    once(relay, lambda forward: (200, [("ETag", '"1"')], b""))
    with pytest.raises(FailedPrecondition, match="If-None-Match"):
        open_store(tmp_path)


@pytest.mark.parametrize(
    ("answer", "number", "words"),
    [
        (None, errno.EIO, "cannot be reached"),
        ((404, [], b"The proxy knows no such host"), errno.EIO, "answers 404"),
        ((403, [], b"<Error><Code>QuotaExceeded</Code></Error>"), errno.ENOSPC, "QuotaExceeded"),
    ],
)
def test_an_outage_is_an_os_error_and_then_it_is_over(relay, tmp_path, answer, number, words):
    blobs, working = open_store(tmp_path), relay.fault
    relay.fault = lambda method, forward: answer
    for attempt in (lambda: blobs.read("a"), lambda: blobs.create("a", b"1")):
        with pytest.raises(OSError, match=words) as raised:
            attempt()
        assert (type(raised.value), raised.value.errno) == (BucketError, number)
    relay.fault = working
    blobs.create("a", b"2")
    assert blobs.read("a") == b"2"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("OUTCROP_STORE", "s3://absent/a", "NoSuchBucket"),
        ("AWS_SECRET_ACCESS_KEY", f"{SECRET}-wrong", "SignatureDoesNotMatch"),
        ("AWS_ALLOW_HTTP", "false", "AWS_ALLOW_HTTP"),
    ],
)
def test_a_wrong_setting_is_named_and_no_credential_is(relay, tmp_path, monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)
    with pytest.raises(OSError, match=words) as raised:
        open_store(tmp_path)
    assert type(raised.value) is BucketError
    assert not any(secret in "".join(traceback.format_exception(raised.value)) for secret in (KEY_ID, SECRET))


@pytest.mark.parametrize("url", ["gs://a/b", "s3://", "s3://a/../b", f"s3://me:{SECRET}@a/b"])
def test_a_setting_that_names_no_store_is_refused(relay, tmp_path, monkeypatch, url):
    monkeypatch.setenv("OUTCROP_STORE", url)
    with pytest.raises(InvalidArgument, match="OUTCROP_STORE must be") as raised:
        open_store(tmp_path)
    assert SECRET not in str(raised.value)
