"""The inside of a worker process."""

import fcntl
import os
import resource
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass

from outcrop.allocator import keep_freed_blocks
from outcrop.errors import Cause, FailedPrecondition, OutcropError, UnreadableFile
from outcrop.sandbox import wire
from outcrop.sandbox.wire import Reply

_SECONDS_A_STEP = 10
"""What each step adds to a job's total allowance: several times what OCR takes for a page."""
_MAX_STEPS = 20_000


@dataclass
class _Clock:
    """Caps processor time, which a busy machine and a slow consumer do not use up.

    The kernel ends the process with SIGPROF, so the cap holds inside native code that never returns to Python.
    """

    step_seconds: float
    deadline: float
    steps: int = 0

    def restart(self) -> None:
        self.steps += 1
        if self.steps <= _MAX_STEPS:
            self.deadline += min(_SECONDS_A_STEP, self.step_seconds / 4)
        signal.setitimer(signal.ITIMER_PROF, max(1e-3, min(self.step_seconds, self.deadline - time.process_time())))


_clock: _Clock | None = None


def heartbeat() -> None:
    """Tell the sandbox that a step, such as a page, is done. Outside a worker it does nothing."""
    if _clock:
        _clock.restart()


def out_of_memory(memory_bytes: int) -> UnreadableFile:
    return UnreadableFile(
        Cause.OVER_LIMIT, f"reading it needs more than the limit of {memory_bytes >> 20:,} MB of memory"
    )


def main() -> None:
    """Run jobs until the pool closes the channel."""
    descriptor, memory_bytes, nice = map(int, sys.argv[1:4])
    step_seconds = float(sys.argv[4])
    _confine(memory_bytes, nice)
    keep_freed_blocks()
    channel = socket.socket(fileno=descriptor)
    with suppress(EOFError, ConnectionError):
        wire.send(channel, wire.pack((Reply.READY, None)))
        while True:
            _run(channel, wire.receive(channel), memory_bytes, step_seconds)


def _run(channel: socket.socket, job: list[bytearray], memory_bytes: int, step_seconds: float) -> None:
    global _clock
    try:
        function, args, kwargs, streams = wire.unpack(job)  # Importing its module is not the file's time.
        _clock = _Clock(step_seconds, time.process_time() + 10 * step_seconds)
        heartbeat()
        result = function(*args, **kwargs)
        if streams:
            for item in result:
                wire.send(channel, wire.pack((Reply.ITEM, item)))
                del item
                heartbeat()
        last = wire.pack((Reply.DONE, None if streams else result))
    except Exception as error:
        last = wire.pack((Reply.FAILED, _explain(error, memory_bytes)))
    finally:
        _clock = None
        signal.setitimer(signal.ITIMER_PROF, 0)
    wire.send(channel, last)


def _explain(error: Exception, memory_bytes: int) -> Exception:
    """An error that can cross, and that blames the file only if the machine and the installation are sound."""
    if isinstance(error, OutcropError) or (isinstance(error, OSError) and error.errno):
        return error
    if isinstance(error, MemoryError):
        return out_of_memory(memory_bytes)
    explained: OutcropError = (
        FailedPrecondition(f"a library that reads this file cannot be loaded: {error}")
        if isinstance(error, ImportError)
        else UnreadableFile(Cause.DAMAGED, f"reading it failed: {type(error).__name__}: {str(error)[:200]}")
    )
    explained.add_note("".join(traceback.format_exception(error)))
    return explained


def _confine(memory_bytes: int, nice: int) -> None:
    os.nice(nice)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a parent ignores or blocks, its child inherits.
    for number in (signal.SIGPROF, signal.SIGIO):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGPROF, signal.SIGIO))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold a confidential document.
    # Standard input is a pipe that only the parent holds, and never writes to: it closes when the parent dies.
    # (Linux's parent-death signal would come as soon as the thread that started this process ended.)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform == "linux":
        # SIGIO then ends this process even while native code keeps that thread from running.
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, fcntl.fcntl(0, fcntl.F_GETFL) | os.O_ASYNC)
        # The pool watches the memory in use. This backstop counts what is merely reserved, so it is set higher.
        with suppress(ValueError):  # The limit in force is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (2 * memory_bytes + (1 << 30),) * 2)
        # If the machine runs out of memory, the kernel should end a worker, not the service.
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
            score.write("1000")


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)
