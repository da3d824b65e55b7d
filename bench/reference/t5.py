"""What the T5 reference scripts share."""

import json
from pathlib import Path

TESTDATA = Path(__file__).parents[2] / "testdata"
END = 1  # the id of </s>

# MACAW's generator options at their defaults. Those that only sampling reads are left out.
DEFAULTS: dict[str, float] = {
    "min_length": 1,
    "max_length": 128,
    "num_beams": 1,
    "num_return_sequences": 1,
    "length_penalty": 1.0,
    "repetition_penalty": 1.0,
    "do_sample": False,
}


def written(sequence: list[int]) -> list[int]:
    """Strips the start token and the padding from a row of generate's output; </s> stays."""
    tokens = sequence[1:]
    return tokens[: tokens.index(END) + 1] if END in tokens else tokens


def json_line(value: object) -> str:
    """Returns value as one line of compact JSON."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"
