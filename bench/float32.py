"""The float32 outputs that every side is checked against, which Lory's exact precision gives."""

import hashlib
import json
from dataclasses import replace

from bench.engines import LORY, Engines
from bench.files import Store, model_cache
from bench.workloads import Case


class Float32:
    """Computes float32 outputs, and remembers them between runs."""

    def __init__(self, engines: Engines) -> None:
        self.engines = engines
        self.store = Store(model_cache(engines.model) / "float32.json")

    def outputs(self, engine: str, case: Case) -> list[str]:
        """Returns what the engine would give if it computed in float32."""
        items = case.items
        if engine != LORY and "prompt" in items[0] and "targets" not in items[0]:
            # Lory tidies what the model writes for a slot; a peer gives the bare reply.
            items = [item | {"record": {"input": item["prompt"]}} for item in items]
        keys = [
            hashlib.sha256(json.dumps([item, case.beams]).encode()).hexdigest() for item in items
        ]
        missing = {
            k: item for k, item in zip(keys, items, strict=True) if k not in self.store.values
        }
        if missing:
            work = Case(
                replace(case.workload, start=False),
                list(missing.values()),
                case.beams,
                batched=True,
            )
            run = self.engines.run(LORY, {"precision": "exact"}, work)
            self.store.update(dict(zip(missing, run.outputs, strict=True)))
        return [self.store.values[key] for key in keys]
