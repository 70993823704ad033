"""Reads the weights of open_clip's and timm's plain transformers into arrays.

A variant that these readers get wrong is caught when the graph is compared with PyTorch, and is traced instead.
"""

from typing import Any

import numpy as np

from outcrop.extraction.export.graph import TextTower, VisionTower
from outcrop.extraction.export.transformer import Block, Floats, Linear, Norm, Transformer, after_norm


def clip_vision(visual: Any, mean: Floats, std: Floats) -> VisionTower:
    positions = _array(visual.positional_embedding)
    return VisionTower(
        patch=visual.conv1.kernel_size[0],
        embed=_patch_embedding(visual.conv1, mean, std),
        prefix=_array(visual.class_embedding)[None] + positions[:1],
        positions=positions[1:],
        first_norm=_norm(visual.ln_pre),
        body=_clip_body(visual.transformer, visual.ln_post, visual.proj),
        with_mean_token=False,
    )


def clip_text(model: Any) -> TextTower:
    body = _clip_body(model.transformer, model.ln_final, model.text_projection)
    return TextTower(_array(model.token_embedding.weight), _array(model.positional_embedding), body)


def timm_vision(model: Any, mean: Floats, std: Floats) -> VisionTower:
    prefix = np.concatenate([_array(token)[0] for token in (model.cls_token, model.reg_token) if token is not None])
    positions = _array(model.pos_embed)[0]
    if not model.no_embed_class:
        prefix, positions = prefix + positions[: len(prefix)], positions[len(prefix) :]
    blocks = [
        _block(
            (block.norm1, block.norm2),
            (_linear(block.attn.qkv), _linear(block.attn.proj), _linear(block.mlp.fc1), _linear(block.mlp.fc2)),
            (block.ls1, block.ls2),
        )
        for block in model.blocks
    ]
    head = after_norm(_norm(model.norm), _matrix(np.eye(model.embed_dim, dtype=np.float32)))
    first = model.blocks[0]
    return VisionTower(
        patch=model.patch_embed.proj.kernel_size[0],
        embed=_patch_embedding(model.patch_embed.proj, mean, std),
        prefix=prefix,
        positions=positions,
        first_norm=_norm(model.norm_pre) if hasattr(model.norm_pre, "weight") else None,
        body=Transformer(blocks, head, first.attn.num_heads, model.norm.eps, _is_quick(first.mlp.act)),
        with_mean_token=True,
    )


def _clip_body(transformer: Any, last_norm: Any, projection: Any) -> Transformer:
    blocks = [
        _block(
            (block.ln_1, block.ln_2),
            (
                Linear(_array(block.attn.in_proj_weight).T, _array(block.attn.in_proj_bias)),
                _linear(block.attn.out_proj),
                _linear(block.mlp.c_fc),
                _linear(block.mlp.c_proj),
            ),
            (block.ls_1, block.ls_2),
        )
        for block in transformer.resblocks
    ]
    first = transformer.resblocks[0]
    head = after_norm(_norm(last_norm), _matrix(_array(projection)))
    return Transformer(blocks, head, first.attn.num_heads, last_norm.eps, _is_quick(first.mlp.gelu))


def _block(norms: tuple[Any, Any], layers: tuple[Linear, Linear, Linear, Linear], scales: tuple[Any, Any]) -> Block:
    joint, mix, expand, contract = layers
    joint = after_norm(_norm(norms[0]), joint)
    query, key, value = map(Linear, np.split(joint.weight, 3, axis=1), np.split(joint.bias, 3))
    mix, contract = (
        layer.scaled(_array(scale.gamma)) if hasattr(scale, "gamma") else layer
        for layer, scale in zip((mix, contract), scales, strict=True)
    )
    return Block(query, key, value, mix, after_norm(_norm(norms[1]), expand), contract)


def _patch_embedding(convolution: Any, mean: Floats, std: Floats) -> Linear:
    """The convolution as a matrix, with the input normalisation folded in."""
    weight = _array(convolution.weight).transpose(2, 3, 1, 0) / std[:, None]
    bias = (weight * (128 / 255 - mean[:, None])).sum(axis=(0, 1, 2))
    if convolution.bias is not None:
        bias += _array(convolution.bias)
    return Linear(weight.reshape(-1, weight.shape[-1]) * (128 / 255), bias)


def _is_quick(activation: Any) -> bool:
    return type(activation).__name__ == "QuickGELU"


def _linear(layer: Any) -> Linear:
    weight = _array(layer.weight).T
    return _matrix(weight) if layer.bias is None else Linear(weight, _array(layer.bias))


def _matrix(weight: Floats) -> Linear:
    return Linear(weight, np.zeros(weight.shape[1], np.float32))


def _norm(layer: Any) -> Norm:
    return Norm(_array(layer.weight), _array(layer.bias), layer.eps)


def _array(tensor: Any) -> Floats:
    return tensor.detach().float().numpy()
