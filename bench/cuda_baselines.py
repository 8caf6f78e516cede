"""Building the hand-written programs in cuda/. As a command, it checks that they all compile and link.

Usage: cuda_baselines.py FOLDER
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from measure import CommandError, execute

SOURCES = Path(__file__).resolve().parent / "cuda"

FOR_THIS_GPU = ("nvcc", "-O3", "-arch=native")
FOR_REHEARSAL = ("g++", "-O2", "-march=native", "-x", "c++")
# A machine with no GPU has no native architecture.
FOR_CHECKING = ("nvcc", "-arch=sm_90", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas")


def build_baseline(compiler: tuple[str, ...], folder: Path, source: Path) -> Path:
    executable = folder / f"{source.stem}-{compiler[0]}"
    execute([*compiler, "-std=c++17", source, "-lteem", "-o", executable], folder)
    return executable


@cache
def build_baselines(compiler: tuple[str, ...], folder: Path) -> dict[str, Path]:
    """All at once, because CUB is slow to compile."""
    sources = sorted(SOURCES.glob("*.cu"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        executables = pool.map(partial(build_baseline, compiler, folder), sources)
    return {source.stem: executable for source, executable in zip(sources, executables, strict=True)}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    output_folder = Path(sys.argv[1]).resolve()
    output_folder.mkdir(parents=True, exist_ok=True)
    try:
        print("nvcc compiles and links the baselines:", ", ".join(build_baselines(FOR_CHECKING, output_folder)))
    except CommandError as error:
        sys.exit(str(error))
