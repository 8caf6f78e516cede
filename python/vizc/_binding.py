"""What every module from `vizc --python` does. Each holds a copy of this file, so that it needs only NumPy."""

from __future__ import annotations

import ctypes
import functools
import math
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

ArrayOrPath: TypeAlias = ArrayLike | os.PathLike[str]
Table: TypeAlias = dict[str, NDArray[Any]]
_Result = TypeVar("_Result")
_Outputs = TypeVar("_Outputs")
_Number = TypeVar("_Number", bound=np.generic)
_Self = TypeVar("_Self")

# These and _Data mirror viz/client.h.
_SAMPLE_TYPES = [np.dtype(code) for code in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split()]
_MAX_AXES = 15
_MOST_COUNT = 2**32 - 1
_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05


class Columns(Protocol):
    """Anything that gives a table's members by name: a dict, a structured array or a DataFrame."""

    def __getitem__(self, name: str, /) -> Any: ...


TableOrPath: TypeAlias = Columns | str | os.PathLike[str]


class Error(RuntimeError):
    """The program failed, or refused an input."""


class Cancelled(Error):
    """World.cancel() stopped the run."""


class Progress(NamedTuple):
    """The super-steps that have finished, and the elements of the running parallel loop."""

    steps: int
    done: int
    total: int


class Image(np.ndarray[Any, np.dtype[Any]]):
    """An array of samples that says where they lie in space. Making one copies nothing.

    The sample `a[z, y, x]` is at `origin + x * directions[0] + y * directions[1] + z * directions[2]`. `spacing` gives
    directions along the axes. Like every position, these list x first. An array made from an Image, by slicing or
    arithmetic, has no orientation.
    """

    origin: NDArray[np.float64] | None = None
    directions: NDArray[np.float64] | None = None

    def __new__(
        cls,
        samples: ArrayLike,
        *,
        origin: ArrayLike | None = None,
        spacing: ArrayLike | None = None,
        directions: ArrayLike | None = None,
    ) -> Image:
        if spacing is not None and directions is not None:
            raise TypeError("an Image takes spacing or directions, and not both")
        if spacing is not None:
            directions = np.diag(np.ravel(spacing))
        image = np.asarray(samples).view(cls)
        image.origin = None if origin is None else np.array(origin, np.float64, ndmin=1)
        image.directions = None if directions is None else np.array(directions, np.float64, ndmin=2)
        return image

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return self if array is self else np.asarray(array)[()]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return functools.partial(Image, origin=self.origin, directions=self.directions), (np.asarray(self),)


@dataclass(frozen=True, eq=False)
class Sequences(Generic[_Number]):
    """A sequence for each strand. Index it as the strands are indexed: `paths[i]`, or `paths[y, x]` in a grid."""

    spans: NDArray[np.int32]
    """Each strand's offset and length in `data`, along the last axis."""
    data: NDArray[_Number]
    """All the elements, in strand order."""

    def __len__(self) -> int:
        return math.prod(self.spans.shape[:-1])

    def __getitem__(self, strand: int | tuple[int, ...]) -> NDArray[_Number]:
        offset, length = self.spans[strand] if isinstance(strand, tuple) else self.spans.reshape(-1, 2)[strand]
        return self.data[offset : offset + length]

    def __iter__(self) -> Iterator[NDArray[_Number]]:
        return (self[strand] for strand in range(len(self)))


@dataclass(frozen=True)
class Port:
    """An input or an output. `dtype` and `shape` are those of the value, or of one element or sample."""

    name: str
    c_name: str
    type_name: str
    kind: Literal["value", "sequence", "image", "table", "strand values", "strand sequences"]
    dtype: type[np.generic]
    shape: tuple[int, ...]
    axis_count: int
    members: tuple[Port, ...] = ()

    @property
    def member_name(self) -> str:
        return self.name.partition(".")[2]

    def __str__(self) -> str:
        return f"input '{self.name}' ({self.type_name})"


class _Data(ctypes.Structure):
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
    )


_Printer = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_char_p)
_Reporter = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64 * len(Progress._fields)))


class Program(Generic[_Outputs]):
    """A loaded library. `bundle` makes the outputs into one object."""

    def __init__(
        self, library: str, prefix: str, inputs: list[Port], outputs: list[Port], bundle: Callable[..., _Outputs]
    ) -> None:
        self.inputs, self.outputs, self.bundle = inputs, outputs, bundle
        self._library = ctypes.CDLL(str(Path(__file__).resolve().with_name(library)))
        self._prefix = prefix

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        """Calls one of its functions, during which ctypes releases the GIL."""
        function = getattr(self._library, f"{self._prefix}_{name}")
        function.restype = result
        return function(*arguments)


# Inputs.


def _numbers(port: Port, value: object) -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{port} takes numbers, and not {array.dtype.name if array.ndim else repr(value)}")
    return array


def _check_shape(port: Port, array: NDArray[Any], axes: Sequence[str] = ()) -> None:
    if array.ndim != len(axes) + len(port.shape) or array.shape[len(axes) :] != port.shape:
        wanted = ", ".join([*axes, *map(str, port.shape)])
        raise ValueError(f"{port} takes the shape ({wanted}), and not ({', '.join(map(str, array.shape))})")


def _converted(port: Port, array: NDArray[Any]) -> NDArray[Any]:
    """The numbers in the port's own type. A real may be rounded, and an integer or a bool must be exact."""
    with np.errstate(all="ignore"):
        converted = array.astype(port.dtype, copy=False)
    if converted is not array and converted.dtype.kind != "f" and not np.array_equal(converted, array):
        raise ValueError(f"{port} cannot hold {array[converted != array].flat[0]}")
    return converted


def _c_string(port: Port, text: object) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{port} takes text, and not {text!r}")
    if "\0" in text:
        raise ValueError(f"{port} cannot hold a null character")
    return text.encode(errors="surrogateescape")


def _value_argument(port: Port, value: object) -> Any:
    array = np.asarray(value, object) if port.dtype is np.str_ else _numbers(port, value)
    _check_shape(port, array)
    if port.dtype is np.str_:
        texts = [_c_string(port, text) for text in array.flat]
        return (ctypes.c_char_p * len(texts))(*texts) if port.shape else texts[0]
    # ctypes passes an array as a pointer, and a single number by value.
    return np.ctypeslib.as_ctypes(_converted(port, array).copy())


def _packed_strings(port: Port, value: object) -> NDArray[np.uint8]:
    texts = np.asarray(value, object)
    _check_shape(port, texts if texts.size else texts.reshape(0, *port.shape), ["n"])
    packed = np.array([_c_string(port, text) for text in texts.flat], np.bytes_)
    return packed.view(np.uint8).reshape(len(texts), math.prod(port.shape) * packed.itemsize)


def _member(table: Port, member: Port, value: Any) -> object:
    try:
        return value[member.member_name]
    except (KeyError, IndexError, TypeError, ValueError):
        raise ValueError(f"{table} takes its members by name, and found no '{member.member_name}'") from None


def _readable(port: Port, value: object) -> NDArray[Any]:
    """An array of a type and a layout that a VizData can describe, with one axis of components."""
    if port.dtype is np.str_:
        return _packed_strings(port, value)
    array = _numbers(port, value)
    if port.kind == "sequence" and array.shape == (0,):
        array = array.reshape(0, *port.shape)
    _check_shape(port, array, ["n"] if port.kind == "sequence" else ["z", "y", "x"][-port.axis_count :])
    if port.kind == "sequence" and np.dtype(port.dtype).kind != "f":
        array = _converted(port, array)
    if array.dtype == np.bool_:
        array = array.view(np.uint8)
    if array.dtype not in _SAMPLE_TYPES:
        native = array.dtype.newbyteorder("=")
        array = array.astype(native if native in _SAMPLE_TYPES else port.dtype)
    array = array.reshape(*array.shape[: port.axis_count], math.prod(port.shape))
    is_broadcast = any(stride == 0 and size > 1 for stride, size in zip(array.strides, array.shape, strict=True))
    return array.copy() if is_broadcast else array


def _orient(data: _Data, port: Port, value: object) -> None:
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


def _describe(port: Port, array: NDArray[Any], value: object) -> _Data:
    data = _Data(array.ctypes.data, _SAMPLE_TYPES.index(array.dtype), array.shape[-1], port.axis_count)
    data.component_stride = array.strides[-1]
    data.sizes[: port.axis_count] = array.shape[-2::-1]
    data.strides[: port.axis_count] = array.strides[-2::-1]
    if port.kind == "image":
        _orient(data, port, value)
    return data


# Outputs.


class _View:
    """A library's view of an output, which lasts as long as any array that is based on it."""

    def __init__(self, program: Program[Any]) -> None:
        self.data = _Data()
        weakref.finalize(self, program.call, "release", None, ctypes.byref(self.data)).atexit = False

    def array(self, element_shape: tuple[int, ...], is_writable: bool) -> NDArray[Any]:
        self.__array_interface__ = {
            "version": 3,
            "data": (self.data.data, not is_writable),
            "typestr": _SAMPLE_TYPES[self.data.type].str,
            "shape": (*reversed(self.data.sizes[: self.data.axis_count]), *element_shape),
        }
        return np.asarray(self)


def _output(port: Port, views: Sequence[_View], is_writable: bool) -> object:
    if port.dtype is np.str_:
        room = views[0].data.components // math.prod(port.shape)
        packed = views[0].array((*port.shape, room), is_writable).view(f"S{room}")[..., 0]
        return np.array([text.decode(errors="surrogateescape") for text in packed.flat], np.str_).reshape(packed.shape)
    array = views[-1].array(port.shape, is_writable)
    if port.dtype is np.bool_:
        array = array.view(np.bool_)
    if port.kind == "strand sequences":
        return Sequences(views[0].array((2,), is_writable), array)
    if port.kind == "image":
        data, axes = views[0].data, slice(port.axis_count)
        return Image(array, origin=data.origin[axes], directions=np.ctypeslib.as_array(data.directions)[axes, axes])
    if port.kind == "value":
        return array[0] if port.shape else array.item()
    return array


# Running.


@functools.cache
def _main_threads_deputy() -> SimpleQueue[Callable[[], None]]:
    """A thread's queue of tasks. Unlike an executor, it stays sound wherever Ctrl-C interrupts its user."""
    tasks: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def serve() -> None:
        while True:
            tasks.get()()

    threading.Thread(target=serve, name="viz", daemon=True).start()
    return tasks


os.register_at_fork(after_in_child=_main_threads_deputy.cache_clear)


def _count(what: str, value: int, least: int) -> ctypes.c_uint32:
    if not least <= value <= _MOST_COUNT:
        raise ValueError(f"{what} must be from {least} to {_MOST_COUNT}, and not {value}")
    return ctypes.c_uint32(value)


class World(Generic[_Outputs]):
    """One thread at a time may use a world, but any may cancel it. Callbacks may come on another thread."""

    on_print: Callable[[str], object] | None = None
    """Takes the text that the program prints, in place of sys.stdout."""
    on_progress: Callable[[Progress], object] | None = None
    """Called often during a run. An exception in either callback stops the run, and is raised again by it."""

    def __init__(self, program: Program[_Outputs], values: Sequence[object]) -> None:
        self._program = program
        self._handle = ctypes.c_void_p(program.call("new_world", ctypes.c_void_p))
        if not self._handle:
            raise MemoryError("out of memory for a world")
        self._shutdown = weakref.finalize(self, program.call, "shutdown", None, self._handle)
        self._shutdown.atexit = False
        self._in_use = threading.Lock()
        self._handle_lock = threading.RLock()  # keeps a cancel from overlapping a reset or the shutdown
        self._borrowed: dict[str, NDArray[Any]] = {}
        self._has_begun = False
        self._reason_to_stop: BaseException | None = None
        self._check("init_world")
        self._set(values)

    def run(self, limit: int | None = None) -> _Outputs:
        """Runs the program from its beginning, with the arrays that it was given as they are now.

        After `limit` super-steps, a grid's strands stay as they stand, and a collection's active ones are dropped.
        """
        steps = ctypes.c_uint32() if limit is None else _count("the limit", limit, 1)

        def work() -> _Outputs:
            self._reset()
            self._step(steps)
            return self._finish()

        return self._compute(work)

    def step(self, count: int | None = 1) -> int:
        """Goes on for up to `count` super-steps, or with None to the end. Returns how many it took."""
        steps = ctypes.c_uint32() if count is None else _count("the count of steps", count, 1)
        return self._compute(lambda: self._step(steps))

    def snapshot(self) -> _Outputs:
        """The outputs of all living strands, as read-only arrays that later steps do not change."""

        def work() -> _Outputs:
            self._begin()
            return self._outputs("view_snapshot", is_writable=False)

        return self._compute(work)

    def finish(self) -> _Outputs:
        """Ends the run with its strands as they stand, runs `main` unless that has run, and returns the outputs."""
        return self._compute(self._finish)

    def reset(self) -> None:
        """Discards the present run, so that the next step is the first."""
        with self._alone():
            self._reset()

    def cancel(self) -> None:
        """Makes the call that is running raise Cancelled soon; or the next, if none is."""
        self._stop(Cancelled("the run was cancelled"))

    def close(self) -> None:
        """Frees the world now. The arrays that it gave stay valid."""
        if self._shutdown.alive:
            with self._alone(), self._handle_lock:
                self._shutdown()
                self._handle = ctypes.c_void_p()
                self._borrowed.clear()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a World cannot be copied or pickled")

    @property
    def active_count(self) -> int:
        """How many strands are active. There are none until the first step or snapshot."""
        return int(self._call("num_active_strands", ctypes.c_uint32))

    @property
    def stable_count(self) -> int:
        return int(self._call("num_stable_strands", ctypes.c_uint32))

    @property
    def threads(self) -> int:
        """How many threads run the program, which never changes a result. Set it to 0 for every core."""
        return int(self._call("get_num_workers", ctypes.c_uint32))

    @threads.setter
    def threads(self, count: int) -> None:
        with self._alone():
            self._check("set_num_workers", _count("the count of threads", count, 0))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        return self._program.call(name, result, self._handle, *arguments)

    def _check(self, name: str, *arguments: Any) -> None:
        if self._call(name, ctypes.c_bool, *arguments):
            raise self._error()

    def _error(self) -> Exception:
        text = ctypes.c_void_p(self._call("get_errors", ctypes.c_void_p))
        if not text:
            return MemoryError("out of memory for an error's message")
        message = ctypes.string_at(text).decode(errors="replace")
        ctypes.CDLL(None).free(text)
        return Error(message)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._in_use.acquire(blocking=False):
            raise Error("the world is in use, by another thread or by the call that this callback serves")
        try:
            if not self._shutdown.alive:
                raise Error("the world is closed")
            yield
        finally:
            self._in_use.release()

    def _set(self, values: Sequence[object]) -> None:
        with self._alone():
            self._reset()
            for port, value in zip(self._program.inputs, values, strict=True):
                if value is not None:
                    self._set_input(port, value)

    def _set_input(self, port: Port, value: object) -> None:
        if port.kind == "value":
            self._check(f"input_set_{port.c_name}", _value_argument(port, value))
        elif isinstance(value, str | os.PathLike):
            self._check(f"input_set_by_name_{port.c_name}", _c_string(port, os.fsdecode(value)))
            for replaced in port, *port.members:
                self._borrowed.pop(replaced.name, None)
        elif port.kind == "table":
            for member, column in [(member, _member(port, member, value)) for member in port.members]:
                self._borrow(member, column)
        else:
            self._borrow(port, value)

    def _borrow(self, port: Port, value: object) -> None:
        array = _readable(port, value)
        # Until the library has changed over, an interrupt must leave both the old array and the new alive.
        self._borrowed[""] = array
        self._check(f"borrow_input_{port.c_name}", ctypes.byref(_describe(port, array, value)))
        self._borrowed[port.name] = array
        del self._borrowed[""]

    def _stop(self, reason: BaseException) -> None:
        with self._handle_lock:
            self._reason_to_stop = self._reason_to_stop or reason
            self._call("cancel", None)

    def _reset(self) -> None:
        with self._handle_lock:
            self._has_begun = False
            self._check("reset")
            if self._reason_to_stop:
                self._call("cancel", None)

    def _begin(self) -> None:
        if not self._has_begun:
            self._check("create_strands")
            self._has_begun = True

    def _step(self, limit: ctypes.c_uint32) -> int:
        self._begin()
        steps = int(self._call("run", ctypes.c_uint32, limit))
        if self._call("any_errors", ctypes.c_bool):
            raise self._error()
        return steps

    def _finish(self) -> _Outputs:
        self._begin()
        self._check("finish")
        return self._outputs("view_output", is_writable=True)

    def _outputs(self, getter: str, is_writable: bool) -> _Outputs:
        return self._program.bundle(*(self._view(port, getter, is_writable) for port in self._program.outputs))

    def _view(self, port: Port, getter: str, is_writable: bool) -> object:
        if port.kind == "table":
            return {member.member_name: self._view(member, "view_output", is_writable) for member in port.members}
        views = [_View(self._program) for _ in range(2 if port.kind == "strand sequences" else 1)]
        self._check(f"{getter}_{port.c_name}", *(ctypes.byref(view.data) for view in views))
        return _output(port, views, is_writable)

    def _deliver(self, callback: Callable[[Any], object], argument: object) -> bool:
        """An exception cannot pass through C, so it waits for the run to stop."""
        try:
            if not self._reason_to_stop:
                callback(argument)
        except BaseException as error:
            self._stop(error)
        return False

    def _with_callbacks(self, work: Callable[[], _Result]) -> _Result:
        write, report = self.on_print or functools.partial(print, end="", file=sys.stdout), self.on_progress
        printer = _Printer(lambda _, text: self._deliver(write, text.decode(errors="replace")))
        reporter = report and _Reporter(lambda _, progress: self._deliver(report, Progress(*progress.contents)))
        with self._alone():
            self._check("set_printer_cb", printer, None)
            self._check("set_progress_cb", reporter, None)
            try:
                result = work()
            except Error:
                if not self._reason_to_stop:
                    raise
            with self._handle_lock:
                reason, self._reason_to_stop = self._reason_to_stop, None
            if reason:
                self._reset()
                raise reason
            return result

    def _compute(self, work: Callable[[], _Result]) -> _Result:
        """Does work that runs the program's code. If that is stopped, the run is discarded."""
        if threading.current_thread() is not threading.main_thread():
            return self._with_callbacks(work)
        # Python handles signals only on its main thread, and only between calls of C, so that thread just waits.
        outcome: Future[_Result] = Future()
        ends: SimpleQueue[None] = SimpleQueue()
        turn, is_wanted = threading.Lock(), True

        def attempt() -> None:
            with turn:
                try:
                    if is_wanted:
                        outcome.set_result(self._with_callbacks(work))
                except BaseException as error:
                    outcome.set_exception(error)
            ends.put(None)

        try:
            _main_threads_deputy().put(attempt)
            while True:
                with suppress(Empty):
                    ends.get(timeout=_SECONDS_BETWEEN_SIGNAL_CHECKS)
                    break
        except BaseException:
            is_wanted = False
            self.cancel()
            with turn:
                # The work may not have seen the cancel, which must not stop the next call.
                self._reason_to_stop = None
                self.reset()
            raise
        return outcome.result()


def run_once(program: Program[_Outputs], values: Sequence[object]) -> _Outputs:
    with World(program, values) as world:
        return world.run()
