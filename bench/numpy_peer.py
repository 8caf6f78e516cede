"""The pipeline jobs in NumPy. Usage: numpy_peer.py JOB INPUT ROUNDS OUTPUT"""

import sys
import time
from pathlib import Path

import nrrd
import numpy as np
from nrrd import Reals


def stencil(u: Reals, rounds: int) -> Reals:
    inner = slice(1, -1)
    for _ in range(rounds):
        padded = np.pad(u, 1, mode="edge")
        around = padded[inner, inner, :-2] + padded[inner, inner, 2:]
        around += padded[inner, :-2, inner]
        around += padded[inner, 2:, inner]
        around += padded[:-2, inner, inner]
        around += padded[2:, inner, inner]
        around *= 0.1
        around += 0.4 * u
        u = around
    return u


def mean_distance(u: Reals, rounds: int) -> Reals:
    level = np.float32(0)
    for _ in range(rounds):
        level = np.abs(u - level).mean(dtype=np.float32)
    return np.array([level], np.float32)


JOBS = {"stencil": stencil, "sum": mean_distance}


def main() -> None:
    job, volume, rounds, output = sys.argv[1:]
    u = nrrd.read(Path(volume)).copy()  # The samples follow a header of any length; a copy aligns them.
    start = time.perf_counter()
    result = JOBS[job](u, int(rounds))
    print(f"usr={time.perf_counter() - start}")
    nrrd.write(Path(output), result)


if __name__ == "__main__":
    main()
