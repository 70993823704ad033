"""What a figure costs: bytes in the store, catalogue and index, and each service's CPU time and memory.

python -m benchmarks.unit_costs PATH...

Each service runs as its own process, on two threads, with a folder as the store and the embedded index.
"""

import argparse
import collections
import contextlib
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from benchmarks.served import OUTCROP
from outcrop import settings
from outcrop.client import Client
from tests.programs import free_port, program

_PARTS = {"source": "uploaded files", "pictures": "pictures"}


@contextlib.contextmanager
def apart(folder: Path, variables: dict[str, str]) -> Iterator[dict[str, psutil.Process]]:
    port = free_port()
    variables = variables | {"OUTCROP_REDIS_URL": f"redis://127.0.0.1:{port}"}
    commands = {"redis": [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder)]}
    commands |= {name: [*OUTCROP, "serve", "--only", name] for name in settings.SERVICES}
    with contextlib.ExitStack() as stack:
        running = {}
        for name, command in commands.items():
            own = variables | {"OUTCROP_HOME": str(folder / name)}
            running[name] = stack.enter_context(subprocess.Popen(command, env=own, stdout=subprocess.PIPE))
            stack.callback(running[name].terminate)
        for name, process in running.items():
            if not process.stdout or not process.stdout.readline():
                raise SystemExit(f"{name} did not start")
        yield {name: psutil.Process(process.pid) for name, process in running.items()}


def usage(process: psutil.Process) -> tuple[float, int]:
    """CPU seconds and bytes of memory, with its parsers'. Pages that they share are counted once."""
    seconds, size = 0.0, 0
    for member in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
            size += member.memory_full_info().pss
    return seconds, size


def stored(folder: Path) -> collections.Counter[str]:
    sizes: collections.Counter[str] = collections.Counter()
    for path in filter(Path.is_file, (folder / "store").rglob("*")):
        in_upload = path.match("documents/*/*/*/*")
        part = _PARTS.get(path.name.partition("-")[0], "vectors") if in_upload else "records and log"
        sizes[f"store: {part}"] += path.stat().st_size
        sizes["objects"] += 1
    sizes["catalogue"] = (folder / "gateway/derived/catalogue.sqlite").stat().st_size
    sizes["index, with its log"] = sum(path.stat().st_blocks * 512 for path in folder.glob("search/derived/index/**/*"))
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    options, key = parser.parse_args(), secrets.token_hex()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        variables = {name: value for name, value in os.environ.items() if not name.startswith("OUTCROP_")}
        variables |= {settings.address_variable(door): f"127.0.0.1:{free_port()}" for door in settings.DOORS}
        address = variables["OUTCROP_GATEWAY_ADDRESS"]
        variables |= {
            "OUTCROP_CACHE": str(settings.cache()),
            "OUTCROP_STORE": str(folder / "store"),
            "OUTCROP_HTTP_ADDRESS": "off",
            "OUTCROP_THREADS": "2",
            "OUTCROP_LOG": "warning",
            "OUTCROP_ADMIN_KEY": key,
            "OUTCROP_SERVICE_KEY": secrets.token_hex(),
        }
        with apart(folder, variables) as services, Client(address, key=key) as client:
            idle = {name: usage(process) for name, process in services.items()}
            peaks = {name: size for name, (_, size) in idle.items()}
            command, own = (
                [*OUTCROP, "add", *options.paths],
                variables | {"OUTCROP_SERVER": address, "OUTCROP_KEY": key},
            )
            importing = ThreadPoolExecutor().submit(subprocess.run, command, env=own, check=True, capture_output=True)
            while wait([importing], 0.5).not_done:
                peaks = {name: max(peaks[name], usage(process)[1]) for name, process in services.items()}
            importing.result()
            spent = {name: usage(process)[0] - idle[name][0] for name, process in services.items()}
            status = client.status()
        sizes = stored(folder)

    print(f"{status.documents:,} documents, {status.figures:,} figures, {sizes.pop('objects'):,} objects in the store")
    for name, size in sorted(sizes.items()):
        print(f"{name:24}{size / status.figures / 1e3:9.1f} kB a figure")
    print(f"{'':16}{'CPU ms a figure':>16}{'idle MB':>9}{'peak MB':>9}")
    for name, seconds in spent.items():
        print(f"{name:16}{seconds / status.figures * 1e3:16.1f}{idle[name][1] / 1e6:9.0f}{peaks[name] / 1e6:9.0f}")


if __name__ == "__main__":
    main()
