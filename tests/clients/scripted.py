"""What a real archive does not do on demand: fail in a given way, give short pages, or lose a connection."""

import contextlib
import itertools
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc
from google.protobuf import descriptor_pool, message_factory


class Call(NamedTuple):
    headers: dict
    requests: list


class Failure(NamedTuple):
    code: str
    cause: str | None = "-"
    """None sends no trailer, like gRPC itself."""


class ScriptedServer(grpc.GenericRpcHandler):
    """Answers any call with the next that it `will` give: a reply's fields, a list of those, or a Failure."""

    def __init__(self, port=0, then=None):
        self.will(then=then)
        self._server = grpc.server(ThreadPoolExecutor(4), [self])
        self.port = self._server.add_insecure_port(f"127.0.0.1:{port}")
        self.address = f"127.0.0.1:{self.port}"
        self._server.start()

    def will(self, *answers, then=None):
        self._answers, self.calls = itertools.chain(answers, itertools.repeat(then or Failure("UNIMPLEMENTED"))), []

    @property
    def requests(self):
        """The first of each call."""
        return [call.requests[0] for call in self.calls]

    def service(self, details):
        method = descriptor_pool.Default().FindMethodByName(details.method[1:].replace("/", "."))
        request, reply = map(message_factory.GetMessageClass, (method.input_type, method.output_type))

        def answer(requests, context):
            self.calls.append(Call(dict(context.invocation_metadata()), list(requests)))
            given = next(self._answers)
            for part in given if isinstance(given, list) else [given]:
                if isinstance(part, Failure):
                    context.set_trailing_metadata([("outcrop-cause", part.cause)] if part.cause else [])
                    context.abort(grpc.StatusCode[part.code], "Não deu.")
                yield reply(**part)

        return grpc.stream_stream_rpc_method_handler(answer, request.FromString, reply.SerializeToString)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()


class BreakingRelay:
    """Passes connections on to a port, and breaks the first that has sent `limit` bytes."""

    def __init__(self, port, limit):
        self.broken = False
        self._port, self._limit = port, limit
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                for direction in (ends, ends[::-1]):
                    threading.Thread(target=self._copy, args=direction, daemon=True).start()

    def _copy(self, source, target):
        sent = 0
        with source, contextlib.suppress(OSError):
            with contextlib.suppress(OSError):
                while data := source.recv(1 << 16):
                    if (sent := sent + len(data)) > self._limit and not self.broken:
                        self.broken = True
                        break
                    target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
