"""Has a peer's span head read passages, by Lory's rules."""

from typing import Any

import numpy as np

from bench.peers import WINDOW, Encoder, Item, regrouped
from bench.peers.batcher import Batcher

OVERLAP = 80  # tokens that windows share: Lory's least
LONGEST = 30  # tokens in an answer


def read(peer: Encoder, tokenizer: Any, batcher: Batcher, items: list[Item]) -> list[str]:
    """Returns each passage's likeliest span. A batch counts windows."""
    pairs = [(i["record"]["question"].strip(), i["record"]["context"].strip()) for i in items]
    tokenizer.enable_truncation(WINDOW, stride=OVERLAP, strategy="only_second")
    windows = [
        [(window, context) for window in (encoding, *encoding.overflowing)]
        for encoding, (_, context) in zip(tokenizer.encode_batch(pairs), pairs, strict=True)
    ]

    def run(batch: list[tuple[Any, str]]) -> list[tuple[float, str]]:
        logits = peer.spans([window.ids for window, _ in batch])
        return [_best(*job, rows) for job, rows in zip(batch, logits, strict=True)]

    finds = batcher.run(run, [job for group in windows for job in group], lambda job: len(job[0]))
    return [max(group)[1] for group in regrouped(finds, windows)]


def _best(window: Any, context: str, logits: Any) -> tuple[float, str]:
    """Returns the odds and the text of the window's likeliest run of whole words."""
    inside = slice(window.sequence_ids.index(1), len(window) - 1)
    offsets, odds = window.offsets[inside], np.exp(logits[inside])

    firsts = np.array([0, *(i for i in range(1, len(offsets)) if _opens_word(context, offsets, i))])
    lasts = np.append(firsts[1:], len(offsets)) - 1
    starts, ends = np.add.reduceat(odds, firsts).T
    lengths = lasts - firsts[:, None] + 1
    scores = np.outer(starts, ends) * ((lengths > 0) & (lengths <= LONGEST))
    first, last = divmod(int(scores.argmax()), len(firsts))
    return scores[first, last], context[offsets[firsts[first]][0] : offsets[lasts[last]][1]].strip()


def _opens_word(context: str, offsets: list[tuple[int, int]], token: int) -> bool:
    at = offsets[token][0]
    return at >= offsets[token - 1][1] and not context[at - 1 : at + 1].isalnum()
