"""Writes transformers as ONNX graphs in fp32, fp16 or int8, of standard operators that any runtime reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from outcrop.extraction.export.transformer import Block, Floats, Linear, Norm, Transformer, rotate

_NORMED_RANGE = 4.2  # standard deviations: clipping and rounding then cost about the same
_GELU_ZERO = 24  # of the 256 levels, those left for GELU's shallow negative side
_GELU_LEAST = 0.17
_value = helper.make_tensor_value_info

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
    # TensorRT takes bytes only to convert them. A CPU moves them faster than their conversions.
    x = "pixels" if graph.int8 else graph.op("Cast", "pixels", to=graph.float_type)
    x = graph.op("Reshape", x, graph.ints(-1, side, patch, side, patch * 3))
    x = graph.op("Transpose", x, perm=[0, 1, 3, 2, 4])
    x = graph.op("Reshape", x, graph.ints(-1, side * side, patch * patch * 3))
    x = graph.from_pixels(x)(tower.embed)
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


def cutting_graph(window: int) -> onnx.ModelProto:
    """Cuts `windows` from `images` (pixels x 3), given each one's first pixel and the width of its image."""
    graph = Graph("fp32")
    steps = np.arange(window)
    rows = graph.op("Add", "starts", graph.op("Mul", "widths", graph.constant(steps[:, None], np.int32)))
    windows = graph.op("Gather", "images", graph.op("Add", rows, graph.constant(steps, np.int32)))
    places = [_value(name, TensorProto.INT32, ["count", 1, 1]) for name in ("starts", "widths")]
    inputs = [_value("images", TensorProto.UINT8, ["pixels", 3]), *places]
    return graph.finish(inputs, windows, _value("windows", TensorProto.UINT8, ["count", window, window, 3]))


def _encode(graph: "Graph", body: Transformer, x: str, *, keep: int | None, causal: bool) -> str:
    """Runs the blocks and the last norm. When only token `keep` is wanted, the last block computes no other."""
    mask = graph.causal_mask() if causal else None
    for block in body.blocks:
        alone = keep is not None and block is body.blocks[-1]
        x = _block(graph, body, block, x, keep=keep if alone else None, mask=None if alone else mask)
    return graph.norm(x, body)


def _block(graph: "Graph", body: Transformer, block: Block, x: str, *, keep: int | None, mask: str | None) -> str:
    project = graph.from_norm(graph.norm(x, body))
    key, value = project(block.key), project(block.value)
    if keep is not None:
        x = graph.tokens(x, keep, keep + 1 or None)
        project = graph.from_norm(graph.norm(x, body))
    attended = graph.attention(project, block.query, key, value, body.heads, mask)
    x = graph.op("Add", x, graph.from_signed(attended)(block.mix))
    hidden = graph.from_norm(graph.norm(x, body))(block.expand)
    hidden = graph.gelu(hidden, quick=body.quick_gelu)
    return graph.op("Add", x, graph.from_gelu(hidden)(block.contract))


def _quantise(weight: Floats, *, colours: int = 0) -> tuple[NDArray[np.int8], Floats]:
    """Returns int8 weights (inputs x outputs) that no CPU can overflow, and the scale of each output.

    x86 CPUs without VNNI add each two neighbouring products in 16 bits, and saturate. Inputs reach 255, so two
    neighbouring weights are kept to a sum of 128. That costs 0.4 bits, where halving the range costs one.

    Where the inputs are pixels of `colours` values, each rounding error is carried to the next pixel's weight. The
    errors then cancel over smooth areas; plain rounding there would lose more than all other layers together.
    """
    pairs = np.abs(weight[:-1:2] + weight[1::2]).max(axis=0)
    scale = np.maximum(np.maximum(pairs, np.abs(weight).max(axis=0)) / (126 if colours else 127), 1e-12)
    if colours:
        totals = np.rint(np.cumsum((weight / scale).reshape(-1, colours, len(scale)), axis=0, dtype=float))
        return np.diff(totals, axis=0, prepend=0).reshape(weight.shape).astype(np.int8), scale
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

    def causal_mask(self) -> str:
        """What is added to the scores so that none of the input `tokens` sees a later one."""
        length = self.op("Shape", "tokens", start=1)
        square = self.op("Expand", self.floats(-1e4), self.op("Concat", length, length, axis=0))
        return self.op("Trilu", square, self.constant(1, np.int64))

    def norm(self, x: str, body: Transformer) -> str:
        return self.op("LayerNormalization", x, self.floats(np.ones(body.width)), epsilon=body.epsilon)

    def gelu(self, x: str, *, quick: bool) -> str:
        if quick:
            return self.op("Mul", x, self.op("Sigmoid", self.op("Mul", x, self.floats(1.702))))
        doubled = self.op("Add", self.op("Erf", self.op("Div", x, self.floats(2**0.5))), self.floats(1))
        return self.op("Mul", self.op("Mul", x, doubled), self.floats(0.5))

    def attention(self, project: Project, query: Linear, key: str, value: str, heads: int, mask: str | None) -> str:
        """The query comes as its layer, into which the scale of the scores is folded."""
        size = len(query.bias) // heads

        def split(x: str) -> str:
            return self.op("Transpose", self.op("Reshape", x, self.ints(0, 0, heads, size)), perm=[0, 2, 1, 3])

        queries = project(query.scaled(np.full(1, size**-0.5, np.float32)))
        scores = self.op("MatMul", split(queries), self.op("Transpose", split(key), perm=[0, 1, 3, 2]))
        weights = self.op("Softmax", self.op("Add", scores, mask) if mask else scores, axis=3)
        mixed = self.op("Transpose", self.op("MatMul", weights, split(value)), perm=[0, 2, 1, 3])
        return self.op("Reshape", mixed, self.ints(0, 0, heads * size))

    def exact(self, x: str) -> Project:
        return lambda layer: self.op("Add", self.op("MatMul", x, self.floats(layer.weight)), self.floats(layer.bias))

    def from_pixels(self, x: str) -> Project:
        """For values from 0 to 255, of which a layer expects value / 128 - 1."""
        if not self.int8:
            return self.exact(self.op("Sub", self.op("Mul", x, self.floats(1 / 128)), self.floats(1)))
        x = self._rounded(self.op("Cast", x, to=self.float_type), 1, 0)
        return lambda layer: self.op(
            "Add",
            self._integer_product(x, layer.weight * np.float32(1 / 128), colours=3),
            self.floats(layer.bias - layer.weight.sum(axis=0)),
        )

    def from_norm(self, x: str) -> Project:
        if not self.int8:
            return self.exact(x)
        x = self._rounded(x, _NORMED_RANGE / 127, 128)
        return lambda layer: self.op("Add", self._integer_product(x, layer.weight), self.floats(layer.bias))

    def from_signed(self, x: str) -> Project:
        return self._per_token(x, self.op("Abs", x), zero=128, least_step=1e-8) if self.int8 else self.exact(x)

    def from_gelu(self, x: str) -> Project:
        if not self.int8:
            return self.exact(x)
        return self._per_token(x, x, zero=_GELU_ZERO, least_step=_GELU_LEAST / _GELU_ZERO)

    def _per_token(self, x: str, magnitudes: str, *, zero: int, least_step: float) -> Project:
        step = self.op("Mul", self.op("ReduceMax", magnitudes, self.ints(-1)), self.floats(1 / (255 - zero)))
        step = self.op("Max", step, self.floats(least_step))
        x = self._rounded(self.op("Mul", x, self.op("Reciprocal", step)), 1, zero)

        def project(layer: Linear) -> str:
            product = self._integer_product(x, layer.weight)
            return self.op("Add", self.op("Mul", product, step), self.floats(layer.bias))

        return project

    def _rounded(self, x: str, step: float, zero: int) -> str:
        """Runtimes fuse the second of these operators with the products that follow, which then run on integers."""
        levels = self.floats(step), self.constant(zero, np.uint8)
        return self.op("DequantizeLinear", self.op("QuantizeLinear", x, *levels), *levels)

    def _integer_product(self, rounded: str, weight: Floats, *, colours: int = 0) -> str:
        levels, scales = _quantise(weight, colours=colours)
        zeros = self.constant(np.zeros_like(scales), np.int8)
        weights = self.op("DequantizeLinear", self.constant(levels, np.int8), self.floats(scales), zeros, axis=1)
        return self.op("MatMul", rounded, weights)

    def model(self, result: str, source: str, source_type: int, source_shape: list[str | int]) -> onnx.ModelProto:
        vectors = self.op("Cast", self.op("Flatten", result, axis=1), to=TensorProto.FLOAT)
        output = _value("vectors", TensorProto.FLOAT, [source_shape[0], "dimension"])
        return self.finish([_value(source, source_type, source_shape)], vectors, output)

    def finish(self, inputs: list[onnx.ValueInfoProto], result: str, output: onnx.ValueInfoProto) -> onnx.ModelProto:
        nodes = [*self._nodes, helper.make_node("Identity", [result], [output.name])]
        graph = helper.make_graph(nodes, "outcrop", inputs, [output], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
