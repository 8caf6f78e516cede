"""Making Python's values into the arguments of a library's setters."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .foreign import device_memory, host_array, is_on_device
from .library import SAMPLE_TYPES, Data, Port
from .memory import Memory, host_memory
from .values import Block


@contextmanager
def _blaming(port: Port) -> Iterator[None]:
    try:
        yield
    except (TypeError, BufferError) as error:
        raise TypeError(f"{port} cannot take this array: {error}") from error


def _check_on_host(port: Port, value: object) -> None:
    if is_on_device(value):
        raise TypeError(f"{port} must be given in the host's memory")


def _numbers(port: Port, value: object) -> NDArray[Any]:
    _check_on_host(port, value)
    with _blaming(port):
        array = host_array(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{port} takes numbers, and not {array.dtype.name if array.ndim else repr(value)}")
    return array


def _check_shape(port: Port, array: NDArray[Any] | Memory, axes: Sequence[str] = ()) -> None:
    if len(array.shape) != len(axes) + len(port.shape) or array.shape[len(axes) :] != port.shape:
        wanted = ", ".join([*axes, *map(str, port.shape)])
        raise ValueError(f"{port} takes the shape ({wanted}), and not ({', '.join(map(str, array.shape))})")


def _converted(port: Port, array: NDArray[Any]) -> NDArray[Any]:
    """The numbers in the port's own type. A real may be rounded, and an integer or a bool must be exact."""
    with np.errstate(all="ignore"):
        converted = array.astype(port.dtype, copy=False)
    if converted is not array and converted.dtype.kind != "f" and not np.array_equal(converted, array):
        raise ValueError(f"{port} cannot hold {array[converted != array].flat[0]}")
    return converted


def c_string(port: Port, text: object) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{port} takes text, and not {text!r}")
    if "\0" in text:
        raise ValueError(f"{port} cannot hold a null character")
    return text.encode(errors="surrogateescape")


def value_argument(port: Port, value: object) -> Any:
    array = np.asarray(value, object) if port.dtype is np.str_ else _numbers(port, value)
    _check_shape(port, array)
    if port.dtype is np.str_:
        texts = [c_string(port, text) for text in array.flat]
        return (ctypes.c_char_p * len(texts))(*texts) if port.shape else texts[0]
    # ctypes passes an array as a pointer, and a single number by value.
    return np.ctypeslib.as_ctypes(_converted(port, array).copy())


def _packed_strings(port: Port, value: object) -> NDArray[np.uint8]:
    texts = np.asarray(value, object)
    _check_shape(port, texts if texts.size else texts.reshape(0, *port.shape), ["n"])
    packed = np.array([c_string(port, text) for text in texts.flat], np.bytes_)
    return packed.view(np.uint8).reshape(len(texts), math.prod(port.shape) * packed.itemsize)


def member_of(table: Port, member: Port, value: Any) -> object:
    try:
        return value[member.member_name]
    except (KeyError, IndexError, TypeError, ValueError):
        raise ValueError(f"{table} takes its members by name, and found no '{member.member_name}'") from None


def _axis_names(port: Port) -> list[str]:
    return ["n"] if port.kind == "sequence" else ["z", "y", "x"][-port.axis_count :]


def _laid_out_on_host(port: Port, array: NDArray[Any]) -> Memory:
    if port.kind == "sequence" and array.shape == (0,):
        array = array.reshape(0, *port.shape)
    _check_shape(port, array, _axis_names(port))
    if port.kind == "sequence" and np.dtype(port.dtype).kind != "f":
        array = _converted(port, array)
    if array.dtype != np.bool_ and array.dtype not in SAMPLE_TYPES:
        native = array.dtype.newbyteorder("=")
        array = array.astype(native if native in SAMPLE_TYPES else port.dtype)
    memory = host_memory(array)
    return host_memory(array.copy()) if memory.is_broadcast or memory.joint_stride(port.axis_count) is None else memory


def _laid_out_on_device(port: Port, memory: Memory) -> Memory:
    if memory.dtype != np.bool_ and memory.dtype not in SAMPLE_TYPES:
        raise TypeError(f"{port} cannot take {memory.dtype} on a device; convert the array first")
    _check_shape(port, memory, _axis_names(port))
    if memory.is_broadcast or memory.joint_stride(port.axis_count) is None:
        flaw = "is broadcast" if memory.is_broadcast else "has unevenly spaced components"
        raise ValueError(f"{port} cannot take an array on a device that {flaw}; make it contiguous first")
    return memory


def numbers_anywhere(port: Port, value: object) -> NDArray[Any] | Memory:
    """An array on the host, or the description of one on a device."""
    if not is_on_device(value):
        return _numbers(port, value)
    with _blaming(port):
        return device_memory(value)


def laid_out(port: Port, array: NDArray[Any] | Memory) -> Memory:
    """The array, or a copy of it, in a type and a layout that a VizData can describe."""
    return _laid_out_on_device(port, array) if isinstance(array, Memory) else _laid_out_on_host(port, array)


def readable(port: Port, value: object) -> Memory:
    if port.dtype is not np.str_:
        return laid_out(port, numbers_anywhere(port, value))
    _check_on_host(port, value)
    return host_memory(_packed_strings(port, value))


def orient(data: ctypes.Structure, port: Port, value: object) -> None:
    """Each module has an Image class of its own, so any object with these attributes serves."""
    dimension = port.axis_count
    for name, shape in ("origin", (dimension,)), ("directions", (dimension, dimension)):
        given = getattr(value, name, None)
        if given is None:
            continue
        if np.shape(given) != shape:
            raise ValueError(f"{port} takes {name} of the shape {shape}, and not {np.shape(given)}")
        if name == "directions" and not np.any(given):
            raise ValueError(f"{port} cannot have directions that are all 0")
        np.ctypeslib.as_array(getattr(data, name))[tuple(map(slice, shape))] = given


def place(data: Data, port: Port, block: Block) -> None:
    data.is_block = True
    if port.kind == "image":
        if len(block.start) != port.axis_count:
            raise ValueError(f"{port} takes a block whose start has {port.axis_count} indices")
        data.start[: port.axis_count] = block.start


def describe(memory: Memory, axis_count: int) -> Data:
    """The axes after so many are those of the components."""
    number = SAMPLE_TYPES.index(np.dtype(np.uint8) if memory.dtype == np.bool_ else memory.dtype)
    data = Data(memory.address, number, math.prod(memory.shape[axis_count:]), axis_count)
    data.component_stride = memory.joint_stride(axis_count)
    data.sizes[:axis_count] = memory.shape[:axis_count][::-1]
    data.strides[:axis_count] = memory.strides[:axis_count][::-1]
    data.is_on_device, data.device = memory.device is not None, memory.device or 0
    return data
