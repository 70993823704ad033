"""What a figure costs to add, in an archive and in one ten times its size."""

import random
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.served import Served, served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import interleaved, table
from outcrop.client import Client

SIZES, ADDED, ROUNDS = (400, 4000), 80, 5


def measure(inputs: Inputs) -> str:
    chance, sources = random.Random(0), [Image.open(path).resize((320, 320)) for path in inputs.photos(200)]

    def pictures(count: int) -> Path:
        folder = inputs.folder()
        for number in range(count):
            x, y = chance.randrange(256), chance.randrange(256)
            chance.choice(sources).crop((x, y, x + 64, y + 64)).save(folder / f"{number}.jpg")
        return folder

    def add_next(server: Served, folders: list[Path]) -> None:
        server.run("add", folders.pop())

    with ExitStack() as stack:
        runs = {}
        for size in SIZES:
            server = stack.enter_context(served(inputs.folder()))
            with Client(server.address) as client:
                client.create_collection(spaces=["clip@centre"])
            server.run("add", pictures(size - ADDED * ROUNDS // 2))
            runs[f"{size:,}"] = partial(add_next, server, [pictures(ADDED) for _ in range(ROUNDS)])
        seconds = interleaved(runs, ROUNDS)
    first = next(iter(seconds.values()))
    rows = [(size, f"{1000 * own / ADDED:.1f}", f"{own / first - 1:+.0%}") for size, own in seconds.items()]
    return table(("Figures in the archive", "Milliseconds to add one", "Growth"), rows)
