"""Viz programs on a GPU, beside the hand-written CUDA and the direct calls of CUB in cuda/.

Each program runs with less work and with more, on the same data. The difference of its two times leaves out
transfers, first allocations and loading kernels. Any target but cuda is a rehearsal on the CPU, with small data.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nrrd
import numpy as np
from agreement import Verdict, close_arrays, close_pictures, equal_arrays
from cuda_baselines import FOR_REHEARSAL, FOR_THIS_GPU, build_baselines
from measure import Contender, Words, execute
from nrrd import Integers, Reals
from pipeline_workloads import TOLERANCE
from report import Report
from shared_workloads import NUMBER_TOLERANCE, RAY_CUT_OFF, SHARED, WORKLOADS
from workshop import FOLDER, PROGRAMS, Benchmark, Workshop, fresh_output

# Among millions of rays some end a sample apart, and that sample may be a highlight, which is 1.4 bright.
STRAY_RAY_SHARE = 1e-4
STRAY_RAY_TOLERANCE = 1.4 * RAY_CUT_OFF

Judge = Callable[[Reals, Reals], Verdict]


@dataclass(frozen=True)
class Scale:
    picture_side: int
    volume_side: int
    boids: int
    keys: int
    round_divisor: int


# The volume and the keys are several times a GPU's cache, and the extra work takes it tens of milliseconds.
FULL = Scale(picture_side=2048, volume_side=384, boids=1_000_000, keys=2**25, round_divisor=1)
SMALL = Scale(picture_side=90, volume_side=72, boids=20_000, keys=200_000, round_divisor=10)


@dataclass(frozen=True)
class Work:
    """`option` sets the amount of work, and takes each of the two `amounts`. Results are compared at `judged` ones."""

    arguments: Words
    option: str
    amounts: tuple[float, float]
    judged: Sequence[int] = (0, 1)


@dataclass(frozen=True)
class Entrant:
    label: str
    command: Words


@dataclass(frozen=True)
class Result:
    extra_seconds: float
    outputs: list[Path]


@dataclass(frozen=True)
class Arena:
    shop: Workshop
    report: Report
    target: str

    @property
    def is_gpu(self) -> bool:
        return self.target == "cuda"

    @property
    def scale(self) -> Scale:
        return FULL if self.is_gpu else SMALL

    def goal(self, value: float) -> float | None:
        return value if self.is_gpu else None

    def rounds(self, arguments: Words, extra: int) -> Work:
        return Work(arguments, "-rounds", (2, 2 + extra // self.scale.round_divisor))

    def viz(self, source: Path) -> Entrant:
        flags = [f"--target={self.target}", *(["--gpu=native"] if self.is_gpu else [])]
        executable = self.shop.compile_viz(source, *flags, suffix=self.target)
        return Entrant("Viz", [executable, "--timing", "--nworkers", 1])

    def baseline(self, label: str, program: str, *arguments: str) -> Entrant:
        executables = build_baselines(FOR_THIS_GPU if self.is_gpu else FOR_REHEARSAL, FOLDER)
        return Entrant(label, [executables[program], *arguments])

    def race(self, work: Work, entrants: Sequence[Entrant]) -> list[Result]:
        outputs = [[fresh_output(f"gpu-{entrant.label}-{run}") for run in ("less", "more")] for entrant in entrants]
        contenders = [
            Contender(
                f"{entrant.label} {work.option} {amount}",
                [*entrant.command, *work.arguments, work.option, str(amount), "--output", output],
            )
            for entrant, pair in zip(entrants, outputs, strict=True)
            for amount, output in zip(work.amounts, pair, strict=True)
        ]
        timings = self.shop.race(contenders)
        self.report.timings(timings)
        extras = [more.steps - less.steps for less, more in zip(timings[::2], timings[1::2], strict=True)]
        if self.is_gpu and not all(extra > 0 for extra in extras):
            self.report.failure("more work took no more time, so the times cannot be compared")
        return [Result(extra if extra > 0 else math.nan, pair) for extra, pair in zip(extras, outputs, strict=True)]

    def compare(self, work: Work, ours: Result, theirs: Result, judge: Judge, at_most: float) -> None:
        ratio = ours.extra_seconds / theirs.extra_seconds
        self.report.figure("time of the extra work, over the baseline's", ratio, at_most=self.goal(at_most))
        for run in work.judged:
            verdict = judge(nrrd.read(ours.outputs[run]), nrrd.read(theirs.outputs[run]))
            self.report.check(f"result with {work.option} {work.amounts[run]}", verdict)


def write_input(array: Reals | Integers) -> Path:
    path = FOLDER / "gpu-input.nrrd"
    nrrd.write(path, array)
    return path


def random_volume(arena: Arena) -> Path:
    return write_input(np.random.default_rng(0).random([arena.scale.volume_side] * 3, np.float32))


def measure_renderer(arena: Arena) -> None:
    if not (FOLDER / "ct.nrrd").exists():
        execute([arena.shop.compile_c(SHARED / "make-inputs.c", "-lm")], FOLDER)
    side = arena.scale.picture_side
    work = Work(["-vol", "ct.nrrd", "-width", side, "-height", side], "-step", (4, 0.25))
    ours, theirs = arena.race(work, [arena.viz(WORKLOADS["dvr"].source), arena.baseline("CUDA", "dvr")])
    strays = math.ceil(STRAY_RAY_SHARE * side**2)
    judge = partial(close_pictures, tolerance=NUMBER_TOLERANCE, strays=strays, stray_tolerance=STRAY_RAY_TOLERANCE)
    arena.compare(work, ours, theirs, judge, at_most=1)


def measure_boids(arena: Arena) -> None:
    count = arena.scale.boids
    seeds = write_input(2 * np.random.default_rng(0).random((2 * count, 3), np.float32) - np.float32(1))
    # The program's own radii give each of 50,000 boids about 30 neighbours.
    shrink = (50_000 / count) ** (1 / 3)
    radii = ["-sight", f"{0.105 * shrink:.4f}", "-personal", f"{0.05 * shrink:.4f}"]
    # A long flight magnifies rounding, so only the short one is compared.
    work = Work(["-seeds", seeds, "-count", count, *radii], "-steps", (5, 5 + 50 // arena.scale.round_divisor), [0])
    ours, theirs = arena.race(work, [arena.viz(WORKLOADS["boids"].source), arena.baseline("CUDA", "boids")])
    arena.compare(work, ours, theirs, partial(close_arrays, tolerance=NUMBER_TOLERANCE), at_most=1)


def measure_stencil(arena: Arena) -> None:
    work = arena.rounds(["-volume", random_volume(arena)], 500)
    rivals = [arena.baseline(label, "stencil", "-job", job) for label, job in (("CUDA", "stencil"), ("copy", "copy"))]
    ours, theirs, copy = arena.race(work, [arena.viz(PROGRAMS / "stencil.viz"), *rivals])
    arena.compare(work, ours, theirs, partial(close_arrays, tolerance=TOLERANCE), at_most=1)
    bytes_moved = 2 * nrrd.read(copy.outputs[0]).nbytes * (work.amounts[1] - work.amounts[0])
    arena.report.figure("copy bandwidth, read and written", bytes_moved / copy.extra_seconds / 1e9, " GB/s")
    arena.report.figure("the baseline's share of that", 100 * copy.extra_seconds / theirs.extra_seconds, "%")
    arena.report.figure(
        "Viz's share of that", 100 * copy.extra_seconds / ours.extra_seconds, "%", at_least=arena.goal(70)
    )


def race_cub(arena: Arena, job: str, work: Work, judge: Judge) -> None:
    entrants = [arena.viz(PROGRAMS / f"{job}.viz"), arena.baseline("CUB", "primitives", "-job", job)]
    ours, theirs = arena.race(work, entrants)
    arena.compare(work, ours, theirs, judge, at_most=1.1)


def measure_on_keys(job: str, extra_rounds: int, arena: Arena) -> None:
    random, count = np.random.default_rng(0), arena.scale.keys
    keys = random.random(count, np.float32) if job == "sort-real" else random.integers(0, 2**31, count, np.int32)
    race_cub(arena, job, arena.rounds(["-data", write_input(keys)], extra_rounds), equal_arrays)


def measure_sum(arena: Arena) -> None:
    work = arena.rounds(["-volume", random_volume(arena)], 1000)
    race_cub(arena, "sum", work, partial(close_arrays, tolerance=TOLERANCE))


def run(measure: Callable[[Arena], None], target: str, shop: Workshop, report: Report) -> None:
    measure(Arena(shop, report, target))


def benchmarks(target: str) -> dict[str, Benchmark]:
    measures: dict[str, Callable[[Arena], None]] = {
        **({"dvr": measure_renderer, "boids": measure_boids} if WORKLOADS else {}),
        "stencil": measure_stencil,
        **{job: partial(measure_on_keys, job, 100) for job in ("sort", "sort-real", "order")},
        "scan": partial(measure_on_keys, "scan", 1000),
        "sum": measure_sum,
    }
    return {name: partial(run, measure, target) for name, measure in measures.items()}
