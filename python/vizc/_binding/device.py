"""Outputs in an accelerator's memory."""

from __future__ import annotations

import ctypes
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import dlpack
from .library import Data, Error, Program
from .memory import Memory, host_memory
from .values import Image


class DeviceArray:
    """A dense output in a GPU's memory, which it keeps alive. All work on it is done.

    Another library takes it with no copy, by its `from_dlpack` or through `__cuda_array_interface__`. An image's has an
    `origin` and `directions`, as an Image does.
    """

    origin: NDArray[np.float64] | None = None
    directions: NDArray[np.float64] | None = None

    def __init__(self, program: Program[Any], view: Data, memory: Memory) -> None:
        self._program, self._view, self._memory = program, view, memory

    @property
    def shape(self) -> tuple[int, ...]:
        return self._memory.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._memory.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self._memory.size

    def to_host(self) -> NDArray[Any]:
        """A copy in the host's memory: an Image, if this is an image."""
        array = np.empty(self.shape, self.dtype)
        to = ctypes.c_void_p(array.ctypes.data)
        problem = self._program.call("download", ctypes.c_char_p, ctypes.byref(self._view), to)
        if problem:
            raise Error(f"cannot copy the array to the host: {problem.decode()}")
        return array if self.origin is None else Image(array, origin=self.origin, directions=self.directions)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA if self._program.device == "cuda" else dlpack.EXTENSION, self._view.device

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """No work is pending, so any stream may use the array at once."""
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted == (dlpack.CPU, 0) and copy is not False:
            return dlpack.offer(host_memory(self.to_host()), dlpack.CPU, max_version, is_copy=True)
        if wanted != own or copy:
            raise BufferError(f"a DeviceArray is shared where it lies, on the device {own}, or else copied to the CPU")
        return dlpack.offer(self._memory, own[0], max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._program.device != "cuda":
            raise AttributeError("the mock device's memory is not CUDA's")
        interface = self._memory.interface() | {"stream": None}
        return interface if self.size else interface | {"data": (0, not self._memory.is_writable)}

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("a DeviceArray is not in the host's memory; copy it there with to_host()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be copied or pickled; use to_host()")

    def __repr__(self) -> str:
        return (
            f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device='{self._program.device}:{self._view.device}')"
        )
