"""Finds each peer's fastest settings for each case, on this machine."""

import platform
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.engines import BACKENDS, LORY, Engines, label
from bench.files import Store, model_cache
from bench.peers import ATTENTIONS, GENERATOR, MASK, Settings
from bench.workloads import Case

HOPELESS = 4.0  # settings this much slower than the leader in warming up are dropped
CLOSE = 1.15  # settings within this factor of the leader are timed again


def has_avx512() -> bool:
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and "avx512bw" in cpuinfo.read_text()


def choices(engine: str, case: Case, threads: int) -> dict[str, list[Any]]:
    """Returns the values to try for each setting. The first serves until the peer is tuned."""
    axes: dict[str, list[Any]] = {}
    kind = case.workload.kind
    if engine == "ctranslate2":
        axes["backend"] = list(BACKENDS)
        # CTranslate2 uses its AVX-512 kernels only when told to.
        axes["isa"] = ["AVX512", "default"] if has_avx512() else ["default"]
    if engine == "onnxruntime" and kind == GENERATOR:
        axes["quantisation"] = ["blocks", "dynamic"]
    elif engine == "onnxruntime":
        axes["attention"] = ATTENTIONS
    # A single blank is already a sentence for each of its options.
    if engine != LORY and (case.batched or kind == MASK):
        if engine != "pytorch" or kind != GENERATOR:
            # Workers run a batch each at once, and divide the threads among them.
            axes["workers"] = [n for n in range(threads, 0, -1) if threads % n == 0]
        axes["batch"] = list(case.workload.batch_sizes) if case.batched else [1, 2]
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
        """Varies one setting at a time, and keeps its fastest value."""
        axes = choices(engine, case, self.engines.threads)
        if not axes:
            return
        settings = {name: values[0] for name, values in axes.items()}
        trial = replace(case, items=case.training or case.items)
        for name, values in axes.items():
            settings = self._fastest(engine, trial, [settings | {name: value} for value in values])
        self.store.update(
            {self._key(engine, case): {"settings": settings, "items": len(case.items)}}
        )
        print(f"tuned {engine} for {case.name}: {settings}", file=sys.stderr)

    def _fastest(self, engine: str, case: Case, rivals: list[Settings]) -> Settings:
        """Holds heats, each for those who came close enough to the leader in the last."""
        warm, run = self.engines.warm, self.engines.run
        for trial, margin in [(warm, HOPELESS), (run, CLOSE), (run, 1)]:
            if len(rivals) > 1:
                times = [trial(engine, rival, case).seconds for rival in rivals]
                rivals = [r for r, t in zip(rivals, times, strict=True) if t <= margin * min(times)]
        return rivals[0]

    def _key(self, engine: str, case: Case) -> str:
        return f"{platform.node()}, {self.engines.threads} threads, {label(engine)}, {case.name}"
