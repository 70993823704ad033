"""Writes transformers as ONNX graphs in fp32, fp16 or int8, with ONNX Runtime's fused operators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from outcrop.extraction.export.transformer import Block, Floats, Linear, Norm, Transformer, rotate

FUSED = "com.microsoft"
_NORMED_RANGE = 4.2  # standard deviations: clipping and rounding then cost about the same
_GELU_ZERO = 24  # of the 256 levels, those left for GELU's shallow negative side
_GELU_LEAST = 0.17

Project = Callable[[Linear], str]
"""Applies a linear layer to an input that is quantised once, however many layers read it."""


@dataclass(frozen=True)
class VisionTower:
    patch: int
    embed: Linear
    """From a patch's pixel values (rows, columns, colours), each as value / 128 - 1, to its token."""
    prefix: Floats
    """The class token and any registers, positions added."""
    positions: Floats
    first_norm: Norm | None
    body: Transformer
    with_mean_token: bool
    """The output is the class token followed by the mean patch token."""


@dataclass(frozen=True)
class TextTower:
    tokens: Floats
    positions: Floats
    body: Transformer


def vision_graph(tower: VisionTower, precision: str) -> onnx.ModelProto:
    """`pixels` (windows x size x size x 3, uint8) to `vectors` (windows x dimension, float32)."""
    graph = Graph(precision)
    body, enter = rotate(tower.body)
    side, patch = round(len(tower.positions) ** 0.5), tower.patch
    x = graph.op("Reshape", "pixels", graph.ints(-1, side, patch, side, patch * 3))
    x = graph.op("Transpose", x, perm=[0, 1, 3, 2, 4])
    x = graph.op("Reshape", x, graph.ints(-1, side * side, patch * patch * 3))
    # Not in int8: on line drawings, this one layer would lose more than all the others together.
    x = graph.op("Cast", x, to=graph.float_type)
    x = graph.exact(graph.op("Sub", graph.op("Mul", x, graph.floats(1 / 128)), graph.floats(1)))(tower.embed)
    # Zeros hold the place of the prefix, which then arrives with the positions, whatever the batch size.
    x = graph.op("Pad", x, graph.ints(0, len(tower.prefix), 0, 0, 0, 0))
    x = graph.op("Add", x, graph.floats(np.concatenate([tower.prefix, tower.positions])))
    if norm := tower.first_norm:
        x = graph.op("LayerNormalization", x, graph.floats(norm.gain), graph.floats(norm.shift), epsilon=norm.epsilon)
    x = graph.op("MatMul", x, graph.floats(enter))
    x = _encode(graph, body, x, keep=None if tower.with_mean_token else 0, causal=False)
    if tower.with_mean_token:
        mean = graph.op("ReduceMean", graph.tokens(x, len(tower.prefix), None), graph.ints(1))
        x = graph.op("Concat", graph.tokens(x, 0, 1), mean, axis=1)
    size = side * patch
    return graph.model(graph.exact(x)(body.head), "pixels", TensorProto.UINT8, ["windows", size, size, 3])


def text_graph(tower: TextTower, precision: str) -> onnx.ModelProto:
    """`tokens` (texts x length, int64, each ending in its end token) to `vectors` (texts x dimension, float32)."""
    graph = Graph(precision)
    body, enter = rotate(tower.body)
    table = graph.constant(tower.tokens @ enter, np.float32 if precision == "fp32" else np.float16)
    x = graph.op("Cast", graph.op("Gather", table, "tokens"), to=graph.float_type)
    x = graph.op("Add", x, graph.positions(tower.positions @ enter))
    x = _encode(graph, body, x, keep=-1, causal=True)
    return graph.model(graph.exact(x)(body.head), "tokens", TensorProto.INT64, ["texts", "length"])


def _encode(graph: "Graph", body: Transformer, x: str, *, keep: int | None, causal: bool) -> str:
    """Runs the blocks and the last norm. When only token `keep` is wanted, the last block computes no other."""
    for block in body.blocks:
        x = _block(graph, body, block, x, keep=keep if block is body.blocks[-1] else None, causal=causal)
    return graph.norm(x, body)


def _block(graph: "Graph", body: Transformer, block: Block, x: str, *, keep: int | None, causal: bool) -> str:
    project = graph.from_norm(graph.norm(x, body))
    key, value = project(block.key), project(block.value)
    if keep is not None:
        x = graph.tokens(x, keep, keep + 1 or None)
        project = graph.from_norm(graph.norm(x, body))
    attended = graph.op(
        "MultiHeadAttention",
        project(block.query),
        key,
        value,
        domain=FUSED,
        num_heads=body.heads,
        unidirectional=int(causal and keep is None),
    )
    x = graph.op("Add", x, graph.from_signed(attended)(block.mix))
    hidden = graph.from_norm(graph.norm(x, body))(block.expand)
    if body.quick_gelu:
        hidden = graph.op("QuickGelu", hidden, domain=FUSED)
    else:
        hidden = graph.op("FastGelu" if graph.int8 else "Gelu", hidden, domain=FUSED)
    return graph.op("Add", x, graph.from_gelu(hidden)(block.contract))


def _quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Returns int8 weights (inputs x outputs) that no CPU can overflow, and the scale of each output.

    x86 CPUs without VNNI add each two neighbouring products in 16 bits, and saturate. Inputs reach 255, so two
    neighbouring weights are kept to a sum of 128. That costs 0.4 bits, where halving the range costs one.
    """
    pairs = np.abs(weight[:-1:2] + weight[1::2]).max(axis=0)
    scale = np.maximum(np.maximum(pairs, np.abs(weight).max(axis=0)) / 127, 1e-12)
    return np.rint(weight / scale).astype(np.int8), scale


class Graph:
    """Collects nodes. No scale is taken over more than one token, so a vector does not depend on its batch."""

    def __init__(self, precision: str) -> None:
        self.int8 = precision == "int8"
        self._dtype = np.float16 if precision == "fp16" else np.float32
        self.float_type = helper.np_dtype_to_tensor_dtype(np.dtype(self._dtype))
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], name=name, **attributes))
        return name

    def constant(self, value: ArrayLike, dtype: DTypeLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def floats(self, value: ArrayLike) -> str:
        return self.constant(value, self._dtype)

    def ints(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def tokens(self, x: str, start: int, stop: int | None) -> str:
        return self.op("Slice", x, self.ints(start), self.ints(2**31 if stop is None else stop), self.ints(1))

    def positions(self, table: Floats) -> str:
        """As many rows as the input `tokens` is long."""
        return self.op("Slice", self.floats(table), self.ints(0), self.op("Shape", "tokens", start=1))

    def norm(self, x: str, body: Transformer) -> str:
        """The stream is centred already, so a layer norm is a division by the root mean square."""
        ones = self.floats(np.ones(body.width))
        return self.op("SimplifiedLayerNormalization", x, ones, epsilon=body.epsilon, axis=-1, stash_type=1)

    def exact(self, x: str) -> Project:
        return lambda layer: self.op("Add", self.op("MatMul", x, self.floats(layer.weight)), self.floats(layer.bias))

    def from_norm(self, x: str) -> Project:
        if not self.int8:
            return self.exact(x)
        step = _NORMED_RANGE / 127
        levels = self.op("QuantizeLinear", x, self.floats(step), self.constant(128, np.uint8))
        return lambda layer: self._integer_product(levels, step, 128, layer.weight, layer.bias)

    def from_signed(self, x: str) -> Project:
        return self._per_token(x, self.op("Abs", x), zero=128, least_step=1e-8) if self.int8 else self.exact(x)

    def from_gelu(self, x: str) -> Project:
        if not self.int8:
            return self.exact(x)
        return self._per_token(x, x, zero=_GELU_ZERO, least_step=_GELU_LEAST / _GELU_ZERO)

    def _per_token(self, x: str, magnitudes: str, *, zero: int, least_step: float) -> Project:
        step = self.op("Mul", self.op("ReduceMax", magnitudes, self.ints(-1)), self.floats(1 / (255 - zero)))
        step = self.op("Max", step, self.floats(least_step))
        # QuantizeLinear takes a scale for each index of one axis, so all tokens are lined up along one.
        steps = self.op("Reshape", step, self.ints(-1))
        zeros = self.op("Expand", self.constant(zero, np.uint8), self.op("Shape", steps))
        levels = self.op("QuantizeLinear", self.op("Flatten", x, axis=2), steps, zeros, axis=0)
        levels = self.op("Reshape", levels, self.op("Shape", x))

        def project(layer: Linear) -> str:
            product = self._integer_product(levels, 1, zero, layer.weight, None)
            return self.op("Add", self.op("Mul", product, step), self.floats(layer.bias))

        return project

    def _integer_product(self, levels: str, step: float, zero: int, weight: Floats, bias: Floats | None) -> str:
        rounded, scales = _quantise(weight)
        inputs = [self.constant(rounded, np.int8), self.floats(step), self.floats(scales)]
        inputs += [self.constant(zero, np.uint8), "", "" if bias is None else self.floats(bias)]
        return self.op("MatMulIntegerToFloat", levels, *inputs, domain=FUSED)

    def model(self, result: str, source: str, source_type: int, source_shape: list[str | int]) -> onnx.ModelProto:
        flat = self.op("Flatten", result, axis=1)
        self._nodes.append(helper.make_node("Cast", [flat], ["vectors"], to=TensorProto.FLOAT))
        graph = helper.make_graph(
            self._nodes,
            "outcrop",
            [helper.make_tensor_value_info(source, source_type, source_shape)],
            [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [source_shape[0], "dimension"])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)
