"""One process owns a data folder, and every other connects to it.

Three files arrange that. The owner holds `owner.lock`, and writes its socket to `server.json`. Each client
holds a shared lock on `clients.lock`. If a client finds no owner, it starts a transient one, which stops once it can
take `clients.lock` for itself: so it outlives the client that started it for just as long as others use it.
"""

import contextlib
import fcntl
import itertools
import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from outcrop.errors import FailedPrecondition

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.02
OWNED_STATUS = 75
"""The exit status of a transient server that found the folder owned."""


class Owned(FailedPrecondition):
    """Another process serves the data folder."""


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.mkdir(mode=0o700, exist_ok=True)
            (path / "owner.lock").touch()
        except OSError as error:
            raise FailedPrecondition(f"The data folder {path} cannot be used: {error.strerror}.") from error

    @contextlib.contextmanager
    def owned(self, *, wait: bool) -> Iterator[None]:
        """Takes the folder. With `wait`, a transient owner is waited for; any other owner is an error."""
        with self._open("owner.lock") as lock:
            # Clients test this lock by taking it for an instant, so one refusal proves nothing.
            for attempt in itertools.count(1):
                if _try_lock(lock):
                    break
                time.sleep(_POLL_SECONDS)
                if attempt < 5:
                    continue
                owner = self._announcement()
                if not wait or (owner and not owner["transient"]):
                    raise Owned(f"Outcrop already serves {self.path}" + (f" at {owner['address']}." if owner else "."))
                if attempt == 5:
                    log.warning("Waiting for the commands that are using %s.", self.path)
            (self.path / "server.json").unlink(missing_ok=True)
            yield

    @contextlib.contextmanager
    def announced(self, address: str, socket: str, *, transient: bool) -> Iterator[None]:
        """Tells clients where the owner listens. The file is locked meanwhile, so a stale one is known as such."""
        with self._open("server.draft") as file:
            file.truncate(0)
            owner = {"address": address, "socket": socket, "pid": os.getpid(), "transient": transient}
            json.dump(owner, file)
            file.flush()
            fcntl.flock(file, fcntl.LOCK_EX)
            (self.path / "server.draft").replace(self.path / "server.json")
            try:
                yield
            finally:
                (self.path / "server.json").unlink(missing_ok=True)

    def await_last_client(self, stopping: threading.Event) -> None:
        """In a transient owner: returns once no client is left, and keeps new ones waiting until the process ends."""
        lock = os.open(self.path / "clients.lock", os.O_RDWR | os.O_CREAT, 0o600)
        while not _try_lock(lock) and not stopping.wait(0.2):
            pass

    @contextlib.contextmanager
    def joined(self) -> Iterator[tuple[str, str]]:
        """The socket and key of the folder's owner. It is started if there is none, and stays while the block runs."""
        with self._open("clients.lock") as lock, contextlib.ExitStack() as stack:
            fcntl.flock(lock, fcntl.LOCK_SH)
            server = None
            while not (owner := self._announcement()):
                if server and server.poll() not in (None, OWNED_STATUS):
                    raise FailedPrecondition(self._last_words(server.returncode))
                if (server is None or server.returncode is not None) and not self._is_owned():
                    server = self._start_owner()
                time.sleep(_POLL_SECONDS)
            if owner["transient"]:
                stack.enter_context(_relayed(self.path / "server.log", from_start=server is not None))
            try:
                yield owner["socket"], (self.path / "owner.key").read_text()
            finally:
                # The last client sees the owner out, so that the folder is at rest when its command returns.
                if owner["transient"] and _try_lock(lock) and self._announcement() == owner:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(owner["pid"], signal.SIGTERM)
                    with self._open("server.log") as held:
                        fcntl.flock(held, fcntl.LOCK_EX)
                if server:
                    threading.Thread(target=server.wait, daemon=True).start()

    def _start_owner(self) -> subprocess.Popen:
        command = [sys.executable, "-P", "-m", "outcrop", "serve", "--transient"]
        variables = os.environ | {"OUTCROP_HOME": str(self.path)}
        with self._open("server.log") as output:
            output.truncate(0)
            # The lock passes to the server with the file, and is free again when the server and its children end.
            fcntl.flock(output, fcntl.LOCK_SH)
            return subprocess.Popen(
                command, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
            )

    def _last_words(self, status: int) -> str:
        words = (self.path / "server.log").read_text(encoding="utf-8", errors="replace").strip()
        return words.removeprefix("outcrop: ") or f"The server for {self.path} ended with status {status}."

    def _announcement(self) -> dict | None:
        try:
            with (self.path / "server.json").open("rb") as file:
                return None if _try_lock(file, fcntl.LOCK_SH) else json.load(file)
        except FileNotFoundError:
            return None

    def _is_owned(self) -> bool:
        with self._open("owner.lock") as lock:
            return not _try_lock(lock, fcntl.LOCK_SH)

    def _open(self, name: str) -> IO[str]:
        return open(self.path / name, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600))


def _try_lock(file: IO | int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextlib.contextmanager
def _relayed(path: Path, *, from_start: bool) -> Iterator[None]:
    """Copies what a transient server writes, such as a model's download, to this process's standard error."""
    done = threading.Event()

    def relay() -> None:
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            file.seek(0, os.SEEK_SET if from_start else os.SEEK_END)
            last = False
            while not last:
                last = done.wait(0.2)
                if text := file.read():
                    print(text, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
