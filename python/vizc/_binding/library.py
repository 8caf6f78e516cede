"""A compiled library, its ports, and the types of viz/client.h."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import numpy as np

Outputs = TypeVar("Outputs")

SAMPLE_TYPES = [np.dtype(code) for code in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split()]
_MAX_AXES = 15


class Error(RuntimeError):
    """The program failed, or refused an input."""


@dataclass(frozen=True)
class Port:
    """An input or an output. `dtype` and `shape` are those of the value, or of one element or sample."""

    name: str
    c_name: str
    type_name: str
    kind: Literal["value", "sequence", "image", "mesh", "table", "strand values", "strand sequences"]
    dtype: type[np.generic]
    shape: tuple[int, ...]
    axis_count: int
    members: tuple[Port, ...] = ()
    part: str = ""
    """Of a mesh, the array that is meant."""

    @property
    def member_name(self) -> str:
        return self.name.partition(".")[2]

    def __str__(self) -> str:
        return f"input '{self.name}' ({self.type_name})" + (f": {self.part}" if self.part else "")


class Data(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("components", ctypes.c_int),
        ("axis_count", ctypes.c_int),
        ("sizes", ctypes.c_int64 * _MAX_AXES),
        ("component_stride", ctypes.c_int64),
        ("strides", ctypes.c_int64 * _MAX_AXES),
        ("origin", ctypes.c_double * 3),
        ("directions", ctypes.c_double * 3 * 3),
        ("owner", ctypes.c_void_p),
        ("is_on_device", ctypes.c_bool),
        ("device", ctypes.c_int),
        ("is_block", ctypes.c_bool),
        ("start", ctypes.c_int64 * _MAX_AXES),
    )


class FieldData(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("values", Data))


class MeshData(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int),
        ("sizes", ctypes.c_int64 * 3),
        ("origin", ctypes.c_double * 3),
        ("directions", ctypes.c_double * 3 * 3),
        ("axes", Data * 3),
        ("coords", Data),
        ("shape", ctypes.c_int),
        ("ids", Data),
        ("shapes", Data),
        ("offsets", Data),
        ("point_field_count", ctypes.c_int),
        ("cell_field_count", ctypes.c_int),
        ("point_fields", ctypes.POINTER(FieldData)),
        ("cell_fields", ctypes.POINTER(FieldData)),
        ("is_fixed", ctypes.c_bool),
        ("owner", ctypes.c_void_p),
    )


class Program(Generic[Outputs]):
    """A loaded library. `bundle` makes the outputs into one object, and `device` names any accelerator."""

    def __init__(
        self,
        library: str,
        prefix: str,
        inputs: list[Port],
        outputs: list[Port],
        bundle: Callable[..., Outputs],
        device: Literal["cuda", "mock-device"] | None = None,
    ) -> None:
        self.inputs, self.outputs, self.bundle, self.device = inputs, outputs, bundle, device
        self._library = ctypes.CDLL(str(Path(__file__).resolve().parent.with_name(library)))
        self._prefix = prefix

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        """Calls one of its functions, during which ctypes releases the GIL."""
        function = getattr(self._library, f"{self._prefix}_{name}")
        function.restype = result
        return function(*arguments)
