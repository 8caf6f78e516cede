"""Raw NRRD files, which hold every benchmark's inputs and results. An array has a file's axes in reverse."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float32]
Integers = NDArray[np.int32]

TYPE_NAMES = {"float32": "float", "int32": "int", "int16": "short", "uint8": "unsigned char"}


def read(path: Path) -> Reals:
    header, _, data = path.read_bytes().partition(b"\n\n")
    sizes = next(line for line in header.splitlines() if line.startswith(b"sizes:")).split()[1:]
    dtype = next(dtype for dtype, name in TYPE_NAMES.items() if f"type: {name}".encode() in header.splitlines())
    return np.frombuffer(data, dtype).reshape([int(size) for size in reversed(sizes)])


def write(path: Path, array: Reals | Integers | NDArray[np.int16], *fields: str) -> None:
    sizes = " ".join(map(str, reversed(array.shape)))
    layout = f"type: {TYPE_NAMES[array.dtype.name]}\ndimension: {array.ndim}\nsizes: {sizes}"
    header = "\n".join(["NRRD0004", layout, *fields, "endian: little", "encoding: raw", "\n"])
    with path.open("wb") as file:
        file.write(header.encode())
        array.astype(array.dtype.newbyteorder("<"), copy=False).tofile(file)
