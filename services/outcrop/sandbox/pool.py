"""The pool of worker processes."""

import threading
from collections.abc import Callable, Generator, Iterable
from typing import Any, ParamSpec, Self, TypeVar

from outcrop.errors import Cause, Unavailable, UnreadableFile
from outcrop.sandbox import wire
from outcrop.sandbox.process import Killed, Process
from outcrop.sandbox.wire import Reply

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 4 << 30
STEP_SECONDS = 120.0


class Sandbox:
    """Runs importable module-level functions in up to `workers` processes, started when needed. Thread-safe.

    A job may use `memory_bytes`, and `step_seconds` of processor time between one item or `heartbeat()` and the next.
    In all it may use ten times that, and a few seconds more for each step. A job that breaks a cap, crashes or
    raises something unforeseen fails with `UnreadableFile`. An `OutcropError` or a system error crosses as it is.
    """

    def __init__(
        self, workers: int, memory_bytes: int = MEMORY_BYTES, step_seconds: float = STEP_SECONDS, nice: int = 0
    ) -> None:
        if workers < 1 or memory_bytes < 1 or step_seconds <= 0:
            raise ValueError("workers, memory_bytes and step_seconds must be positive")
        self._workers = workers
        self._settings = memory_bytes, step_seconds, nice
        self._changed = threading.Condition()
        self._idle: list[Process] = []
        self._busy: set[Process] = set()
        self._closed = False

    def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call `function` in a worker, waiting for one to be free."""
        [(_, result)] = self._replies(wire.pack((function, args, kwargs, False)))
        return result

    def stream(
        self, function: Callable[P, Iterable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> Generator[T, None, None]:
        """The items of a generator that runs in a worker, as they are made.

        The worker waits while the consumer is behind. It is held from the first item asked for until the iterator
        is exhausted, closed or dropped, so a consumer that calls the same sandbox needs a second worker.
        """
        replies = self._replies(wire.pack((function, args, kwargs, True)))
        try:
            yield from (value for kind, value in replies if kind is Reply.ITEM)
        finally:
            replies.close()

    def close(self) -> None:
        """End every worker. Jobs that are running or waiting fail with `Unavailable`."""
        with self._changed:
            self._closed = True
            while self._idle:
                self._idle.pop().close()
            for process in list(self._busy):
                process.kill()
            self._changed.notify_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _replies(self, job: wire.Parts) -> Generator[tuple[Reply, Any], None, None]:
        """The job's items, then its result."""
        may_retry = True
        while True:
            process = self._acquire()
            finished = False
            try:
                process.submit(job)
                kind, value = process.receive()
                while kind is Reply.ITEM:
                    may_retry = False
                    yield kind, value
                    kind, value = process.receive()
                finished = True
                break
            except Killed:
                self._check_open()
                if not may_retry:
                    message = "the system killed the process that was reading it, most likely for lack of memory"
                    raise UnreadableFile(Cause.OVER_LIMIT, message) from None
                may_retry = False
            finally:
                self._release(process, finished)
        if kind is Reply.FAILED:
            raise value
        yield kind, value

    def _acquire(self) -> Process:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._busy) < self._workers)
            self._check_open()
            # The worker used last has the most libraries and models loaded.
            while self._idle and not self._idle[-1].is_alive():
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else Process(*self._settings)
            self._busy.add(process)
            return process

    def _release(self, process: Process, finished: bool) -> None:
        with self._changed:
            self._busy.discard(process)
            keep = finished and not self._closed and process.is_reusable()
            if keep:
                self._idle.append(process)
            self._changed.notify_all()
        if not keep:
            process.close()

    def _check_open(self) -> None:
        if self._closed:
            raise Unavailable("the service is shutting down")
