"""Taking and offering arrays by DLPack. The structs are those of its ABI, version 1."""

from __future__ import annotations

import ctypes
import weakref
from dataclasses import replace
from typing import Any

import numpy as np

from .memory import Memory, dense_strides

CPU, CUDA, PINNED, EXTENSION, MANAGED = 1, 2, 3, 12, 13
HOST_TYPES = CPU, PINNED
_DEVICE_TYPES = CUDA, MANAGED, EXTENSION

_VERSION = 1, 0
_IS_COPY = 2
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_CODES = {kind: code for code, kind in _KINDS.items()}
_NUMPY_HAS_VERSIONS = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Unversioned(ctypes.Structure):
    _fields_ = (("tensor", _Tensor), ("context", ctypes.c_void_p), ("deleter", ctypes.c_void_p))


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


# A capsule keeps only a pointer to its name, so these must last.
_USED_NAMES = {b"dltensor": b"used_dltensor", b"dltensor_versioned": b"used_dltensor_versioned"}
_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)


def _capsule_function(name: str, result: Any, *parameters: Any) -> Any:
    """Unlike an attribute of ctypes.pythonapi, its signature is shared with no other module."""
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, *parameters)((f"PyCapsule_{name}", ctypes.pythonapi))


_is_named = _capsule_function("IsValid", ctypes.c_int, ctypes.c_char_p)
_pointer = _capsule_function("GetPointer", ctypes.c_void_p, ctypes.c_char_p)
_rename = _capsule_function("SetName", ctypes.c_int, ctypes.c_char_p)


def _opened(capsule: object) -> tuple[bytes, _Versioned | _Unversioned]:
    for name, layout in (b"dltensor_versioned", _Versioned), (b"dltensor", _Unversioned):
        if _is_named(capsule, name):
            return name, layout.from_address(_pointer(capsule, name))
    raise TypeError("its __dlpack__ gave no unused DLPack capsule")


def _dtype(tensor: _Tensor) -> np.dtype[Any]:
    if tensor.code not in _KINDS or tensor.bits % 8 or tensor.lanes != 1:
        raise TypeError(f"NumPy has no name for its DLPack type ({tensor.code}, {tensor.bits}, {tensor.lanes})")
    return np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")


def take(producer: Any) -> Memory:
    """The producer's array. It is given no stream, since the library waits for all of them."""
    try:
        capsule = producer.__dlpack__(max_version=_VERSION)
    except TypeError:
        capsule = producer.__dlpack__()
    # Until it is renamed, the capsule itself calls the deleter.
    name, managed = _opened(capsule)
    if isinstance(managed, _Versioned) and managed.major != _VERSION[0]:
        raise TypeError(f"it has DLPack version {managed.major}, and not {_VERSION[0]}")
    tensor = managed.tensor
    if tensor.device_type not in HOST_TYPES + _DEVICE_TYPES:
        raise TypeError(f"its DLPack device type, {tensor.device_type}, is neither the CPU nor CUDA")
    dtype, shape = _dtype(tensor), tuple(tensor.shape[: tensor.ndim])
    steps = tensor.strides[: tensor.ndim] if tensor.strides else dense_strides(shape, 1)
    strides = tuple(step * dtype.itemsize for step in steps)
    device = None if tensor.device_type in HOST_TYPES else tensor.device_id
    _rename(capsule, _USED_NAMES[name])
    if managed.deleter:
        weakref.finalize(managed, _Deleter(managed.deleter), ctypes.addressof(managed)).atexit = False
    return Memory((tensor.data or 0) + tensor.byte_offset, dtype, shape, strides, managed, device)


def offer(memory: Memory, device_type: int, max_version: tuple[int, int] | None, is_copy: bool = False) -> object:
    """A capsule that keeps the memory alive. Only a versioned one can say that it is read-only.

    A deleter may run on any thread, during an exception or as Python exits, which no ctypes callback survives. So NumPy
    makes the capsule, with its own deleter, of an array that it never reads, and the description is then put right.
    """
    is_versioned = _NUMPY_HAS_VERSIONS and max_version is not None and max_version[0] >= _VERSION[0]
    # Older releases of NumPy offer no bools.
    numbers = np.dtype(np.uint8) if memory.dtype == np.bool_ else memory.dtype
    array: Any = replace(memory, dtype=numbers, is_writable=memory.is_writable or not is_versioned).as_array()
    capsule = array.__dlpack__(max_version=max_version) if is_versioned else array.__dlpack__()
    managed = _opened(capsule)[1]
    if is_copy and isinstance(managed, _Versioned):
        managed.flags |= _IS_COPY
    tensor = managed.tensor
    tensor.device_type, tensor.device_id, tensor.code = device_type, memory.device or 0, _CODES[memory.dtype.kind]
    if memory.size == 0:
        tensor.data = None
    return capsule
