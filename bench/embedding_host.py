"""What programs/host.c does, from Python. The package `glow` must be on the path."""

import importlib
import sys
import time
from pathlib import Path

import numpy as np


def main() -> None:
    path, side, picture_side, threads, output = sys.argv[1:]
    glow = importlib.import_module("glow")
    samples = np.fromfile(path, np.float32).reshape([int(side)] * 3)
    if int(picture_side) == 0:
        return
    start = time.perf_counter()
    wave = glow.Image(samples, origin=[-1] * 3, spacing=[2 / (int(side) - 1)] * 3)
    world = glow.World(wave=wave, side=int(picture_side))
    world.threads = int(threads)
    picture = world.run().picture
    print(f"usr={time.perf_counter() - start}")
    Path(output).write_bytes(picture.tobytes())


if __name__ == "__main__":
    main()
