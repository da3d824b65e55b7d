"""Writes T5 as int8 graphs of ONNX Runtime's fused operators, with a key-value cache.

The runtime's own exporter fails on Transformers 5. Building the graphs by hand also guarantees
the fusions, and lets beams and options share one copy of the cross-attention keys.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto

from bench.peers import WINDOW
from bench.peers.ort_graph import CONTRIB, Graph, rounded

BLOCK = 128  # inputs per scale in the "blocks" quantisation

# "dynamic" is what quantize_dynamic yields: a scale per weight column and one for all the
# activations. "blocks" scales both per block, which T5's outliers harm far less.
QUANTISATIONS = ["dynamic", "blocks"]


class T5Graph(Graph):
    """A graph with T5's layers."""

    def __init__(self, config: Any, quantisation: str) -> None:
        super().__init__()
        self.config = config
        self.quantisation = quantisation

    def linear(self, x: str, *layers: Any) -> list[str]:
        """Applies the layers to x in one product."""
        weight = np.concatenate([layer.weight.numpy() for layer in layers])
        y = self.by_blocks(x, weight) if self.quantisation == "blocks" else self.product(x, weight)
        if len(layers) == 1:
            return [y]
        return self.ops("Split", [y], len(layers), axis=-1)

    def by_blocks(self, x: str, weight: Any) -> str:
        rows, width = weight.shape
        levels, scales = rounded(weight.reshape(rows, -1, BLOCK))
        operands = x, self.constant((levels + 128).astype(np.uint8)), self.constant(scales)
        layout = {"K": width, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.op("MatMulNBits", *operands, domain=CONTRIB, **layout)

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


def encoder(graph: T5Graph, model: Any) -> list[str]:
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


def decoder(graph: T5Graph, model: Any) -> list[str]:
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
    for quantisation in QUANTISATIONS:
        for build in (encoder, decoder):
            graph = T5Graph(model.config, quantisation)
            graph.save(folder / f"{build.__name__}-{quantisation}.onnx", build(graph, model))

    def bias(stack: Any) -> Any:
        return stack.block[0].layer[0].SelfAttention.compute_bias(WINDOW, WINDOW).contiguous()

    future = torch.full((WINDOW, WINDOW), -1e9).triu(1)
    np.save(folder / "embedding.npy", model.shared.weight.numpy())
    np.save(folder / "encoder-bias.npy", bias(model.encoder).numpy())
    np.save(folder / "decoder-bias.npy", (bias(model.decoder) + future).numpy())
