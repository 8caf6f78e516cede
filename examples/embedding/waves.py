"""Two sources send waves through a box. Every few steps, glow.viz draws the simulation's own array, with no copy.

PYTHONPATH=python python3 examples/embedding/waves.py
"""

import math
from pathlib import Path

import numpy as np
import vizc
from numpy.typing import NDArray

N, FRAMES, STEPS_PER_FRAME = 80, 4, 20
INNER = slice(1, -1)


def advance(now: NDArray[np.float32], other: NDArray[np.float32], step: int) -> None:
    """Replaces the grid of the step before with that of the step after."""
    around = now[INNER, INNER, :-2] + now[INNER, INNER, 2:] + now[INNER, :-2, INNER] + now[INNER, 2:, INNER]
    around = around + now[:-2, INNER, INNER] + now[2:, INNER, INNER]
    other[INNER, INNER, INNER] = 0.5 * now[INNER, INNER, INNER] + 0.25 * around - other[INNER, INNER, INNER]
    push = 8 * math.sin(0.2 * step)
    other[N // 2, N // 2, N // 2 - 12] += push
    other[N // 2, N // 2, N // 2 + 12] -= push


def main() -> None:
    glow = vizc.compile_file(Path(__file__).with_name("glow.viz"))
    # A layer of ghost cells, which stay 0, surrounds the N^3 that are simulated.
    grids = np.zeros((2, N + 2, N + 2, N + 2), np.float32)
    for step in range(1, FRAMES * STEPS_PER_FRAME + 1):
        advance(grids[(step - 1) % 2], grids[step % 2], step)
        if step % STEPS_PER_FRAME == 0:
            frame = step // STEPS_PER_FRAME
            wave = vizc.Image(grids[step % 2, INNER, INNER, INNER], origin=[-1] * 3, spacing=[2 / (N - 1)] * 3)
            picture = glow.run(wave=wave, angle=0.125 * frame).picture
            height, width, _ = picture.shape
            Path(f"waves-{frame}.ppm").write_bytes(f"P6 {width} {height} 255\n".encode() + picture.tobytes())


if __name__ == "__main__":
    main()
