"""How the time and the memory of neighbour queries grow with the count of strands, at a fixed density."""

from pathlib import Path

import nrrd
import numpy as np
from agreement import close_number
from report import Report
from workshop import PROGRAMS, Benchmark, Workshop, fresh_output, viz_contender

FEW, MANY = 100_000, 1_000_000


def mean_speed(velocities: Path) -> float:
    return float(np.linalg.norm(nrrd.read(velocities), axis=1).mean(dtype=float))


def measure(shop: Workshop, report: Report) -> None:
    executable = shop.compile_viz(PROGRAMS / "flock.viz")
    outputs = {count: fresh_output(f"flock-{count}") for count in (FEW, MANY)}
    timings = shop.race(
        [
            viz_contender(executable, ["-count", count], threads, output, f"{count:,} boids")
            for threads in (1, 2)
            for count, output in outputs.items()
        ]
    )
    report.timings(timings)
    for few, many in (timings[:2], timings[2:]):
        report.figure(
            f"time per step for 10x the boids, -n {few.contender.threads}", many.steps / few.steps, at_most=13
        )
    report.figure("peak memory for each boid", max(t.peak_bytes for t in timings) / MANY, " bytes", at_most=200)
    # Boids slow down as they align, at a rate that the density sets.
    report.check("the two flocks", close_number("speed", mean_speed(outputs[MANY]), mean_speed(outputs[FEW]), 0.01))


def benchmarks() -> dict[str, Benchmark]:
    return {"boids-scale": measure}
