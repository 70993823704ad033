"""One worker process, as the pool sees it: started, watched while it works, and ended."""

import logging
import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

from outcrop.errors import Cause, FailedPrecondition, UnreadableFile
from outcrop.sandbox import wire
from outcrop.sandbox.wire import Reply
from outcrop.sandbox.worker import out_of_memory

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_STOP_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
    "VIPS_CONCURRENCY",
    "TIFFFILE_NUM_THREADS",
    "IMAGECODECS_NUM_THREADS",
)
_SECRET = re.compile(
    r"^(AWS_|OTEL_|OUTCROP_REDIS_|OUTCROP_\w+_URL)|KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE
)


def _variables() -> dict[str, str]:
    """A worker reads strangers' files, so it gets no secret."""
    harmless = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
    return harmless | dict.fromkeys(_THREAD_COUNTS, "1") | {"PYTHONPATH": os.pathsep.join(sys.path)}


class Killed(Exception):
    """Something outside ended the worker, which need not be the file's fault."""


class Process:
    """A fresh interpreter. A fork would copy the locks of the parent's gRPC threads."""

    def __init__(self, memory_bytes: int, step_seconds: float, nice: int) -> None:
        self._memory_bytes, self._step_seconds = memory_bytes, step_seconds
        self._ready = False
        self._channel, theirs = socket.socketpair()
        with theirs:
            with suppress(OSError):
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 << 20)
            settings = map(str, (theirs.fileno(), memory_bytes, nice, step_seconds))
            self._popen = subprocess.Popen(
                [sys.executable, "-P", "-c", "from outcrop.sandbox.worker import main; main()", *settings],
                env=_variables(),
                stdin=subprocess.PIPE,
                # Decoders print warnings that name no file, and standard output may be carrying JSON.
                stdout=subprocess.DEVNULL,
                stderr=None if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Out of reach of the terminal's Ctrl-C.
            )
        self._usage = psutil.Process(self._popen.pid)
        self._poller = select.poll()
        self._poller.register(self._channel, select.POLLIN)

    def submit(self, job: wire.Parts) -> None:
        if not self._ready:
            self.receive()
            self._ready = True
        try:
            wire.send(self._channel, job)
        except ConnectionError:
            raise self._cause_of_death() from None

    def receive(self) -> tuple[Reply, Any]:
        """Wait for the worker's next message, and hold it to its caps meanwhile."""
        used, idle_seconds = 0.0, 0.0
        while not self._poller.poll(_POLL_SECONDS * 1000):
            if self._memory() > self._memory_bytes:
                raise out_of_memory(self._memory_bytes)
            # Its own clock cannot see a deadlock. Polls are counted, not time, as this process may be suspended too.
            before, used = used, self._processor_seconds()
            idle_seconds = idle_seconds + _POLL_SECONDS if used == before and not self._is_runnable() else 0.0
            if self._ready and idle_seconds > self._step_seconds:
                raise UnreadableFile(Cause.OVER_LIMIT, f"reading it stalled for {self._step_seconds:g} seconds")
        try:
            return wire.unpack(wire.receive(self._channel))
        except (EOFError, ConnectionError):
            raise self._cause_of_death() from None

    def is_alive(self) -> bool:
        return self._popen.poll() is None

    def is_reusable(self) -> bool:
        """Whether it is alive, and has not kept so much memory that the next file would be blamed for it."""
        return self.is_alive() and self._memory() < self._memory_bytes / 2

    def kill(self) -> None:
        """Safe from any thread. Whoever is waiting for the worker sees it die."""
        self._popen.kill()

    def close(self) -> None:
        self.kill()
        self._popen.communicate()
        self._channel.close()

    def _memory(self) -> int:
        with suppress(psutil.Error):
            memory = self._usage.memory_info()
            return int(memory.rss - getattr(memory, "shared", 0))  # Mapped files cost nothing to give back.
        return 0

    def _processor_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(self._usage.cpu_times()[:2]))
        return 0.0

    def _is_runnable(self) -> bool:
        """Whether it is only waiting for its turn on a busy machine. macOS calls a sleeping process running too."""
        with suppress(psutil.Error):
            return bool(self._usage.status() == psutil.STATUS_RUNNING) and sys.platform == "linux"
        return False

    def _cause_of_death(self) -> Exception:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(10)
        self.kill()
        status = self._popen.wait()
        if -status in _STOP_SIGNALS:
            return Killed()
        if -status == signal.SIGPROF:
            limit = f"{self._step_seconds:g} seconds of processor time for a page or an image"
            return UnreadableFile(Cause.OVER_LIMIT, f"reading it takes too long: the limit is {limit}")
        how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
        if not self._ready:
            return FailedPrecondition(f"a process to read files cannot start ({how}); debug logging shows its output")
        return UnreadableFile(Cause.DAMAGED, f"it crashed the reader ({how})")
