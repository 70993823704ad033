"""Any backbone as PyTorch runs it: the reference for every graph, and itself the graph where there is no better."""

import copy
import io
import warnings

import numpy as np
import torch
from numpy.typing import NDArray

from outcrop.extraction.export.sources import Backbone
from outcrop.extraction.export.transformer import Floats


class Encoder(torch.nn.Module):
    """uint8 windows (windows x height x width x 3) to float32 vectors."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.network = backbone.network.visual if backbone.library == "open_clip" else backbone.network
        self.with_mean_token = backbone.library == "timm" and getattr(self.network, "global_pool", None) == "token"
        self.register_buffer("mean", torch.from_numpy(backbone.mean * 255).view(1, 3, 1, 1))
        self.register_buffer("std", torch.from_numpy(backbone.std * 255).view(1, 3, 1, 1))
        self.eval()

    def normalised(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.std

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        x = self.normalised(pixels)
        if not self.with_mean_token:
            return self.network(x).float()
        tokens = self.network.forward_features(x)
        return torch.cat([tokens[:, 0], tokens[:, self.network.num_prefix_tokens :].mean(1)], 1).float()

    def vectors(self, windows: NDArray[np.uint8]) -> Floats:
        with torch.no_grad():
            return self(torch.from_numpy(windows)).numpy()


class _WithMaps(torch.nn.Module):
    """A timm network's vectors, and the last convolutional map behind each (windows x rows x columns x channels)."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.eval()

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        network = self.encoder.network
        maps = network.forward_features(self.encoder.normalised(pixels))
        vectors = network.forward_head(maps).float()
        return vectors, (maps if getattr(network, "output_fmt", "") == "NHWC" else maps.permute(0, 2, 3, 1)).float()


def trace(encoder: Encoder, window: int, precision: str, *, any_size: bool) -> bytes:
    """The encoder as an ONNX graph in fp32 or fp16. Its outputs are `vectors` and, if it is convolutional, `maps`."""
    file = io.BytesIO()
    example = torch.zeros((2, window, window, 3), dtype=torch.uint8)
    module: torch.nn.Module = encoder
    outputs = {"vectors": {0: "windows"}}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        if any_size and encoder.network.forward_features(encoder.normalised(example[:1])).ndim == 4:
            module = _WithMaps(encoder)
            outputs["maps"] = {0: "windows", 1: "rows", 2: "columns"}
        torch.onnx.export(
            copy.deepcopy(module).half() if precision == "fp16" else module,
            (example,),
            file,
            dynamo=False,
            input_names=["pixels"],
            output_names=list(outputs),
            dynamic_axes={"pixels": {0: "windows", **({1: "height", 2: "width"} if any_size else {})}, **outputs},
        )
    return file.getvalue()
