"""The mesh filters of mesh_jobs.py, beside VTK and Viskores, and beside themselves with a tenth of the cells.

Viz does a job once, cold, with its fresh memory included. A peer's time is its best of several runs in one process.
"""

import re
from functools import cache, partial
from pathlib import Path

from agreement import Verdict, close_number
from library_workloads import peer_python
from limits import file_bytes, shares_of_limits
from measure import Contender, Timing, Words, execute, time_once
from mesh_jobs import JOBS, QUERIES, Job
from report import Report
from standings import Standing
from workshop import FOLDER, ROOT, Benchmark, Workshop

SHRINK = 10
EXTENSIONS = {"vti": "volume bytes grid picture flow", "vtu": "tetrahedra densities hexahedra"}

FIGURES = {
    "points": "length(points(result))",
    "cells": "length(cells(result))",
    "size": "sum(measures(result))",
    "scalars": 'mean{ |x| | x in point_field(result, "scalars") }',
    "magnitude": "mean{ magnitude(x) | x in result }",
    "groups": "sum{ int(result[i] == i) | i in indices(result) }",
    "nearest": f"mean{{ real(nearest(result, [k, k, k] / {QUERIES})) | k in 0..{QUERIES - 1} }}",
    "opacity": "mean{ pixel[3] | pixel in samples(result) }",
}
# A result's value before the job, where that is not the empty sequence.
NOTHING = {"mesh": "m", "KdTree": "kd_tree({})", "image(2)[4]": "[ [0, 0, 0, 0] | y in 0..0, x in 0..0 ]"}

PROGRAM = """import "filters";
import "render";

input mesh m;
{other}
input bool describes = false;
{job.setup}

function real magnitude(real x) = |x|;
function real magnitude(vec3 v) = (|v[0]| + |v[1]| + |v[2]|) / 3;

// The loop keeps the work from moving into the branch.
input int rounds = 1;

main {{
    {job.result} result = {nothing};
    foreach (round in 1..rounds) result = {job.viz};
    if (describes) print({figures});
}}
"""


def peer_command(*words: str | int | Path) -> Words:
    return [peer_python(), "-B", ROOT / "bench/mesh_peer.py", *words]


@cache
def data_file(data: str, shrink: int) -> Path:
    extension = next((extension for extension, names in EXTENSIONS.items() if data in names.split()), "vtp")
    path = FOLDER / f"mesh-{data}-{shrink}.{extension}"
    if not path.exists() or path.stat().st_mtime < max(file.stat().st_mtime for file in ROOT.glob("bench/mesh_*.py")):
        execute(peer_command("make", data, shrink, path), FOLDER)
    return path


def data_files(job: Job, shrink: int = 1) -> dict[str, Path]:
    return {option: data_file(data, shrink) for option, data in (("-m", job.data), ("-other", job.other)) if data}


def compile_job(job: Job, shop: Workshop) -> Path:
    source = FOLDER / f"mesh-{job.name}.viz"
    figures = ", ".join(f'"{name}=", {FIGURES[name]}, "\\n"' for name in job.figures)
    other = "input mesh other;" if job.other else ""
    nothing = NOTHING.get(job.result, "{}")
    source.write_text(PROGRAM.format(job=job, other=other, nothing=nothing, figures=figures), "utf-8")
    return shop.compile_viz(source)


def viz_command(executable: Path, job: Job, threads: int, shrink: int = 1) -> Words:
    inputs = [word for pair in data_files(job, shrink).items() for word in pair]
    return [executable, *inputs, "--nworkers", threads]


def judge(job: Job, ours: str, theirs: str) -> Verdict:
    actual, expected = (dict(re.findall(r"^(\w+)=(\S+)$", text, re.MULTILINE)) for text in (ours, theirs))
    verdicts = [close_number(name, float(actual[name]), float(expected[name]), job.tolerance) for name in job.figures]
    return Verdict(all(verdict.agrees for verdict in verdicts), "; ".join(verdict.detail for verdict in verdicts))


def label_of(name: str) -> str:
    """Short enough for the report's columns."""
    return (f"Viskores {name[4:]}" if name.startswith("vtkm") else name.removeprefix("vtk"))[:23]


def library_of(label: str) -> str:
    return "Viskores" if label.startswith("Viskores") else "SciPy" if label.startswith("scipy") else "VTK"


def time_peer(job: Job, name: str, threads: int, shop: Workshop) -> Timing:
    command = peer_command("time", job.name, name, threads, shop.runs, *data_files(job).values())
    return time_once(Contender(label_of(name), command, threads), shop.meter, FOLDER)


def measure(job: Job, shop: Workshop, report: Report) -> None:
    executable = compile_job(job, shop)
    sizes = (("Viz", 1, 1), ("Viz", 2, 1), ("Viz, a tenth", 1, SHRINK))
    *ours, small = shop.race(
        [
            Contender(label, [*viz_command(executable, job, threads, shrink), "--timing"], threads)
            for label, threads, shrink in sizes
        ]
    )
    rivals = [time_peer(job, peer.name, threads, shop) for peer in job.peers for threads in (1, 2)]
    report.timings([*ours, small, *rivals])

    baselines, speedups = [], []
    for timing in ours if rivals else ():
        threads = timing.contender.threads
        fastest = min((rival for rival in rivals if rival.contender.threads <= threads), key=lambda rival: rival.steps)
        baselines.append(fastest.contender.label)
        speedups.append(fastest.steps / timing.steps)
        report.figure(f"speed over {baselines[-1]}'s, -n {threads}", speedups[-1], at_least=job.target)
    if rivals:
        arguments, seconds = viz_command(executable, job, 1)[1:], ours[0].steps
        shares = shares_of_limits(shop, FOLDER / f"mesh-{job.name}.viz", arguments, file_bytes(*arguments), seconds)
        library = library_of(baselines[0])
        report.stand(Standing("Meshes", job.name, seconds, ours[0].peak_bytes, library, speedups, shares))
    report.figure("time for ten times the cells", ours[0].steps / small.steps, at_most=13)
    report.figure("memory for ten times the cells", ours[0].peak_bytes / small.peak_bytes, at_most=11)

    alone, together = (execute([*viz_command(executable, job, n), "-describes", "true"], FOLDER) for n in (1, 2))
    for rival in rivals[::2]:
        report.check(f"result against {rival.contender.label}'s", judge(job, alone, rival.stdout))
    report.check("figures on 1 and 2 threads", Verdict(alone == together))


def benchmarks() -> dict[str, Benchmark]:
    return {job.name: partial(measure, job) for job in JOBS}
