"""What a service is given to start with, and what it gives back."""

import functools
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from outcrop.client.channel import connect
from outcrop.queue.contract import Queue
from outcrop.queue.memory import MemoryQueue
from outcrop.serving.guards import Guard
from outcrop.store.blobs import Blobs, open_store


@dataclass
class Environment:
    home: Path
    addresses: Mapping[str, str]
    """Of every service, and of the gateway's `dispatch` door."""
    threads: int
    transient: bool = False
    """Started for the commands of the data folder's own user, and reached by nobody else."""
    service_key: str = field(default="", repr=False)
    owner_key: str = field(default="", repr=False)
    """Admits, to the gateway, whoever can read the data folder."""
    socket: str = ""
    """Where the gateway also listens, for this machine's own user and without TLS."""
    page: str = ""
    """The URL of the web page, once it is served."""
    cleanup: ExitStack = field(default_factory=ExitStack)
    """Unwound when the process stops, after the servers have drained."""
    stopping: threading.Event = field(default_factory=threading.Event)
    channels: dict[str, grpc.Channel] = field(default_factory=dict)

    @functools.cached_property
    def blobs(self) -> Blobs:
        return open_store(self.home)

    @functools.cached_property
    def queue(self) -> Queue:
        if not (url := os.environ.get("OUTCROP_REDIS_URL")):
            return MemoryQueue()
        from outcrop.queue.redis import RedisQueue

        queue = RedisQueue(url, self.blobs.id)
        self.cleanup.callback(queue.close)
        return queue

    @property
    def derived(self) -> Path:
        """The folder of what can be made again from the store."""
        return self.home / "derived"

    def leads(self, duty: str) -> bool:
        """Whether this process, of all the replicas, should do `duty` now. It is cheap, so ask before each step."""
        return self.queue.leads(duty)

    def channel(self, service: str) -> grpc.Channel:
        if service not in self.channels:
            self.channels[service] = connect(self.addresses[service], key=self.service_key)
        return self.channels[service]

    def close_channels(self) -> None:
        for channel in self.channels.values():
            channel.close()


@dataclass
class Service:
    """What `outcrop.NAME.service.create(environment)` returns."""

    doors: dict[str, list[object]]
    """The servicers to serve at each named address."""
    start: Callable[[], None] = lambda: None
    """Begins background work, once every server of the process listens."""
    warm_up: Callable[[], None] = lambda: None
    """Loads what the first call would wait for. A server that is started for one command skips it."""
    drain: Callable[[float], None] = lambda seconds: None
    """Ends background work, which may take that long."""
    guards: dict[str, Guard] = field(default_factory=dict)
    """For the doors that admit others than services."""
