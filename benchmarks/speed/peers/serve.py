"""One peer product in a process of its own: `serve.py NAME FOLDER THREADS DEVICE`.

Each line of standard input is a JSON list of image files, and is answered by a line with their vectors.
"""

import asyncio
import json
import os
import sys
from collections.abc import Callable

NAME, FOLDER, THREADS, DEVICE = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]
BATCH = 16 if DEVICE == "cpu" else 128
Embed = Callable[[list[str]], list]


def fastembed() -> Embed:
    from fastembed import ImageEmbedding

    model = ImageEmbedding("Qdrant/clip-ViT-B-32-vision", threads=THREADS, specific_model_path=f"{FOLDER}/fastembed")
    return lambda files: list(model.embed(files, batch_size=BATCH))


def infinity() -> Embed:
    """Its engine without its HTTP server, which can only favour it."""
    from infinity_emb import AsyncEmbeddingEngine, EngineArgs
    from PIL import Image

    options = {"batch_size": BATCH, "bettertransformer": False, "model_warmup": False, "device": DEVICE}
    engine = AsyncEmbeddingEngine.from_args(
        EngineArgs(model_name_or_path=f"{FOLDER}/transformers", engine="torch", **options)
    )
    loop = asyncio.new_event_loop()
    loop.run_until_complete(engine.astart())
    return lambda files: loop.run_until_complete(engine.image_embed(images=[Image.open(file) for file in files]))[0]


def open_clip(precision: str) -> Embed:
    import open_clip
    import torch
    from PIL import Image

    model, _, prepare = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", "openai", precision=precision)
    model, batches = model.to(DEVICE).eval(), []

    class Files(torch.utils.data.Dataset):
        def __getitem__(self, file: str) -> torch.Tensor:
            return prepare(Image.open(file))

    loader = torch.utils.data.DataLoader(
        Files(),
        batch_sampler=batches,
        num_workers=THREADS,
        persistent_workers=True,
        pin_memory=DEVICE != "cpu",
        multiprocessing_context="fork",
    )
    kind = model.visual.conv1.weight.dtype

    @torch.inference_mode()
    def embed(files: list[str]) -> list:
        batches[:] = [files[start : start + BATCH] for start in range(0, len(files), BATCH)]
        return list(
            torch.cat([model.encode_image(x.to(DEVICE, non_blocking=True).to(kind)) for x in loader]).float().cpu()
        )

    return embed


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    embed = open_clip(NAME.split(":")[1]) if ":" in NAME else {"fastembed": fastembed, "infinity": infinity}[NAME]()
    for line in sys.stdin:
        print(json.dumps([vector.tolist() for vector in embed(json.loads(line))]), file=replies, flush=True)
    os._exit(0)  # infinity's threads would hold it up


if __name__ == "__main__":
    main()
