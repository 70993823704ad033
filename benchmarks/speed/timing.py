"""Interleaved timing, and tables."""

import contextlib
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from outcrop import settings


def timed(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def interleaved(runs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The median seconds of each. They take turns, so that a machine whose pace drifts treats all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(0.1)  # lets the last one's threads stop spinning
            seconds[name].append(timed(run))
    return {name: statistics.median(values) for name, values in seconds.items()}


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    headings = list(headings)
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, KeyError):
        facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
        features = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16", "amx_int8") if flag in facts["flags"]]
        name = f"{facts['model name']} (family {facts['cpu family']}; {', '.join(features)})"
    return f"{settings.threads()} cores of {name}"
