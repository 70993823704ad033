"""`python -m outcrop.extraction.export NAME WEIGHTS`: writes one model into the cache, whole or not at all."""

import contextlib
import logging
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import torch

from outcrop.errors import FailedPrecondition, OutcropError
from outcrop.extraction.export import towers
from outcrop.extraction.export.graph import cutting_graph, text_graph, vision_graph
from outcrop.extraction.export.multilingual import REPOSITORY, export_multilingual
from outcrop.extraction.export.probes import PROBE_TEXT, probe_windows
from outcrop.extraction.export.sources import Backbone, load_backbone
from outcrop.extraction.export.tokenizer import tokenizer_json
from outcrop.extraction.export.traced import Encoder, trace
from outcrop.extraction.models import Manifest, model_folder
from outcrop.extraction.onnx_runtime import OnnxNetwork
from outcrop.extraction.probing import Probes
from outcrop.settings import PRECISIONS

_SAME = 0.9999
_CACHED_TOKENS = 400  # with fewer, a CPU waits for the weights; with more, it gains nothing
_LEAST_BATCH = 2
_OPENAI_B32 = "a208a6d7caf1e981"  # the digest of the weights in whose space the multilingual encoder writes


def export(name: str, weights: Path | None, folder: Path) -> None:
    _say("loading the weights" if weights else "downloading the weights")
    backbone = load_backbone(name, weights)
    _say("writing the image encoder")
    dimension, any_size, batch = _export_images(backbone, folder)
    (folder / "cut.onnx").write_bytes(cutting_graph(backbone.window).SerializeToString())
    context_length = _export_text(backbone, folder) if backbone.library == "open_clip" else 0
    digest = backbone.digest()
    Manifest(backbone.architecture, digest, dimension, backbone.window, any_size, context_length, batch).write(folder)
    if digest == _OPENAI_B32:
        _export_multilingual(weights and weights / "multilingual", folder)


def _export_multilingual(source: Path | None, folder: Path) -> None:
    """Without it, captions still match in every language, so its absence stops nothing."""
    _say("adding the multilingual text encoder")
    try:
        export_multilingual(source, folder)
        if _agrees(folder, "multilingual"):
            return
    except Exception as error:
        _say(f"that failed: {str(error).partition(chr(10))[0][:200]}")
    for path in folder.glob("multilingual-*"):
        path.unlink()
    _say(
        f"Only English words will be compared with pictures. To mend that, put a copy of {REPOSITORY} "
        "in FOLDER/multilingual, beside CLIP's weights, and run: outcrop models add clip --from FOLDER"
    )


def _export_images(backbone: Backbone, folder: Path) -> tuple[int, bool, int]:
    encoder = Encoder(backbone)
    windows = probe_windows(backbone.window)
    np.savez_compressed(folder / "image-probes.npz", inputs=windows, vectors=(vectors := encoder.vectors(windows)))
    read = towers.clip_vision if backbone.library == "open_clip" else towers.timm_vision
    if _write(folder, "image", lambda p: vision_graph(read(encoder.network, backbone.mean, backbone.std), p)):
        tokens = len(read(encoder.network, backbone.mean, backbone.std).positions) + 1
        return vectors.shape[1], False, max(_LEAST_BATCH, _CACHED_TOKENS // tokens)
    any_size = backbone.library == "timm" and not backbone.network.pretrained_cfg.get("fixed_input_size")
    for precision in ("fp32", "fp16"):
        (folder / f"image-{precision}.onnx").write_bytes(trace(encoder, backbone.window, precision, any_size=any_size))
    if not _agrees(folder, "image"):
        raise FailedPrecondition(
            f"The ONNX graph of {backbone.architecture} does not give the vectors that PyTorch does."
        )
    return vectors.shape[1], any_size, _LEAST_BATCH


def _export_text(backbone: Backbone, folder: Path) -> int:
    from open_clip.tokenizer import SimpleTokenizer

    network, tokenizer = backbone.network, SimpleTokenizer()
    if getattr(network, "vocab_size", None) != tokenizer.vocab_size:
        return 0
    _say("writing the text encoder")
    tokens = tokenizer([PROBE_TEXT], context_length=network.context_length)
    with torch.no_grad():
        vectors = network.encode_text(tokens).numpy()
    np.savez(folder / "text-probes.npz", inputs=tokens[:, : tokens.argmax() + 1].numpy(), vectors=vectors)
    (folder / "tokenizer.json").write_text(tokenizer_json(tokenizer), encoding="utf-8")
    return network.context_length if _write(folder, "text", lambda p: text_graph(towers.clip_text(network), p)) else 0


def _write(folder: Path, tower: str, build: Callable) -> bool:
    """Writes the tower in every precision, if it is a plain transformer."""
    try:
        (folder / f"{tower}-fp32.onnx").write_bytes(build("fp32").SerializeToString())
        if not _agrees(folder, tower):
            return False
    except Exception:  # each other architecture fails here in its own way
        return False
    for precision in set(PRECISIONS) - {"fp32"}:
        (folder / f"{tower}-{precision}.onnx").write_bytes(build(precision).SerializeToString())
    return True


def _agrees(folder: Path, tower: str) -> bool:
    return Probes(folder, tower).least_cosine(OnnxNetwork(folder / f"{tower}-fp32.onnx", "fp32")) >= _SAME


def _say(step: str) -> None:
    print(f"  {step}", file=sys.stderr, flush=True)


def main(name: str, weights: str) -> int:
    logging.disable(logging.WARNING)
    target = model_folder(name)
    draft = target.with_name(f".{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            export(name, Path(weights) if weights else None, draft)
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    except (OutcropError, OSError) as error:
        print(error)
        return 1
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
