"""The exported models in the cache folder: finding them, and exporting those that are missing."""

import fcntl
import hashlib
import importlib.util
import json
import logging
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from outcrop import settings
from outcrop.errors import FailedPrecondition, NotFound
from outcrop.spaces import Space

log = logging.getLogger(__name__)

PRESETS = {
    # OpenAI's weights were trained with QuickGELU: plain ViT-B-32 loads them and gives wrong vectors.
    "clip": "open_clip:ViT-B-32-quickgelu/openai",
    "dinov2": "timm:vit_small_patch14_dinov2.lvd142m",
    "densenet121": "timm:densenet121.tv_in1k",
    "resnext101": "timm:resnext101_32x8d.tv_in1k",
}
_GRAPHS = "v2"  # raise it when the exported files change, so that they are made again
_PREPROCESSING = 1  # raise it when an image's vector changes, so that old and new vectors do not mix


@dataclass(frozen=True)
class Manifest:
    """What an export says of itself."""

    architecture: str
    weights: str
    """A digest of the weights and of the input normalisation."""
    dimension: int
    window: int
    any_size: bool
    """The network is convolutional, and takes a whole image."""
    context_length: int
    """The most tokens that the text encoder reads; 0 without one."""
    batch: int
    """How many windows suit a CPU's cache."""

    def fingerprint(self, space: Space) -> str:
        """Vectors can be compared when their fingerprints are equal. Precision and device are no part of it."""
        recipe = [self.weights, self.window, _PREPROCESSING, space.scales, space.stride, space.layout, space.pooling]
        return hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]

    def write(self, folder: Path) -> None:
        (folder / "manifest.json").write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @staticmethod
    def read(folder: Path) -> "Manifest":
        return Manifest(**json.loads((folder / "manifest.json").read_bytes()))


def model_folder(name: str) -> Path:
    return settings.cache() / "models" / _GRAPHS / name.replace(":", "--", 1).replace("/", "--")


def exported_models() -> dict[str, Manifest]:
    manifests = sorted(model_folder("").glob("[!.]*/manifest.json"))
    return {path.parent.name.replace("--", ":", 1).replace("--", "/"): Manifest.read(path.parent) for path in manifests}


def ensure_model(name: str, *, presets_only: bool = False) -> Path:
    """Returns the model's folder, after downloading and exporting it if this is its first use."""
    if not model_folder(name).is_dir():
        if name not in PRESETS and ":" not in name:
            known = ", ".join(sorted({*PRESETS, *exported_models()}))
            raise NotFound(
                f"There is no space or model {name!r}. The models are {known}; `outcrop models add` adds more."
            )
        if presets_only and name not in PRESETS:
            raise FailedPrecondition(
                f"The server does not have the model {name}, and downloads none that a caller names. "
                f"Run this on the server first: outcrop models add {name}"
            )
        export_model(name, None)
    return model_folder(name)


def export_model(name: str, weights: Path | None) -> None:
    """Exports a model under `name`: from `weights`, a folder or a file, or else from its publisher."""
    if importlib.util.find_spec("open_clip") is None:
        raise FailedPrecondition(
            f"The model {name} has not been exported yet, which takes PyTorch. Install Outcrop with its `export` "
            f"extra, or copy {model_folder(name).name} from another machine's cache into {model_folder('')}."
        )
    target = model_folder(name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = (target.parent / f".{target.name}.lock").open("w")
    except OSError as error:
        raise FailedPrecondition(
            f"The model {name} cannot be exported into the cache: {error.strerror}. "
            f"Run this where the cache can be written: outcrop models add {name}"
        ) from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if weights is None and target.is_dir():
            return
        log.warning("Preparing the model %s. This happens once.", name)
        command = [sys.executable, "-P", "-m", "outcrop.extraction.export", name, str(weights or "")]
        # Progress goes to standard error, and the reason of a failure to standard output.
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, pass_fds=[lock.fileno()])
    if done.returncode:
        raise FailedPrecondition(done.stdout.strip() or f"Exporting {name} ended with status {done.returncode}.")
