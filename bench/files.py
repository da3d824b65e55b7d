"""Where the comparison finds and keeps its files."""

import json
import os
import re
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from bench.peers import GENERATOR, MASK, SPAN

ROOT = Path(__file__).parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lory-bench"


def model_file(model: str, name: str) -> Path:
    """Returns a file of the model, which is a folder or a name on the hub."""
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))


def model_kind(model: str) -> str | None:
    """Returns the kind of the model, if the peers can run it."""
    config = json.loads(model_file(model, "config.json").read_bytes())
    kinds = {"t5": [GENERATOR], "roberta": [SPAN, MASK], "distilbert": [SPAN, MASK]}
    [architecture] = config["architectures"]
    return next(filter(architecture.endswith, kinds.get(config["model_type"], [])), None)


def model_cache(model: str) -> Path:
    """Returns the folder for what is derived from the model."""
    folder = CACHE / re.sub(r"[^\w.-]", "--", model)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Store:
    """A JSON object that is saved whenever it changes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.values: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}

    def update(self, values: dict[str, Any]) -> None:
        self.values |= values
        draft = self.path.with_suffix(".tmp")
        draft.write_text(json.dumps(self.values, indent=1))
        draft.replace(self.path)
