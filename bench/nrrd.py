"""Raw NRRD files of 32-bit reals, which every benchmark's results are. An array has a file's axes in reverse."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float32]


def read(path: Path) -> Reals:
    header, _, data = path.read_bytes().partition(b"\n\n")
    sizes = next(line for line in header.splitlines() if line.startswith(b"sizes:")).split()[1:]
    return np.frombuffer(data, np.float32).reshape([int(size) for size in reversed(sizes)])


def write(path: Path, array: Reals) -> None:
    sizes = " ".join(map(str, reversed(array.shape)))
    header = f"NRRD0004\ntype: float\ndimension: {array.ndim}\nsizes: {sizes}\nendian: little\nencoding: raw\n\n"
    with path.open("wb") as file:
        file.write(header.encode())
        array.astype("<f4", copy=False).tofile(file)
