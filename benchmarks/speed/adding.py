"""`outcrop add` with defaults, beside the model alone and the paper's setting."""

from functools import partial

import numpy as np

from benchmarks.served import served
from benchmarks.speed import stock
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import interleaved, table, timed
from benchmarks.speed.windows import batched
from outcrop import settings
from outcrop.client import Client
from outcrop.extraction.models import ensure_model
from outcrop.extraction.network import Windows
from outcrop.extraction.runtime import load_network
from outcrop.extraction.windows import tile
from outcrop.images.decode import decode
from outcrop.images.resize import resize
from outcrop.spaces import parse_space

PAPER = "clip@1,2,3@stride=0.01@cross@pooling=median"
ROUNDS, SAMPLED = 3, 96


def windows_of(pixels: np.ndarray, name: str) -> list[np.ndarray]:
    space = parse_space(name)
    tilings = [tile(pixels.shape[1], pixels.shape[0], space, scale, 224) for scale in space.scales]
    return [view for t in tilings for view in Windows(resize(pixels, t.width, t.height), t.windows).views()]


def measure(inputs: Inputs) -> str:
    threads = settings.threads()
    photos = inputs.photos(80 * threads)
    each = np.mean([len(windows_of(decode(photo).pixels, "clip")) for photo in photos])
    model = batched(load_network(ensure_model("clip"), "image", "cpu", "auto", threads))
    windows, plain = inputs.windows(160 * threads), stock.on_onnx_runtime()
    four_to_three = [resize(decode(photo).pixels, 1024, 768) for photo in photos[:ROUNDS]]
    cut = [windows_of(pixels, PAPER) for pixels in four_to_three]
    samples = iter([stock.normalised(np.stack(views[:: len(views) // SAMPLED][:SAMPLED])) for views in cut])
    folders = iter([inputs.copies(photos) for _ in range(ROUNDS)])

    with served(inputs.folder(), OUTCROP_DEVICE="cpu") as server, Client(server.address) as client:
        server.run("add", inputs.copies(photos[: 8 * threads]))
        model(windows[:32])
        runs = {
            "add": lambda: server.run("add", next(folders)),
            "model": partial(model, windows),
            "paper": lambda: plain(next(samples)),
        }
        seconds = interleaved(runs, ROUNDS)
        own_paper = timed(lambda: client.embed(four_to_three[0], space=PAPER, bulk=True))
    add = len(photos) / seconds["add"]
    alone, paper = len(windows) / each / seconds["model"], SAMPLED / len(cut[0]) / seconds["paper"]
    rows = [
        (f"The authors' setting, {len(cut[0]):,} windows, on the stock export", f"{paper:.3f}", f"{add / paper:,.0f}x"),
        ("The same setting in Outcrop", f"{1 / own_paper:.3f}", f"{add * own_paper:,.0f}x"),
        (f"The model alone, at the default {each:.1f} windows a photo", f"{alone:.1f}", f"{add / alone:.0%}"),
        (f"**`outcrop add`** of {len(photos)} photos, as a whole process", f"{add:.1f}", ""),
    ]
    return table(("", "Photos a second", "`outcrop add` is"), rows)
