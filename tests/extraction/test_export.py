"""Getting models: by name, from a folder, or not at all."""

import json

import numpy as np
import pytest
from skimage import data

from outcrop.client import Client
from outcrop.errors import FailedPrecondition, InvalidArgument, NotFound
from outcrop.extraction.engine import Engine
from outcrop.images.resize import resize
from outcrop.spaces import parse_space
from tests.support import as_file, cosine, outcrop, picture

pytestmark = pytest.mark.slow

TINY_CLIP = {
    "embed_dim": 32,
    "vision_cfg": {"image_size": 224, "layers": 2, "width": 64, "patch_size": 56},
    "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 64, "heads": 1, "layers": 2},
}


def tiny_clip(folder, seed):
    import open_clip
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(seed)
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY_CLIP}))
    save_file(open_clip.CLIP(**TINY_CLIP).state_dict(), folder / "open_clip_model.safetensors")
    return folder


def test_a_model_that_cannot_be_downloaded_says_how_to_supply_it(tmp_path):
    (tmp_path / "a.png").write_bytes(as_file(picture(0)))
    offline = {"OUTCROP_CACHE": tmp_path / "cache", "HF_HOME": tmp_path / "hub", "HF_HUB_OFFLINE": 1}
    done = outcrop("add", tmp_path / "a.png", OUTCROP_HOME=tmp_path / "home", **offline, status=1)
    assert "could not be downloaded" in done.stderr
    assert "timm/vit_base_patch32_clip_224.openai" in done.stderr
    assert "outcrop models add clip --from FOLDER" in done.stderr


def test_other_weights_under_an_index_are_refused_until_it_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTCROP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("OUTCROP_HOME", str(tmp_path / "home"))
    outcrop("models", "add", "clip", "--from", tiny_clip(tmp_path / "first", 1))
    with Client() as client:
        client.add(as_file(picture(0)), id="a", labels=["kept"])
    outcrop("models", "add", "clip", "--from", tiny_clip(tmp_path / "second", 2))
    with Client() as client:
        for call in (lambda: client.search("map"), lambda: client.add(as_file(picture(1)), id="b")):
            with pytest.raises(FailedPrecondition, match="outcrop reindex"):
                call()
        outcrop("reindex")
        assert [hit.figure.labels for hit in client.search("map")] == [["kept"]]


@pytest.mark.parametrize(
    ("model", "source", "options"),
    [
        ("dinov2", "vit_small_patch14_dinov2.lvd142m", {"img_size": 224}),
        ("densenet121", "densenet121.tv_in1k", {}),
        # It stands in for ResNeXt-101, which takes the same path and is four times the size.
        ("timm:resnext50_32x4d.a1h_in1k", "resnext50_32x4d.a1h_in1k", {}),
    ],
)
def test_timm_backbones_agree_with_timm(model, source, options):
    import timm
    import torch

    network = timm.create_model(source, pretrained=True, num_classes=0, **options).eval().requires_grad_(False)
    config, engine = network.pretrained_cfg, Engine(1, "cpu")
    pixels = resize(data.chelsea(), 224, 224) if options else data.chelsea()
    x = torch.from_numpy(((pixels / 255 - config["mean"]) / config["std"]).astype(np.float32)).permute(2, 0, 1)[None]
    if options:
        tokens = network.forward_features(x)[0]
        assert (
            cosine(engine.embed_image(pixels, parse_space(f"{model}@1"))[0].vector, [tokens[0], tokens[1:].mean(0)])
            > 0.99
        )
        with pytest.raises(InvalidArgument, match="convolutional"):
            engine.embed_image(pixels, parse_space(f"{model}@whole"))
    else:
        assert cosine(engine.embed_image(pixels, parse_space(f"{model}@whole"))[0].vector, network(x)) > 0.999
    with pytest.raises(InvalidArgument, match="no text encoder"):
        engine.embed_text("map", model)
    engine.close()


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(NotFound, match="dinov2"):
        Engine(1).manifest("dino")
