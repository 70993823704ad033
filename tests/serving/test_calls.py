"""Calls between real servers and channels in one process, with servicers that do as each test says."""

import contextlib
import io
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from outcrop import errors, scope
from outcrop.client import Client
from outcrop.client.channel import connect, with_header
from outcrop.serving import server as bootstrap
from outcrop.serving import tls
from outcrop.serving.guards import Guard, ServiceGuard
from outcrop.v1 import documents_pb2, keys_pb2
from outcrop.v1.documents_pb2_grpc import DocumentServiceServicer
from outcrop.v1.extraction_pb2 import GetSpaceRequest, GetSpaceResponse
from outcrop.v1.extraction_pb2_grpc import ExtractionServiceServicer, ExtractionServiceStub
from outcrop.v1.keys_pb2_grpc import KeyServiceServicer
from tests.cluster import certificates
from tests.programs import free_port
from tests.support import eventually


class Named(ExtractionServiceServicer):
    def __init__(self, answer):
        self._answer = answer

    def GetSpace(self, request, context):
        return GetSpaceResponse(space={"name": self._answer() if callable(self._answer) else self._answer})


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(servicer, address="127.0.0.1:0", *, ready=True, guard=None, certificate=None):
            servicer = (
                servicer if hasattr(servicer, "UploadDocument") or hasattr(servicer, "CreateKey") else Named(servicer)
            )
            server = bootstrap.Server(address, [servicer], guard or Guard(), certificate)
            stack.callback(server.stop, 0)
            server.set_ready(ready)
            return server

        yield start


def asking(address, **options):
    stub = ExtractionServiceStub(connect(address, **options) if isinstance(address, str) else address)
    return lambda **more: stub.GetSpace(GetSpaceRequest(), **more).space.name


def failing(*failures, then):
    left = list(failures)

    def answer():
        if left:
            raise left.pop(0)
        return then

    return answer


@contextlib.contextmanager
def name_server(hosts):
    """Answers every question for IPv4 addresses with `hosts` as it then is."""

    def answer():
        with contextlib.suppress(OSError):
            while True:
                query, peer = listener.recvfrom(512)
                question = query[12 : query.index(0, 12) + 5]
                found = list(hosts) if question[-4:-2] == b"\0\1" else []
                records = b"".join(b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton(host) for host in found)
                listener.sendto(
                    query[:2] + b"\x81\x80\0\1\0" + bytes([len(found), 0, 0, 0, 0]) + question + records, peer
                )

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        threading.Thread(target=answer, daemon=True).start()
        yield listener.getsockname()[1]


def test_listed_replicas_that_appear_under_an_open_channel_all_get_work(serve):
    addresses = [f"127.0.0.1:{free_port()}" for _ in range(3)]
    serve("0", addresses[0])
    ask = asking(",".join(addresses))
    assert {ask() for _ in range(6)} == {"0"}
    for number in (1, 2):
        serve(str(number), addresses[number])
    eventually(lambda: Counter(ask() for _ in range(30)) == {"0": 10, "1": 10, "2": 10}, 30)


def test_replicas_that_a_name_gains_under_an_open_channel_all_get_work(serve, monkeypatch):
    monkeypatch.setattr(bootstrap, "CONNECTION_SECONDS", 0.5)
    monkeypatch.setenv("no_grpc_proxy", "extraction.test")
    hosts, port = ["127.0.0.1"], free_port()
    serve(hosts[0], f"{hosts[0]}:{port}")
    with name_server(hosts) as dns:
        ask = asking(f"http://dns://127.0.0.1:{dns}/extraction.test.:{port}")
        assert ask() == hosts[0]
        for host in ("127.0.0.2", "127.0.0.3"):
            serve(host, f"{host}:{port}")
            hosts.append(host)
        eventually(lambda: {ask() for _ in range(9)} == set(hosts), 30)


def test_a_rolling_restart_with_slow_loading_fails_no_call_and_sends_none_to_a_replica_that_loads(serve):
    servers = [serve(lambda: time.sleep(0.02) or "old") for _ in range(2)]
    ask, done = asking(",".join(server.address for server in servers)), threading.Event()

    def calls():
        return [ask() for _ in iter(done.is_set, True)]

    with ThreadPoolExecutor() as threads:
        ask()
        callers = [threads.submit(calls) for _ in range(4)]
        for old in servers:
            assert old.stop(60).wait(30)
            state = ["loading"]
            new = serve(lambda state=state: state[0], old.address, ready=False)
            time.sleep(1.2)
            state[0] = "new"
            new.set_ready()
        eventually(lambda: ask() == "new")
        done.set()
        assert {answer for caller in callers for answer in caller.result()} == {"old", "new"}


def test_a_call_that_is_running_finishes_when_its_server_drains(serve):
    entered, leave = threading.Event(), threading.Event()
    server = serve(lambda: (entered.set(), leave.wait(30), "whole")[-1])
    with ThreadPoolExecutor() as threads:
        call = threads.submit(asking(server.address))
        entered.wait(30)
        stopped = server.stop(60)
        assert not stopped.wait(0.1)
        leave.set()
        assert call.result() == "whole" and stopped.wait(30)


def test_overload_is_refused_and_not_queued_and_a_patient_caller_gets_through(serve, monkeypatch):
    monkeypatch.setenv("OUTCROP_MAX_CALLS", "2")
    running, leave = [], threading.Event()
    ask = asking(serve(lambda: (running.append(1), leave.wait(30), "done")[-1]).address)
    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(ask) for _ in range(3)]
        eventually(lambda: len(running) == 2)
        with scope.narrowed(patience=0), pytest.raises(errors.Overloaded):
            ask()
        leave.set()
        assert [call.result() for call in calls] == ["done"] * 3


def test_a_deadline_and_a_request_id_are_passed_on(serve):
    def innermost():
        return f"{scope.current.get().request_id} {scope.current.get().deadline - time.monotonic():.0f}"

    outer = serve(asking(serve(innermost).address))
    ask = asking(with_header(connect(outer.address), "x-request-id", "from-the-caller"))
    request_id, seconds = ask(timeout=500).split()
    assert request_id == "from-the-caller" and 450 < int(seconds) < 520
    assert asking(outer.address)().split()[1] == "inf"


def test_only_the_first_caller_of_a_chain_repeats_what_a_service_reports(serve):
    tries = []

    def away():
        tries.append(1)
        raise errors.Unavailable("The store cannot be used.")

    ask = asking(serve(asking(serve(away).address)).address)
    with scope.narrowed(patience=0), pytest.raises(errors.Unavailable, match="store"):
        ask()
    assert len(tries) == 1
    assert (
        asking(serve(failing(errors.Unavailable("away"), errors.Overloaded("busy"), then="there")).address)() == "there"
    )
    with pytest.raises(errors.ResourceExhausted, match="full"):
        asking(serve(failing(errors.ResourceExhausted("The disk is full."), then="there")).address)()


def test_a_call_that_is_not_idempotent_is_repeated_only_if_it_never_began(serve):
    class Keys(KeyServiceServicer):
        answer = staticmethod(failing(errors.Overloaded("busy"), errors.Unavailable("perhaps made"), then=None))

        def CreateKey(self, request, context):
            return self.answer() or keys_pb2.CreateKeyResponse()

    with Client(serve(Keys()).address) as client, pytest.raises(errors.Unavailable, match="perhaps made"):
        client.create_key("someone")


def test_an_upload_that_breaks_off_is_sent_again_from_its_start(serve):
    received, content = [], bytes(range(256)) * 20_000

    class Documents(DocumentServiceServicer):
        def UploadDocument(self, requests, context):
            received.append(next(requests).chunk + next(requests).chunk)
            if len(received) < 3:
                raise errors.Unavailable("away")
            received[-1] += b"".join(request.chunk for request in requests)
            return documents_pb2.UploadDocumentResponse()

    (stream := io.BytesIO(b"skipped" + content)).seek(7)
    with Client(serve(Documents()).address) as client:
        client.add(stream, id="a", wait=False)
    assert received[-1] == content


def test_a_cancelled_block_ends_its_call_and_makes_no_more(serve):
    leave = threading.Event()
    ask = asking(serve(lambda: str(leave.wait(60))).address)
    with scope.cancellable() as cancel:
        threading.Timer(0.1, cancel).start()
        for _ in range(2):
            with pytest.raises(errors.Unavailable, match=r"(?i)cancelled"):
                ask()
    leave.set()
    assert ask() == "True"


def test_a_wrong_address_is_reported():
    with pytest.raises(errors.Unreachable, match="No Outcrop service answers"):
        asking(f"127.0.0.1:{free_port()}")()


def test_tls_refuses_strangers_and_takes_up_a_renewed_certificate(serve, tmp_path):
    files = certificates(tmp_path)
    certificate = tls.Certificate(files["OUTCROP_TLS_CERT"], files["OUTCROP_TLS_KEY"])
    address = serve("safe", certificate=certificate, guard=ServiceGuard(["new", "old"], chosen=True)).address
    assert asking(address, key="old", ca=files["OUTCROP_TLS_CA"])() == "safe"
    with pytest.raises(errors.Unauthenticated):
        asking(address, key="other", ca=files["OUTCROP_TLS_CA"])()
    for plain_or_trusting_others in (address, f"https://{address}"):
        with scope.narrowed(patience=0), pytest.raises(errors.Unreachable):
            asking(plain_or_trusting_others, key="new")()

    certificates(tmp_path, trustme.CA())
    assert asking(address, key="new", ca=files["OUTCROP_TLS_CA"])() == "safe"
