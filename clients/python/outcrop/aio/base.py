"""The connection of the asyncio client, and the ways in which it takes over the calls of `Client`."""

import copy
import functools
import inspect
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Iterator
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, get_args, get_origin

from outcrop.aio.threads import Call, in_thread, take
from outcrop.client import Client
from outcrop.client.base import texts
from outcrop.errors import FailedPrecondition

P = ParamSpec("P")
T = TypeVar("T")

_LIST_STEP = 100  # pages hold a multiple of this, so a step asks for no page before it is needed


def _with_arguments_of(
    kind: Callable[P, Client],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, P], None]]:
    return functools.wraps(Client.__init__, assigned=("__doc__",))


class AsyncConnection:
    collection: str

    @_with_arguments_of(Client)
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        arguments = inspect.signature(Client).bind(*args, **kwargs)
        arguments.apply_defaults()
        self.collection = arguments.arguments["collection"]
        self._link = _Link(functools.partial(Client, *args, **kwargs))
        self._groups: list[str] | None = None

    def as_reader(self, groups: Iterable[str]) -> Self:
        """The same connection, seeing only what a person in these groups may."""
        view = copy.copy(self)
        view._groups = texts(groups)
        return view

    async def close(self) -> None:
        """Ends the calls that are running. Closing a reader's view leaves the connection open."""
        if self._groups is None:
            await in_thread(self._link.close)

    async def __aenter__(self) -> Self:
        try:
            await in_thread(self._link.client)
        except BaseException:
            if self._groups is None:
                # The thread may still connect. Another closes what it makes, and is not waited for.
                in_thread(self._link.close).cancel()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _bound(self, method: Callable[..., T], call: Call, args: tuple, kwargs: dict[str, Any]) -> Callable[[], T]:
        """The blocking call, ready for a thread."""
        collection, groups = self.collection, self._groups
        arguments = _signature(method).bind(None, *args, **kwargs)
        for name in _callbacks(method) & arguments.arguments.keys():
            if arguments.arguments[name] is not None:
                arguments.arguments[name] = call.on_loop(arguments.arguments[name])

        def blocking() -> T:
            shared = self._link.client()
            client = copy.copy(shared) if groups is None else shared.as_reader(groups)
            client.collection = collection
            return method(client, *arguments.args[1:], **arguments.kwargs)

        return blocking


def awaited(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate[AsyncConnection, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def run(self: AsyncConnection, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with Call() as call:
            return await call.run(self._bound(method, call, args, kwargs))

    return run


def listed(
    method: Callable[Concatenate[Client, P], Iterator[T]], step: int = _LIST_STEP
) -> Callable[Concatenate[AsyncConnection, P], AsyncGenerator[T, None]]:
    """For items that come in pages. A thread fetches `step` of them at once, and none is held in between."""

    @functools.wraps(method)
    async def iterate(self: AsyncConnection, /, *args: P.args, **kwargs: P.kwargs) -> AsyncGenerator[T, None]:
        size = 1 if kwargs.get("follow") else step  # a list that is followed has no end to fill a step
        with Call() as call:
            items = functools.cache(self._bound(method, call, args, kwargs))
            while True:
                taken, error = await call.run(lambda: take(items(), size))
                for item in taken:
                    yield item
                if error:
                    raise error
                if len(taken) < size:
                    return

    return iterate


def streamed(
    method: Callable[Concatenate[Client, P], Iterator[T]],
) -> Callable[Concatenate[AsyncConnection, P], AsyncGenerator[T, None]]:
    """For items that come one by one, and must not wait for the next."""
    return listed(method, 1)


class _Link:
    """The `Client`, made by the first thread that needs it: on a data folder, that may start a server."""

    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect = connect
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._closed = False

    def client(self) -> Client:
        with self._lock:
            if self._closed:
                raise FailedPrecondition("The client has been closed.")
            self._client = self._client or self._connect()
            return self._client

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._client:
                self._client.close()


_signature = functools.cache(inspect.signature)


@functools.cache
def _callbacks(method: Callable) -> set[str]:
    """The parameters that take a function."""
    return {
        name
        for name, parameter in _signature(method).parameters.items()
        if any(get_origin(kind) is Callable for kind in (parameter.annotation, *get_args(parameter.annotation)))
    }
