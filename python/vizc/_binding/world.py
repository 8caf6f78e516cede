"""Running a program."""

from __future__ import annotations

import ctypes
import functools
import importlib
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from .inputs import c_string, describe, member_of, orient, place, readable, value_argument
from .library import Error, MeshData, Outputs, Port, Program
from .memory import Memory
from .mesh_ports import Description, viewed_mesh
from .outputs import View, output
from .values import Block, Progress

_Result = TypeVar("_Result")
_Self = TypeVar("_Self")

_MOST_COUNT = 2**32 - 1
_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05

_Printer = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_char_p)
_Reporter = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64 * len(Progress._fields)))


class Cancelled(Error):
    """World.cancel() stopped the run."""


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


class World(Generic[Outputs]):
    """One thread at a time may use a world, but any may cancel it. Callbacks may come on another thread."""

    on_print: Callable[[str], object] | None = None
    """Takes the text that the program prints, in place of sys.stdout."""
    on_progress: Callable[[Progress], object] | None = None
    """Called often during a run. An exception in either callback stops the run, and is raised again by it."""
    outputs_on_device: bool | None = None
    """Under --target=cuda, whether arrays come out as DeviceArrays. With None, they do if any input is on the GPU."""

    def __init__(self, program: Program[Outputs], values: Sequence[object]) -> None:
        self._program = program
        self._handle = ctypes.c_void_p(program.call("new_world", ctypes.c_void_p))
        if not self._handle:
            raise MemoryError("out of memory for a world")
        self._shutdown = weakref.finalize(self, program.call, "shutdown", None, self._handle)
        self._shutdown.atexit = False
        self._in_use = threading.Lock()
        self._handle_lock = threading.RLock()  # keeps a cancel from overlapping a reset or the shutdown
        self._borrowed: dict[str, Sequence[Memory]] = {}
        self._offered: Sequence[Memory] = ()
        self._has_begun = False
        self._reason_to_stop: BaseException | None = None
        self._check("init_world")
        self._set(values)

    def run(self, limit: int | None = None) -> Outputs:
        """Runs the program from its beginning, with the arrays that it was given as they are now.

        After `limit` super-steps, a grid's strands stay as they stand, and a collection's active ones are dropped.
        """
        steps = ctypes.c_uint32() if limit is None else _count("the limit", limit, 1)

        def work() -> Outputs:
            self._reset()
            self._step(steps)
            return self._finish()

        return self._compute(work)

    def step(self, count: int | None = 1) -> int:
        """Goes on for up to `count` super-steps, or with None to the end. Returns how many it took."""
        steps = ctypes.c_uint32() if count is None else _count("the count of steps", count, 1)
        return self._compute(lambda: self._step(steps))

    def snapshot(self) -> Outputs:
        """The outputs of all living strands, as read-only arrays that later steps do not change."""

        def work() -> Outputs:
            self._begin()
            return self._outputs("view_snapshot", is_writable=False)

        return self._compute(work)

    def finish(self) -> Outputs:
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

    def set_memory(self, byte_count: int) -> None:
        """Sets the memory beyond which images stream. 0 is a safe share of the machine's."""
        with self._alone():
            self._check("set_memory", ctypes.c_int64(byte_count))

    def set_communicator(self, communicator: object) -> None:
        """Under --mpi, divides later runs among the ranks of an mpi4py communicator, which all make the same calls."""
        address = importlib.import_module("mpi4py.MPI")._addressof(communicator)
        with self._alone():
            self._reset()
            self._check("set_communicator", ctypes.c_void_p(address))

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
            self._check(f"input_set_{port.c_name}", value_argument(port, value))
        elif isinstance(value, str | os.PathLike):
            self._check(f"input_set_by_name_{port.c_name}", c_string(port, os.fsdecode(value)))
            for replaced in port, *port.members:
                self._borrowed.pop(replaced.name, None)
        elif port.kind == "mesh":
            description = Description(port, value)
            self._lend(port, description.data, description.arrays)
        elif port.kind == "table":
            for member, column in [(member, member_of(port, member, value)) for member in port.members]:
                self._borrow(member, column)
        else:
            self._borrow(port, value)

    def _borrow(self, port: Port, value: object) -> None:
        part = value.part if isinstance(value, Block) else value
        memory = readable(port, part)
        data = describe(memory, port.axis_count)
        if port.kind == "image":
            orient(data, port, part)
        if isinstance(value, Block):
            place(data, port, value)
        self._lend(port, data, [memory])

    def _lend(self, port: Port, description: ctypes.Structure, arrays: Sequence[Memory]) -> None:
        # Until the library has changed over, an interrupt must leave both the old arrays and the new alive.
        self._offered = arrays
        try:
            self._check(f"borrow_input_{port.c_name}", ctypes.byref(description))
        except Error:
            self._offered = ()
            raise
        self._borrowed[port.name], self._offered = arrays, ()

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

    def _finish(self) -> Outputs:
        self._begin()
        self._check("finish")
        return self._outputs("view_output", is_writable=True)

    def _outputs(self, getter: str, is_writable: bool) -> Outputs:
        lent: set[int] = set()
        return self._program.bundle(*(self._view(port, getter, is_writable, lent) for port in self._program.outputs))

    def _view(self, port: Port, getter: str, is_writable: bool, lent: set[int]) -> object:
        if port.kind == "table":
            return {member.member_name: self._view(member, "view_output", is_writable, lent) for member in port.members}
        self._check("view_on_device", ctypes.c_bool(port.kind != "value" and self._wants_device_outputs()))
        if port.kind == "mesh":
            return self._view_mesh(port, is_writable, lent)
        views = [View(self._program, is_writable, lent) for _ in range(2 if port.kind == "strand sequences" else 1)]
        self._check(f"{getter}_{port.c_name}", *(ctypes.byref(view.data) for view in views))
        return output(port, views)

    def _view_mesh(self, port: Port, is_writable: bool, lent: set[int]) -> object:
        data = MeshData()
        try:
            self._check(f"view_output_{port.c_name}", ctypes.byref(data))
            return viewed_mesh(self._program, data, is_writable, lent, list(self._borrowed.values()))
        finally:
            self._program.call("release_mesh", None, ctypes.byref(data))

    def _wants_device_outputs(self) -> bool:
        if self.outputs_on_device is None:
            return any(memory.device is not None for arrays in self._borrowed.values() for memory in arrays)
        return self.outputs_on_device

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


def run_once(program: Program[Outputs], values: Sequence[object]) -> Outputs:
    with World(program, values) as world:
        return world.run()
