"""Converts a checkpoint for one peer: ENGINE MODEL FOLDER."""

import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from ctranslate2.converters import TransformersConverter

from bench.files import model_file
from bench.peers import ort_encoder_export, ort_export


def convert(engine: str, name: str, folder: Path) -> None:
    config = transformers.AutoConfig.from_pretrained(name)
    t5 = config.model_type == "t5"

    def load(dtype: Any) -> Any:
        architecture = getattr(transformers, config.architectures[0])
        return architecture.from_pretrained(name, dtype=dtype).requires_grad_(False)

    match engine:
        case "ctranslate2":
            TransformersConverter(name).convert(str(folder), quantization="int8", force=True)
            if not t5:
                ort_encoder_export.export_head(load(torch.float32), folder)
        case "onnxruntime":
            export = ort_export.export if t5 else ort_encoder_export.export
            export(load(torch.float32), folder)
        case "pytorch":
            load(torch.bfloat16).save_pretrained(folder)

    if t5:
        for file in ("tokenizer.json", "spiece.model"):
            shutil.copyfile(model_file(name, file), folder / file)
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


if __name__ == "__main__":
    convert(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
