"""Messages between the pool and a worker. An array's memory crosses the socket as it is, beside its pickle."""

import pickle
import socket
import struct
from enum import Enum, auto
from typing import Any

Parts = list[memoryview]


class Reply(Enum):
    """What a worker sends, each with a value."""

    READY = auto()
    ITEM = auto()
    DONE = auto()
    FAILED = auto()


def pack(message: Any) -> Parts:
    """Apart from `send`, so that what cannot be pickled fails before anything is written."""
    buffers: list[pickle.PickleBuffer] = []
    data = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    return [memoryview(data), *(buffer.raw() for buffer in buffers)]


def send(channel: socket.socket, parts: Parts) -> None:
    channel.sendall(struct.pack(f"<{len(parts) + 1}Q", len(parts), *map(len, parts)))
    for part in parts:
        channel.sendall(part)


def receive(channel: socket.socket) -> list[bytearray]:
    """The parts of the next message. Raises EOFError if the other side is gone."""
    (count,) = struct.unpack("<Q", _read(channel, 8))
    return [_read(channel, size) for size in struct.unpack(f"<{count}Q", _read(channel, 8 * count))]


def unpack(parts: list[bytearray]) -> Any:
    return pickle.loads(parts[0], buffers=parts[1:])


def _read(channel: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    rest = memoryview(data)
    while rest:
        count = channel.recv_into(rest, len(rest), socket.MSG_WAITALL)
        if not count:
            raise EOFError
        rest = rest[count:]
    return data
