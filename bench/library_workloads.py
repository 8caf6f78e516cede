"""The standard library's filters and primitives, beside the libraries in ../shared/bench/peers.py and beside Halide.

The job `x` is programs/x.viz. A peer is timed warm. Viz does a large job once, cold, with its fresh memory included,
and a small one in enough rounds to make as much work, so that starting up does not drown it.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import nrrd
import numpy as np
from agreement import Verdict, close_arrays, close_number, same_bits
from limits import file_bytes, shares_of_limits
from measure import Contender, Timing, Words, execute, time_once
from nrrd import Reals
from report import MEGABYTE, Report
from shared_workloads import SHARED
from standings import Standing
from variants import check_variants
from workshop import FOLDER, PROGRAMS, ROOT, Benchmark, Workshop, fresh_output, viz_contender

PEERS = SHARED / "peers.py"
SHRINK = 4
SERIAL_PEERS = ("numpy", "scipy")
LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "numba": "Numba", "itk": "ITK", "vtk": "VTK"}
ENOUGH_OF_A_COPY = 0.8
TOLERANCE = 2e-5

# These compute something a little different: another border, kind of Gaussian, sigma or arithmetic.
APPROXIMATE = {("gaussian", "vtk"), ("gaussian", "itk_recursive"), ("median", "vtk"), ("bilateral", "itk")}
APPROXIMATE |= {("render", "vtk"), ("render", "vtk_shaded")}
APPROXIMATE_TOLERANCE = 0.1


def spread(result: Reals) -> float:
    return float(result.std(dtype=np.float64))


def middle(result: Reals) -> float:
    return float(result[len(result) // 2])


def mean(result: Reals) -> float:
    return float(result.mean(dtype=np.float64))


@dataclass(frozen=True)
class Job:
    """`target` is a multiple of the fastest library's speed, and `summary` is the figure that the libraries give.

    `sweeps` is how often a library reads and writes the data. A job that names its `peer` is timed at one size only.
    """

    name: str
    target: float
    summary: Callable[[Reals], float] = spread
    has_halide: bool = False
    sweeps: int = 1
    peer: str | None = None
    arguments: Words = ()


JOBS = (
    Job("heat", 2, has_halide=True, sweeps=10),
    Job("gaussian", 5, has_halide=True),
    Job("median", 20, has_halide=True),
    Job("bilateral", 4, has_halide=True),
    Job("label", 2, lambda result: float(result.max())),
    Job("distance", 4),
    Job("sort", 2, middle),
    Job("sort-real", 2, middle),
    Job("order", 5, middle),
    Job("scan", 2, middle),
)
RENDERS = {
    "render": Job("render", 2, mean, peer="vtk"),
    "render-shaded": Job("render", 2, mean, peer="vtk_shaded", arguments=("-shaded", "true")),
}


@cache
def peer_python() -> Path:
    environment = FOLDER / "peers"
    if not (environment / "bin/pip").exists():
        execute([sys.executable, "-m", "venv", environment], FOLDER)
    execute([environment / "bin/pip", "install", "--quiet", "-r", ROOT / "bench/peer-requirements.txt"], FOLDER)
    return environment / "bin/python"


def array_of(peer: str) -> Path:
    return FOLDER / f"peer-{peer}.npy"


def time_peer(command: Words, peer: str, threads: int, shop: Workshop) -> Timing:
    array_of(peer).unlink(missing_ok=True)
    environment = {f"{library}_NUM_THREADS": str(threads) for library in ("NUMBA", "OPENBLAS", "HL")}
    contender = Contender(peer, [*command, peer, array_of(peer), threads, shop.runs], threads, environment)
    return time_once(contender, shop.meter, FOLDER)


def judge(job: Job, rival: Timing, output: Path, _stdout: str = "") -> Verdict:
    """By every sample if the peer gives an array that has one right value, and otherwise by its summary."""
    peer, result = rival.contender.label, nrrd.read(output)
    if array_of(peer).exists() and peer != "numpy_unstable":
        expected = np.load(array_of(peer))
        return close_arrays(result, expected, TOLERANCE if expected.dtype.kind == "f" else 0)
    summary = float(re.findall(r"^summary=(\S+)$", rival.stdout, re.MULTILINE)[0])
    tolerance = APPROXIMATE_TOLERANCE if (job.name, peer) in APPROXIMATE else TOLERANCE
    return close_number("summary", job.summary(result), summary, tolerance)


def measure(job: Job, shrink: int, shop: Workshop, report: Report) -> None:
    data, source = FOLDER / "library-input.nrrd", PROGRAMS / f"{job.name}.viz"
    command: Words = [peer_python(), "-B", ROOT / "bench/library_peer.py", PEERS, job.name, shrink]
    peers = execute([*command, "input", data], FOLDER).split() + ["halide"] * job.has_halide
    executable, rounds = shop.compile_viz(source), shrink**3
    arguments: Words = ["-data", data, "-rounds", rounds, *job.arguments]
    outputs = {threads: fresh_output(f"library-{threads}") for threads in (1, 2)}

    ours = shop.race([viz_contender(executable, arguments, threads, output) for threads, output in outputs.items()])
    rivals = [
        time_peer(command, peer, threads, shop)
        for peer in ([job.peer] if job.peer else peers)
        for threads in outputs
        if threads == 1 or not peer.startswith(SERIAL_PEERS)
    ]
    rivals = [replace(rival, steps=rival.steps * rounds) for rival in rivals]
    report.timings(ours + rivals)

    moved = rounds * job.sweeps * file_bytes(data, outputs[1])
    shares = shares_of_limits(shop, source, arguments, moved, ours[0].steps)
    # Nothing can be much quicker than a copy of its data.
    target = None if shrink == 1 and shares[0] >= ENOUGH_OF_A_COPY else job.target
    baselines, speedups, over_halide = [], [], []
    for timing in ours:
        threads = timing.contender.threads
        allowed = [rival for rival in rivals if rival.contender.threads <= threads]
        fastest = min((rival for rival in allowed if rival.contender.label != "halide"), key=lambda rival: rival.steps)
        baselines.append(fastest.contender.label)
        speedups.append(fastest.steps / timing.steps)
        report.figure(f"speed over {baselines[-1]}'s, -n {threads}", speedups[-1], at_least=target)
        if job.has_halide:
            over_halide.append(
                min(rival.steps for rival in allowed if rival.contender.label == "halide") / timing.steps
            )
            report.figure(f"speed over halide's, -n {threads}", over_halide[-1], at_least=1)
    group, library = "Pipelines" if shrink == 1 else "Small pipelines", LIBRARIES[baselines[0].partition("_")[0]]
    seconds, peak = ours[0].steps / rounds, ours[0].peak_bytes
    report.stand(
        Standing(group, report.benchmark, seconds, peak, library, speedups, shares, next(iter(over_halide), None))
    )
    for peer, rival in {rival.contender.label: rival for rival in rivals}.items():
        report.check(f"result against {peer}'s", judge(job, rival, outputs[1]))
    report.check("bits on 1 and 2 threads", same_bits(*outputs.values()))
    check_variants(shop, report, source, arguments, partial(judge, job, rivals[0]))


def measure_loop_memory(shop: Workshop, report: Report) -> None:
    """A long loop of stencil steps holds its input and two more images."""
    volume = np.random.default_rng(0).random([192] * 3, np.float32)
    data, output = FOLDER / "library-input.nrrd", fresh_output("heat-memory")
    nrrd.write(data, volume)
    contender = viz_contender(shop.compile_viz(PROGRAMS / "heat.viz"), ["-data", data, "-steps", 1000], 2, output)
    timing = time_once(contender, shop.meter, FOLDER)
    report.timings([timing])
    report.figure("peak memory", timing.peak_bytes / MEGABYTE, " MB", at_most=1.1 * 3 * volume.nbytes / MEGABYTE)
    before, after = (float(samples.mean(dtype=np.float64)) for samples in (volume, nrrd.read(output)))
    report.check("heat is conserved", close_number("mean", after, before, TOLERANCE))


def benchmarks() -> dict[str, Benchmark]:
    races: dict[str, Benchmark] = {job.name: partial(measure, job, 1) for job in JOBS}
    races |= {name: partial(measure, job, 1) for name, job in RENDERS.items()}
    races |= {f"{job.name}-small": partial(measure, job, SHRINK) for job in JOBS}
    return (races if PEERS.exists() else {}) | {"heat-memory": measure_loop_memory}
