"""Checks that a result does not depend on the lane width, the C compiler or the thread count."""

from collections.abc import Callable
from pathlib import Path

from agreement import Verdict, same_bits
from measure import Words, execute
from report import Report
from workshop import FOLDER, Workshop, fresh_output, viz_contender

# Judges a run by its output file and its printed text.
Judge = Callable[[Path, str], Verdict]

VARIANTS: dict[str, tuple[list[str], dict[str, str]]] = {
    **{f"--lanes={lanes}": ([f"--lanes={lanes}"], {}) for lanes in (1, 4, 8, 16)},
    "CC=gcc": ([], {"CC": "gcc"}),
}


def check_variants(shop: Workshop, report: Report, source: Path, arguments: Words, judge: Judge) -> None:
    if not shop.checks_variants:
        return
    for name, (flags, environment) in VARIANTS.items():
        executable = shop.compile_viz(source, *flags, environment=environment, suffix="variant")
        serial, parallel = fresh_output("variant-1"), fresh_output("variant-2")
        stdout = execute(viz_contender(executable, arguments, 1, serial).command, FOLDER)
        execute(viz_contender(executable, arguments, 2, parallel).command, FOLDER)
        report.check(name, judge(serial, stdout))
        report.check(f"{name}: bits on 1 and 2 threads", same_bits(serial, parallel))
