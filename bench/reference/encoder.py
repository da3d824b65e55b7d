"""What the encoder reference scripts share: the heads, and the form of a recorded text.

A record has the text ("first", and "second" for a pair), its framed "ids", its "segments" if the
model reads them, and the head's "output", flattened:

    span    the start and the end logit of each token in turn
    choice  the one logit
    labels  each label's logit
    mask    for each token but the first and the last, its log-probability when it alone is masked
"""

from pathlib import Path
from typing import Any

import torch
import transformers

from bench.reference.t5 import json_line

HEADS = {
    "span": transformers.AutoModelForQuestionAnswering,
    "choice": transformers.AutoModelForMultipleChoice,
    "labels": transformers.AutoModelForSequenceClassification,
    "mask": transformers.AutoModelForMaskedLM,
}

Text = tuple[str] | tuple[str, str]


class Reference:
    """One checkpoint, run by Transformers in float32."""

    def __init__(self, checkpoint: str | Path, head: str) -> None:
        self.head = head
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
        self.model = HEADS[head].from_pretrained(checkpoint, dtype=torch.float32)
        self.model.requires_grad_(False)
        # The model decides: ALBERT was trained with segments, yet its tokenizer leaves them out.
        config = self.model.config
        self.segmented = config.model_type == "xlnet" or getattr(config, "type_vocab_size", 0) > 1

    def save(self, texts: list[Text], path: Path) -> None:
        records = ",\n".join(json_line(self.record(text)).rstrip() for text in texts)
        path.write_text(f"[\n{records}\n]\n", encoding="utf-8")

    def record(self, text: Text) -> dict[str, Any]:
        encoded = self.tokenizer(*text, return_token_type_ids=self.segmented)
        record = dict(zip(("first", "second"), text, strict=False)) | {"ids": encoded.input_ids}
        inputs = {"input_ids": torch.tensor([encoded.input_ids])}
        if self.segmented:
            record["segments"] = encoded.token_type_ids
            inputs["token_type_ids"] = torch.tensor([encoded.token_type_ids])
        return record | {"output": [float(f"{x:.6g}") for x in self._output(inputs).flatten()]}

    def _output(self, inputs: dict[str, Any]) -> Any:
        match self.head:
            case "span":
                result = self.model(**inputs)
                return torch.stack([result.start_logits, result.end_logits], dim=-1)
            case "choice":
                return self.model(**{name: rows[None] for name, rows in inputs.items()}).logits
            case "labels":
                return self.model(**inputs).logits
            case _:
                inner = range(1, inputs["input_ids"].shape[1] - 1)
                return torch.stack([self._unmasked(inputs, position) for position in inner])

    def _unmasked(self, inputs: dict[str, Any], position: int) -> Any:
        ids = inputs["input_ids"].clone()
        ids[0, position] = self.tokenizer.mask_token_id
        logits = self.model(**inputs | {"input_ids": ids}).logits[0, position]
        # In float32 the sum loses the vocabulary's tail.
        return logits.double().log_softmax(-1)[inputs["input_ids"][0, position]]
