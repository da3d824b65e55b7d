"""Makes the tiny random T5 checkpoints in testdata/models, and records what Transformers does
with them in float32.

    python -m bench.reference.tiny_t5

Each folder's reference.json holds token log-probabilities ("scores"), the outputs of generate
("searches") and one backward pass ("gradients"). Targets and outputs have no start token, and
end in </s> unless max_length cut them off.
"""

import random
import shutil
from pathlib import Path
from typing import Any

import torch
from transformers import T5Config, T5ForConditionalGeneration

from bench.reference.t5 import DEFAULTS, END, TESTDATA, json_line, written

TOKENIZER = TESTDATA.parent / "internal/tokenizer/testdata/tiny"
VOCABULARY = 448
FIRST_WORD = 3  # the ids below are <pad>, </s> and <unk>

# The heads' total width differs from d_model, so that confusing the two fails.
SHAPE = {"vocab_size": VOCABULARY, "d_model": 40, "num_heads": 3, "d_kv": 16, "d_ff": 72}
MODELS: dict[str, dict[str, Any]] = {
    "flan": {
        "feed_forward_proj": "gated-gelu",
        "tie_word_embeddings": False,
        "num_layers": 2,
        "num_decoder_layers": 3,
    },
    "macaw": {
        "feed_forward_proj": "relu",
        "tie_word_embeddings": True,
        "num_layers": 2,
        "num_decoder_layers": 2,
        "lory_dialect": "macaw",
    },
}
# Picked for outputs of varied tokens and lengths.
SEEDS = {"flan": 0, "macaw": 9}

# Input and target lengths. The longest pass the relative bias's maximum distance of 128.
SCORE_LENGTHS = [(1, 1), (1, 9), (2, 2), (7, 1), (16, 8), (33, 17), (65, 31), (170, 5), (4, 160)]
SCORE_LENGTHS += [(157, 153)]

SEARCH_LENGTHS = [2, 5, 9, 14, 23, 41]
SEARCHES: list[dict[str, float]] = [
    {},
    {"min_length": 20},
    {"max_length": 2},
    {"max_length": 6},
    {"min_length": 8, "max_length": 8},
    {"repetition_penalty": 1.5},
    {"repetition_penalty": 0.8, "max_length": 24},
    {"repetition_penalty": 2.0, "min_length": 12, "max_length": 30},
    {"num_beams": 2},
    {"num_beams": 3, "num_return_sequences": 2},
    {"num_beams": 4},
    {"num_beams": 5, "num_return_sequences": 5},
    {"num_beams": 4, "num_return_sequences": 4, "length_penalty": 0.0},
    {"num_beams": 4, "num_return_sequences": 4, "length_penalty": 1.0, "max_length": 40},
    {"num_beams": 4, "num_return_sequences": 4, "length_penalty": 2.0, "max_length": 40},
    {"num_beams": 3, "num_return_sequences": 3, "max_length": 5},
    {"num_beams": 2, "num_return_sequences": 2, "min_length": 15},
    {"num_beams": 3, "num_return_sequences": 3, "repetition_penalty": 1.5},
    {
        "num_beams": 5,
        "num_return_sequences": 3,
        "length_penalty": 2.0,
        "repetition_penalty": 1.3,
        "min_length": 6,
        "max_length": 20,
    },
]


def random_weight(name: str, shape: tuple[int, ...]) -> Any:
    """Draws a weight at a scale where every layer matters and attention is selective."""
    noise = torch.randn(shape)
    if "layer_norm" in name:
        return 1 + 0.25 * noise
    if "relative_attention_bias" in name or name == "shared.weight":
        return noise
    gain = 0.6 if name.endswith((".q.weight", ".k.weight")) else 1.0  # T5 does not scale scores
    return noise * gain / shape[1] ** 0.5


def save(folder: Path, settings: dict[str, Any], seed: int) -> None:
    """Writes a checkpoint with random weights."""
    torch.manual_seed(seed)
    tied = settings["tie_word_embeddings"]
    model = T5ForConditionalGeneration(T5Config(**SHAPE, **settings, decoder_start_token_id=0))
    if not tied:
        # Transformers 5 ties every new T5, and unties only what it finds distinct on loading.
        model.config.tie_word_embeddings = False
        model.lm_head.weight = torch.nn.Parameter(model.shared.weight.clone())

    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.copy_(random_weight(name, weight.shape))
        # Large weights of either sign give peaked distributions, and keep a tied head from
        # echoing the token it was fed.
        model.decoder.final_layer_norm.weight *= 3 * torch.randn(SHAPE["d_model"]).sign()
        model.lm_head.weight[END] *= 2.5  # so that most outputs end, some early and some late

    model.save_pretrained(folder)
    shutil.copytree(TOKENIZER, folder, dirs_exist_ok=True)


def sentence(rng: random.Random, length: int) -> list[int]:
    return [*(rng.randrange(FIRST_WORD, VOCABULARY) for _ in range(length - 1)), END]


def score(model: Any, source: list[int], target: list[int]) -> dict[str, Any]:
    logits = model(input_ids=torch.tensor([source]), labels=torch.tensor([target])).logits[0]
    logprobs = logits.log_softmax(-1)[range(len(target)), target].tolist()
    return {"input": source, "target": target, "logprobs": [round(x, 6) for x in logprobs]}


def search(model: Any, source: list[int], generation: dict[str, float]) -> dict[str, Any]:
    # Transformers sizes its cache by the encoder's depth, which fails on a deeper decoder.
    rows = model.generate(torch.tensor([source]), **DEFAULTS | generation, use_cache=False).tolist()
    return {"input": source, "generation": generation, "sequences": list(map(written, rows))}


def gradients(model: Any, source: list[int], target: list[int]) -> dict[str, Any]:
    loss = model(input_ids=torch.tensor([source]), labels=torch.tensor([target])).loss
    loss.backward()
    norms = {name: weight.grad.norm().item() for name, weight in model.named_parameters()}
    return {"input": source, "target": target, "loss": loss.item(), "norms": norms}


def main() -> None:
    for name, settings in MODELS.items():
        folder = TESTDATA / "models" / name
        save(folder, settings, SEEDS[name])
        # Loading it back makes the values those of the files, with dropout off.
        model = T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
        rng = random.Random(0)
        reference = {
            "scores": [score(model, sentence(rng, n), sentence(rng, m)) for n, m in SCORE_LENGTHS],
            "searches": [
                search(model, sentence(rng, length), generation)
                for generation in SEARCHES
                for length in SEARCH_LENGTHS
            ],
            "gradients": gradients(model, sentence(rng, 19), sentence(rng, 11)),
        }
        (folder / "reference.json").write_text(json_line(reference), encoding="utf-8")


if __name__ == "__main__":
    main()
