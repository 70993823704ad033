"""What the tests run in workers. Workers import this module, so it imports little."""

import ctypes
import os
import signal
import time

from outcrop.sandbox import heartbeat


def fail(error):
    raise error


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def spin_in_native_code(marker=None):
    """Never returns to Python, and never lets go of the GIL."""
    if marker:
        marker.write_text(str(os.getpid()))
    return sum(range(10**15))


def work_in_steps(steps, seconds):
    for _ in range(steps):
        spin(seconds)
        heartbeat()
    return steps


def hoard(megabytes):
    kept = b"x" * (megabytes << 20)
    time.sleep(30)
    return len(kept)


def crash():
    ctypes.string_at(0)


def die_once(marker):
    if not marker.exists():
        marker.touch()
        die()
    return "second try"


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def yield_then(function, *args):
    yield os.getpid()
    yield function(*args)


def large_items(count, progress):
    for index in range(count):
        progress.write_text(str(index))
        yield bytes([index]) * (16 << 20)


def meet(folder, count):
    """Returns only when `count` workers are here at once."""
    (folder / str(os.getpid())).touch()
    while len(os.listdir(folder)) < count:  # noqa: PTH208
        time.sleep(0.01)
    return os.getpid()
