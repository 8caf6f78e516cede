"""Running commands, and measuring their time and memory."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Words = Sequence[str | int | Path]


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Contender:
    label: str
    command: Words
    threads: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Timing:
    """Times are in seconds. `steps` leaves out loading and saving; a program gives it by printing usr=SECONDS."""

    contender: Contender
    cpu: float
    wall: float
    steps: float
    peak_bytes: int
    stdout: str


def execute(command: Words, folder: Path, environment: Mapping[str, str] | None = None) -> str:
    """The standard output of a command that must succeed."""
    words = [str(word) for word in command]
    try:
        process = subprocess.run(words, cwd=folder, env={**os.environ, **(environment or {})}, capture_output=True)
    except OSError as error:
        raise CommandError(f"cannot run {words[0]}: {error.strerror}") from error
    if process.returncode != 0:
        raise CommandError(f"{shlex.join(words)} ended with status {process.returncode}\n{process.stderr.decode()}")
    return process.stdout.decode()


def time_once(contender: Contender, meter: Path, folder: Path) -> Timing:
    environment = {"OMP_NUM_THREADS": str(contender.threads), **contender.environment}
    stdout, _, reading = execute([meter, *contender.command], folder, environment).rpartition("meter ")
    cpu, wall, peak_bytes = reading.split()
    steps = re.search(r"^usr=(\S+)$", stdout, re.MULTILINE)
    return Timing(contender, float(cpu), float(wall), float(steps[1] if steps else "nan"), int(peak_bytes), stdout)


def summarise(timings: Sequence[Timing]) -> Timing:
    """Noise only adds time, so the least is the best estimate. Memory is the most."""
    return Timing(
        timings[0].contender,
        min(timing.cpu for timing in timings),
        min(timing.wall for timing in timings),
        min(timing.steps for timing in timings),
        max(timing.peak_bytes for timing in timings),
        timings[-1].stdout,
    )


def race(contenders: Sequence[Contender], runs: int, meter: Path, folder: Path) -> list[Timing]:
    """The contenders take turns, so that a busy spell of the machine slows them all."""
    rounds = [[time_once(contender, meter, folder) for contender in contenders] for _ in range(runs)]
    return [summarise(timings) for timings in zip(*rounds, strict=True)]
