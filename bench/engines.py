"""Runs Lory and the peers as child processes, of which only one is ever awake."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from bench.files import CACHE, ROOT, model_cache
from bench.peers import SPAN, Item, Settings
from bench.workloads import Case

LORY = "lory"
PACKAGES = {"ctranslate2": "ctranslate2", "onnxruntime": "onnxruntime", "pytorch": "torch"}
ENGINES = [LORY, *PACKAGES]

BACKENDS = {
    "onednn": {"CT2_USE_MKL": "0"},
    "mkl": {"CT2_USE_MKL": "1", "CT2_PACKED_GEMM": "0"},
    "mkl-packed": {"CT2_USE_MKL": "1", "CT2_PACKED_GEMM": "1"},
}
ENVIRONMENT = {
    "PYTHONPATH": str(ROOT),
    # Thread pools that have no real work would take processors from those that do.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
}


@dataclass(frozen=True)
class Run:
    """One timed pass over a case's items."""

    seconds: float
    outputs: list[str]
    peak_bytes: int | None = None


def label(engine: str) -> str:
    """Returns the engine's name with its version."""
    if engine != LORY:
        return f"{engine} {version(PACKAGES[engine])}"
    commit = subprocess.run(
        ["git", "describe", "--always", "--dirty"], cwd=ROOT, capture_output=True
    )
    return f"{LORY} {commit.stdout.decode()}".strip()


def environment(settings: Settings) -> dict[str, str]:
    variables = os.environ | ENVIRONMENT | BACKENDS.get(settings.get("backend", ""), {})
    if settings.get("isa", "default") != "default":
        variables["CT2_FORCE_CPU_ISA"] = settings["isa"]
    return variables


def request(case: Case, settings: Settings) -> str:
    fields = {"items": case.items, "beams": case.beams, "batched": case.batched}
    return json.dumps(fields | {"batch": settings.get("batch", 1)}) + "\n"


class Engines(ExitStack):
    """The engines on one model. Leaving the context ends their processes."""

    def __init__(self, model: str, kind: str, threads: int) -> None:
        super().__init__()
        self.model = model
        self.kind = kind
        self.threads = threads
        self.children: dict[tuple[str, ...], subprocess.Popen[str]] = {}
        self.bin = CACHE / "bin"
        build = ["go", "build", "-o", f"{self.bin}/", "./cmd/lory", "./bench/driver"]
        subprocess.run(build, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)

    def items(self, workload: str, data: Path) -> dict[str, list[Item]]:
        """Returns the workload's "items", and any "training" items to tune on."""
        command = [str(self.bin / "driver"), "items", workload, self.model, str(data)]
        return dict(json.loads(subprocess.check_output(command)))

    def warm(self, engine: str, settings: Settings, case: Case) -> Run:
        """Loads the engine and has it do a little of the case's work."""
        return self.run(engine, settings, replace(case, items=case.items[:2]))

    def run(self, engine: str, settings: Settings, case: Case) -> Run:
        if case.workload.start:
            return self._start(engine, settings, case)
        child = self._child(engine, settings)
        assert child.stdin and child.stdout
        # Engines spin for a while after their work, so each is stopped until its next turn.
        child.send_signal(signal.SIGCONT)
        child.stdin.write(request(case, settings))
        child.stdin.flush()
        reply = child.stdout.readline()
        if not reply:
            raise subprocess.CalledProcessError(child.wait(), child.args)
        child.send_signal(signal.SIGSTOP)
        return Run(**json.loads(reply))

    def _child(self, engine: str, settings: Settings) -> subprocess.Popen[str]:
        command = self._server(engine, settings)
        if command not in self.children:
            pipe = subprocess.PIPE
            child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, env=environment(settings)
            )
            self.children[command] = self.enter_context(child)
            self.callback(child.kill)
        return self.children[command]

    def _server(self, engine: str, settings: Settings) -> tuple[str, ...]:
        threads = str(self.threads)
        if engine == LORY:
            precision = settings.get("precision", "fast")
            return str(self.bin / "driver"), "serve", self.model, precision, threads
        # The batch size goes with each request, so that all sizes share a process.
        fixed = json.dumps({"workers": 1} | settings | {"batch": None}, sort_keys=True)
        folder = self._converted(engine)
        return sys.executable, "-m", "bench.peers.serve", engine, self.kind, folder, threads, fixed

    def _start(self, engine: str, settings: Settings, case: Case) -> Run:
        """Times a new process up to its first answer."""
        [item], threads = case.items, str(self.threads)
        command = [sys.executable, "-m", "bench.stopwatch"]
        question, context = item["record"]["question"], item["record"].get("context")
        if engine == LORY:
            command += [str(self.bin / "lory"), "ask", question]
            command += ["--context", context] if context else []
            command += ["--model", self.model, "--threads", threads]
        elif self.kind == SPAN:
            command += [sys.executable, "-m", "bench.peers.once_span", engine]
            command += [self._converted(engine), threads, json.dumps(settings), question, context]
        else:
            command += [sys.executable, "-m", "bench.peers.once", engine, self._converted(engine)]
            command += [threads, settings.get("quantisation", ""), item["prompt"]]
        return Run(**json.loads(subprocess.check_output(command, env=environment(settings))))

    def _converted(self, engine: str) -> str:
        """Returns the folder of the model in the peer's format, which it makes on first use."""
        folder = model_cache(self.model) / label(engine).replace(" ", "-")
        if not folder.exists():
            print(f"converting {self.model} for {engine}", file=sys.stderr)
            draft = folder.with_name(f"{folder.name}.tmp")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            command = [sys.executable, "-m", "bench.peers.convert", engine, self.model, str(draft)]
            subprocess.run(command, env=environment({}), check=True)
            draft.rename(folder)
        return str(folder)
