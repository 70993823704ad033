"""How long a server and a command take to start."""

import statistics
import subprocess
import sys
import time

from benchmarks.served import served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import interleaved, table
from outcrop.client import Client

FIGURES = 40


def measure(inputs: Inputs) -> str:
    home, photos, words = inputs.folder(), inputs.photos(FIGURES), (f"a map of basin {n}" for n in range(100))
    with served(home) as server:
        server.run("add", *photos)
        runs = {
            "Python that only imports gRPC": lambda: subprocess.run([sys.executable, "-c", "import grpc"], check=True),
            "`outcrop search WORDS`": lambda: server.run("search", next(words)),
            "`outcrop search --image FILE`": lambda: server.run("search", "--image", photos[0]),
        }
        seconds = interleaved(runs, 7)
    starts = []
    for _ in range(3):
        started = time.perf_counter()
        with served(home) as server, Client(server.address) as client:
            client.search("geological map")
            starts.append(time.perf_counter() - started)
    seconds["`outcrop serve`, until it has answered a first search"] = statistics.median(starts)
    return table(("A whole process", "Seconds"), [(title, f"{own:.2f}") for title, own in seconds.items()])
