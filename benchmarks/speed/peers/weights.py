"""`weights.py FOLDER`: writes open_clip's weights in the forms that transformers and fastembed read."""

import json
import os
import re
import sys
from pathlib import Path

import open_clip
import transformers
from open_clip.tokenizer import SimpleTokenizer

NAMES = {
    r"^visual\.transformer\.resblocks": "vision_model.encoder.layers",
    r"^visual\.class_embedding": "vision_model.embeddings.class_embedding",
    r"^visual\.conv1": "vision_model.embeddings.patch_embedding",
    r"^visual\.positional_embedding": "vision_model.embeddings.position_embedding.weight",
    r"^visual\.ln_pre": "vision_model.pre_layrnorm",
    r"^visual\.ln_post": "vision_model.post_layernorm",
    r"\.ln_(\d)": r".layer_norm\1",
    r"\.attn\.": ".self_attn.",
    r"c_fc": "fc1",
    r"c_proj": "fc2",
}


def main(folder: Path) -> None:
    """Only the image tower is copied: no peer is asked for a text."""
    source = open_clip.create_model("ViT-B-32-quickgelu", "openai").state_dict()
    state = {"visual_projection.weight": source.pop("visual.proj").T.contiguous()}
    for name, tensor in source.items():
        if name.startswith("visual."):
            for old, new in NAMES.items():
                name = re.sub(old, new, name)
            if "in_proj_" in name:
                state |= {
                    name.replace("in_proj_", f"{p}_proj."): t for p, t in zip("qkv", tensor.chunk(3), strict=True)
                }
            else:
                state[name] = tensor
    model = transformers.CLIPModel(transformers.CLIPConfig())
    assert not model.load_state_dict(state, strict=False).unexpected_keys
    model.save_pretrained(target := folder / "transformers")

    words = SimpleTokenizer()
    (target / "vocab.json").write_text(json.dumps(words.encoder))
    (target / "merges.txt").write_text("#version: 0.2\n" + "\n".join(map(" ".join, words.bpe_ranks)), encoding="utf-8")
    images = transformers.CLIPImageProcessor()
    tokenizer = transformers.CLIPTokenizer(target / "vocab.json", target / "merges.txt")
    transformers.CLIPProcessor(images, tokenizer).save_pretrained(target)

    images.save_pretrained(target := folder / "fastembed")
    model.config.save_pretrained(target)
    (target / "model.onnx").unlink(missing_ok=True)
    os.link(folder / "stock.onnx", target / "model.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
