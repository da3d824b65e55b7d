"""ONNX Runtime in int8, on the graphs of ort_encoder_export."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bench.peers import Ids, padded
from bench.peers.ort import sessions, table


class OnnxRuntimeEncoder:
    def __init__(self, folder: Path, threads: int, attention: str) -> None:
        [self.session] = sessions([folder / f"{attention}.onnx"], threads)
        self.words, self.positions = table(folder, "words"), table(folder, "positions")
        self.pads = attention == "quantised"

    def spans(self, inputs: list[Ids]) -> list[Any]:
        return list(self._run(inputs))

    def unmask(self, inputs: list[Ids], positions: Ids, targets: Ids) -> list[float]:
        return list(map(float, self._run(inputs, positions=positions, targets=targets)))

    def _run(self, inputs: list[Ids], **columns: Ids) -> Iterator[Any]:
        """Yields each input's output. Without padding, a pass takes inputs of one length."""
        for _, group in groupby(range(len(inputs)), lambda row: self.pads or len(inputs[row])):
            rows = list(group)
            x = self.words[np.array(padded([inputs[row] for row in rows]))]
            x += self.positions[: x.shape[1]]
            feed = {"x": x, "lengths": np.array([len(inputs[row]) for row in rows], np.int32)}
            feed |= {name: np.array(column)[rows, None] for name, column in columns.items()}
            yield from self.session.run(None, feed)[0]
