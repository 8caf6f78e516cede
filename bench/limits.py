"""How near a program comes to what one core can do."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from measure import Words, execute
from workshop import FOLDER, PROGRAMS, ROOT, Workshop


@dataclass(frozen=True)
class Limits:
    """In a second: the bytes that a copy reads and writes, and floating-point operations."""

    bytes: float
    operations: float


@cache
def limits_of(shop: Workshop) -> Limits:
    return Limits(*map(float, execute([shop.compile_c(PROGRAMS / "limits.c")], FOLDER).split()))


def count_operations(shop: Workshop, source: Path, arguments: Words) -> int:
    """With one lane, so that idle lanes do not count."""
    compiler = {"CC": f"{sys.executable} {ROOT / 'bench/counting_compiler.py'}"}
    executable = shop.compile_viz(source, "--lanes=1", environment=compiler, suffix="counting")
    printed = execute([executable, *arguments, "--nworkers", 1], FOLDER)
    return int(re.findall(r"^operations=(\d+)$", printed, re.MULTILINE)[-1])


def shares_of_limits(
    shop: Workshop, source: Path, arguments: Words, moved: float, seconds: float
) -> tuple[float, float]:
    """Of the copy's bandwidth, if `moved` bytes must cross memory, and of the peak arithmetic."""
    limits = limits_of(shop)
    return moved / seconds / limits.bytes, count_operations(shop, source, arguments) / seconds / limits.operations


def file_bytes(*words: str | int | Path) -> int:
    """Of those words of a command line that name files."""
    return sum((FOLDER / str(word)).stat().st_size for word in words if (FOLDER / str(word)).is_file())
