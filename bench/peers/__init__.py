"""The engines that Lory is compared with. Each runs in a process of its own."""

from collections.abc import Sequence
from typing import Protocol

START = 0  # the id of <pad>, which also starts every output
END = 1  # the id of </s>
MAX_TOKENS = 32  # as in bench/driver
WINDOW = 512  # the longest input that Lory reads in one piece

Ids = list[int]


class Peer(Protocol):
    """A loaded T5 checkpoint. Inputs and targets close with END."""

    def generate(self, inputs: list[Ids], beams: int) -> list[Ids]:
        """Returns each input's best output, which may include special tokens."""

    def score(self, inputs: list[Ids], targets: list[list[Ids]]) -> list[list[float]]:
        """Returns the log-probability of each of each input's targets."""


def padded(rows: Sequence[Ids], fill: int = START) -> list[Ids]:
    """Returns the rows filled up to the length of the longest."""
    width = max(map(len, rows))
    return [row + [fill] * (width - len(row)) for row in rows]


def regrouped(values: list[float], groups: list[list[Ids]]) -> list[list[float]]:
    """Splits values into lists as long as the groups."""
    rest = iter(values)
    return [[next(rest) for _ in group] for group in groups]
