"""ONNX Runtime in int8, on the graphs of ort_export."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime.capi import _pybind_state

from bench.peers import END, MAX_TOKENS, START, Ids, padded

Array = np.typing.NDArray[Any]


def sessions(graphs: list[Path], threads: int) -> list[Any]:
    # With a pool each, one session's threads would spin while another's worked.
    _pybind_state.set_global_thread_pool_sizes(threads, 1)
    options = onnxruntime.SessionOptions()
    options.use_per_session_threads = False
    return [onnxruntime.InferenceSession(graph, options) for graph in graphs]


def table(folder: Path, name: str) -> Array:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


class Search:
    """One input's beam search, by Transformers' rules. With one beam it is greedy."""

    def __init__(self, beams: int) -> None:
        self.beams = beams
        self.open: list[tuple[float, Ids]] = [(0.0, [START])]
        self.closed: list[tuple[float, Ids]] = []  # ranked by log-probability per token
        self.done = False

    def advance(self, logprobs: list[list[float]], tokens: list[Ids]) -> list[int]:
        """Takes each open hypothesis's best continuations, and returns the new ones' parents."""
        candidates = [
            (total + logprob, parent, token)
            for parent, (total, _) in enumerate(self.open)
            for logprob, token in zip(logprobs[parent], tokens[parent], strict=True)
        ]
        candidates.sort(reverse=True)
        length = len(self.open[0][1])
        if not self.done:
            self.closed += [
                (total / length, [*self.open[parent][1], token])
                for total, parent, token in candidates[: self.beams]
                if token == END or length == MAX_TOKENS
            ]
            self.closed = sorted(self.closed, reverse=True)[: self.beams]

        kept = [candidate for candidate in candidates if candidate[2] != END][: self.beams]
        self.open = [(total, [*self.open[parent][1], token]) for total, parent, token in kept]
        unbeaten = len(self.closed) == self.beams and self.closed[-1][0] >= kept[0][0] / length
        self.done = self.done or unbeaten or length == MAX_TOKENS
        return [parent for _, parent, _ in kept]


class OnnxRuntime:
    def __init__(self, folder: Path, threads: int, quantisation: str) -> None:
        graphs = [folder / f"{name}-{quantisation}.onnx" for name in ("encoder", "decoder")]
        self.encoder, self.decoder = sessions(graphs, threads)
        self.embedding, self.encoder_bias, self.decoder_bias = (
            table(folder, name) for name in ("embedding", "encoder-bias", "decoder-bias")
        )

    def generate(self, inputs: list[Ids], beams: int) -> list[Ids]:
        memory = self._encode(inputs)
        past = _empty_cache(memory, len(inputs))
        searches = running = [Search(beams) for _ in inputs]
        while running:
            last = np.array([ids[-1:] for search in running for _, ids in search.open])
            _, logprobs, tokens, *past = self._decode(last, memory, past, 2 * beams)
            width = len(last) // len(running)
            logprobs, tokens = (a.reshape(len(running), width, -1) for a in (logprobs, tokens))
            parents = np.array(
                [
                    [row * width + parent for parent in search.advance(best, ids)]
                    for row, (search, best, ids) in enumerate(
                        zip(running, logprobs.tolist(), tokens.tolist(), strict=True)
                    )
                ]
            )
            # Dropping inputs copies the others' memory, so it waits until half are done.
            rows = [row for row, search in enumerate(running) if not search.done]
            if 2 * len(rows) <= len(running):
                running, parents = [running[row] for row in rows], parents[rows]
                memory = {name: array[rows] for name, array in memory.items()}
            if not np.array_equal(parents.ravel(), np.arange(len(last))):
                past = [array[parents.ravel()] for array in past]
        return [search.closed[0][1] for search in searches]

    def score(self, inputs: list[Ids], targets: list[list[Ids]]) -> list[list[float]]:
        count = max(map(len, targets))
        rows = [row for group in targets for row in group + [[]] * (count - len(group))]
        labels = np.array(padded(rows))
        shifted = np.pad(labels[:, :-1], ((0, 0), (1, 0)), constant_values=START)
        memory = self._encode(inputs)
        logprobs = self._decode(shifted, memory, _empty_cache(memory, len(rows)), 0)[0]
        picked = np.take_along_axis(logprobs, labels[..., None], axis=-1)[..., 0]
        totals = (picked * (labels != START)).sum(axis=1).reshape(len(inputs), count)
        return [row[: len(group)] for row, group in zip(totals.tolist(), targets, strict=True)]

    def _encode(self, inputs: list[Ids]) -> dict[str, Array]:
        """Returns what the decoder needs to know of the inputs, each array with a row for each."""
        ids = np.array(padded(inputs))
        mask = (ids != START).astype(np.int32)
        bias = self.encoder_bias[:, :, : ids.shape[1], : ids.shape[1]]
        memory = self.encoder.run(None, {"x": self.embedding[ids], "mask": mask, "bias": bias})
        return {"mask": mask} | {f"memory{n}": array for n, array in enumerate(memory)}

    def _decode(self, ids: Array, memory: dict[str, Array], past: list[Array], k: int) -> Any:
        start = past[0].shape[2]
        end = start + ids.shape[1]
        bias = self.decoder_bias[:, :, start:end, :end]
        feed = {"x": self.embedding[ids], "bias": bias, "k": np.array([k])} | memory
        return self.decoder.run(None, feed | {f"past{n}": array for n, array in enumerate(past)})


def _empty_cache(memory: dict[str, Array], rows: int) -> list[Array]:
    _, heads, _, width = memory["memory0"].shape
    return [np.empty((rows, heads, 0, width), np.float32)] * (len(memory) - 1)
