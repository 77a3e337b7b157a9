"""Writing each published network as an ONNX graph with no weights in it.

The server supplies the weights when it loads: see `sentences.models.weights`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sentences.models.published import ENCODER, ENGLISH_ENCODER, ENGLISH_PAIRS, Published
from sentences.models.vocabulary import MAX_TOKENS
from sentences.models.weights import TRAINED, WIDTH

FUSED = "com.microsoft"


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    epsilon: float
    is_relative: bool  # DeBERTa's positions, and its pooler.

    @property
    def scale(self) -> float:
        return (WIDTH / self.heads * (3 if self.is_relative else 1)) ** -0.5


SHAPES = {
    **dict.fromkeys((ENCODER, ENGLISH_ENCODER), Shape(6, 12, epsilon=1e-12, is_relative=False)),
    ENGLISH_PAIRS: Shape(12, 6, epsilon=1e-7, is_relative=True),
}


def write(published: Published) -> None:
    (TRAINED / f"{published.name}.onnx").write_bytes(_Graph(SHAPES[published]).serialised())


class _Graph:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def serialised(self) -> bytes:
        states = self.op(
            "LayerNormalization",
            "embedded",
            *self.norm_weights("embeddings.LayerNorm"),
            epsilon=self.shape.epsilon,
        )
        distances = self.distances() if self.shape.is_relative else None
        for number in range(self.shape.layers):
            states = self.layer(f"layer.{number}", states, distances)
        if self.shape.is_relative:
            states = self.op("Gelu", self.linear("pooler.dense", states), domain=FUSED)
        self.nodes.append(helper.make_node("Identity", [states], ["states"]))
        ends = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["tokens", WIDTH])]
            for name in ("embedded", "states")
        )
        graph = helper.make_graph(self.nodes, "network", *ends, self.initializers)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

    def layer(self, name: str, states: str, distances: tuple[str, ...] | None) -> str:
        query, key, value = (
            self.heads(self.linear(f"{name}.attention.self.{part}", states))
            for part in ("query", "key", "value")
        )
        scores = self.scores(query, key)
        if distances:
            first, last, index, turned = distances
            keys, queries = (
                self.op("Slice", self.by_distance(f"{name}.{part}"), first, last, self.ints(1))
                for part in ("distance_keys", "distance_queries")
            )
            to_key = self.op("GatherElements", self.scores(query, keys), index, axis=2)
            to_query = self.op("GatherElements", self.scores(key, queries), turned, axis=2)
            scores = self.op("Sum", scores, to_key, self.op("Transpose", to_query, perm=[0, 2, 1]))
        attended = self.op("MatMul", self.op("Softmax", scores), value)
        attended = self.op("Transpose", attended, perm=[1, 0, 2])
        attended = self.op("Reshape", attended, self.ints(-1, WIDTH))
        states = self.residual(f"{name}.attention.output", states, attended, WIDTH)
        wide = self.linear(f"{name}.intermediate.dense", states, columns=4 * WIDTH)
        wide = self.op("Gelu", wide, domain=FUSED)
        return self.residual(f"{name}.output", states, wide, 4 * WIDTH)

    def distances(self) -> tuple[str, ...]:
        """The range of distances that occur, and each pair of tokens' place in it, both ways."""
        length = self.op("Shape", "embedded", end=1)
        middle, one = self.ints(MAX_TOKENS - 1), self.ints(1)
        longest = self.op("Sub", length, one)
        places = self.op("Range", self.constant(0), self.op("Squeeze", length), self.constant(1))
        index = self.op("Add", self.op("Sub", self.op("Unsqueeze", places, one), places), longest)
        index = self.op("Expand", index, self.ints(self.shape.heads, 1, 1))
        turned = self.op("Transpose", index, perm=[0, 2, 1])
        return self.op("Sub", middle, longest), self.op("Add", middle, length), index, turned

    def by_distance(self, name: str) -> str:
        return self.heads(self.weight(name, 2 * MAX_TOKENS - 1, WIDTH))

    def scores(self, left: str, right: str) -> str:
        return self.op("FusedMatMul", left, right, domain=FUSED, transB=1, alpha=self.shape.scale)

    def heads(self, states: str) -> str:
        split = self.op("Reshape", states, self.ints(0, self.shape.heads, -1))
        return self.op("Transpose", split, perm=[1, 0, 2])

    def residual(self, name: str, states: str, change: str, rows: int) -> str:
        return self.op(
            "SkipLayerNormalization",
            self.linear(f"{name}.dense", change, rows=rows),
            states,
            *self.norm_weights(f"{name}.LayerNorm"),
            domain=FUSED,
            epsilon=self.shape.epsilon,
        )

    def linear(self, name: str, states: str, rows: int = WIDTH, columns: int = WIDTH) -> str:
        weight = self.weight(f"{name}.weight", rows, columns, kind=TensorProto.INT8)
        scale, bias = (self.weight(f"{name}.{part}", columns) for part in ("scale", "bias"))
        if rows == columns:
            return self.op("DynamicQuantizeMatMul", states, weight, scale, "", bias, domain=FUSED)
        # In the wide layers a few tokens are a hundred times the size of the rest, which one
        # int8 scale would round away. So each token is scaled by itself.
        size = self.op("ReduceMax", self.op("Abs", states), axes=[1])
        level = self.op("Div", states, size)
        product = self.op("DynamicQuantizeMatMul", level, weight, scale, domain=FUSED)
        return self.op("Add", self.op("Mul", product, size), bias)

    def norm_weights(self, name: str) -> list[str]:
        return [self.weight(f"{name}.{part}", WIDTH) for part in ("weight", "bias")]

    def weight(self, name: str, *sizes: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, dims=sizes, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied")
        self.initializers.append(tensor)
        return name

    def ints(self, *values: int) -> str:
        return self.constant(list(values))

    def constant(self, value: int | list[int]) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.array(value, np.int64), name))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output
