"""The engines that Lory is compared with. Each runs in a process of its own."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

START = 0  # the id of <pad>, which also starts every output
END = 1  # the id of </s>
MAX_TOKENS = 32  # as in bench/driver
WINDOW = 512  # the longest input that Lory reads in one piece

# The kinds of model, as the names of their architectures end.
GENERATOR = "ForConditionalGeneration"
SPAN = "ForQuestionAnswering"
MASK = "ForMaskedLM"

# The operators that ONNX Runtime can attend with. Only "quantised" takes padding.
ATTENTIONS = ["flash", "plain", "quantised"]

Ids = list[int]
Item = dict[str, Any]  # a "record" for Lory, with any "prompt" and "targets" that Lory makes of it
Settings = dict[str, Any]
T = TypeVar("T")


class Generator(Protocol):
    """A loaded T5 checkpoint. Inputs and targets close with END."""

    def generate(self, inputs: list[Ids], beams: int) -> list[Ids]:
        """Returns each input's best output, which may include special tokens."""

    def score(self, inputs: list[Ids], targets: list[list[Ids]]) -> list[list[float]]:
        """Returns the log-probability of each of each input's targets."""


class Encoder(Protocol):
    """A loaded RoBERTa or DistilBERT checkpoint, which has one of these two heads."""

    def spans(self, inputs: list[Ids]) -> list[Any]:
        """Returns each input's start and end logits, as a NumPy array with a row for each token."""

    def unmask(self, inputs: list[Ids], positions: Ids, targets: Ids) -> list[float]:
        """Returns the log-probability of each input's target at its position."""


def padded(rows: Sequence[Ids], fill: int = START) -> list[Ids]:
    """Returns the rows filled up to the length of the longest."""
    width = max(map(len, rows))
    return [row + [fill] * (width - len(row)) for row in rows]


def regrouped(values: Iterable[T], groups: Iterable[Sequence[object]]) -> list[list[T]]:
    """Splits values into lists as long as the groups."""
    rest = iter(values)
    return [[next(rest) for _ in group] for group in groups]


def choose(logprobs: list[float]) -> tuple[int, list[float]]:
    """Returns the likeliest option and each one's probability, by Lory's rule."""
    odds = [math.exp(logprob - max(logprobs)) for logprob in logprobs]
    return odds.index(max(odds)), [odd / sum(odds) for odd in odds]
