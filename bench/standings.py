"""The table and the plot of how each workload stands against its baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

GROUP_COLOURS = {
    "Strands": "#3b6fb6",
    "Other strands": "#6aa5c9",
    "Pipelines": "#d9822b",
    "Small pipelines": "#e8b071",
    "Meshes": "#4d9b5f",
}


@dataclass(frozen=True)
class Standing:
    """`speedups` are over the baseline, on 1 thread and perhaps on 2. The rest are of 1 thread."""

    group: str
    name: str
    seconds: float
    peak_bytes: int
    baseline: str
    speedups: Sequence[float]
    limit_shares: tuple[float, float]
    over_hand_tuned: float | None = None


def short(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 1.95 else f"{value:.2f}"


def percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.005 else "<1%" if share > 0 else ""


def table(standings: Sequence[Standing]) -> str:
    rows = [
        ["Workload", "ms", "Baseline", "1 thread", "2 threads", "Hand-tuned", "Peak MB", "Of copy", "Of peak"],
        ["---"] * 9,
    ]
    for one in standings:
        speedups = [*map(short, one.speedups), ""][:2]
        tuned = short(one.over_hand_tuned) if one.over_hand_tuned else ""
        figures = [*speedups, tuned, f"{one.peak_bytes / 1e6:.0f}", *map(percent, one.limit_shares)]
        rows.append([f"`{one.name}`", short(1000 * one.seconds), one.baseline, *figures])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"


def plot(standings: Sequence[Standing]) -> str:
    """Bars of the speed-ups on one thread, on a logarithmic axis that starts at 1, as SVG."""
    left, doubling, row, top = 200, 64, 16, 46
    doublings = math.ceil(math.log2(max(2, *(one.speedups[0] for one in standings))))
    width, bottom = left + doubling * doublings + 50, top + row * len(standings)

    def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<rect width="{width}" height="{bottom + 10}" fill="white"/>']
    parts.append(text(left, 16, "Speed as a multiple of the baseline's, on one thread"))
    for power in range(doublings + 1):
        x = left + doubling * power
        parts += [f'<path d="M{x} {top - 4}V{bottom}" stroke="#ccc"/>', text(x, top - 9, f"{2**power}x", "middle")]
    for number, one in enumerate(standings):
        y, length, colour = top + row * number, doubling * math.log2(one.speedups[0]), GROUP_COLOURS[one.group]
        if number == 0 or standings[number - 1].group != one.group:
            parts.append(text(6, y + 11, one.group, colour=colour))
        parts.append(f'<path d="M{left} {y + 7}h{length:.0f}" stroke="{colour}" stroke-width="11"/>')
        parts += [
            text(left - 6, y + 11, one.name, "end"),
            text(left + max(length, 0) + 4, y + 11, short(one.speedups[0])),
        ]
    size = f'width="{width}" height="{bottom + 10}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
