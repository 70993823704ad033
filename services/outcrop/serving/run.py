"""Runs one service, or all of them on a data folder."""

import contextlib
import importlib
import shutil
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

from outcrop import settings
from outcrop.client.home import Home
from outcrop.serving.child import ChildService
from outcrop.serving.environment import Environment
from outcrop.serving.server import Server

_DRAIN_SECONDS = 10


@contextlib.contextmanager
def running(only: str | None = None, listen: str | None = None, *, transient: bool = False) -> Iterator[Environment]:
    """Starts the services, and stops them when the block ends. A signal sets the environment's `stopping`.

    A transient server serves the commands that work on the data folder: it listens on a private socket, loads
    models only when they are needed, and stops when the last command has.
    """
    home = Home(settings.home())
    addresses = {name: settings.address(name) for name in settings.DOORS}
    environment = Environment(home.path, addresses, settings.threads(), transient)
    with contextlib.ExitStack() as stack:
        if only in (None, "gateway"):
            stack.enter_context(home.owned(wait=not transient))
        names = [only] if only else [name for name in settings.SERVICES if name != "search"]
        if not only:
            sockets = _socket_folder(stack, home)
            addresses.update({n: f"unix:{sockets / n}" for n in addresses if transient or n != "gateway"})
        if listen:
            addresses[only or "gateway"] = listen
        search = None
        if not only:
            _ = environment.blobs  # a store of a newer format is refused before anything starts
            # Qdrant Edge holds the GIL while it works, so search gets a process of its own.
            search = ChildService("search", environment)
            stack.callback(search.stop)
        stack.enter_context(environment.cleanup)
        stack.callback(environment.close_channels)

        services = [importlib.import_module(f"outcrop.{name}.service").create(environment) for name in names[::-1]]
        servers = {}
        for service in services:  # the gateway comes last, and so drains first
            for door, servicers in service.doors.items():
                servers[door] = Server(addresses[door], servicers)
                addresses[door] = servers[door].address
                stack.callback(servers[door].stop, _DRAIN_SECONDS if door == (only or "gateway") else 0)
        stack.callback(environment.stopping.set)
        if not transient:
            for service in services:
                service.warm_up()
        if search:
            search.await_start()
        for service in services:
            service.start()
        for server in servers.values():
            server.set_ready()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: environment.stopping.set())
        if "gateway" in servers:
            stack.enter_context(home.announced(addresses["gateway"], transient=transient))
        yield environment


def _socket_folder(stack: contextlib.ExitStack, home: Home) -> Path:
    """Services of one data folder talk over sockets that no other user can open. A socket's path must be short."""
    link = home.path / "sockets"
    if link.is_symlink():  # left by a server that was killed
        if link.readlink().name.startswith("outcrop-"):
            for name in settings.DOORS:
                with contextlib.suppress(OSError):
                    (link / name).unlink()
            with contextlib.suppress(OSError):
                link.readlink().rmdir()
        link.unlink()
    short = len(tempfile.gettempdir().encode()) < 64
    folder = Path(tempfile.mkdtemp(prefix="outcrop-", dir=None if short else "/tmp"))
    link.symlink_to(folder)
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    stack.callback(link.unlink, missing_ok=True)
    return folder
