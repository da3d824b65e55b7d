"""Writes RoBERTa or DistilBERT as int8 graphs for ONNX Runtime.

The operators are those that its transformer optimiser and quantize_dynamic choose, except where
others proved faster on the CPU: Add and LayerNormalization beat SkipLayerNormalization, and a bias
costs least inside its product.
"""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from bench.peers import ATTENTIONS
from bench.peers.ort_graph import CONTRIB, Graph
from bench.peers.parts import Block, mask_head, parts


class EncoderGraph(Graph):
    """A graph with BERT's layers."""

    def linear(self, x: str, layer: Any) -> str:
        return self.product(x, layer.weight.numpy(), layer.bias.numpy())

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=CONTRIB)

    def norm(self, x: str, layer: Any) -> str:
        gain, bias = self.constant(layer.weight.numpy()), self.constant(layer.bias.numpy())
        return self.op("LayerNormalization", x, gain, bias, epsilon=layer.eps)

    def attention(self, x: str, block: Block, heads: int, kind: str) -> str:
        if kind == "quantised":
            return self._quantised_attention(x, block, heads)
        qkv = [self.linear(x, layer) for layer in block.qkv]
        if kind == "flash":  # which the runtime uses only if there is no mask
            return self.op("MultiHeadAttention", *qkv, domain=CONTRIB, num_heads=heads)
        by_head, swap = self.constant([0, 0, heads, -1]), [0, 2, 1, 3]
        q, k, v = (self.op("Transpose", self.op("Reshape", y, by_head), perm=swap) for y in qkv)
        scale = (block.output.in_features / heads) ** -0.5
        scores = self.op("FusedMatMul", q, k, domain=CONTRIB, transB=1, alpha=scale)
        y = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), v), perm=swap)
        return self.op("Reshape", y, self.constant([0, 0, -1]))

    def _quantised_attention(self, x: str, block: Block, heads: int) -> str:
        levels, scale, zero = self.ops("DynamicQuantizeLinear", [x], 3)
        weight, scales = self.columns(np.concatenate([layer.weight.numpy() for layer in block.qkv]))
        bias = self.constant(np.concatenate([layer.bias.numpy() for layer in block.qkv]))
        operands = levels, weight, bias, scale, scales, "lengths", zero
        return self.op("QAttention", *operands, domain=CONTRIB, num_heads=heads)

    def after_attention(self, x: str, attended: str, block: Block) -> str:
        x = self.norm(self.op("Add", x, self.linear(attended, block.output)), block.attention_norm)
        y = self.linear(self.gelu(self.linear(x, block.up)), block.down)
        return self.norm(self.op("Add", x, y), block.final_norm)

    def unmask(self, x: str, model: Any) -> str:
        """Maps the masked positions' states to their targets' log-probabilities."""
        dense, norm, vocabulary = mask_head(model)
        logits = self.linear(self.norm(self.gelu(self.linear(x, dense)), norm), vocabulary)
        targets = self.input("targets", TensorProto.INT64)
        return self.op("GatherND", self.op("LogSoftmax", logits), targets, batch_dims=1)

    def span(self, x: str, model: Any) -> str:
        head = model.qa_outputs
        y = self.op("MatMul", x, self.constant(head.weight.numpy().T))
        return self.op("Add", y, self.constant(head.bias.numpy()))


def encoder(graph: EncoderGraph, model: Any, attention: str) -> str:
    """Maps embeddings to what the model's head gives."""
    layers, reads = parts(model), hasattr(model, "qa_outputs")
    x = graph.norm(graph.input("x"), layers.norm)
    graph.input("lengths", TensorProto.INT32)
    for block in layers.blocks:
        attended = graph.attention(x, block, model.config.num_attention_heads, attention)
        if block is layers.blocks[-1] and not reads:  # only the masked positions matter from here
            at = graph.input("positions", TensorProto.INT64)
            x, attended = (graph.op("GatherND", y, at, batch_dims=1) for y in (x, attended))
        x = graph.after_attention(x, attended, block)
    return graph.span(x, model) if reads else graph.unmask(x, model)


def export(model: Any, folder: Path) -> None:
    """Writes a graph for each kind of attention, and the tables that its input is looked up in."""
    for attention in ATTENTIONS:
        graph = EncoderGraph()
        graph.save(folder / f"{attention}.onnx", [encoder(graph, model, attention)])
    layers = parts(model)
    np.save(folder / "words.npy", layers.words.numpy())
    np.save(folder / "positions.npy", layers.positions.numpy())


def export_head(model: Any, folder: Path) -> None:
    """Writes the head alone, for an engine that has none."""
    if hasattr(model, "qa_outputs"):
        head = model.qa_outputs
        np.savez(folder / "head.npz", weight=head.weight.numpy(), bias=head.bias.numpy())
    else:
        graph = EncoderGraph()
        graph.save(folder / "head.onnx", [graph.unmask(graph.input("x"), model)])
