"""Times Lory and its peers side by side, and prints a Markdown table."""

import argparse
import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from tokenizers import Tokenizer

from bench import report
from bench.engines import ENGINES, Engines, Run, label
from bench.files import CACHE, model_file
from bench.float32 import Float32
from bench.tuning import Tuner
from bench.workloads import WORKLOADS, Case, cases, sample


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
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder with arc, challenge300 and xquad")
    add("--model", default="google/flan-t5-base", help="a Flan-T5 checkpoint's name or folder")
    add("--workloads", type=subset(WORKLOADS), default=",".join(WORKLOADS), help="what to time")
    add("--engines", type=subset(ENGINES), default=",".join(ENGINES), help="whom to time")
    add("--items", type=positive, default=32, help="items batched; one at a time gets half")
    add("--rounds", type=positive, default=3, help="timed passes of each engine over each case")
    add("--threads", type=positive, default=os.cpu_count(), help="threads for each engine")
    add("--seed", type=int, default=0, help="decides the sample of items")
    add("--tune", action="store_true", help="first find and store the peers' best settings")
    add("--json", type=Path, default=CACHE / "results.json", help="where to write the results")
    return parser.parse_args()


class Comparison:
    def __init__(self, engines: Engines, args: argparse.Namespace) -> None:
        self.engines = engines
        self.args = args
        self.tuner = Tuner(engines)
        self.float32 = Float32(engines)
        self.tokenizer = Tokenizer.from_file(str(model_file(args.model, "tokenizer.json")))

    def rows(self) -> list[report.Row]:
        args, items = self.args, self.engines.items(self.args.data)
        return [
            self._measure(case)
            for name in args.workloads
            for case in cases(name, sample(items[name], args.items, args.seed, self._tokens))
        ]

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
        return report.Row(case.name, case.workload, len(case.items), sides)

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

    def _tokens(self, text: str) -> int:
        return len(self.tokenizer.encode(text))


def main() -> None:
    args = parse_arguments()
    try:
        with Engines(args.model, args.threads) as engines:
            rows = Comparison(engines, args).rows()
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))  # the child has said why

    conditions = {
        "model": args.model,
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
