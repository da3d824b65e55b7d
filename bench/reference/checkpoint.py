"""Writes the tiny weight files that internal/checkpoint is tested on, and their values.

Run from the repository's root: python -m bench.reference.checkpoint
"""

import json
import shutil
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

OUT = Path("internal/checkpoint/testdata")

Tensors = dict[str, Any]


def state_dict() -> Tensors:
    """Returns tensors of every type and layout."""
    torch.manual_seed(0)
    matrix = torch.randn(4, 6)
    cube = torch.randn(2, 3, 4)
    tensors: Tensors = torch.nn.Linear(5, 3).state_dict()  # an OrderedDict with attributes
    tensors.update(
        matrix=matrix,
        tied=matrix,
        rows=matrix[1:3],
        columns=matrix[1:, 1::2],
        transposed=matrix.T,
        permuted=cube.permute(2, 0, 1),
        expanded=torch.randn(1, 3).expand(4, 3),
        parameter=torch.nn.Parameter(torch.randn(3)),
        scalar=torch.tensor(2.5),
        empty=torch.zeros(0, 3),
        float64=torch.randn(2, 3, dtype=torch.float64).T,
        float16=torch.tensor([1e-6, -6e-8, 6.1e-5, 0.0, 0.333, -2.0, 65504.0], dtype=torch.float16),
        bfloat16=torch.tensor([1e-30, -0.333, 70000.0], dtype=torch.bfloat16),
        float16_strided=cube.half()[1, :, ::2],
        int64=torch.arange(3),
        bool=torch.tensor([True, False, True]),
        float8=torch.ones(3).to(torch.float8_e4m3fn),
        last=torch.randn(5),
    )
    return tensors


def save(tensors: Tensors, path: Path, **options: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".safetensors":
        dense = {name: t.detach().contiguous().clone() for name, t in tensors.items()}
        save_file(dense, path, metadata={"format": "pt", "shape": "not a tensor's"})
    else:
        torch.save(tensors, path, **options)


def save_sharded(tensors: Tensors, path: Path) -> None:
    weight_map: dict[str, str] = {}
    for i in range(2):
        shard = path.with_stem(f"{path.stem}-{i + 1:05}-of-00002")
        names = list(tensors)[i::2]
        save({name: tensors[name] for name in names}, shard)
        weight_map |= dict.fromkeys(names, shard.name)
    index = json.dumps({"metadata": {}, "weight_map": weight_map}, indent=2)
    path.with_name(f"{path.name}.index.json").write_text(index + "\n")


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    tensors = state_dict()
    save(tensors, OUT / "safetensors/model.safetensors")
    save(tensors, OUT / "zip/pytorch_model.bin")
    save(tensors, OUT / "zip-protocol4/pytorch_model.bin", pickle_protocol=4)
    save(tensors, OUT / "legacy/pytorch_model.bin", _use_new_zipfile_serialization=False)
    save_sharded(tensors, OUT / "safetensors-sharded/model.safetensors")
    save_sharded(tensors, OUT / "zip-sharded/pytorch_model.bin")
    save(OrderedDict(model=torch.nn.Identity()), OUT / "module/pytorch_model.bin")
    save({"model": {"weight": torch.ones(1)}, "step": 7}, OUT / "nested/pytorch_model.bin")

    readable = (torch.float64, torch.float32, torch.float16, torch.bfloat16)
    lines = [
        f"  {json.dumps(name)}: "
        + json.dumps(
            {
                "shape": list(t.shape),
                "values": t.float().flatten().tolist() if t.dtype in readable else None,
            }
        )
        for name, t in tensors.items()
    ]
    (OUT / "want.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
