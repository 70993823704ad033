"""Runs blocking calls beside the event loop, and cancels them with their task."""

import asyncio
import concurrent.futures
import contextvars
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from outcrop.client.channel import cancellable

T = TypeVar("T")


class Call:
    """One call of the client, whose steps run one after another. Leaving the block cancels what is left of it."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._over = False
        with cancellable() as self._cancel:
            self._context = contextvars.copy_context()

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        self._over = True
        self._cancel()

    async def run(self, step: Callable[[], T]) -> T:
        return await in_thread(lambda: self._context.run(step))

    def on_loop(self, callback: Callable[..., T]) -> Callable[..., T]:
        """For the steps to call. The caller's function then runs where the rest of the caller's code does."""

        def relay(*args: Any) -> T:
            outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
            self._loop.call_soon_threadsafe(_settle, outcome, lambda: unless_over(*args))
            return outcome.result()

        def unless_over(*args: Any) -> T:
            if self._over:
                raise concurrent.futures.CancelledError
            return callback(*args)

        return relay


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """On a thread of its own: in a pool, calls that wait for a long time would hold up all others."""
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    # Already running, so that a cancelled task cannot keep the work, such as closing, from starting.
    outcome.set_running_or_notify_cancel()
    threading.Thread(target=_settle, args=(outcome, work), name="outcrop-call", daemon=True).start()
    return asyncio.wrap_future(outcome)


def take(items: Iterator[T], count: int) -> tuple[list[T], Exception | None]:
    """The next items and, if one cut them short, the error, so that those before it are not lost."""
    taken: list[T] = []
    try:
        taken.extend(itertools.islice(items, count))
    except Exception as error:
        return taken, error
    return taken, None


def _settle(outcome: concurrent.futures.Future[T], work: Callable[[], T]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)
