"""One HTTP request as one gRPC call. A file passes through a piece at a time, in either direction."""

import asyncio
import contextlib
import functools
import json
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

import grpc
from starlette.requests import Request
from starlette.types import Send

from outcrop.client.channel import GROUPS_HEADER
from outcrop.client.transport import MAX_MESSAGE_BYTES
from outcrop.errors import InvalidArgument, OutcropError
from outcrop.web.failures import Failure, failure_of
from outcrop.web.messages import merge_json, merge_query, to_json
from outcrop.web.methods import Method
from outcrop.web.upstream import Metadata, Upstream

JSON, JSON_LINES = "application/json", "application/x-ndjson"
MAX_JSON_BYTES = 64 << 20
_CHUNK_BYTES = 1 << 20
_PASSED_HEADERS = ("authorization", GROUPS_HEADER, "traceparent")


class Exchange:
    def __init__(self, upstream: Upstream, method: Method, request: Request, request_id: str) -> None:
        self._upstream = upstream
        self._method = method
        self._request = request
        self._metadata = [*_passed_headers(request), ("x-request-id", request_id)]
        self._call: Any = None
        self._body_failure: Exception | None = None
        self._body_read = asyncio.Event()

    async def run(self, send: Send) -> None:
        """Raises what goes wrong before the first reply, while the response's status can still tell it."""
        timeout, messages = _timeout(self._request), self._messages()
        first = await anext(messages, None)
        if self._method.takes_stream:
            requests: Any = self._pulled(first, messages, asyncio.get_running_loop())
        else:
            requests = first
            self._body_read.set()
        self._call = self._upstream.call(self._method.path, requests, self._metadata, timeout)
        watcher = asyncio.create_task(self._cancel_when_abandoned())
        try:
            await (self._send_file if self._method.gives_file and self._request.method == "GET" else self._send_json)(
                send
            )
        finally:
            watcher.cancel()
            self._call.cancel()

    async def _messages(self) -> AsyncIterator[bytes]:
        method, request, message = self._method, self._request, self._method.request()
        query = request.scope["query_string"]
        if request.method == "GET":
            yield merge_query(query, message).SerializeToString()
        elif request.method == "PUT" and method.opening:
            opening = getattr(message, method.opening)
            merge_query(query, opening).SetInParent()
            if (length := _length(request)) and hasattr(opening, "size_bytes") and not opening.HasField("size_bytes"):
                opening.size_bytes = min(length, sys.maxsize)  # so a file that is too large is refused at once
            yield message.SerializeToString()
            async for chunk in _chunks(request):
                yield method.request(chunk=chunk).SerializeToString()
        elif request.method == "PUT":
            image: Any = functools.reduce(getattr, method.image, merge_query(query, message))
            image.file = bytes(await anext(self._parts(MAX_MESSAGE_BYTES)))
            yield message.SerializeToString()
        else:
            _require_json(request)
            async for part in self._parts(MAX_JSON_BYTES, lines=method.takes_stream):
                yield (await self._upstream.in_thread(merge_json, part, method.request())).SerializeToString()

    async def _parts(self, limit: int, *, lines: bool = False) -> AsyncIterator[bytearray]:
        """The whole body, or each of its lines. Only a caller with a valid key is given more than a little memory."""
        held, admitted = bytearray(), False
        _check_size(0 if lines else _length(self._request) or 0, limit)
        async for data in self._request.stream():
            *ended, rest = data.split(b"\n") if lines else [data]
            for end in ended:
                if (line := held + end).strip():
                    yield line
                held = bytearray()
            held += rest
            _check_size(len(held), limit)
            if len(held) > _CHUNK_BYTES and not admitted:
                if refusal := await self._upstream.refusal_of(self._metadata):
                    raise failure_of(refusal)
                admitted = True
        if not lines or held.strip():
            yield held

    def _pulled(
        self, message: bytes | None, rest: AsyncIterator[bytes], loop: asyncio.AbstractEventLoop
    ) -> Iterator[bytes]:
        """gRPC pulls from a thread of its own, as fast as the gateway takes the messages."""

        async def following() -> bytes | None:
            return await anext(rest, None)

        try:
            while message is not None:
                yield message
                message = asyncio.run_coroutine_threadsafe(following(), loop).result()
            loop.call_soon_threadsafe(self._body_read.set)
        except Exception as error:  # a body that broke off must not pass for a whole one
            self._body_failure = error
            self._call.cancel()

    async def _cancel_when_abandoned(self) -> None:
        await self._body_read.wait()
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        self._call.cancel()

    def _reply(self) -> Any:
        try:
            data = next(self._call, None)
        except grpc.RpcError as error:
            raise self._body_failure or failure_of(error) from None
        return None if data is None else self._method.reply.FromString(data)

    def _line(self) -> bytes | None:
        reply = self._reply()
        if not self._method.gives_stream:
            self._reply()  # the status follows the reply
        return None if reply is None else to_json(reply)

    async def _send_json(self, send: Send) -> None:
        line = await self._upstream.in_thread(self._line)
        if not self._method.gives_stream:
            await _start(send, {"content-type": JSON, "content-length": str(len(line or b""))})
            await _body(send, line or b"", last=True)
            return
        await _start(send, {"content-type": JSON_LINES, "x-accel-buffering": "no"})
        try:
            while line is not None:
                await _body(send, line)
                line = await self._upstream.in_thread(self._line)
        except (Failure, OutcropError) as error:
            await _body(send, json.dumps({"error": failure_of(error).fields()}).encode() + b"\n")
        await _body(send, b"", last=True)

    async def _send_file(self, send: Send) -> None:
        """An uploaded file is never given a type that a browser would run or show."""
        reply = await self._upstream.in_thread(self._reply)
        media_type = getattr(reply, "media_type", "") or "application/octet-stream"
        await _start(send, {"content-type": media_type, "content-disposition": "attachment"})
        with contextlib.suppress(Failure):  # the connection then ends without its last chunk, which clients report
            while reply is not None:
                await _body(send, reply.chunk)
                reply = await self._upstream.in_thread(self._reply)
            await _body(send, b"", last=True)


async def _start(send: Send, headers: dict[str, str]) -> None:
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": 200, "headers": encoded})


async def _body(send: Send, data: bytes, *, last: bool = False) -> None:
    await send({"type": "http.response.body", "body": data, "more_body": not last})


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    held = bytearray()
    async for data in request.stream():
        held += data
        if len(held) >= _CHUNK_BYTES:
            yield bytes(held)
            held.clear()
    if held:
        yield bytes(held)


def _passed_headers(request: Request) -> Metadata:
    headers = [(name, value) for name, value in request.headers.items() if name in _PASSED_HEADERS]
    for name, value in headers:
        if not (value.isascii() and value.isprintable()):
            raise InvalidArgument(f"The header {name} must be ASCII. Percent-encode the rest.")
    return headers


def _timeout(request: Request) -> float | None:
    if (given := request.headers.get("connect-timeout-ms")) is None:
        return None
    if not (given.isascii() and given.isdecimal() and len(given) <= 10):
        raise InvalidArgument("The header connect-timeout-ms must be a whole number of up to ten digits.")
    return int(given) / 1000


def _length(request: Request) -> int | None:
    chunked = "transfer-encoding" in request.headers
    return int(request.headers["content-length"]) if "content-length" in request.headers and not chunked else None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        message = f"The request is over the limit of {limit >> 20} MiB."
        raise Failure("resource_exhausted", message + " Send a file by PUT." * (limit == MAX_JSON_BYTES), 413)


def _require_json(request: Request) -> None:
    """A form of another site cannot post these types."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in (JSON, JSON_LINES):
        raise Failure("invalid_argument", f"A POST needs the header Content-Type: {JSON}. A file is sent by PUT.", 415)
    if request.scope["query_string"]:
        raise InvalidArgument("A POST takes its request from the body, and nothing from the URL.")
