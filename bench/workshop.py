"""Building and running programs in build/bench."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import Contender, Timing, Words, execute, race
from report import Report

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "bench/programs"
FOLDER = ROOT / "build/bench"


def build_vizc() -> Path:
    tree = FOLDER / "compiler"
    execute(["cmake", "-S", ROOT, "-B", tree, "-DCMAKE_BUILD_TYPE=Release", "-DBUILD_TESTING=OFF"], ROOT)
    execute(["cmake", "--build", tree, "--parallel", os.cpu_count() or 1, "--target", "vizc"], ROOT)
    return tree / "bin/vizc"


@dataclass(frozen=True)
class Workshop:
    vizc: Path
    runs: int
    checks_variants: bool

    def __post_init__(self) -> None:
        FOLDER.mkdir(parents=True, exist_ok=True)

    @cached_property
    def meter(self) -> Path:
        return self.compile_c(PROGRAMS / "meter.c")

    def compile_c(self, source: Path, *flags: str) -> Path:
        executable = FOLDER / f"{source.stem}-c"
        execute(["gcc", "-O3", "-march=native", source, *flags, "-o", executable], FOLDER)
        return executable

    def compile_viz(
        self, source: Path, *flags: str, environment: Mapping[str, str] | None = None, suffix: str = "viz"
    ) -> Path:
        executable = FOLDER / f"{source.stem}-{suffix}"
        execute([self.vizc, "--exec", *flags, source, "-o", executable], FOLDER, environment)
        return executable

    def race(self, contenders: Sequence[Contender]) -> list[Timing]:
        return race(contenders, self.runs, self.meter, FOLDER)


def viz_contender(executable: Path, arguments: Words, threads: int, output: Path, label: str = "Viz") -> Contender:
    return Contender(label, [executable, *arguments, "--timing", "--nworkers", threads, "--output", output], threads)


def fresh_output(name: str) -> Path:
    """A path for a result, at which no earlier run has left one."""
    path = FOLDER / f"{name}.out.nrrd"
    path.unlink(missing_ok=True)
    return path


Benchmark = Callable[[Workshop, Report], None]
