"""Run with FILE EPOCHS SEED: trains the small network on the file's images, and replaces them by its weights."""

import math
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from outcrop import settings
from outcrop.descriptors.version import Arrays, pack, unpack
from outcrop.descriptors.words.small_network import LAYERS

_BATCH, _HIDDEN, _RATE = 32, 1000, 1e-3


def convolutions() -> nn.Sequential:
    """Batch normalisation makes few epochs enough, and is folded into the weights afterwards."""
    layers, inputs = [], 3
    for channels, kernel, stride in LAYERS:
        convolution = nn.Conv2d(inputs, channels, kernel, stride)
        layers.append(nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.MaxPool2d(2), nn.ReLU()))
        inputs = channels
    return nn.Sequential(*layers)


def weights(trunk: nn.Sequential) -> Arrays:
    arrays = {}
    for number, (convolution, normalisation, *_) in enumerate(trunk.eval()):
        fused = nn.utils.fuse_conv_bn_eval(convolution, normalisation)
        arrays[f"weight{number}"] = fused.weight.detach().permute(2, 3, 1, 0).contiguous().numpy()
        arrays[f"bias{number}"] = fused.bias.detach().numpy()
    return arrays


def augmented(images: torch.Tensor) -> torch.Tensor:
    """Each image shifted, turned, scaled and so cropped, mirrored half the time, and slightly warped."""
    turn, zoom, mirror, *shift = torch.rand(5, len(images)) * 2 - 1
    cos, sin = torch.cos(0.15 * turn) * (0.9 + 0.15 * zoom), torch.sin(0.15 * turn) * (0.9 + 0.15 * zoom)
    affine = torch.stack([cos * mirror.sign(), -sin, 0.1 * shift[0], sin * mirror.sign(), cos, 0.1 * shift[1]], 1)
    coarse = functional.affine_grid(affine.view(-1, 2, 3), [len(images), 3, 5, 5], align_corners=True)
    coarse = (coarse + 0.02 * torch.randn_like(coarse)).permute(0, 3, 1, 2)
    grid = functional.interpolate(coarse, images.shape[2:], mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
    return functional.grid_sample(images, grid, padding_mode="reflection", align_corners=True)


def train(images: torch.Tensor, classes: torch.Tensor, epochs: int) -> Arrays:
    trunk = convolutions().to(memory_format=torch.channels_last)
    network = nn.Sequential(
        trunk,
        nn.Flatten(),
        *(nn.Dropout(0.3), nn.Linear(9 * 9 * LAYERS[-1][0], _HIDDEN), nn.ReLU()),
        *(nn.Dropout(0.3), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU()),
        nn.Linear(_HIDDEN, int(classes.max()) + 1),
    )
    batches = math.ceil(len(images) / _BATCH)
    steps = epochs * batches
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / batches, 1 - step / steps))
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).tensor_split(batches):
            inputs = augmented(images[batch].permute(0, 3, 1, 2).float() / 127.5 - 1)
            optimiser.zero_grad()
            scores = network(inputs.contiguous(memory_format=torch.channels_last))
            functional.cross_entropy(scores, classes[batch], label_smoothing=0.1).backward()
            optimiser.step()
            schedule.step()
            # This also ends the process, by a broken pipe, when its parent is gone.
            print(schedule.last_epoch / steps, flush=True)
    return weights(trunk)


def main(file: str, epochs: str, seed: str) -> None:
    torch.manual_seed(int(seed))
    torch.set_num_threads(settings.threads())
    arrays = unpack(Path(file).read_bytes())
    images, classes = torch.from_numpy(arrays["images"]), torch.from_numpy(arrays["classes"])
    Path(file).write_bytes(pack(train(images, classes, int(epochs))))


if __name__ == "__main__":
    main(*sys.argv[1:])
