"""Times Lory and its peers side by side, and prints a Markdown table."""

import argparse
import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from tokenizers import Tokenizer

from bench import report
from bench.engines import ENGINES, Engines, Run, label
from bench.files import CACHE, model_file, model_kind
from bench.float32 import Float32
from bench.peers import GENERATOR, WINDOW, Item
from bench.tuning import Tuner
from bench.workloads import MODELS, WORKLOADS, Case, Workload, cases, half, sample


def subset(known: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := set(names) - set(known):
            raise argparse.ArgumentTypeError(f"unknown {min(unknown)!r}: use {','.join(known)}")
        return [name for name in known if name in names]

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench.compare",
        description=__doc__,
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder of public data sets")
    add("--model", help=f"a checkpoint's name or folder (default: {', '.join(MODELS.values())})")
    add("--workloads", type=subset(list(WORKLOADS)), help="what to time (default: all that suit)")
    add("--engines", type=subset(ENGINES), default=ENGINES, help="whom to time (default: all)")
    add("--items", type=positive, help="items batched; one at a time gets half")
    add("--rounds", type=positive, default=3, help="timed passes over each case (default: 3)")
    add("--threads", type=positive, default=os.cpu_count(), help="for each engine (default: all)")
    add("--seed", type=int, default=0, help="decides the sample of items")
    add("--tune", action="store_true", help="first find and store the peers' best settings")
    add("--json", type=Path, default=CACHE / "results.json", help="where to write the results")
    return parser.parse_args()


def plan(model: str | None, names: list[str] | None) -> dict[str, list[Workload]]:
    """Returns the workloads to time on each model."""
    workloads = [WORKLOADS[name] for name in names or WORKLOADS]
    if model is None:
        return {MODELS[kind]: list(group) for kind, group in groupby(workloads, lambda w: w.kind)}
    kind = model_kind(model)
    if kind is None:
        sys.exit(f"{model}: the peers run Flan-T5, and RoBERTa's or DistilBERT's span or mask head")
    if names and (unsuited := [w for w in workloads if w.kind != kind]):
        sys.exit(f"{model}: {unsuited[0].name} needs a model like {MODELS[unsuited[0].kind]}")
    return {model: [workload for workload in workloads if workload.kind == kind]}


class Comparison:
    def __init__(self, engines: Engines, args: argparse.Namespace) -> None:
        self.engines = engines
        self.args = args
        self.tuner = Tuner(engines)
        self.float32 = Float32(engines)
        self.tokenizer = None
        if engines.kind == GENERATOR:
            self.tokenizer = Tokenizer.from_file(str(model_file(engines.model, "tokenizer.json")))

    def rows(self, workload: Workload) -> list[report.Row]:
        data = self.engines.items(workload.name, self.args.data)
        items, training = (
            sample(data[part], self.args.items or workload.items, self.args.seed, self._fits)
            for part in ("items", "training")
        )
        return list(map(self._measure, cases(workload, items, half(training))))

    def _measure(self, case: Case) -> report.Row:
        print(case.name, file=sys.stderr)
        names: list[str] = self.args.engines
        for engine in names:
            if self.args.tune:
                self.tuner.tune(engine, case)
        settings = {engine: self.tuner.settings(engine, case)[0] for engine in names}
        for engine in names:
            self.engines.warm(engine, settings[engine], case)

        runs: dict[str, list[Run]] = {engine: [] for engine in names}
        for round_ in range(self.args.rounds):
            first = round_ % len(names)  # so that no engine always follows the same one
            for engine in names[first:] + names[:first]:
                runs[engine].append(self.engines.run(engine, settings[engine], case))
        sides = {engine: self._side(engine, case, runs[engine]) for engine in names}
        return report.Row(case.name, case.workload.name, self.engines.model, len(case.items), sides)

    def _side(self, engine: str, case: Case, runs: list[Run]) -> report.Side:
        outputs, expected = runs[0].outputs, self.float32.outputs(engine, case)
        return report.Side(
            *self.tuner.settings(engine, case),
            seconds=[run.seconds for run in runs],
            tokens=sum(map(self._tokens, outputs)),
            float32_tokens=sum(map(self._tokens, expected)),
            agreed=sum(a.split() == b.split() for a, b in zip(outputs, expected, strict=True)),
            peak_bytes=max(run.peak_bytes or 0 for run in runs) or None,
        )

    def _fits(self, item: Item) -> bool:
        """Rules out a prompt that Lory would read in parts, and a peer whole."""
        return self._tokens(item.get("prompt", "")) <= WINDOW

    def _tokens(self, text: str) -> int:
        return len(self.tokenizer.encode(text)) if self.tokenizer else 0


def main() -> None:
    args = parse_arguments()
    models = plan(args.model, args.workloads)
    rows: list[report.Row] = []
    try:
        for model, workloads in models.items():
            with Engines(model, workloads[0].kind, args.threads) as engines:
                comparison = Comparison(engines, args)
                rows += [row for workload in workloads for row in comparison.rows(workload)]
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))  # the child has said why

    conditions = {
        "models": ", ".join(models),
        "machine": platform.machine(),
        "threads": args.threads,
        "rounds": args.rounds,
        "seed": args.seed,
        "engines": ", ".join(map(label, args.engines)),
    }
    print("; ".join(f"{name}: {value}" for name, value in conditions.items()), end="\n\n")
    print(report.markdown(rows))
    results = {
        "rows": [asdict(row) | {"ratio": row.ratio()} for row in rows],
        "ratios": report.summary(rows),
    }
    args.json.write_text(json.dumps(conditions | results, indent=1) + "\n")
    print(f"wrote {args.json}", file=sys.stderr)


if __name__ == "__main__":
    main()
