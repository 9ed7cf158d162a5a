"""A BERT sentence encoder's published weights (float32) as an 8-bit ONNX file.

The graph takes the token ids of one text and gives the mean of their last states. It has no batch:
activations are rounded by their range, so texts run together would change each other's vectors.
Only files with the catalogue's checksums get here.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Weights = NDArray[np.float32]

_OPSET, _IR_VERSION = 20, 9
_LARGEST_WEIGHT = 64
"""Without VNNI, x86 adds two byte products in 16 bits, which a weight of 127 can overflow."""


def convert(folder: Path, target: Path, count: Callable[[int, int], None]) -> None:
    """Write `target` from the publisher's files, counting the layers done and in all."""
    config = json.loads((folder / "config.json").read_bytes())
    graph = _Graph(_mapped(folder / "model.safetensors"), config)
    layers = config["num_hidden_layers"]
    count(0, layers)
    states = graph.embedded("ids")
    for number in range(layers):
        states = graph.layer(states, f"encoder.layer.{number}")
        count(number + 1, layers)
    target.write_bytes(graph.model("ids", states).SerializeToString())


def _mapped(path: Path) -> dict[str, Weights]:
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in json.loads(data[8:start].tobytes()).items()
        if tensor.get("dtype") == "F32"
    }


def _rounded(rows: Weights, largest: int) -> tuple[NDArray[np.int8], Weights]:
    """Each row as whole numbers up to `largest`, and what to multiply it by."""
    scales = np.maximum(np.maximum(rows.max(1), -rows.min(1)), 1e-12) / largest
    whole = np.empty(rows.shape, np.int8)
    for first in range(0, len(rows), 4096):
        part = slice(first, first + 4096)
        whole[part] = np.rint(rows[part] / scales[part, None])
    return whole, scales


class _Graph:
    """Methods take and return the names of values."""

    def __init__(self, weights: dict[str, Weights], config: dict[str, Any]) -> None:
        self._weights = weights
        self._width: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embedded(self, ids: str) -> str:
        table, scales = _rounded(self._weights["embeddings.word_embeddings.weight"], 127)
        words = self._op("Cast", self._op("Gather", table, ids), to=TensorProto.FLOAT)
        words = self._op("Mul", words, self._op("Gather", scales[:, None], ids))
        every_place = (
            self._weights["embeddings.position_embeddings.weight"]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        places = self._op("Slice", every_place, np.zeros(1, np.int64), self._op("Shape", ids))
        return self._norm(words, places, "embeddings")

    def layer(self, states: str, name: str) -> str:
        attended = self._attention(states, f"{name}.attention.self")
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._norm(attended, states, f"{name}.attention.output")
        wide = self._op("Gelu", self._dense(states, f"{name}.intermediate.dense"))
        return self._norm(self._dense(wide, f"{name}.output.dense"), states, f"{name}.output")

    def model(self, ids: str, states: str) -> ModelProto:
        mean = self._op("ReduceMean", states, np.zeros(1, np.int64), keepdims=0)
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(ids, TensorProto.INT64, ["tokens"])],
            [helper.make_tensor_value_info(mean, TensorProto.FLOAT, [self._width])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def _attention(self, states: str, name: str) -> str:
        size = self._width // self._heads

        def by_head(part: str, order: list[int]) -> str:
            shape = np.array([-1, self._heads, size], np.int64)
            split = self._op("Reshape", self._dense(states, f"{name}.{part}"), shape)
            return self._op("Transpose", split, perm=order)

        scores = self._op("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        shares = self._op("Softmax", self._op("Mul", scores, np.array(size**-0.5, np.float32)))
        mixed = self._op("MatMul", shares, by_head("value", [1, 0, 2]))
        joined = self._op("Transpose", mixed, perm=[1, 0, 2])
        return self._op("Reshape", joined, np.array([-1, self._width], np.int64))

    def _dense(self, states: str, name: str) -> str:
        # The runtime recognises exactly this sequence, and runs it as one kernel.
        matrix, scales = _rounded(self._weights[f"{name}.weight"], _LARGEST_WEIGHT)
        whole, scale, zero = (f"{name}.{part}" for part in ("whole", "scale", "zero"))
        self._nodes.append(
            helper.make_node("DynamicQuantizeLinear", [states], [whole, scale, zero])
        )
        sums = self._op("MatMulInteger", whole, matrix.T, zero)
        sums = self._op("Cast", sums, to=TensorProto.FLOAT)
        product = self._op("Mul", sums, self._op("Mul", scale, scales))
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _norm(self, change: str, states: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self._op("Add", change, states)
        return self._op("LayerNormalization", total, scale, bias, epsilon=self._epsilon)

    def _op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}.{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant.{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name
