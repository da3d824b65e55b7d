"""Finds each peer's fastest settings for each case, on this machine."""

import platform
import sys
from typing import Any

from bench.engines import BACKENDS, LORY, Engines, Settings, label
from bench.files import Store, model_cache
from bench.workloads import Case

BATCH_SIZES = [8, 16, 32, 4, 2]
CLOSE = 1.15  # settings within this factor of the leader are timed again


def choices(engine: str, case: Case, threads: int) -> dict[str, list[Any]]:
    """Returns the values to try for each setting. The first serves until the peer is tuned."""
    axes: dict[str, list[Any]] = {}
    if engine == "ctranslate2":
        axes["backend"] = list(BACKENDS)
    if engine == "onnxruntime":
        axes["quantisation"] = ["blocks", "dynamic"]
    if case.batched and engine in ("ctranslate2", "onnxruntime"):
        # Workers run a batch each at once, and divide the threads among them.
        axes["workers"] = [n for n in range(threads, 0, -1) if threads % n == 0]
    if case.batched and engine != LORY:
        axes["batch"] = BATCH_SIZES
    return axes


class Tuner:
    """Tunes the peers, and remembers the results between runs."""

    def __init__(self, engines: Engines) -> None:
        self.engines = engines
        self.store = Store(model_cache(engines.model) / "settings.json")

    def settings(self, engine: str, case: Case) -> tuple[Settings, bool]:
        """Returns the settings to use, and whether they are the best that were found."""
        axes = choices(engine, case, self.engines.threads)
        if tuned := self.store.values.get(self._key(engine, case)):
            # Fewer items than these say little about batches.
            return tuned["settings"], tuned["items"] >= len(case.items)
        return {name: values[0] for name, values in axes.items()}, not axes

    def tune(self, engine: str, case: Case) -> None:
        """Varies one setting at a time on the case's own items, and keeps its fastest value."""
        axes = choices(engine, case, self.engines.threads)
        if not axes:
            return
        times: dict[tuple[Any, ...], list[float]] = {}

        def fastest(rivals: list[Settings], runs: int) -> list[Settings]:
            """Returns the leader and those close to it, having timed each so many times."""
            for rival in rivals:
                seconds = times.setdefault(tuple(rival.values()), [])
                if len(seconds) < runs and len(rivals) > 1:
                    self.engines.warm(engine, rival, case)
                    seconds.append(self.engines.run(engine, rival, case).seconds)
            best = [min(times[tuple(rival.values())], default=0) for rival in rivals]
            ranked = sorted(zip(best, rivals, strict=True), key=lambda pair: pair[0])
            return [rival for seconds, rival in ranked if seconds <= CLOSE * min(best)]

        settings = {name: values[0] for name, values in axes.items()}
        for name, values in axes.items():
            settings = fastest(fastest([settings | {name: value} for value in values], 1), 2)[0]
        self.store.update(
            {self._key(engine, case): {"settings": settings, "items": len(case.items)}}
        )
        print(f"tuned {engine} for {case.name}: {settings}", file=sys.stderr)

    def _key(self, engine: str, case: Case) -> str:
        return f"{platform.node()}, {self.engines.threads} threads, {label(engine)}, {case.name}"
