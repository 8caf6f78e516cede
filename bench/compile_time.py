"""How long vizc takes to build a volume renderer, and to find one in its cache."""

from measure import Contender, execute
from report import Report
from shared_workloads import WORKLOADS, make_command
from workshop import FOLDER, Benchmark, Workshop


def measure(shop: Workshop, report: Report) -> None:
    source = WORKLOADS["dvr"].source
    executable = shop.compile_viz(source)
    cache = {"VIZC_CACHE": str(FOLDER / "cache")}
    # With --help the program does no work, which leaves the cost of starting it.
    cached_run = Contender("vizc run, cached", [shop.vizc, "run", source, "--help"], environment=cache)
    execute(cached_run.command, FOLDER, cache)
    gcc_command = execute(make_command("--always-make", "--dry-run", "--no-print-directory", "dvr"), FOLDER).split()

    vizc, gcc, cached, direct = timings = shop.race(
        [
            Contender("vizc --exec dvr.viz", [shop.vizc, "--exec", source, "-o", executable]),
            Contender("gcc, tuned dvr.c", gcc_command),
            cached_run,
            Contender("the executable alone", [executable, "--help"]),
        ]
    )
    report.timings(timings)
    report.figure("wall time over gcc's", vizc.wall / gcc.wall, at_most=2)
    report.figure("CPU time over gcc's", vizc.cpu / gcc.cpu)
    report.figure("cost of a cache hit", 1000 * (cached.wall - direct.wall), " ms")


def benchmarks() -> dict[str, Benchmark]:
    return {"compile": measure} if WORKLOADS else {}
