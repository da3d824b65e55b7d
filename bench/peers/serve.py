"""Answers and times requests with one peer, as bench/driver does with Lory.

The arguments are ENGINE KIND FOLDER THREADS SETTINGS, the last in JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from bench.peers import GENERATOR, SPAN, Item, Settings, cloze, generate, load, span
from bench.peers.batcher import Batcher


def answerer(
    engine: str, kind: str, folder: Path, threads: int, settings: Settings, batcher: Batcher
) -> Callable[[list[Item], int], list[str]]:
    """Loads the peer, and returns the function from items and a number of beams to answers."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if kind == GENERATOR:
        generator = load.generator(engine, folder, threads, settings)
        return lambda items, beams: generate.reply(generator, tokenizer, batcher, items, beams)
    encoder = load.encoder(engine, folder, threads, settings)
    method = span.read if kind == SPAN else cloze.fill
    return lambda items, _: method(encoder, tokenizer, batcher, items)


def main() -> None:
    engine, kind, folder, threads = sys.argv[1:5]
    settings = json.loads(sys.argv[5])
    batcher = Batcher(settings["workers"])
    answer = answerer(
        engine, kind, Path(folder), int(threads) // batcher.workers, settings, batcher
    )
    for request in map(json.loads, sys.stdin):
        items, batcher.size = request["items"], request["batch"]
        calls = [items] if request["batched"] else [[item] for item in items]
        start = time.perf_counter()
        outputs = [output for call in calls for output in answer(call, request["beams"])]
        print(json.dumps({"seconds": time.perf_counter() - start, "outputs": outputs}), flush=True)


if __name__ == "__main__":
    main()
