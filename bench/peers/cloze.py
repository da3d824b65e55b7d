"""Has a peer's masked language model fill blanks, by pseudo-log-likelihood."""

from statistics import fmean
from typing import Any

from bench.peers import Encoder, Ids, Item, choose, regrouped
from bench.peers.batcher import Batcher


def fill(peer: Encoder, tokenizer: Any, batcher: Batcher, items: list[Item]) -> list[str]:
    """Returns the option that makes each sentence likeliest. A batch counts filled sentences."""
    mask = tokenizer.token_to_id("<mask>") or tokenizer.token_to_id("[MASK]")

    def score(sentences: list[Ids]) -> list[float]:
        places = [(ids, at) for ids in sentences for at in range(1, len(ids) - 1)]
        logprobs = peer.unmask(
            [[*ids[:at], mask, *ids[at + 1 :]] for ids, at in places],
            [at for _, at in places],
            [ids[at] for ids, at in places],
        )
        return list(map(fmean, regrouped(logprobs, (ids[1:-1] for ids in sentences))))

    records = [item["record"] for item in items]
    options = [record["options"] for record in records]
    texts = [r["question"].replace("_", option, 1) for r in records for option in r["options"]]
    sentences = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    scores = regrouped(batcher.run(score, sentences, len), options)
    return [group[choose(row)[0]] for group, row in zip(options, scores, strict=True)]
