"""Files to vectors at one window an image, decoding included."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.served import served
from benchmarks.speed import stock
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.products import product
from benchmarks.speed.timing import interleaved, table
from benchmarks.speed.windows import fidelity
from outcrop import settings
from outcrop.client import Client

PEERS = {
    "open_clip with a DataLoader, fp32": "open_clip:fp32",
    "open_clip with a DataLoader, bf16": "open_clip:pure_bf16",
    "fastembed": "fastembed",
    "infinity-emb": "infinity",
}


def measure(inputs: Inputs) -> str:
    stock.open_clip_model()  # downloads the weights, as the peers may not
    count = 32 * settings.threads()
    large = [inputs.large_photo(photo) for photo in inputs.photos(2)]
    return compare(inputs, PEERS, "cpu", {"Photos": inputs.photos(count), "12-megapixel photos": large * (count // 16)})


def compare(inputs: Inputs, peers: dict[str, str], device: str, sets: dict[str, list[Path]]) -> str:
    """The first peer gives the reference vectors."""
    with ExitStack() as stack:
        paths = {title: stack.enter_context(product(name, device)) for title, name in peers.items()}
        server = stack.enter_context(served(inputs.folder(), OUTCROP_DEVICE=device))
        client = stack.enter_context(Client(server.address))
        paths["**Outcrop**, over gRPC"] = lambda files: np.array(
            [vectors[0] for vectors in client.embed_all(files, space="clip@centre")]
        )
        vectors = [embed(next(iter(sets.values()))[:32]) for embed in paths.values()]
        rows = [[title] for title in paths]
        for files in sets.values():
            seconds = list(interleaved({title: partial(embed, files) for title, embed in paths.items()}, 3).values())
            for row, own in zip(rows, seconds, strict=True):
                row += [f"{len(files) / own:.0f}", f"{own / seconds[-1]:.1f}x"]
    headings = [heading for title in sets for heading in (f"{title} a second", "Outcrop is")]
    rows = [[*row, fidelity(found, vectors[0])] for row, found in zip(rows, vectors, strict=True)]
    return table(("", *headings, "Cosine to the first, mean / least"), rows)
