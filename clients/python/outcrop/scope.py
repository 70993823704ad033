"""What the calls that a thread makes inherit: a deadline, headers, patience, and a way to be cancelled."""

import contextlib
import dataclasses
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

REQUEST_ID_HEADER = "x-request-id"


class Cancellation:
    def __init__(self) -> None:
        self.done = threading.Event()
        self._calls: set[Any] = set()

    def cancel(self) -> None:
        self.done.set()
        for call in list(self._calls):
            call.cancel()

    @contextlib.contextmanager
    def covering(self, call: Any) -> Iterator[None]:
        self._calls.add(call)
        try:
            if self.done.is_set():
                call.cancel()
            yield
        finally:
            self._calls.discard(call)


@dataclasses.dataclass(frozen=True)
class Scope:
    started: float | None = None
    """When the call that this thread serves arrived, on the monotonic clock. None if it serves none, or has
    begun to answer."""
    deadline: float = math.inf
    headers: tuple[tuple[str, str], ...] = ()
    patience: float | None = None
    """For how many seconds a call is repeated. None leaves that to the channel."""
    cancellation: Cancellation | None = None

    @property
    def request_id(self) -> str:
        return dict(self.headers).get(REQUEST_ID_HEADER, "")


current: ContextVar[Scope] = ContextVar("scope", default=Scope())  # noqa: B039  (it is frozen)


@contextlib.contextmanager
def narrowed(**changes: Any) -> Iterator[None]:
    before = current.get()
    current.set(dataclasses.replace(before, **changes))
    try:
        yield
    finally:
        current.set(before)


def deadline(seconds: float) -> contextlib.AbstractContextManager[None]:
    """Calls in the block raise DeadlineExceeded after this long. The services pass the deadline on."""
    return narrowed(deadline=min(current.get().deadline, time.monotonic() + seconds))


@contextlib.contextmanager
def cancellable() -> Iterator[Callable[[], None]]:
    """Gives a function which, from any thread, cancels the calls that begin in the block."""
    cancellation = Cancellation()
    with narrowed(cancellation=cancellation):
        yield cancellation.cancel
