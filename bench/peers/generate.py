"""Has a peer's T5 reply to prompts, or choose among replies."""

from typing import Any

from bench.peers import Generator, Ids, Item, choose
from bench.peers.batcher import Batcher


def reply(
    peer: Generator, tokenizer: Any, batcher: Batcher, items: list[Item], beams: int
) -> list[str]:
    def encode(texts: list[str]) -> list[Ids]:
        return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]

    def run(batch: list[tuple[Ids, Item]]) -> list[str]:
        sources = [source for source, _ in batch]
        if "targets" not in items[0]:
            return list(tokenizer.decode_batch(peer.generate(sources, beams)))
        targets = [item["targets"] for _, item in batch]
        scores = peer.score(sources, list(map(encode, targets)))
        return [texts[choose(row)[0]] for texts, row in zip(targets, scores, strict=True)]

    jobs = list(zip(encode([item["prompt"] for item in items]), items, strict=True))
    return batcher.run(run, jobs, lambda job: len(job[0]))
