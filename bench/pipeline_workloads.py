"""Comprehensions and reductions, beside other ways to do the same job.

The job `x` is programs/x.viz. It and each of its peers read a volume, do some rounds of work, print the time of those
as usr=SECONDS, and write a result. To add a peer, add it to `PEERS` and write its program.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nrrd
import numpy as np
from agreement import Verdict, close_arrays, same_bits
from measure import Contender, Words
from report import Report
from variants import check_variants
from workshop import FOLDER, PROGRAMS, ROOT, Benchmark, Workshop, fresh_output, viz_contender

TOLERANCE = 2e-5


@dataclass(frozen=True)
class Peer:
    """`command` gives the start of a job's command line, which goes on with INPUT ROUNDS OUTPUT."""

    name: str
    thread_counts: tuple[int, ...]
    command: Callable[[Workshop, str], Words]


@dataclass(frozen=True)
class Workload:
    job: str
    side: int
    rounds: int


PEERS = (
    Peer("C", (1, 2), lambda shop, job: [shop.compile_c(PROGRAMS / f"{job}.c", "-fopenmp", "-lteem", "-lm")]),
    Peer("NumPy", (1,), lambda _, job: [sys.executable, ROOT / "bench/numpy_peer.py", job]),
)

# The small volume fits the processor's cache, and the large one does not.
WORKLOADS = {
    "stencil-64": Workload("stencil", 64, 1000),
    "stencil-256": Workload("stencil", 256, 20),
    "sum": Workload("sum", 256, 40),
}


def judge(expected: Path, output: Path, _stdout: str = "") -> Verdict:
    return close_arrays(nrrd.read(output), nrrd.read(expected), TOLERANCE)


def measure(workload: Workload, shop: Workshop, report: Report) -> None:
    volume = FOLDER / f"random-{workload.side}.nrrd"
    nrrd.write(volume, np.random.default_rng(0).random([workload.side] * 3, np.float32))
    source = PROGRAMS / f"{workload.job}.viz"
    executable = shop.compile_viz(source)
    arguments: Words = ["-volume", volume, "-rounds", workload.rounds]
    serial, parallel = fresh_output(f"{workload.job}-1"), fresh_output(f"{workload.job}-2")
    peer_outputs = {peer.name: fresh_output(f"{workload.job}-{peer.name}") for peer in PEERS}

    contenders = [viz_contender(executable, arguments, 1, serial), viz_contender(executable, arguments, 2, parallel)]
    for peer in PEERS:
        command = [*peer.command(shop, workload.job), volume, workload.rounds, peer_outputs[peer.name]]
        contenders += [Contender(peer.name, command, threads) for threads in peer.thread_counts]
    one, two, *rivals = timings = shop.race(contenders)
    report.timings(timings)

    for rival in rivals:
        name, threads = rival.contender.label, rival.contender.threads
        report.figure(f"steps' time over {name}'s, -n {threads}", (one if threads == 1 else two).steps / rival.steps)
    report.figure("speed-up on 2 threads, steps alone", one.steps / two.steps)
    for name, expected in peer_outputs.items():
        report.check(f"result against {name}'s", judge(expected, serial))
    report.check("bits on 1 and 2 threads", same_bits(serial, parallel))
    check_variants(shop, report, source, arguments, partial(judge, peer_outputs["C"]))


def benchmarks() -> dict[str, Benchmark]:
    return {name: partial(measure, workload) for name, workload in WORKLOADS.items()}
