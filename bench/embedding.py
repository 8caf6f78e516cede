"""What it costs to run a program as a library, from C and from Python."""

import sys
from pathlib import Path

import numpy as np
from agreement import Verdict
from measure import Contender, execute
from report import Report
from workshop import FOLDER, PROGRAMS, ROOT, Benchmark, Workshop, fresh_output, viz_contender

GLOW = ROOT / "examples/embedding/glow.viz"
RENDERED_SIDE, LARGE_SIDE, PICTURE_SIDE = 128, 512, 512


def compile_host(shop: Workshop, source: Path, program: Path) -> Path:
    execute([shop.vizc, f"--namespace={program.stem}", program, "-o", program.stem], FOLDER)
    return shop.compile_c(source, "-I.", f"./{program.stem}.so", "-fopenmp", "-lm")


def write_ripples(side: int) -> Path:
    """A raw cube, with a detached NRRD header beside it."""
    path, spacing = FOLDER / f"ripples-{side}.raw", 2 / (side - 1)
    line = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    with path.open("wb") as file:
        for z in line:
            (0.05 * np.sin(20 * np.sqrt(z + line[:, None] + line))).astype("<f4").tofile(file)
    path.with_suffix(".nhdr").write_text(
        f"NRRD0004\ntype: float\ndimension: 3\nsizes: {side} {side} {side}\nendian: little\nencoding: raw\n"
        f"space dimension: 3\nspace origin: (-1,-1,-1)\n"
        f"space directions: ({spacing},0,0) (0,{spacing},0) (0,0,{spacing})\ndata file: {path.name}\n"
    )
    return path


def hosts(shop: Workshop) -> dict[str, list[str | Path]]:
    """The start of each host program's command line."""
    execute([shop.vizc, "--python", GLOW, "-o", "glow"], FOLDER)
    return {
        "C": [compile_host(shop, PROGRAMS / "host.c", GLOW)],
        "Python": [sys.executable, ROOT / "bench/embedding_host.py"],
    }


def host_contender(label: str, command: list[str | Path], side: int, picture_side: int, threads: int) -> Contender:
    words = [*command, f"ripples-{side}.raw", side, picture_side, threads, fresh_output(f"glow-{label}")]
    return Contender(label, [str(word) for word in words], threads, {"PYTHONPATH": str(FOLDER)})


def render(shop: Workshop, report: Report) -> None:
    arguments = ["-wave", str(write_ripples(RENDERED_SIDE).with_suffix(".nhdr")), "-side", str(PICTURE_SIDE)]
    executable, expected, commands = shop.compile_viz(GLOW), fresh_output("glow"), hosts(shop)
    for threads in 1, 2:
        embedded = [host_contender(name, commands[name], RENDERED_SIDE, PICTURE_SIDE, threads) for name in commands]
        alone, *others = timings = shop.race(
            [viz_contender(executable, arguments, threads, expected, "executable"), *embedded]
        )
        report.timings(timings)
        for other in others:
            label, picture = other.contender.label, Path(str(other.contender.command[-1])).read_bytes()
            report.figure(
                f"{label}'s time over the executable's, -n {threads}", other.steps / alone.steps, at_most=1.05
            )
            report.check(f"{label}'s picture", Verdict(expected.read_bytes().partition(b"\n\n")[2] == picture))


def again(shop: Workshop, report: Report) -> None:
    (timing,) = shop.race([Contender("C", [compile_host(shop, PROGRAMS / "again.c", PROGRAMS / "tiny.viz")])])
    report.figure("reset, set an input, run and view", 1e6 * timing.steps, " µs", at_most=100)


def memory(shop: Workshop, report: Report) -> None:
    cube = write_ripples(LARGE_SIDE)
    for name, command in hosts(shop).items():
        alone, rendering = timings = shop.race(
            [
                host_contender(f"{name}, array alone", command, LARGE_SIDE, 0, 2),
                host_contender(f"{name}, rendering it", command, LARGE_SIDE, PICTURE_SIDE, 2),
            ]
        )
        report.timings(timings)
        report.figure(f"peak memory added, {name}", 100 * (rendering.peak_bytes / alone.peak_bytes - 1), "%", at_most=5)
    cube.unlink()


def benchmarks() -> dict[str, Benchmark]:
    return {"embed-render": render, "embed-again": again, "embed-memory": memory}
