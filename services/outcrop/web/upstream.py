"""Calls to the gateway's gRPC door. They carry the caller's key, and never this process's own."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import grpc

from outcrop.client.transport import MAX_MESSAGE_BYTES

Metadata = list[tuple[str, str]]
T = TypeVar("T")
_THREADS = 1024  # made on demand; each open call waits on one
_KEY_CHECK_SECONDS = 10


class Upstream:
    def __init__(self, address: str) -> None:
        options = [
            ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.enable_http_proxy", 0),
        ]
        self._channel = grpc.insecure_channel(address, options)
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="web")
        self._needs_keys = False

    def call(self, path: str, requests: bytes | Iterator[bytes], metadata: Metadata, timeout: float | None) -> Any:
        """An iterator of the replies, which can be cancelled. On the wire, one reply is a stream of one."""
        method: Any = self._channel.unary_stream if isinstance(requests, bytes) else self._channel.stream_stream
        return method(path)(requests, metadata=metadata, timeout=timeout)

    async def in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    async def refusal_of(self, metadata: Metadata) -> grpc.RpcError | None:
        """Why the gateway does not let these headers in, if it does not."""
        try:
            await self.in_thread(list, self.call("/outcrop.v1.KeyService/GetOwnKey", b"", metadata, _KEY_CHECK_SECONDS))
        except grpc.RpcError as error:
            return error
        return None

    async def needs_keys(self) -> bool:
        """Once it does, it always will."""
        if not self._needs_keys and (error := await self.refusal_of([])):
            self._needs_keys = error.code() == grpc.StatusCode.UNAUTHENTICATED
        return self._needs_keys

    def close(self) -> None:
        self._channel.close()
