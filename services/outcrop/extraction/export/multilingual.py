"""The multilingual text encoder that was distilled into CLIP ViT-B/32's space (Reimers and Gurevych, 2020).

It is a DistilBERT whose tokens are averaged and projected.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from outcrop.extraction.export.graph import Graph
from outcrop.extraction.export.probes import PROBE_TEXT
from outcrop.extraction.export.transformer import Floats, Linear

REPOSITORY = "sentence-transformers/clip-ViT-B-32-multilingual-v1"
_FILES = ("model.safetensors", "2_Dense/model.safetensors", "tokenizer.json")
_LAYERS, _HEADS, _EPSILON = 6, 12, 1e-12

Weights = dict[str, Floats]


def export_multilingual(source: Path | None, folder: Path) -> None:
    """Writes the tower `multilingual`, from a copy of the repository or else from the hub."""
    body, head, tokenizer = (source / name if source else Path(hf_hub_download(REPOSITORY, name)) for name in _FILES)
    weights = {
        name.removeprefix("transformer.layer."): array for name, array in (load_file(body) | load_file(head)).items()
    }
    tokens = np.array([list(Tokenizer.from_file(str(tokenizer)).compile().encode(PROBE_TEXT).ids)], np.int64)
    np.savez(folder / "multilingual-probes.npz", inputs=tokens, vectors=_reference(weights, tokens))
    shutil.copyfile(tokenizer, folder / "multilingual-tokenizer.json")
    (folder / "multilingual-fp32.onnx").write_bytes(_graph(weights).SerializeToString())


def _graph(weights: Weights) -> onnx.ModelProto:
    graph = Graph("fp32")

    def layer(name: str) -> Linear:
        matrix = weights[f"{name}.weight"].T
        return Linear(matrix, weights.get(f"{name}.bias", np.zeros_like(matrix[0])))

    def linear(x: str, name: str) -> str:
        return graph.exact(x)(layer(name))

    def add_and_norm(x: str, y: str, name: str) -> str:
        gain, shift = (graph.floats(weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return graph.op("LayerNormalization", graph.op("Add", x, y), gain, shift, epsilon=_EPSILON)

    table = graph.constant(weights["embeddings.word_embeddings.weight"], np.float16)
    x = graph.op("Cast", graph.op("Gather", table, "tokens"), to=graph.float_type)
    x = add_and_norm(x, graph.positions(weights["embeddings.position_embeddings.weight"]), "embeddings.LayerNorm")
    for n in range(_LAYERS):
        key, value = (linear(x, f"{n}.attention.{part}_lin") for part in "kv")
        attended = graph.attention(graph.exact(x), layer(f"{n}.attention.q_lin"), key, value, _HEADS, None)
        x = add_and_norm(x, linear(attended, f"{n}.attention.out_lin"), f"{n}.sa_layer_norm")
        hidden = graph.gelu(linear(x, f"{n}.ffn.lin1"), quick=False)
        x = add_and_norm(x, linear(hidden, f"{n}.ffn.lin2"), f"{n}.output_layer_norm")
    mean = graph.op("ReduceMean", x, graph.ints(1))
    return graph.model(linear(mean, "linear"), "tokens", onnx.TensorProto.INT64, ["texts", "length"])


@torch.no_grad()
def _reference(arrays: Weights, tokens: np.ndarray) -> Floats:
    """The same network from PyTorch's own layers."""
    weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
    x = (
        weights["embeddings.word_embeddings.weight"][tokens[0]]
        + weights["embeddings.position_embeddings.weight"][: tokens.size]
    )
    width = x.shape[1]
    x = torch.layer_norm(
        x, [width], weights["embeddings.LayerNorm.weight"], weights["embeddings.LayerNorm.bias"], _EPSILON
    )
    layer = torch.nn.TransformerEncoderLayer(
        width, _HEADS, 4 * width, activation="gelu", layer_norm_eps=_EPSILON
    ).eval()
    names = {
        "self_attn.out_proj": "attention.out_lin",
        "linear1": "ffn.lin1",
        "linear2": "ffn.lin2",
        "norm1": "sa_layer_norm",
        "norm2": "output_layer_norm",
    }
    for n in range(_LAYERS):
        state: dict[str, torch.Tensor] = {}
        for part in ("weight", "bias"):
            state |= {f"{ours}.{part}": weights[f"{n}.{theirs}.{part}"] for ours, theirs in names.items()}
            state[f"self_attn.in_proj_{part}"] = torch.cat([weights[f"{n}.attention.{p}_lin.{part}"] for p in "qkv"])
        layer.load_state_dict(state)
        x = layer(x)
    return (x.mean(0, keepdim=True) @ weights["linear.weight"].T).numpy()
