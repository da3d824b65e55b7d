"""The work that is timed."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from bench.peers import GENERATOR, MASK, SPAN, Item

MODELS = {
    GENERATOR: "google/flan-t5-base",
    SPAN: "deepset/roberta-base-squad2",
    MASK: "FacebookAI/roberta-base",
}


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str  # of the model that does it
    items: int = 32  # how many are batched, by default
    beams: tuple[int, ...] = (1,)
    start: bool = False  # whether the time runs from the start of a process
    batch_sizes: tuple[int, ...] = (8, 16, 32, 4, 2)  # for the peers to try


WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload("open", GENERATOR),
        Workload("choice", GENERATOR),
        Workload("read", GENERATOR),
        Workload("write", GENERATOR, beams=(1, 4)),
        Workload("start", GENERATOR, start=True),
        Workload("span", SPAN, items=48, batch_sizes=(1, 2, 4, 8)),
        Workload("span-start", SPAN, start=True),
        Workload("cloze", MASK, items=16, batch_sizes=(1, 2, 4)),
    ]
}


@dataclass(frozen=True)
class Case:
    """One row of the comparison."""

    workload: Workload
    items: list[Item]
    beams: int = 1
    batched: bool = False
    training: list[Item] = field(default_factory=list)  # to tune on, in place of the items

    @property
    def name(self) -> str:
        if self.workload.start:
            return self.workload.name
        search = f", beam {self.beams}" if self.beams > 1 else ""
        return f"{self.workload.name}{search}, {'batched' if self.batched else 'one at a time'}"


def sample(items: list[Item], count: int, seed: int, fits: Callable[[Item], bool]) -> list[Item]:
    return list(islice(filter(fits, random.Random(seed).sample(items, len(items))), count))


def half(items: list[Item]) -> list[Item]:
    return items[: (len(items) + 1) // 2]


def cases(workload: Workload, items: list[Item], training: list[Item]) -> list[Case]:
    """Returns a workload's rows. One at a time is the slower way, so it gets half the items."""
    if workload.start:
        return [Case(workload, items)]
    return [
        case
        for beams in workload.beams
        for case in (
            Case(workload, half(items), beams, False, half(training)),
            Case(workload, items, beams, True, training),
        )
    ]
