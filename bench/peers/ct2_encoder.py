"""CTranslate2's encoder in int8. It has no heads, so they are applied to its output."""

from functools import cached_property
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from bench.peers import Ids


class CTranslate2Encoder:
    def __init__(self, folder: Path, threads: int, workers: int) -> None:
        self.folder = folder
        self.threads = threads
        self.encoder = ctranslate2.Encoder(
            str(folder), compute_type="int8", intra_threads=threads, inter_threads=workers
        )

    def spans(self, inputs: list[Ids]) -> list[Any]:
        head = self._span_head
        return list(self._encode(inputs) @ head["weight"].T + head["bias"])

    def unmask(self, inputs: list[Ids], positions: Ids, targets: Ids) -> list[float]:
        masked = self._encode(inputs)[range(len(inputs)), positions]
        [logprobs] = self._mask_head.run(None, {"x": masked, "targets": np.array(targets)[:, None]})
        return list(logprobs.tolist())

    def _encode(self, inputs: list[Ids]) -> Any:
        return np.asarray(self.encoder.forward_batch(inputs).last_hidden_state)

    @cached_property
    def _span_head(self) -> dict[str, Any]:
        return dict(np.load(self.folder / "head.npz"))

    @cached_property
    def _mask_head(self) -> Any:
        """The vocabulary is too large for NumPy's float32, so ONNX Runtime projects it in int8."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        # Spinning would take a processor from the encoder.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(self.folder / "head.onnx", options)
