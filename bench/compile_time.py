"""How long vizc takes to build a volume renderer and the examples, and to find a program in its cache."""

from measure import Contender, execute
from report import Report
from shared_workloads import WORKLOADS, make_command
from workshop import FOLDER, ROOT, Benchmark, Workshop


def yardstick() -> Contender:
    command = execute(make_command("--always-make", "--dry-run", "--no-print-directory", "dvr"), FOLDER)
    return Contender("gcc, tuned dvr.c", command.split())


def measure(shop: Workshop, report: Report) -> None:
    source = WORKLOADS["dvr"].source
    executable = shop.compile_viz(source)
    cache = {"VIZC_CACHE": str(FOLDER / "cache")}
    # With --help the program does no work, which leaves the cost of starting it.
    cached_run = Contender("vizc run, cached", [shop.vizc, "run", source, "--help"], environment=cache)
    execute(cached_run.command, FOLDER, cache)

    vizc, gcc, cached, direct = timings = shop.race(
        [
            Contender("vizc --exec dvr.viz", [shop.vizc, "--exec", source, "-o", executable]),
            yardstick(),
            cached_run,
            Contender("the executable alone", [executable, "--help"]),
        ]
    )
    report.timings(timings)
    report.figure("wall time over gcc's", vizc.wall / gcc.wall, at_most=1.5)
    report.figure("CPU time over gcc's", vizc.cpu / gcc.cpu)
    report.figure("cost of a cache hit", 1000 * (cached.wall - direct.wall), " ms", at_most=30)


def measure_examples(shop: Workshop, report: Report) -> None:
    sources = [path for path in sorted(ROOT.glob("examples/*.viz")) if "// A module" not in path.read_text("utf-8")]
    builds = [Contender(path.stem, [shop.vizc, "--exec", path, "-o", FOLDER / "example"]) for path in sources]
    gcc, *examples = timings = shop.race([yardstick(), *builds])
    report.timings(timings)
    for example in examples:
        report.figure(f"{example.contender.label}: wall time over gcc's", example.wall / gcc.wall, at_most=6)


def benchmarks() -> dict[str, Benchmark]:
    return {"compile": measure, "compile-examples": measure_examples} if WORKLOADS else {}
