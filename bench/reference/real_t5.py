"""Records what Transformers, in float32, writes for each Challenge300 question.

    python -m bench.reference.real_t5 challenge300-probes-v1.jsonl.gz

Each model gets testdata/reference/NAME.jsonl, in the questions' order. A run that was stopped
resumes where it left off; delete a file to make it afresh.
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

from bench.reference.t5 import DEFAULTS, TESTDATA, json_line, written

MODELS = ["google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"]
GREEDY_BATCH = 16
BEAM_BATCH = 6

Row = dict[str, Any]


class Reference:
    """One checkpoint, run by Transformers."""

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = T5ForConditionalGeneration.from_pretrained(name, dtype=torch.float32)

    def greedy(self, questions: list[str]) -> list[Row]:
        output = self._generate(questions, output_logits=True)
        # Normalised in float64: in float32, compute_transition_scores loses the vocabulary's
        # tail, and is off by 1e-4 a token.
        steps = torch.stack(output.logits, dim=1).double().log_softmax(dim=-1)
        logprobs = steps.gather(-1, output.sequences[:, 1:, None])[..., 0]
        return [
            {
                "greedy": self._text(tokens),
                "tokens": tokens,
                "logprobs": [round(logprob, 6) for logprob in row[: len(tokens)]],
            }
            for tokens, row in zip(
                map(written, output.sequences.tolist()), logprobs.tolist(), strict=True
            )
        ]

    def beam4(self, questions: list[str]) -> list[Row]:
        output = self._generate(questions, num_beams=4)
        return [{"beam4": self._text(written(row))} for row in output.sequences.tolist()]

    def _generate(self, questions: list[str], **options: float) -> Any:
        inputs = self.tokenizer(questions, padding=True, return_tensors="pt")
        return self.model.generate(**inputs, **DEFAULTS | options, return_dict_in_generate=True)

    def _text(self, tokens: list[int]) -> Any:
        return self.tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )


def record(name: str, questions: dict[str, str]) -> None:
    """Fills in what the model's file lacks, and saves it after each batch."""
    path = TESTDATA / "reference" / f"{Path(name).name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows: dict[str, Row] = {key: {"id": key} for key in questions}
    if path.exists():
        rows |= {row["id"]: row for row in map(json.loads, path.read_bytes().splitlines())}

    reference = Reference(name)
    searches = [("greedy", reference.greedy, GREEDY_BATCH), ("beam4", reference.beam4, BEAM_BATCH)]
    for field, search, size in searches:
        # A batch runs as long as its longest output, which the greedy one predicts.
        missing = sorted(
            (key for key in questions if field not in rows[key]),
            key=lambda key: (len(rows[key].get("tokens", [])), len(questions[key])),
        )
        for start in range(0, len(missing), size):
            keys = missing[start : start + size]
            for key, result in zip(keys, search([questions[key] for key in keys]), strict=True):
                rows[key] |= result
            draft = path.with_suffix(".tmp")
            draft.write_text("".join(map(json_line, rows.values())), encoding="utf-8")
            draft.replace(path)
            print(f"{name} {field}: {start + len(keys)} of {len(missing)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("questions", type=Path, help="Challenge300's probes, as gzipped JSONL")
    parser.add_argument("--model", action="append", help="default: " + ", ".join(MODELS))
    args = parser.parse_args()

    with gzip.open(args.questions) as lines:
        questions = {probe["id"]: probe["question"] for probe in map(json.loads, lines)}
    for name in args.model or MODELS:
        record(name, questions)


if __name__ == "__main__":
    main()
