"""A service in a process of its own, which lives as long as its parent."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time

from grpc_health.v1 import health_pb2, health_pb2_grpc

from outcrop import scope, settings
from outcrop.client.channel import connect
from outcrop.errors import FailedPrecondition, Unavailable
from outcrop.serving.environment import Environment

log = logging.getLogger(__name__)


class ChildService:
    def __init__(self, name: str, environment: Environment) -> None:
        self._name = name
        self._environment = environment
        self._lock = threading.Lock()
        self._process = self._start()

    def await_start(self) -> None:
        """Returns once it listens. From then on, it is started again whenever it dies."""
        while self._process.poll() is None:
            # A new channel each time: one that has failed waits before it tries again.
            channel = connect(self._environment.addresses[self._name])
            with contextlib.closing(channel), contextlib.suppress(Unavailable), scope.narrowed(patience=0):
                health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
                threading.Thread(target=self._keep_alive, daemon=True).start()
                return
            time.sleep(0.02)
        raise FailedPrecondition(f"The {self._name} service did not start; its message is above.")

    def stop(self) -> None:
        self._environment.stopping.set()
        with self._lock:
            self._process.terminate()
            self._process.wait()

    def _keep_alive(self) -> None:
        while True:
            status = self._process.wait()
            if self._environment.stopping.wait(1):
                return
            log.warning("The %s service ended with status %s. Starting it again.", self._name, status)
            with self._lock:
                if not self._environment.stopping.is_set():
                    self._process = self._start()

    def _start(self) -> subprocess.Popen:
        addresses = {settings.address_variable(name): value for name, value in self._environment.addresses.items()}
        command = [sys.executable, "-P", "-m", "outcrop", "serve", "--only", self._name, "--child"]
        return subprocess.Popen(command, env=os.environ | addresses, stdin=subprocess.PIPE, process_group=0)


def end_with_parent() -> None:
    """In the child: the parent holds its input open, and however the parent ends, that closes."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
