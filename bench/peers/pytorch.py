"""Transformers on PyTorch in bfloat16."""

from pathlib import Path
from typing import Any

import torch
import transformers

from bench.peers import MAX_TOKENS, Ids, padded, regrouped
from bench.peers.parts import mask_head

IGNORED = -100  # the label that Transformers takes for padding


class PyTorch:
    def __init__(self, folder: Path, threads: int) -> None:
        self.model = _load(folder, threads)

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


class PyTorchEncoder:
    def __init__(self, folder: Path, threads: int) -> None:
        self.model = _load(folder, threads)

    def spans(self, inputs: list[Ids]) -> list[Any]:
        with torch.inference_mode():
            return list(self.model.qa_outputs(self._encode(inputs)).float().numpy())

    def unmask(self, inputs: list[Ids], positions: Ids, targets: Ids) -> list[float]:
        dense, norm, vocabulary = mask_head(self.model)
        rows = range(len(inputs))
        with torch.inference_mode():
            masked = self._encode(inputs)[rows, positions]
            logits = vocabulary(norm(torch.nn.functional.gelu(dense(masked))))
            return list(logits.float().log_softmax(-1)[rows, targets].tolist())

    def _encode(self, inputs: list[Ids]) -> Any:
        return self.model.base_model(**_batch(inputs)).last_hidden_state


def _load(folder: Path, threads: int) -> Any:
    torch.set_num_threads(threads)
    [architecture] = transformers.AutoConfig.from_pretrained(folder).architectures
    return getattr(transformers, architecture).from_pretrained(folder, dtype=torch.bfloat16)


def _batch(inputs: list[Ids]) -> dict[str, Any]:
    return {
        "input_ids": torch.tensor(padded(inputs)),
        "attention_mask": torch.tensor(padded([[1] * len(ids) for ids in inputs], 0)),
    }
