"""The peak memory of each serving process during one `outcrop add`, with defaults.

python benchmarks/import_memory.py PATH... [--home FOLDER]
"""

import argparse
import contextlib
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
from served import served

from outcrop.client import Client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--home", type=Path, help="keep the archive there")
    options = parser.parse_args()
    peaks: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as scratch, served(options.home or Path(scratch)) as server:
        importing, main_process = (
            ThreadPoolExecutor().submit(server.run, "add", *options.paths),
            psutil.Process(server.pid),
        )
        while wait([importing], 0.2).not_done:
            sizes = [("services", main_process.memory_info().rss)]
            for child in main_process.children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    sizes.append(("search" if "search" in child.cmdline() else "a parser", child.memory_info().rss))
            for name, size in [*sizes, ("all together", sum(size for _, size in sizes))]:
                peaks[name] = max(peaks.get(name, 0), size)
        with Client(server.address) as client:
            print(f"{client.status().figures:,} figures in {importing.result():.0f} s")
    for name, size in peaks.items():
        print(f"{name:14}{size / 1e6:6.0f} MB")


if __name__ == "__main__":
    main()
