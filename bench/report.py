"""Printing measurements, and keeping count of missed targets and wrong results."""

import math
import os
import platform
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from agreement import Verdict
from measure import Timing
from standings import Standing

MEGABYTE = 1e6


def cpu_name() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    fields = {name: re.search(rf"^{name}\s*: (.*)$", facts, re.MULTILINE) for name in ("model name", "cpu family")}
    name, family = fields.values()
    return f"{name[1]} (family {family[1]})" if name and family else platform.machine()


def seconds(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.4f}"


class Report:
    def __init__(self, runs: int) -> None:
        self.benchmark = ""
        self.missed: list[str] = []
        self.wrong: list[str] = []
        self.standings: list[Standing] = []
        print(f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores. Times are the least of {runs} runs.")

    def begin(self, benchmark: str) -> None:
        self.benchmark = benchmark
        print(f"\n{benchmark}", flush=True)

    def timings(self, timings: Sequence[Timing]) -> None:
        row = "  {:<24}{:>8}{:>10}{:>10}{:>10}{:>10}".format
        print(row("", "threads", "CPU s", "wall s", "steps s", "peak MB"))
        for timing in timings:
            times = map(seconds, (timing.cpu, timing.wall, timing.steps))
            print(row(timing.contender.label, timing.contender.threads, *times, f"{timing.peak_bytes / MEGABYTE:.1f}"))

    def figure(
        self, what: str, value: float, unit: str = "x", *, at_most: float | None = None, at_least: float | None = None
    ) -> None:
        shown = f"{value:.2f}{unit}"
        target, met = "", True
        if at_most is not None:
            target, met = f"at most {at_most:.4g}{unit}", value <= at_most
        if at_least is not None:
            target, met = f"at least {at_least:.4g}{unit}", value >= at_least
        print(f"  {what:<48}{shown:>14}   {target}{'' if met else '   MISSED'}".rstrip(), flush=True)
        if not met:
            self.missed.append(f"{self.benchmark}: {what} is {shown}, not {target}")

    def stand(self, standing: Standing) -> None:
        self.standings.append(standing)
        for what, share in zip(("copy bandwidth", "peak arithmetic"), standing.limit_shares, strict=True):
            self.figure(f"share of one core's {what}", 100 * share, "%")

    def means(self) -> None:
        self.begin("geometric means of the speed-ups")
        for group in dict.fromkeys(standing.group for standing in self.standings):
            speedups = [standing.speedups for standing in self.standings if standing.group == group]
            for threads, column in enumerate(zip(*speedups, strict=True), 1):
                self.figure(f"{group}, {len(column)} workloads, -n {threads}", statistics.geometric_mean(column))

    def check(self, what: str, verdict: Verdict) -> None:
        print(f"  {what:<48}{'agrees' if verdict.agrees else 'DISAGREES':>14}   {verdict.detail}".rstrip(), flush=True)
        if not verdict.agrees:
            self.wrong.append(f"{self.benchmark}: {what}: {verdict.detail}")

    def failure(self, message: str) -> None:
        print(f"  FAILED: {message}", flush=True)
        self.wrong.append(f"{self.benchmark}: {message.splitlines()[0]}")

    def finish(self) -> int:
        """Prints the summary, and gives the exit status."""
        if self.standings:
            self.means()
        for title, lines in (("Missed targets", self.missed), ("Wrong results", self.wrong)):
            print(f"\n{title}: {len(lines) or 'none'}", *lines, sep="\n  ")
        return 1 if self.wrong else 0
