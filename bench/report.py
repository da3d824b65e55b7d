"""The comparison's results, and their tables."""

from dataclasses import dataclass
from statistics import geometric_mean, median

from bench.engines import LORY
from bench.peers import Settings

HEADLINE = ["open", "choice", "read", "write"]
UNLIKE = 0.2  # output that differs in amount from float32's by this share is pointed out


@dataclass(frozen=True)
class Side:
    """How one engine did on one case."""

    settings: Settings
    tuned: bool
    seconds: list[float]  # of each round
    tokens: int  # 0 for a model that does not generate
    float32_tokens: int
    agreed: int  # how many outputs equal float32's
    peak_bytes: int | None


@dataclass(frozen=True)
class Row:
    name: str
    workload: str
    model: str
    items: int
    sides: dict[str, Side]

    def ratio(self) -> float | None:
        """Returns how many times faster Lory is than the fastest peer, if both ran."""
        if LORY not in self.sides or not (peer := self.fastest_peer()):
            return None
        return median(self.sides[peer].seconds) / median(self.sides[LORY].seconds)

    def fastest_peer(self) -> str | None:
        peers = (engine for engine in self.sides if engine != LORY)
        return min(peers, key=lambda engine: median(self.sides[engine].seconds), default=None)


def summary(rows: list[Row]) -> dict[str, float]:
    """Returns each workload's geometric mean ratio, and that of the headline's if they all ran."""
    ratios: dict[str, list[float]] = {}
    for row in rows:
        if ratio := row.ratio():
            ratios.setdefault(row.workload, []).append(ratio)
    means = {workload: geometric_mean(values) for workload, values in ratios.items()}
    if all(workload in means for workload in HEADLINE):
        headline = geometric_mean(means[workload] for workload in HEADLINE)
        means[f"geometric mean of {', '.join(HEADLINE)}"] = headline
    return means


def markdown(rows: list[Row]) -> str:
    header = ["Case", "Items", *rows[0].sides, "Ratio", "Fastest peer"]
    lines = _table(header, list(map(_cells, rows)))
    lines += [
        "",
        "Cells give the median time per item, any generated tokens, and how many outputs equal",
        f"float32's. A ! marks an amount of output more than {UNLIKE:.0%} from float32's.",
    ]
    if not all(side.tuned for row in rows for side in row.sides.values()):
        lines += ["", "**Some peers are untuned: run with --tune before quoting a ratio.**"]
    if means := summary(rows):
        cells = [[name, f"{ratio:.2f}x"] for name, ratio in means.items()]
        lines += ["", *_table(["Workload", "Ratio"], cells)]
    return "\n".join(lines)


def _cell(row: Row, side: Side) -> str:
    parts = [f"{1000 * median(side.seconds) / row.items:.1f} ms"]
    if side.float32_tokens:
        unlike = "!" if abs(side.tokens / side.float32_tokens - 1) > UNLIKE else ""
        parts.append(f"{side.tokens}{unlike} tok")
    parts.append(f"{side.agreed}/{row.items}")
    if side.peak_bytes:
        parts.append(f"{side.peak_bytes / 1e6:.0f} MB")
    return ", ".join(parts)


def _cells(row: Row) -> list[str]:
    ratio, peer = row.ratio(), row.fastest_peer()
    settings = row.sides[peer].settings if peer else {}
    words = [peer or "", *(f"{name}={value}" for name, value in settings.items())]
    sides = [_cell(row, side) for side in row.sides.values()]
    return [row.name, str(row.items), *sides, f"{ratio:.2f}x" if ratio else "", " ".join(words)]


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]]
