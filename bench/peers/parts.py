"""The layers of RoBERTa and DistilBERT under one set of names."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Block:
    qkv: list[Any]
    output: Any
    attention_norm: Any
    up: Any
    down: Any
    final_norm: Any


@dataclass(frozen=True)
class Parts:
    words: Any  # a table
    positions: Any  # a table whose row 0 is a text's first position, with any segment's added
    norm: Any
    blocks: list[Block]


def parts(model: Any) -> Parts:
    base = model.base_model
    tables = base.embeddings
    positions = tables.position_embeddings.weight
    if model.config.model_type == "roberta":
        positions = positions[tables.padding_idx + 1 :] + tables.token_type_embeddings.weight[0]
        blocks = list(map(_roberta, base.encoder.layer))
    else:
        blocks = list(map(_distilbert, base.transformer.layer))
    return Parts(tables.word_embeddings.weight, positions, tables.LayerNorm, blocks)


def mask_head(model: Any) -> tuple[Any, Any, Any]:
    """Returns a masked language model's dense layer, its norm and the vocabulary's projection."""
    if model.config.model_type == "roberta":
        return model.lm_head.dense, model.lm_head.layer_norm, model.lm_head.decoder
    return model.vocab_transform, model.vocab_layer_norm, model.vocab_projector


def _roberta(layer: Any) -> Block:
    heads, merge = layer.attention.self, layer.attention.output
    return Block(
        [heads.query, heads.key, heads.value],
        merge.dense,
        merge.LayerNorm,
        layer.intermediate.dense,
        layer.output.dense,
        layer.output.LayerNorm,
    )


def _distilbert(layer: Any) -> Block:
    heads = layer.attention
    return Block(
        [heads.q_lin, heads.k_lin, heads.v_lin],
        heads.out_lin,
        layer.sa_layer_norm,
        layer.ffn.lin1,
        layer.ffn.lin2,
        layer.output_layer_norm,
    )
