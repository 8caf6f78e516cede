"""The strand programs in ../shared/bench, beside their hand-tuned C programs. Its README gives the method."""

import csv
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nrrd
import numpy as np
from agreement import Verdict, close_arrays, close_number, close_pictures, close_points, same_bits
from limits import file_bytes, shares_of_limits
from measure import Contender, execute
from report import MEGABYTE, Report
from standings import Standing
from variants import check_variants
from workshop import FOLDER, ROOT, Benchmark, Workshop, fresh_output, viz_contender

SHARED = ROOT.parent / "shared/bench"

# The time that Diderot's compiler's program takes, over the tuned program's, on an AMD Zen 1.
REFERENCE_OVER_TUNED = {
    "mip": 6.6,
    "dvr": 4.9,
    "curvature": 4.4,
    "lic": 5.1,
    "tracts": 5.1,
    "ridges": 4.7,
    "boids": 13.3,
}
LEAST_SPEEDUPS = {"dvr": 15, "boids": 10, "repel": 7}
PICTURES = ("mip", "dvr", "curvature", "lic")

# A tuned result is within half of these of Diderot's, and ours may be as far to the other side.
NUMBER_TOLERANCE = 2.2e-4
POINT_TOLERANCE = 1e-3
STRAY_POINTS = 4
MEAN_TOLERANCE = 2e-5

# Rounding decides the last sample of a ray whose transparency lands on the cut-off, and that sample adds less than it.
STRAY_RAYS = 2
RAY_CUT_OFF = 0.01

REPEL_ENERGY = 0.563996


@dataclass(frozen=True)
class Workload:
    name: str
    source: Path
    arguments: list[str]
    reference_over_tuned_dvr: float
    output_shape: tuple[int, ...]
    output_mean_abs: float

    def judge(self, tuned_output: Path, output: Path, stdout: str) -> Verdict:
        result = nrrd.read(output)
        mean = close_number("mean", float(np.abs(result).mean(dtype=float)), self.output_mean_abs, MEAN_TOLERANCE)
        if self.name == "repel":
            printed = re.search(r"(\d+) particles, mean energy (\S+)", stdout)
            if not printed:
                return Verdict(False, "no count is printed")
            count = close_number("count", int(printed[1]), self.output_shape[0], 0)
            return count & close_number("energy", float(printed[2]), REPEL_ENERGY, MEAN_TOLERANCE) & mean
        tuned = nrrd.read(tuned_output)
        if self.name == "ridges":
            return close_points(result, tuned, POINT_TOLERANCE, STRAY_POINTS) & mean
        if self.name in ("dvr", "curvature"):
            return close_pictures(result, tuned, NUMBER_TOLERANCE, STRAY_RAYS, RAY_CUT_OFF) & mean
        return close_arrays(result, tuned, NUMBER_TOLERANCE) & mean


def read_workloads() -> dict[str, Workload]:
    if not SHARED.is_dir():
        return {}
    return {
        row["name"]: Workload(
            row["name"],
            SHARED / row["program"],
            row["arguments"].split(),
            float(row["reference_over_tuned_dvr"]),
            tuple(int(size) for size in reversed(row["output_sizes"].split())),
            float(row["output_mean_abs"]),
        )
        for row in csv.DictReader((SHARED / "workloads.tsv").read_text().splitlines(), delimiter="\t")
    }


WORKLOADS = read_workloads()


def make_command(*arguments: str) -> list[str | Path]:
    """The tuned programs' Makefile builds them, and all the inputs."""
    return ["make", "--file", SHARED / "tuned/Makefile", *arguments]


def measure(workload: Workload, shop: Workshop, report: Report) -> None:
    has_tuned = workload.name in REFERENCE_OVER_TUNED
    yardstick = workload if has_tuned else WORKLOADS["dvr"]
    execute(make_command(yardstick.name, "ct.nrrd"), FOLDER)
    executable = shop.compile_viz(workload.source)
    serial, parallel, tuned_output = (fresh_output(f"{workload.name}-{part}") for part in ("1", "2", "tuned"))

    one, two, tuned = timings = shop.race(
        [
            viz_contender(executable, workload.arguments, 1, serial),
            viz_contender(executable, workload.arguments, 2, parallel),
            Contender(f"tuned {yardstick.name}", [FOLDER / yardstick.name, *yardstick.arguments, "-o", tuned_output]),
        ]
    )
    report.timings(timings)

    if has_tuned:
        report.figure("CPU time over the tuned program's", one.cpu / tuned.cpu, at_most=1.15)
    ratio = REFERENCE_OVER_TUNED.get(workload.name, workload.reference_over_tuned_dvr)
    speedup, moved = ratio * tuned.cpu / one.cpu, file_bytes(*workload.arguments, serial)
    report.figure("speed-up over Diderot, estimated", speedup, at_least=LEAST_SPEEDUPS.get(workload.name, 3.5))
    shares = shares_of_limits(shop, workload.source, workload.arguments, moved, one.cpu)
    over_tuned = tuned.cpu / one.cpu if has_tuned else None
    report.stand(
        Standing("Strands", workload.name, one.cpu, one.peak_bytes, "Diderot, derived", [speedup], shares, over_tuned)
    )
    scaling = 1.8 if workload.name in PICTURES else 1.7
    report.figure("speed-up on 2 threads, whole process", one.wall / two.wall, at_least=scaling)
    report.figure("speed-up on 2 threads, steps alone", one.steps / two.steps, at_least=scaling)
    if workload.name in PICTURES:
        allowed = 1.2 * moved / MEGABYTE + 10
        report.figure("peak memory", max(one.peak_bytes, two.peak_bytes) / MEGABYTE, " MB", at_most=allowed)

    judge = partial(workload.judge, tuned_output)
    report.check("result", judge(serial, one.stdout))
    report.check("bits on 1 and 2 threads", same_bits(serial, parallel))
    check_variants(shop, report, workload.source, workload.arguments, judge)


def benchmarks() -> dict[str, Benchmark]:
    return {name: partial(measure, workload) for name, workload in WORKLOADS.items()}
