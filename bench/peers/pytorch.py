"""Transformers on PyTorch in bfloat16."""

from pathlib import Path
from typing import Any

import torch
from transformers import T5ForConditionalGeneration

from bench.peers import MAX_TOKENS, Ids, padded, regrouped

IGNORED = -100  # the label that Transformers takes for padding


class PyTorch:
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        self.model = T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.bfloat16)

    def generate(self, inputs: list[Ids], beams: int) -> list[Ids]:
        with torch.inference_mode():
            rows = self.model.generate(**_batch(inputs), num_beams=beams, max_new_tokens=MAX_TOKENS)
        return list(rows.tolist())

    def score(self, inputs: list[Ids], targets: list[list[Ids]]) -> list[list[float]]:
        batch = _batch(inputs)
        owners = [index for index, group in enumerate(targets) for _ in group]
        labels = torch.tensor(padded([target for group in targets for target in group], IGNORED))
        with torch.inference_mode():
            encoded = self.model.encoder(**batch).last_hidden_state
            logits = self.model(
                encoder_outputs=(encoded[owners],),
                attention_mask=batch["attention_mask"][owners],
                decoder_input_ids=self.model.prepare_decoder_input_ids_from_labels(labels),
                use_cache=False,
            ).logits
            losses = torch.nn.functional.cross_entropy(
                logits.float().flatten(0, 1), labels.flatten(), reduction="none"
            )
        return regrouped((-losses.view_as(labels).sum(1)).tolist(), targets)


def _batch(inputs: list[Ids]) -> dict[str, Any]:
    return {
        "input_ids": torch.tensor(padded(inputs)),
        "attention_mask": torch.tensor(padded([[1] * len(ids) for ids in inputs], 0)),
    }
