"""Builds int8 graphs for ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CONTRIB = "com.microsoft"


class Graph:
    """A graph under construction. Values are known by their names."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.constants: list[Any] = []

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def ops(self, kind: str, inputs: list[str], count: int, **attributes: Any) -> list[str]:
        outputs = [f"{kind}{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(kind, list(inputs), 1, **attributes)[0]

    def product(self, x: str, weight: Any, bias: Any = None) -> str:
        """Multiplies x by the transpose of weight, as quantize_dynamic would have it."""
        rest = [] if bias is None else ["", self.constant(bias)]
        return self.op("DynamicQuantizeMatMul", x, *self.columns(weight), *rest, domain=CONTRIB)

    def columns(self, weight: Any) -> tuple[str, str]:
        """Returns the transpose of weight in signed 8 bits, and a scale for each of its columns."""
        levels, scales = rounded(weight)
        return self.constant(levels.T.astype(np.int8)), self.constant(scales)

    def save(self, path: Path, outputs: list[str]) -> None:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, path.stem, self.inputs, results, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.data")


def rounded(weight: Any) -> tuple[Any, Any]:
    """Returns levels from -127 to 127, and the scale of each run along the last axis."""
    scales = np.abs(weight).max(axis=-1, keepdims=True).clip(min=1e-30) / 127
    return np.rint(weight / scales), scales.ravel()
