"""Converts a checkpoint for one peer: ENGINE MODEL FOLDER."""

import shutil
import sys
from pathlib import Path

import torch
from ctranslate2.converters import TransformersConverter
from transformers import T5ForConditionalGeneration

from bench.files import model_file
from bench.peers import ort_export


def convert(engine: str, model: str, folder: Path) -> None:
    load = T5ForConditionalGeneration.from_pretrained
    match engine:
        case "ctranslate2":
            TransformersConverter(model).convert(str(folder), quantization="int8", force=True)
        case "onnxruntime":
            ort_export.export(load(model, dtype=torch.float32), folder)
        case "pytorch":
            load(model, dtype=torch.bfloat16).save_pretrained(folder)
    for name in ("tokenizer.json", "spiece.model"):
        shutil.copyfile(model_file(model, name), folder / name)


if __name__ == "__main__":
    convert(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
