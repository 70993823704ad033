"""Runs one service, or all of them on a data folder."""

import contextlib
import importlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, cast

from outcrop import settings
from outcrop.allocator import keep_freed_blocks
from outcrop.client.home import Home
from outcrop.errors import FailedPrecondition
from outcrop.serving import tls, tracing
from outcrop.serving.child import ChildService
from outcrop.serving.direct import DirectChannel
from outcrop.serving.environment import Environment, Service
from outcrop.serving.guards import Guard, ServiceGuard, kept_key, require_safe
from outcrop.serving.server import Server
from outcrop.serving.sockets import lasting_socket, socket_folder

if TYPE_CHECKING:
    from outcrop.web.server import Web

_PAGE_PORTS_UP = 60


@contextlib.contextmanager
def running(
    only: str | None = None, listen: str | None = None, *, transient: bool = False, child: bool = False
) -> Iterator[Environment]:
    """Starts the services, and stops them when the block ends. A signal sets the environment's `stopping`.

    A transient server serves the commands that work on the data folder: it listens on a private socket, loads
    models only when they are needed, and stops when the last command has. A child is one service of a whole.
    """
    keep_freed_blocks()
    home, ready = Home(settings.home()), threading.Event()
    drain_seconds = settings.number("OUTCROP_DRAIN_SECONDS", 25)
    certificate = None if transient or child else tls.own_certificate()
    addresses = {name: settings.address(name) for name in settings.DOORS}
    environment = Environment(home.path, addresses, settings.threads(), transient)
    with contextlib.ExitStack() as stack:
        if only in (None, "gateway"):
            stack.enter_context(home.owned(wait=not transient))
            sockets = socket_folder(stack, home.path)
            environment.socket = f"unix:{sockets / 'gateway'}"
            environment.owner_key = kept_key(home.path / "owner.key")
            if not only:
                addresses.update({n: f"unix:{sockets / n}" for n in addresses if transient or n != "gateway"})
        if listen:
            addresses[only or "gateway"] = listen
            if only == "gateway":
                addresses["dispatch"] = f"{listen.rpartition(':')[0]}:{addresses['dispatch'].rpartition(':')[2]}"
        guard = _service_guard(environment, apart=bool(only) and not child)
        if only not in (None, "gateway"):  # before a model is loaded
            require_safe(addresses[only], guard, has_tls=bool(certificate))
        if only in ("gateway", "ingest") and not os.environ.get("OUTCROP_REDIS_URL"):
            raise FailedPrecondition(f"To run apart, the {only} service needs a queue: set OUTCROP_REDIS_URL.")
        if not transient and not child and (probes := os.environ.get("OUTCROP_METRICS_ADDRESS")):
            from outcrop.serving.probes import serve_probes

            serve_probes(probes, lambda: ready.is_set() and not environment.stopping.is_set())
        stack.callback(tracing.start(only or "all"))
        search = direct = None
        if not only:
            _ = environment.blobs  # a store of a newer format is refused before anything starts
            # Qdrant Edge holds the GIL while it works, so search gets a process of its own.
            search = ChildService("search", environment)
            stack.callback(search.stop)
            direct = DirectChannel(environment.channel("extraction"))
            environment.channels["extraction"] = cast(Any, direct)
        stack.enter_context(environment.cleanup)
        stack.callback(environment.close_channels)

        names = [only] if only else [name for name in settings.SERVICES if name != "search"]
        services = [importlib.import_module(f"outcrop.{name}.service").create(environment) for name in names[::-1]]
        guards = {door: own for service in services for door, own in service.guards.items()}
        servers: dict[str, Server] = {}
        page: list[Callable[[float], None]] = []
        stack.callback(_drain, environment, services, servers, page, drain_seconds, whole=not only)
        for door, servicers in (item for service in services for item in service.doors.items()):
            second = environment.socket if door == "gateway" else ""
            servers[door] = Server(addresses[door], servicers, guards.get(door, guard), certificate, socket=second)
            addresses[door] = servers[door].address
            if direct and door == "extraction":
                direct.attach(servicers)
        if environment.socket and not transient and os.environ.get("OUTCROP_HTTP_ADDRESS") != "off":
            web = _start_page(environment, listen or settings.address("gateway"), guards["gateway"], certificate)
            environment.page = web.url
            page.append(web.stop)
        if not transient:
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda service: service.warm_up(), services))
        if search:
            search.await_start()
        for service in services:
            service.start()
        for server in servers.values():
            server.set_ready()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: environment.stopping.set())
        ready.set()
        if environment.socket:
            socket = lasting_socket(home.path) or environment.socket
            stack.enter_context(home.announced(addresses["gateway"], socket, transient=transient))
        yield environment


def _service_guard(environment: Environment, *, apart: bool) -> Guard:
    """Also gives the environment the key with which it calls the other services."""
    if not apart:
        return Guard()  # their sockets are in a private folder
    chosen = settings.secrets("OUTCROP_SERVICE_KEY")
    keys = chosen or [kept_key(environment.home / "service.key")]
    environment.service_key = keys[0]
    return ServiceGuard(keys, chosen=bool(chosen))


def _start_page(environment: Environment, gateway: str, guard: Guard, certificate: tls.Certificate | None) -> "Web":
    from outcrop.web.server import Web

    if chosen := os.environ.get("OUTCROP_HTTP_ADDRESS"):
        require_safe(chosen, guard, has_tls=bool(certificate))
        return Web(chosen, environment.socket, certificate)
    host, _, port = ("127.0.0.1:0" if gateway.startswith("unix:") else gateway).rpartition(":")
    with contextlib.suppress(
        FailedPrecondition
    ):  # a port that nobody asked for must not keep the gateway from starting
        return Web(f"{host}:{int(port) and int(port) + _PAGE_PORTS_UP}", environment.socket, certificate)
    return Web(f"{host}:0", environment.socket, certificate)


def _drain(
    environment: Environment,
    services: list[Service],
    servers: dict[str, Server],
    page: list[Callable[[float], None]],
    seconds: float,
    *,
    whole: bool,
) -> None:
    """Calls that are running may finish. So may documents, where another worker would have to begin them again."""
    environment.stopping.set()
    deadline = time.monotonic() + seconds
    # In one process, the gateway's calls still need the other services.
    first = [server for door, server in servers.items() if not whole or door == "gateway"]
    stopped = [server.stop(seconds) for server in first]
    for stop in page:
        stop(seconds)
    for service in services:
        service.drain(0 if whole else max(0, deadline - time.monotonic()))
    for event in stopped:
        event.wait()
    for server in servers.values():
        server.stop(0).wait()
