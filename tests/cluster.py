"""The services as separate processes, with the programs that they need."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import redis
import trustme

from outcrop import settings
from outcrop.client import Client
from tests.programs import free_port, program
from tests.support import eventually

ADMIN_KEY, SERVICE_KEY = "an-admin-key-for-the-tests-only", "a-service-key-for-the-tests-only"


class Redis:
    PASSWORD = "a-redis-password"

    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self.url = f"redis://:{self.PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = {"port": self.port, "bind": "127.0.0.1", "requirepass": self.PASSWORD, "appendonly": "yes"}
        arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
        self.process = subprocess.Popen(
            [program("redis-server"), *arguments], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        eventually(self._answers, 20)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with contextlib.suppress(redis.RedisError):
            return self.client.ping()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Relay:
    """Passes connections on to a port of this machine, unless it is cut."""

    def __init__(self, target):
        self._target, self._open, self._is_cut = target, set(), False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    @contextlib.contextmanager
    def cut(self):
        self._is_cut = True
        for one in list(self._open):
            self._close(one)
        try:
            yield
        finally:
            self._is_cut = False

    def close(self):
        self._close(self._listener)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._target))
                self._open |= {near, far}
                for source, sink in ((near, far), (far, near)):
                    threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):  # the other direction may have closed both already
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                sink.sendall(data)
        self._close(source)
        self._close(sink)

    def _close(self, one):
        self._open.discard(one)
        with contextlib.suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
        one.close()


def certificates(folder, authority=None):
    """The variables for TLS on loopback."""
    authority = authority or trustme.CA()
    issued = authority.issue_cert("127.0.0.1", "localhost")
    parts = {"CA": authority.cert_pem, "CERT": issued.cert_chain_pems[0], "KEY": issued.private_key_pem}
    for name, pem in parts.items():
        pem.write_to_path(folder / f"{name.lower()}.pem")
    return {f"OUTCROP_TLS_{name}": str(folder / f"{name.lower()}.pem") for name in parts}


class Replica:
    """One service's process, with a data folder and a log of its own. It keeps its ports when it is started again."""

    def __init__(self, service, folder):
        self.service, self.home, self.log = service, folder, folder.with_suffix(".log")
        self.address, self.dispatch, self.probes = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self.variables, self.module, self.process = {}, "outcrop", None

    def start(self):
        own = {"OUTCROP_HOME": self.home, "OUTCROP_METRICS_ADDRESS": self.probes, "OUTCROP_HTTP_ADDRESS": "off"}
        if self.service == "gateway":
            own["OUTCROP_DISPATCH_ADDRESS"] = self.dispatch
        variables = os.environ | {name: str(value) for name, value in (self.variables | own).items()}
        command = [sys.executable, "-m", self.module, "serve", "--only", self.service, "--listen", self.address]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=log)
        return self

    def await_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()[-3000:]
            return self.get("/readyz")[0] == 200

        eventually(ready)

    def get(self, path):
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"http://{self.probes}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except OSError as error:
            return getattr(error, "code", None), ""

    def metric(self, start):
        """The sum of the samples whose lines begin so."""
        return sum(float(line.split()[-1]) for line in self.get("/metrics")[1].splitlines() if line.startswith(start))

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Cluster:
    """`replicas` counts each service's processes. They are made, and started by `start`."""

    def __init__(self, folder, replicas, **variables):
        self.replicas = {
            name: [Replica(name, folder / f"{name}-{n}") for n in range(count)] for name, count in replicas.items()
        }
        self.variables = {
            "OUTCROP_STORE": folder / "store",
            "OUTCROP_ADMIN_KEY": ADMIN_KEY,
            "OUTCROP_SERVICE_KEY": SERVICE_KEY,
            "OUTCROP_THREADS": 1,
            **{settings.address_variable(name): self.address(name) for name in settings.DOORS},
            **variables,
        }
        for replica in self:
            replica.variables = dict(self.variables)

    def address(self, door):
        if door == "dispatch":
            return (
                ",".join(replica.dispatch for replica in self.replicas.get("gateway", [])) or f"127.0.0.1:{free_port()}"
            )
        return ",".join(replica.address for replica in self.replicas.get(door, [])) or f"127.0.0.1:{free_port()}"

    def start(self, *services):
        chosen = [replica.start() for replica in self if not services or replica.service in services]
        with ThreadPoolExecutor() as threads:
            list(threads.map(Replica.await_ready, chosen))
        return self

    def client(self, collection="", address=None):
        ca = self.variables.get("OUTCROP_TLS_CA")
        return Client(address or self.address("gateway"), collection=collection, key=ADMIN_KEY, ca=ca)

    def __getitem__(self, service):
        return self.replicas[service]

    def __iter__(self):
        return (replica for replicas in self.replicas.values() for replica in replicas)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for replica in self:
            replica.kill()
