"""The connection that every group of calls shares."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self
from urllib.parse import quote

from outcrop import settings
from outcrop.client.channel import GROUPS_HEADER, connect, with_header
from outcrop.errors import Unavailable


class Connection:
    def __init__(
        self,
        address: str | None = None,
        *,
        collection: str = "",
        key: str | None = None,
        ca: str | os.PathLike[str] | None = None,
    ) -> None:
        """Connects to `address` (HOST:PORT), or else to OUTCROP_SERVER.

        `key` defaults to OUTCROP_KEY, and `ca`, the PEM file of the authorities to trust, to OUTCROP_TLS_CA.

        With no address, it works on the data folder OUTCROP_HOME as its owner: through the server that has it open,
        or through one that runs until the last such client is closed.
        """
        self._resources = ExitStack()
        if address := address or os.environ.get("OUTCROP_SERVER"):
            default_key = os.environ.get("OUTCROP_KEY", "")
        else:
            from outcrop.client.home import Home

            address, default_key = self._resources.enter_context(Home(settings.home()).joined())
        self.address = address
        self.collection = collection
        self._channel = connect(address, key=default_key if key is None else key, ca=ca)
        self._resources.callback(self._channel.close)

    def as_reader(self, groups: Iterable[str]) -> Self:
        """The same connection, seeing only what a person in these groups may."""
        view = copy.copy(self)
        view._resources = ExitStack()
        header = ",".join(quote(group, safe="") for group in texts(groups))
        view._channel = with_header(self._channel, GROUPS_HEADER, header or ",")
        return view

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pages(call: Callable[[Any], Any], request: Any, field: str) -> Iterator[Any]:
    """The items of every page, each fetched when it is reached."""
    while True:
        response = call(request)
        yield from getattr(response, field)
        if not response.next_page_token:
            return
        request.page_token = response.next_page_token


def resumed(watch: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """A stream of states, which is asked for again if it breaks off, as when its gateway is replaced."""
    while True:
        began = False
        try:
            for state in watch():
                began = True
                yield state
            return
        except Unavailable:
            if not began:
                raise


def texts(values: Iterable[str]) -> list[str]:
    """One text is a list of one, not a list of its letters."""
    return [values] if isinstance(values, str) else list(values)
