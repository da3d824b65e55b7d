"""Answers and times requests with one peer, as bench/driver does with Lory.

The arguments are ENGINE FOLDER THREADS SETTINGS, the last in JSON.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from bench.peers import Ids, Peer


def load(engine: str, folder: Path, threads: int, settings: dict[str, Any]) -> Peer:
    """Imports and loads only the engine named."""
    if engine == "ctranslate2":
        from bench.peers.ct2 import CTranslate2

        return CTranslate2(folder, threads, settings.get("workers", 1))
    if engine == "onnxruntime":
        from bench.peers.ort import OnnxRuntime

        return OnnxRuntime(folder, threads, settings["quantisation"])
    from bench.peers.pytorch import PyTorch

    return PyTorch(folder, threads)


def choose(logprobs: list[float]) -> tuple[int, list[float]]:
    """Returns the likeliest target and each one's probability, by Lory's rule."""
    odds = [math.exp(logprob - max(logprobs)) for logprob in logprobs]
    return odds.index(max(odds)), [odd / sum(odds) for odd in odds]


class Server:
    """Turns texts into batches for a peer, and its tokens back into texts."""

    def __init__(self, peer: Peer, tokenizer: Any, workers: int) -> None:
        self.peer = peer
        self.tokenizer = tokenizer
        self.workers = workers
        self.map: Callable[..., Any] = ThreadPoolExecutor(workers).map if workers > 1 else map

    def answer(self, items: list[dict[str, Any]], beams: int, size: int) -> list[str]:
        inputs = self._encode([item["prompt"] for item in items])

        def run(batch: list[int]) -> list[str]:
            sources = [inputs[index] for index in batch]
            if "targets" not in items[0]:
                return list(self.tokenizer.decode_batch(self.peer.generate(sources, beams)))
            targets = [items[index]["targets"] for index in batch]
            scores = self.peer.score(sources, list(map(self._encode, targets)))
            return [texts[choose(row)[0]] for texts, row in zip(targets, scores, strict=True)]

        # Like lengths pad least, and with the longest first the workers finish together.
        order = sorted(range(len(items)), key=lambda index: -len(inputs[index]))
        size = min(size, math.ceil(len(items) / self.workers))  # leaves no worker idle
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        outputs = [output for batch in self.map(run, batches) for output in batch]
        return [output for _, output in sorted(zip(order, outputs, strict=True))]

    def _encode(self, texts: list[str]) -> list[Ids]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]


def main() -> None:
    engine, folder, threads = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    settings = json.loads(sys.argv[4])
    workers = settings.get("workers", 1)
    peer = load(engine, folder, threads // workers, settings)
    server = Server(peer, Tokenizer.from_file(str(folder / "tokenizer.json")), workers)
    for request in map(json.loads, sys.stdin):
        start = time.perf_counter()
        outputs = server.answer(request["items"], request["beams"], request["batch"])
        print(json.dumps({"seconds": time.perf_counter() - start, "outputs": outputs}), flush=True)


if __name__ == "__main__":
    main()
