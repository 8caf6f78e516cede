"""Runs beyond memory, and over MPI ranks. The ranks share this machine, so no time here is a network's."""

import filecmp
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from agreement import Verdict
from measure import Contender, Timing, Words, execute
from report import MEGABYTE, Report
from workshop import FOLDER, PROGRAMS, ROOT, Benchmark, Workshop, fresh_output, viz_contender

EXAMPLES = ROOT / "examples/large"
MPIRUN = ("mpirun", "--oversubscribe", "--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader")
BUDGET_SIDE, SPEED_SIDE, MEMORY_SIDE, TINY_SIDE = 1024, 384, 640, 16


def stack(shop: Workshop, side: int) -> Path:
    path = FOLDER / f"stack-{side}.nrrd"
    if not path.exists():
        execute([shop.compile_viz(EXAMPLES / "stack.viz"), "-side", side, "-o", path], FOLDER)
    return path


def same_bytes(first: Path, second: Path) -> Verdict:
    return Verdict(filecmp.cmp(first, second, shallow=False), "")


def on_ranks(count: int, contender: Contender, before: Words = ()) -> Contender:
    return Contender(contender.label, [*MPIRUN, "-n", count, *before, *contender.command], contender.threads)


def out_of_core(shop: Workshop, report: Report) -> None:
    executable, volume = shop.compile_viz(EXAMPLES / "segment.viz"), stack(shop, BUDGET_SIDE)
    outputs = {budget: fresh_output(f"segment-{budget}") for budget in ("1000G", "256M")}
    threads = len(os.sched_getaffinity(0))
    held, streamed = timings = shop.race(
        [
            viz_contender(executable, ["-stack", volume, "--memory", budget], threads, output, f"--memory {budget}")
            for budget, output in outputs.items()
        ]
    )
    report.timings(timings)
    report.figure("peak memory on a 4 GB volume", streamed.peak_bytes / MEGABYTE, " MB", at_most=320)
    report.figure("time over that in memory", streamed.wall / held.wall, at_most=1.25)
    report.check("the two results", same_bytes(*outputs.values()))
    for path in volume, *outputs.values():
        path.unlink()


def efficiency(source: Path, input_name: str, *arguments: str | int) -> Benchmark:
    """The times are the program's own, from its start to its last step, and so leave out mpirun's."""

    def measure(shop: Workshop, report: Report) -> None:
        executable = shop.compile_viz(source, "--mpi", suffix="mpi")
        words: Words = [input_name, stack(shop, SPEED_SIDE), *arguments]
        layouts = {"1 rank": (1, 1), "2 ranks": (2, 1), "1 rank of 2 threads": (1, 2)}
        outputs = [fresh_output(f"{source.stem}-{ranks}x{threads}") for ranks, threads in layouts.values()]
        one, two, threaded = timings = shop.race(
            [
                on_ranks(ranks, viz_contender(executable, words, threads, output, label), ["--bind-to", "none"])
                for (label, (ranks, threads)), output in zip(layouts.items(), outputs, strict=True)
            ]
        )
        report.timings(timings)
        of_threads = one.steps / threaded.steps / 2
        report.figure("efficiency of 2 threads", of_threads, "")
        report.figure("efficiency of 2 ranks", one.steps / two.steps / 2, "", at_least=min(0.9, 0.95 * of_threads))
        report.check("the results on 1 and 2 ranks", same_bytes(outputs[0], outputs[1]))

    return measure


def greatest_peak(shop: Workshop, ranks: int, command: Words) -> int:
    text = execute([*MPIRUN, "-n", ranks, shop.meter, *command, "-n", 1, "-o", fresh_output("peak")], FOLDER)
    return max(int(peak) for peak in re.findall(r"meter \S+ \S+ (\d+)", text))


def rank_memory(source: Path, input_name: str, *arguments: str | int) -> Benchmark:
    """A process's data memory is its peak, less that for a tiny volume, which is MPI's and the code's."""

    def measure(shop: Workshop, report: Report) -> None:
        executable = shop.compile_viz(source, "--mpi", suffix="mpi")

        def data_bytes(ranks: int) -> int:
            large, tiny = (
                greatest_peak(shop, ranks, [executable, input_name, stack(shop, side), *arguments])
                for side in (MEMORY_SIDE, TINY_SIDE)
            )
            return large - tiny

        whole, part = data_bytes(1), data_bytes(8)
        report.figure("data memory of one rank", whole / MEGABYTE, " MB")
        report.figure("the most of any of 8 ranks", part / MEGABYTE, " MB")
        report.figure("that over an eighth of the whole", 8 * part / whole, at_most=1.3)

    return measure


def fit_line(sizes: Sequence[float], timings: Sequence[Timing], steps: int) -> tuple[float, float]:
    """The seconds of a step, as a constant and so many for each unit of size, with the least relative errors."""
    seconds = np.array([timing.steps for timing in timings]) / steps
    slope, constant = np.polyfit(sizes, seconds, 1, w=1 / seconds)
    return float(constant), float(slope)


def cost_model(shop: Workshop, report: Report) -> None:
    """A rank of a volume with two layers does little but trade one, which shows the cost of its bytes."""
    executable = shop.compile_viz(PROGRAMS / "trade.viz", "--mpi", suffix="mpi")
    steps, sides = 2000, (16, 64, 128, 256, 512)

    def timed(ranks: int, layers: int) -> list[Timing]:
        runs: list[Words] = [["-side", side, "-layers", layers, "-steps", steps, "--blocks", ranks] for side in sides]
        return shop.race([on_ranks(ranks, viz_contender(executable, run, 1, fresh_output("trade"))) for run in runs])

    layer_bytes = [4.0 * side**2 for side in sides]
    alone, trading = fit_line(layer_bytes, timed(1, 1), steps), fit_line(layer_bytes, timed(2, 2), steps)
    report.figure("a step's wait for the other rank", 1e6 * (trading[0] - alone[0]), " us")
    report.figure("each byte of a halo", 1e12 * (trading[1] - alone[1]), " ps")


def benchmarks() -> dict[str, Benchmark]:
    return {
        "out-of-core": out_of_core,
        "ranks-bilateral": efficiency(PROGRAMS / "bilateral.viz", "-data"),
        "ranks-heat": efficiency(EXAMPLES / "heat.viz", "-start"),
        "ranks-render": efficiency(ROOT / "examples/volume-render.viz", "-volume", "-width", 1200, "-height", 1200),
        "ranks-sort-last": efficiency(EXAMPLES / "sort-last.viz", "-volume"),
        "memory-heat": rank_memory(EXAMPLES / "heat.viz", "-start", "-steps", 4),
        "memory-sort-last": rank_memory(EXAMPLES / "sort-last.viz", "-volume", "-side", 256),
        "ranks-model": cost_model,
    }
