"""Loads a backbone from open_clip or timm, by name or from a folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from outcrop.errors import FailedPrecondition
from outcrop.extraction.export.transformer import Floats
from outcrop.extraction.models import PRESETS

WINDOW = 224


@dataclass(frozen=True)
class Backbone:
    library: str
    architecture: str
    network: Any
    mean: Floats
    std: Floats
    window: int

    def digest(self) -> str:
        """Equal weights give an equal digest, whatever file they came from."""
        digest = hashlib.sha256(
            self.mean.tobytes() + self.std.tobytes() + str("quickgelu" in self.architecture).encode()
        )
        for name, tensor in sorted(self.network.named_parameters()):
            # Positions may have been resampled to the window, which rounds differently on different CPUs.
            if name != "pos_embed":
                digest.update(tensor.detach().contiguous().numpy().data)
        return digest.hexdigest()[:16]


def load_backbone(name: str, weights: Path | None) -> Backbone:
    library, _, identifier = PRESETS.get(name, name).partition(":")
    if weights is None:
        try:
            return _open_clip(*identifier.split("/")) if library == "open_clip" else _timm(identifier, pretrained=True)
        except Exception as error:
            raise FailedPrecondition(
                f"The model {name} could not be downloaded: {_first_line(error)}\nOn a machine that can, download "
                f"{_repository(library, identifier)} from huggingface.co, copy that folder here, and run:\n"
                f"  outcrop models add {name} --from FOLDER"
            ) from error
    try:
        if (weights / "open_clip_config.json").is_file():
            return _open_clip(f"local-dir:{weights}", None)
        if (weights / "config.json").is_file() and library != "open_clip":
            return _timm(f"local-dir:{weights}", pretrained=True)
        files = [weights] if weights.is_file() else sorted(weights.glob("*.safetensors"), reverse=True)
        if files and library == "open_clip":
            return _open_clip(identifier.split("/")[0], str(files[0]))
        if files and library == "timm":
            return _timm(identifier, pretrained=True, pretrained_cfg_overlay={"file": str(files[0])})
    except Exception as error:
        raise FailedPrecondition(f"The model in {weights} could not be loaded: {_first_line(error)}") from error
    raise FailedPrecondition(
        f"{weights} holds no model. It needs the weights, and open_clip_config.json or timm's config.json."
    )


def _open_clip(architecture: str, weights: str | None) -> Backbone:
    import open_clip

    # open_clip would also read `weights` as a path, which a caller must not be able to name.
    config = open_clip.get_pretrained_cfg(architecture, weights) if weights and "/" not in weights else None
    if config == {}:
        raise ValueError(f"open_clip has no weights {weights!r} for {architecture!r}")
    quick = bool(config and config.get("quick_gelu"))
    network = open_clip.create_model(architecture, weights, require_pretrained=True, force_quick_gelu=quick).eval()
    prepare = network.visual.preprocess_cfg
    quick = any(type(module).__name__ == "QuickGELU" for module in network.modules())
    mean, std = np.array([prepare["mean"], prepare["std"]], np.float32)
    name = f"{type(network.visual).__name__}{'-quickgelu' * quick}"
    return Backbone("open_clip", name, network, mean, std, int(np.max(prepare["size"])))


def _timm(identifier: str, **options: Any) -> Backbone:
    import timm

    with torch.device("meta"):
        fixed = timm.create_model(identifier).pretrained_cfg.get("fixed_input_size")
    network = timm.create_model(identifier, num_classes=0, **options, **({"img_size": WINDOW} if fixed else {})).eval()
    config = network.pretrained_cfg
    mean, std = np.array([config["mean"], config["std"]], np.float32)
    return Backbone("timm", config["architecture"], network, mean, std, WINDOW)


def _repository(library: str, identifier: str) -> str:
    if library == "timm":
        return f"timm/{identifier}"
    import open_clip

    return open_clip.get_pretrained_cfg(*identifier.split("/")).get("hf_hub", "").strip("/") or "its repository"


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]
