"""Writes T5 as int8 graphs of ONNX Runtime's fused operators, with a key-value cache.

The runtime's own exporter fails on Transformers 5. Building the graphs by hand also guarantees
the fusions, and lets beams and options share one copy of the cross-attention keys.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from bench.peers import WINDOW

CONTRIB = "com.microsoft"
BLOCK = 128  # inputs per scale in the "blocks" quantisation

# "dynamic" is what quantize_dynamic yields: a scale per weight column and one for all the
# activations. "blocks" scales both per block, which T5's outliers harm far less.
QUANTISATIONS = ["dynamic", "blocks"]


class Graph:
    """A graph under construction. Values are known by their names."""

    def __init__(self, config: Any, quantisation: str) -> None:
        self.config = config
        self.quantisation = quantisation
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

    def linear(self, x: str, *layers: Any) -> list[str]:
        """Applies the layers to x in one product."""
        weight = np.concatenate([layer.weight.numpy() for layer in layers])
        rows, width = weight.shape
        blocks = weight.reshape(rows, -1, BLOCK if self.quantisation == "blocks" else width)
        scales = np.abs(blocks).max(axis=-1, keepdims=True).clip(min=1e-30) / 127
        levels = np.rint(blocks / scales)
        if self.quantisation == "blocks":
            kind, levels = "MatMulNBits", (levels + 128).astype(np.uint8)
            layout = {"K": width, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        else:
            kind, levels, layout = "DynamicQuantizeMatMul", levels[:, 0].T.astype(np.int8), {}
        operands = x, self.constant(levels), self.constant(scales.ravel())
        y = self.op(kind, *operands, domain=CONTRIB, **layout)
        if len(layers) == 1:
            return [y]
        return self.ops("Split", [y], len(layers), axis=-1)

    def norm(self, x: str, layer: Any) -> str:
        weight = self.constant(layer.weight.numpy())
        return self.op("SimplifiedLayerNormalization", x, weight, epsilon=layer.variance_epsilon)

    def attention(self, inputs: list[str], count: int) -> list[str]:
        heads = self.config.num_heads
        return self.ops(
            "MultiHeadAttention", inputs, count, domain=CONTRIB, num_heads=heads, scale=1.0
        )

    def self_attention(
        self, x: str, layer: Any, mask: str, past: list[str]
    ) -> tuple[str, list[str]]:
        """Returns the new residual stream and, given the past keys and values, the present ones."""
        part = layer.SelfAttention
        qkv = self.linear(self.norm(x, layer.layer_norm), part.q, part.k, part.v)
        y, *present = self.attention([*qkv, "", mask, "bias", *past], 1 + len(past))
        return self.op("Add", x, *self.linear(y, part.o)), present

    def cross_attention(self, x: str, layer: Any, memory: list[str], by_input: str) -> str:
        """Attends as if all the rows that belong to one input were one sequence."""
        part = layer.EncDecAttention
        [query] = self.linear(self.norm(x, layer.layer_norm), part.q)
        [y] = self.attention([self.op("Reshape", query, by_input), *memory, "", "mask"], 1)
        return self.op("Add", x, self.op("Reshape", *self.linear(y, part.o), self.op("Shape", x)))

    def feed_forward(self, x: str, layer: Any) -> str:
        part, y = layer.DenseReluDense, self.norm(x, layer.layer_norm)
        if self.config.is_gated_act:
            gate, y = self.linear(y, part.wi_0, part.wi_1)
            y = self.op("Mul", self.op("FastGelu", gate, domain=CONTRIB), y)
        else:
            y = self.op("Relu", *self.linear(y, part.wi))
        return self.op("Add", x, *self.linear(y, part.wo))

    def save(self, path: Path, outputs: list[str]) -> None:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, path.stem, self.inputs, results, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.data")


def encoder(graph: Graph, model: Any) -> list[str]:
    """Maps embeddings to each decoder layer's cross-attention keys and values."""
    x, mask = graph.input("x"), graph.input("mask", TensorProto.INT32)
    graph.input("bias")
    for block in model.encoder.block:
        x, _ = graph.self_attention(x, block.layer[0], mask, [])
        x = graph.feed_forward(x, block.layer[1])
    x = graph.norm(x, model.encoder.final_layer_norm)

    by_head = graph.constant([0, 0, model.config.num_heads, -1])
    parts = [block.layer[1].EncDecAttention for block in model.decoder.block]
    return [
        graph.op("Transpose", graph.op("Reshape", y, by_head), perm=[0, 2, 1, 3])
        for part in parts
        for y in graph.linear(x, part.k, part.v)
    ]


def decoder(graph: Graph, model: Any) -> list[str]:
    """Maps embeddings to log-probabilities, the k best with their ids, and the grown cache."""
    config = model.config
    x, mask = graph.input("x"), graph.input("mask", TensorProto.INT32)
    graph.input("bias")
    k = graph.input("k", TensorProto.INT64)
    rest = graph.constant([-1, config.num_heads * config.d_kv])
    by_input = graph.op("Concat", graph.op("Shape", mask, end=1), rest, axis=0)

    cache = []
    for index, block in enumerate(model.decoder.block):
        pair = (2 * index, 2 * index + 1)
        past = [graph.input(f"past{n}") for n in pair]
        memory = [graph.input(f"memory{n}") for n in pair]
        x, present = graph.self_attention(x, block.layer[0], "", past)
        x = graph.cross_attention(x, block.layer[1], memory, by_input)
        x = graph.feed_forward(x, block.layer[2])
        cache += present
    x = graph.norm(x, model.decoder.final_layer_norm)
    if config.scale_decoder_outputs:
        x = graph.op("Mul", x, graph.constant(np.float32(config.d_model**-0.5)))
    logprobs = graph.op("LogSoftmax", *graph.linear(x, model.lm_head))
    return [logprobs, *graph.ops("TopK", [logprobs, k], 2), *cache]


def export(model: Any, folder: Path) -> None:
    """Writes the graphs, and the tables that their inputs are looked up in."""
    model.requires_grad_(False)
    for quantisation in QUANTISATIONS:
        for build in (encoder, decoder):
            graph = Graph(model.config, quantisation)
            graph.save(folder / f"{build.__name__}-{quantisation}.onnx", build(graph, model))

    def bias(stack: Any) -> Any:
        return stack.block[0].layer[0].SelfAttention.compute_bias(WINDOW, WINDOW).contiguous()

    future = torch.full((WINDOW, WINDOW), -1e9).triu(1)
    np.save(folder / "embedding.npy", model.shared.weight.numpy())
    np.save(folder / "encoder-bias.npy", bias(model.encoder).numpy())
    np.save(folder / "decoder-bias.npy", (bias(model.decoder) + future).numpy())
