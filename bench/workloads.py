"""The work that is timed."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from bench.peers import WINDOW

START = "start"
WORKLOADS = ["open", "choice", "read", "write", START]
BEAMS = {"write": [1, 4]}

# A "record" for Lory, with the "prompt" and any "targets" that Lory makes of it.
Item = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """One row of the comparison."""

    workload: str
    items: list[Item]
    beams: int = 1
    batched: bool = False

    @property
    def name(self) -> str:
        if self.workload == START:
            return START
        search = f", beam {self.beams}" if self.beams > 1 else ""
        return f"{self.workload}{search}, {'batched' if self.batched else 'one at a time'}"


def sample(items: list[Item], count: int, seed: int, tokens: Callable[[str], int]) -> list[Item]:
    """Draws items that fit the window: Lory would read a longer one in parts, and a peer whole."""
    shuffled = random.Random(seed).sample(items, len(items))
    return list(islice((item for item in shuffled if tokens(item["prompt"]) <= WINDOW), count))


def cases(workload: str, items: list[Item]) -> list[Case]:
    """Returns a workload's rows. One at a time is the slower way, so it gets half the items."""
    if workload == START:
        return [Case(workload, items)]
    half = items[: (len(items) + 1) // 2]
    return [
        Case(workload, items if batched else half, beams, batched)
        for beams in BEAMS.get(workload, [1])
        for batched in (False, True)
    ]
