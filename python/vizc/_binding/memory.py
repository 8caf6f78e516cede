"""Where an array's numbers lie, on the host or on a device."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Memory:
    """An array that is only described. Its strides are in bytes, and its `owner` keeps it alive."""

    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    owner: object = field(repr=False)
    device: int | None = None
    """None is the host."""
    is_writable: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_broadcast(self) -> bool:
        steps = zip(self.strides, self.shape, strict=True)
        return self.size > 0 and any(stride == 0 and size > 1 for stride, size in steps)

    def joint_stride(self, first_axis: int) -> int | None:
        """The one stride that steps through all the axes from that one on, in order; or None."""
        axes = zip(self.strides[first_axis:], self.shape[first_axis:], strict=True)
        steps = [(stride, size) for stride, size in axes if size > 1]
        if self.size == 0 or not steps:
            return self.dtype.itemsize
        strides, sizes = zip(*steps, strict=True)
        return int(strides[-1]) if strides == dense_strides(sizes, strides[-1]) else None

    def interface(self) -> dict[str, Any]:
        """The entries that NumPy's array interface and CUDA's have in common."""
        is_dense = self.size == 0 or self.joint_stride(0) == self.dtype.itemsize
        return {
            "version": 3,
            "data": (self.address, not self.is_writable),
            "typestr": self.dtype.str,
            "shape": self.shape,
            "strides": None if is_dense else self.strides,
        }

    def as_array(self) -> NDArray[Any]:
        """An array over the same memory, which it keeps alive. Only the host's may be read through it."""
        return np.asarray(_Base(self)) if self.address else np.empty(self.shape, self.dtype)


class _Base:
    def __init__(self, memory: Memory) -> None:
        self.owner, self.__array_interface__ = memory.owner, memory.interface()


def dense_strides(shape: Sequence[int], last: int) -> tuple[int, ...]:
    return tuple(last * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def host_memory(array: NDArray[Any]) -> Memory:
    return Memory(array.ctypes.data, array.dtype, array.shape, array.strides, array, is_writable=array.flags.writeable)


def cuda_memory(interface: Mapping[str, Any], owner: object) -> Memory:
    """What a `__cuda_array_interface__` describes. It does not say which GPU, so the library finds out.

    Its stream needs no wait here, since the library waits for all of them.
    """
    missing = [key for key in ("data", "typestr", "shape") if key not in interface]
    if missing:
        raise TypeError(f"its __cuda_array_interface__ has no '{missing[0]}'")
    if interface.get("mask") is not None:
        raise TypeError("it has a mask")
    dtype, shape = np.dtype(interface["typestr"]), tuple(map(int, interface["shape"]))
    strides = tuple(map(int, interface.get("strides") or dense_strides(shape, dtype.itemsize)))
    if len(strides) != len(shape):
        raise TypeError(f"it has {len(strides)} strides for {len(shape)} axes")
    return Memory(int(interface["data"][0] or 0), dtype, shape, strides, owner, device=0)
