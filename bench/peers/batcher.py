"""Divides a peer's work into batches, and the batches among its workers."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Batcher:
    def __init__(self, workers: int = 1) -> None:
        self.size = 1
        self.workers = workers
        self.map: Callable[..., Any] = ThreadPoolExecutor(workers).map if workers > 1 else map

    def run(
        self,
        work: Callable[[list[Job]], list[Result]],
        jobs: list[Job],
        length: Callable[[Job], int],
    ) -> list[Result]:
        """Returns each job's result, in the jobs' order."""
        # Like lengths pad least, and with the longest first the workers finish together.
        order = sorted(range(len(jobs)), key=lambda index: -length(jobs[index]))
        size = min(self.size, math.ceil(len(jobs) / self.workers))  # leaves no worker idle
        ordered = [jobs[index] for index in order]
        batches = [ordered[start : start + size] for start in range(0, len(jobs), size)]
        results = [result for batch in self.map(work, batches) for result in batch]
        return [result for _, result in sorted(zip(order, results, strict=True))]
