"""Other libraries' arrays, which come by DLPack or by `__cuda_array_interface__`."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import dlpack
from .memory import Memory, cuda_memory


class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class _HasCudaInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


ForeignArray: TypeAlias = _HasDLPack | _HasCudaInterface


def _has_dlpack(value: object) -> bool:
    return not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__")


def is_on_device(value: Any) -> bool:
    if _has_dlpack(value):
        return value.__dlpack_device__()[0] not in dlpack.HOST_TYPES
    return hasattr(value, "__cuda_array_interface__")


def device_memory(value: Any) -> Memory:
    """DLPack comes first, since it says which GPU, and holds the memory even if the array is later given other."""
    return dlpack.take(value) if _has_dlpack(value) else cuda_memory(value.__cuda_array_interface__, value)


def host_array(value: object) -> NDArray[Any]:
    """As np.asarray, which knows nothing of DLPack, and drops a mask."""
    if isinstance(value, np.ma.MaskedArray) and value.mask.any():
        raise TypeError("it has masked elements; give them a value with filled()")
    return (
        dlpack.take(value).as_array() if _has_dlpack(value) and not hasattr(value, "__array__") else np.asarray(value)
    )
