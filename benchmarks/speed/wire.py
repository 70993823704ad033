"""One call to the public API, made through the generated stubs alone, or as JSON over HTTP."""

import base64
import functools
import http.client
import importlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory

_CHUNK = 1 << 20
_MODULES = ("classification", "descriptors", "documents", "evaluation", "extraction", "ingest", "jobs", "search")


@dataclass(frozen=True)
class Call:
    method: str
    """SERVICE/METHOD."""
    messages: list[dict]
    """As JSON has them, but with a Path for a file's bytes."""
    upload: Path | None = None
    """Follows the messages, in chunks."""
    then: Any = field(default=lambda replies: None)
    """Given the replies, returns the call that completes this one."""


class Grpc:
    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)])

    def __call__(self, call: Call) -> None:
        stub, request_type, streams = self._stub(call.method)
        requests = [request_type(**_with_files(message, lambda data: data)) for message in call.messages]
        data = call.upload.read_bytes() if call.upload else b""
        requests += [request_type(chunk=data[start : start + _CHUNK]) for start in range(0, len(data), _CHUNK)]
        reply = stub(iter(requests) if streams[0] else requests[0])
        replies = list(reply) if streams[1] else [reply]
        if following := call.then(map(json_format.MessageToDict, replies)):
            self(following)

    def _stub(self, name: str) -> tuple[Any, Any, tuple[bool, bool]]:
        method = _pool().FindMethodByName(f"outcrop.v1.{name.replace('/', '.')}")
        request, reply = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
        streams = method.client_streaming, method.server_streaming
        make = getattr(self._channel, "_".join("stream" if stream else "unary" for stream in streams))
        return make(f"/outcrop.v1.{name}", request.SerializeToString, reply.FromString), request, streams


class Http:
    """A single file goes as the body of a PUT, as docs/http.md advises."""

    def __init__(self, address: str) -> None:
        self._address = address

    def __call__(self, call: Call) -> None:
        path, files = f"/outcrop.v1.{call.method}", [call.upload] if call.upload else []
        fields = [_without_files(message, files) for message in call.messages]
        connection = http.client.HTTPConnection(self._address)
        if len(files) == 1:
            given = next(iter(fields[0].values())) if call.upload else fields[0]
            connection.request("PUT", f"{path}?message={quote(json.dumps(given))}", files[0].read_bytes())
        else:
            encoded = (_with_files(message, lambda data: base64.b64encode(data).decode()) for message in call.messages)
            connection.request("POST", path, "\n".join(map(json.dumps, encoded)), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        replies = [json.loads(line) for line in reply.read().splitlines()]
        connection.close()
        if reply.status != 200 or (replies and "error" in replies[-1]):
            raise RuntimeError(f"{call.method}: {replies[-1]}")
        if following := call.then(iter(replies)):
            self(following)


@functools.cache
def _pool() -> Any:
    for name in _MODULES:
        importlib.import_module(f"outcrop.v1.{name}_pb2")
    return descriptor_pool.Default()


def _with_files(value: Any, encode: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_files(item, encode) for name, item in value.items()}
    return encode(value.read_bytes()) if isinstance(value, Path) else value


def _without_files(message: dict, files: list[Path]) -> dict:
    files += [value for value in message.values() if isinstance(value, Path)]
    kept = {name: value for name, value in message.items() if not isinstance(value, Path)}
    return {name: _without_files(value, files) if isinstance(value, dict) else value for name, value in kept.items()}
