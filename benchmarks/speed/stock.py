"""CLIP ViT-B/32 as others run it: open_clip's model, and its plain ONNX export on ONNX Runtime and on OpenVINO."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from outcrop import settings
from outcrop.extraction.onnx_runtime import onnxruntime  # with its telemetry off

Model = Callable[[np.ndarray], np.ndarray]
MEAN, STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
BATCH = 8


def folder() -> Path:
    """What the peers need is made once, and kept here."""
    (path := settings.cache() / "bench").mkdir(parents=True, exist_ok=True)
    return path


@functools.cache
def open_clip_model() -> tuple[Any, Any]:
    """The model and its preprocessing."""
    import open_clip

    model, _, prepare = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", "openai")
    return model.eval().requires_grad_(False), prepare


def export() -> Path:
    if not (path := folder() / "stock.onnx").is_file():
        import torch

        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                open_clip_model()[0].visual,
                (torch.zeros(2, 3, 224, 224),),
                draft := path.with_suffix(".draft"),
                dynamo=False,
                input_names=["pixel_values"],
                output_names=["image_embeds"],
                dynamic_axes={"pixel_values": {0: "batch"}},
            )
        draft.rename(path)
    return path


def normalised(windows: np.ndarray) -> np.ndarray:
    inputs = (windows * np.float32(1 / 255) - np.float32(MEAN)) / np.float32(STD)
    return np.ascontiguousarray(inputs.transpose(0, 3, 1, 2))


def on_onnx_runtime() -> Model:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings.threads()
    session = onnxruntime.InferenceSession(export(), options, providers=["CPUExecutionProvider"])
    return lambda inputs: np.concatenate(
        [session.run(None, {"pixel_values": inputs[at : at + BATCH]})[0] for at in range(0, len(inputs), BATCH)]
    )


def on_openvino() -> Model | None:
    """At its best: bf16, a fixed batch and a stream for each core. None on a machine that cannot."""
    try:
        from outcrop.extraction.openvino_runtime import Compiled, has_bf16
    except ImportError:
        return None
    if not has_bf16():
        return None
    from concurrent.futures import ThreadPoolExecutor

    compiled, pool = (
        Compiled(export(), (BATCH, 3, 224, 224), settings.threads()),
        ThreadPoolExecutor(settings.threads()),
    )
    run = functools.partial(compiled, output="image_embeds")
    return lambda inputs: np.concatenate(list(pool.map(run, np.split(inputs, range(BATCH, len(inputs), BATCH)))))
