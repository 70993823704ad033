"""Files to vectors on a GPU. Without one, its table stays as it is."""

import sys

from benchmarks.speed import stock
from benchmarks.speed.files import compare
from benchmarks.speed.inputs import Inputs
from outcrop.extraction.cuda_runtime import CUDA
from outcrop.extraction.onnx_runtime import available_providers


def measure(inputs: Inputs) -> str | None:
    if CUDA[0] not in available_providers():
        print("GPU: not measured, as ONNX Runtime has no CUDA here.\n", file=sys.stderr)
        return None
    import torch

    stock.open_clip_model()
    large = [inputs.large_photo(photo) for photo in inputs.photos(4)]
    sets = {"Photos": inputs.photos(4096), "12-megapixel photos": large * 64}
    text = compare(inputs, {"open_clip with a DataLoader, fp16": "open_clip:pure_fp16"}, "cuda", sets)
    return f"{text}\n\nOn one {torch.cuda.get_device_name()}."
