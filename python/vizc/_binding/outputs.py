"""Making a library's views into Python's values."""

from __future__ import annotations

import ctypes
import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .device import DeviceArray
from .library import SAMPLE_TYPES, Data, Port, Program
from .memory import Memory, dense_strides
from .values import Image, Sequences, orientation


class View:
    """A library's view of an output, which lasts as long as any array that is based on it.

    `lent` collects the owners of the memory that one result shows, so that writing to an array changes no other.
    """

    def __init__(self, program: Program[Any], is_writable: bool, lent: set[int], borrowed: object = None) -> None:
        self._lent = lent
        self._borrowed = borrowed  # the inputs, if it shows one of them
        self.program, self.is_writable, self.data = program, is_writable, Data()
        weakref.finalize(self, program.call, "release", None, ctypes.byref(self.data)).atexit = False

    def array(self, element_shape: tuple[int, ...], dtype: DTypeLike = None) -> Any:
        """An ndarray or a DeviceArray, of the view's own type unless another of that size is named."""
        data = self.data
        shape = (*reversed(data.sizes[: data.axis_count]), *element_shape)
        numbers = np.dtype(dtype or SAMPLE_TYPES[data.type])
        device = data.device if data.is_on_device else None
        strides = dense_strides(shape, numbers.itemsize)
        memory = Memory(data.data, numbers, shape, strides, self, device, self.is_writable)
        if device is not None:
            return DeviceArray(self.program, data, memory)
        is_shared = self.is_writable and data.owner in self._lent
        self._lent.add(data.owner)
        return memory.as_array().copy() if is_shared else memory.as_array()


def _strings(port: Port, view: View) -> object:
    room = view.data.components // math.prod(port.shape)
    packed = view.array(port.shape, f"S{room}")
    return np.array([text.decode(errors="surrogateescape") for text in packed.flat], np.str_).reshape(packed.shape)


def _image(port: Port, data: Data, samples: Any) -> object:
    axes = slice(port.axis_count)
    image = samples if data.is_on_device else Image(samples)
    directions = np.ctypeslib.as_array(data.directions)[axes, axes]
    image.origin, image.directions = orientation(data.origin[axes], None, directions)
    return image


def output(port: Port, views: Sequence[View]) -> object:
    if port.dtype is np.str_:
        return _strings(port, views[0])
    array = views[-1].array(port.shape, np.bool_ if port.dtype is np.bool_ else None)
    if port.kind == "strand sequences":
        return Sequences(views[0].array((2,)), array)
    if port.kind == "image":
        return _image(port, views[0].data, array)
    if port.kind == "value":
        return array[0] if port.shape else array.item()
    return array
