"""Arrays on a device, through C and Python. They run on the mock device, or with --device-target=cuda on a GPU."""

import ctypes
import gc
import pickle
import struct
import sys
import threading
import weakref

import numpy as np
import pytest
from libraries import (
    CLIENTS,
    build_client,
    capsule_address,
    cases_of,
    device_address,
    exported_names,
    import_program,
    is_sanitized,
    manifest,
    named_functions,
    run_client,
)

from support import execute

FLOW = np.arange(40, dtype=np.float32).reshape(4, 5, 2)
CPU, CUDA, ROCM, EXTENSION = 1, 2, 10, 12


@pytest.fixture(scope="module")
def target(module_viz):
    return module_viz.target or "mock-device"


@pytest.fixture(scope="module")
def relay(module_viz, target):
    return import_program(module_viz, CLIENTS / "relay.viz", f"--target={target}")


def device_world(relay, **inputs):
    world = relay.World(**{"flow": FLOW} | inputs)
    world.outputs_on_device = True
    return world


class Described:
    """A view of an array's copy on the device, which has a `__cuda_array_interface__` and nothing else."""

    def __init__(self, relay, whole, part=lambda array: array, **entries):
        whole = np.ascontiguousarray(whole)
        words = np.frombuffer(whole.tobytes() + bytes(-whole.nbytes % 4), np.int32)
        self.memory, self.expected = device_world(relay, words=words).run().same_words, part(whole)
        offset = self.expected.ctypes.data - whole.ctypes.data
        address = device_address(self.memory) + offset if self.expected.size else 0
        self.__cuda_array_interface__ = self.expected.__array_interface__ | {"data": (address, False)} | entries


class Packed:
    """A DLPack producer that lays its structs out byte by byte, and counts the calls of its deleter."""

    def __init__(self, address, shape, device, *, major=None, strides=None, offset=0, number=(2, 32, 1)):
        self.device, self.deletions, self.is_versioned = device, [], major is not None
        self.axes = [np.array(numbers, np.int64) for numbers in (shape, strides or [])]
        self.deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.deletions.append)
        deleter = ctypes.cast(self.deleter, ctypes.c_void_p).value
        axes = self.axes[0].ctypes.data, self.axes[1].ctypes.data if strides else 0
        tensor = struct.pack("PiiiBBHPPQ", address, *device, len(shape), *number, *axes, offset)
        self.managed = ctypes.create_string_buffer(
            struct.pack("IIPPQ", major, 0, 0, deleter, 0) + tensor if major else tensor + struct.pack("PP", 0, deleter)
        )
        self.name = b"dltensor_versioned" if major else b"dltensor"

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **keywords):
        if keywords and not self.is_versioned:
            raise TypeError("unexpected keyword")
        function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        self.capsule = function(("PyCapsule_New", ctypes.pythonapi))(self.managed, self.name, None)
        return self.capsule


class Forwarded:
    """Only the DLPack methods of an array, or with `device` the copy that it makes there."""

    def __init__(self, array, device=None):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device or self.array.__dlpack_device__()

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords | ({"dl_device": self.device} if self.device else {}))


@pytest.fixture(scope="module")
def client(module_viz, target):
    module_viz.command(
        "--static", f"--target={target}", "--namespace=relay", CLIENTS / "relay.viz", "-o", "relay"
    ).succeeded()
    return build_client(module_viz.folder, "relay.c", "relay")


@pytest.mark.parametrize("case", cases_of("relay.c"))
def test_from_c(client, case, tmp_path):
    run_client(client, case, tmp_path)


def test_outputs_follow_the_inputs_unless_they_are_told(relay):
    world = relay.World(flow=FLOW)
    assert isinstance(world.run().doubled, relay.Image)
    world.set(xs=Described(relay, np.float32([1, 2, 4])))
    out = world.run()
    assert isinstance(out.doubled, relay.DeviceArray) and type(out.total) is float and out.total == 7
    assert (out.doubled.shape, out.doubled.dtype, len(out.doubled)) == (FLOW.shape, np.float32, 4)
    world.outputs_on_device = False
    assert np.array_equal(world.run().doubled, 2 * FLOW)
    world.outputs_on_device = None
    world.set(xs=[1])
    assert isinstance(world.run().doubled, relay.Image)


def test_an_image_keeps_its_orientation(relay):
    first = relay.run(flow=relay.Image(Described(relay, FLOW), origin=[1, 2], spacing=[3, 4])).doubled
    image = relay.run(flow=first).doubled.to_host()
    assert np.array_equal(image, 4 * FLOW)
    assert (image.origin.tolist(), image.directions.tolist()) == ([1, 2], [[3, 0], [0, 4]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, np.int16, np.int64])
@pytest.mark.parametrize(
    "part",
    [
        lambda a: a,
        lambda a: a[1:],
        lambda a: a[1:3, 1:4],
        lambda a: a[::-1, ::2, ::-1],
        lambda a: a.transpose(1, 0, 2),
        lambda a: a.ravel()[1:-1].reshape(1, 19, 2),
    ],
)
def test_any_view_of_any_type_is_read(relay, dtype, part):
    flow = Described(relay, FLOW.astype(dtype), part)
    xs = Described(relay, FLOW.astype(dtype), lambda a: part(a)[0, :, 1])
    out = relay.run(flow=flow, xs=xs, counts=xs)
    assert np.array_equal(out.doubled.to_host(), 2.0 * flow.expected) and out.total == xs.expected.sum()
    assert out.edited.to_host().tolist() == [-1, *xs.expected[1:]]


def test_bools_tensors_and_empty_arrays(relay):
    frames = Described(relay, np.arange(24, dtype=np.float32).reshape(6, 2, 2), lambda a: a[::2])
    for marks in np.array([True, False, True]), np.uint8([7, 0, 1]), np.float32([0.5, 0, -1]):
        out = relay.run(flow=FLOW, marks=Described(relay, marks), frames=frames)
        assert out.flipped.dtype == bool and out.flipped.to_host().tolist() == [False, True, False]
        assert out.corners.to_host().tolist() == [1, 9, 17]
    assert relay.run(flow=FLOW, marks=out.flipped).flipped.to_host().tolist() == [True, False, True]
    assert out.ramp.shape == (0,) and device_address(out.ramp) is None
    out = relay.run(flow=FLOW, counts=out.ramp, xs=Described(relay, np.float64([])))
    assert out.total == 0 and out.edited.to_host().shape == (0,)


def test_an_input_is_never_written(relay):
    counts = device_world(relay, ramp_length=100_000).run().ramp
    out = relay.run(flow=FLOW, counts=counts, words=counts)
    assert out.edited.to_host()[:2].tolist() == [-1, 1] and np.array_equal(counts.to_host(), np.arange(100_000))
    assert device_address(out.same_words) != device_address(counts)


def test_nothing_is_copied_and_nothing_is_left(relay, target, monkeypatch):
    if target == "cuda":
        pytest.skip("only the mock device's memory can be limited")
    gc.collect()
    count = 1 << 21
    monkeypatch.setenv("VIZ_MOCK_MEMORY", str(7 * count))
    for _ in range(3):
        ramp = device_world(relay, ramp_length=count).run().ramp
        ramp.__dlpack__()
        denormals = Packed(device_address(ramp), [count], ramp.__dlpack_device__())
        assert relay.run(flow=FLOW, xs=denormals).total == pytest.approx(count * (count - 1) / 2 * 2.0**-149, 1e-6, 0)
        with pytest.raises(relay.Error, match="out of device memory"):
            relay.run(flow=FLOW, xs=ramp)  # ints must be converted
        del ramp
        gc.collect()


def test_strands_come_out_with_their_spans_and_views_never_change(module_viz, target):
    walk = import_program(module_viz, CLIENTS / "walk.diderot", f"--target={target}")
    with walk.World(img=np.float32([[1, 2, 3], [4, 5, 6]])) as world:
        world.on_print, world.outputs_on_device = lambda _: None, True
        world.step(2)
        early = world.snapshot().tally
        assert device_address(early) == device_address(world.snapshot().tally)
        world.step(None)
        out = world.finish()
        world.set(img=np.zeros((2, 3)))
        assert world.run().tally.to_host()[1, 2].tolist() == [3, 0]
    gc.collect()
    assert early.to_host()[1].tolist() == [[1, 4], [2, 10], [2, 12]] and out.tally.to_host()[1, 2].tolist() == [3, 18]
    assert out.trail.spans.shape == (2, 3, 2) and isinstance(out.trail.data, walk.DeviceArray)
    assert [trail.tolist() for trail in out.trail.to_host()] == [[], [1], [1, 2]] * 2
    with pytest.raises(TypeError, match="to_host"):
        out.trail[0]


def test_a_tables_strings_stay_on_the_host(module_viz, target):
    ledger = import_program(module_viz, CLIENTS / "ledger.viz", f"--target={target}")
    entries = {"name": ["ash", "birch"], "at": [[1, 2], [3, 4]], "is_open": [False, True]}
    world = ledger.World(entries=entries, rule_scale=3)
    world.outputs_on_device = True
    rows = ledger.run(entries=world.run().open, rule_scale=2).open
    assert rows["name"].tolist() == ["birch!!"] and rows["at"].to_host().tolist() == [[18, 24]]


def test_a_cancelled_world_runs_again(relay):
    world = relay.World(flow=Described(relay, FLOW), goal=1)
    threading.Timer(0.1, world.cancel).start()
    with pytest.raises(relay.Cancelled):
        world.run()
    world.set(goal=4)
    out = world.run()
    assert out.reached.to_host().tolist() == [4, 6, 8, 10] and np.array_equal(out.doubled.to_host(), 2 * FLOW)


@pytest.mark.parametrize("major", [None, 1])
def test_a_capsule_is_used_once_and_deleted_when_its_input_is_replaced(relay, major):
    memory = Described(relay, np.arange(10, dtype=np.float32)).memory
    xs = Packed(device_address(memory), [3], memory.__dlpack_device__(), major=major, strides=[3], offset=4)
    world = relay.World(flow=FLOW, xs=xs)
    assert capsule_address(xs.capsule, b"used_" + xs.name) == ctypes.addressof(xs.managed)
    assert world.run().total == world.run().total == 1 + 4 + 7 and xs.deletions == []
    world.set(xs=[1])
    assert xs.deletions == [ctypes.addressof(xs.managed)]


def test_a_world_keeps_a_described_array_alive(relay):
    xs = Described(relay, np.float32([1, 2]))
    is_alive, world = weakref.ref(xs), relay.World(flow=FLOW, xs=xs)
    del xs
    assert world.run().total == 3 and is_alive()
    world.close()
    assert not is_alive()


def test_a_dlpack_tensor_on_the_cpu_is_a_host_array(relay):
    xs = np.zeros(6, np.float32)
    world = relay.World(flow=Forwarded(FLOW[::-1]), xs=Forwarded(xs), counts=Forwarded(np.arange(3)))
    xs += 2
    out = world.run()
    assert out.total == 12 and np.array_equal(out.doubled, 2 * FLOW[::-1]) and out.edited.tolist() == [-1, 1, 2]


def test_what_an_output_offers(relay, target):
    out = device_world(relay, marks=[True, False]).run()
    kind, number = out.doubled.__dlpack_device__()
    assert kind == (CUDA if target == "cuda" else EXTENSION)
    assert hasattr(out.doubled, "__cuda_array_interface__") == (target == "cuda")
    for array, expected in (out.doubled, (3, 2, 32, 1)), (out.flipped, (1, 6, 8, 1)):
        capsule = array.__dlpack__(stream=None, max_version=(1, 0), dl_device=(kind, number), copy=False)
        is_versioned = "versioned" in repr(capsule)
        start = capsule_address(capsule, b"dltensor_versioned" if is_versioned else b"dltensor") + 32 * is_versioned
        *fields, shape = struct.unpack("PiiiBBHP", ctypes.string_at(start, 32))
        assert fields == [device_address(array), kind, number, *expected]
        assert tuple((ctypes.c_int64 * array.ndim).from_address(shape)) == array.shape
    assert np.array_equal(np.from_dlpack(Forwarded(out.doubled, (CPU, 0))), 2 * FLOW)
    for keywords in {"copy": True}, {"dl_device": (CPU, 0), "copy": False}, {"dl_device": (kind, number + 1)}:
        with pytest.raises(BufferError):
            out.doubled.__dlpack__(**keywords)
    for use in np.asarray, pickle.dumps:
        with pytest.raises(TypeError, match="to_host"):
            use(out.doubled)
    with pytest.raises((RuntimeError, BufferError), match="device"):
        np.from_dlpack(out.doubled)


def test_the_cuda_interface_that_an_output_would_have(relay, monkeypatch):
    out = device_world(relay, marks=[True]).run()
    address = device_address(out.doubled)
    monkeypatch.setattr(relay._program, "device", "cuda")
    expected = {"version": 3, "shape": (4, 5, 2), "typestr": "<f4", "strides": None, "stream": None}
    assert out.doubled.__cuda_array_interface__ == expected | {"data": (address, False)}
    assert out.flipped.__cuda_array_interface__["typestr"] == "|b1"
    assert out.ramp.__cuda_array_interface__["data"] == (0, False)


def test_bad_arrays_are_named_and_leave_the_world_usable(relay):
    numbers = np.float32([1, 2, 3, 4])
    good = Described(relay, numbers)
    address, (kind, number) = device_address(good.memory), good.memory.__dlpack_device__()
    elsewhere = Packed(address, [4], (kind, number + 1))
    world = relay.World(flow=FLOW, xs=good)
    for inputs, error, words in [
        ({"xs": Described(relay, numbers, data=(numbers.ctypes.data, False))}, relay.Error, "array is not in"),
        ({"xs": elsewhere}, relay.Error, f"on device {number + 1}, but the program runs on device {number}"),
        ({"xs": Packed(address, [4], (ROCM, 0))}, TypeError, "neither the CPU nor CUDA"),
        ({"xs": Packed(address, [4], (kind, number), major=2)}, TypeError, "version 2"),
        ({"xs": Packed(address, [4], (kind, number), number=(4, 16, 1))}, TypeError, "DLPack type"),
        ({"xs": Packed(address, [-4], (kind, number))}, relay.Error, "-4 elements"),
        ({"xs": Described(relay, numbers.astype(np.float16))}, TypeError, "float16"),
        ({"xs": Described(relay, numbers, mask=good)}, TypeError, "mask"),
        ({"xs": Described(relay, numbers, strides=(0,))}, ValueError, "broadcast"),
        ({"xs": Described(relay, FLOW)}, ValueError, r"shape \(n\), and not \(4, 5, 2\)"),
        ({"frames": Described(relay, FLOW.reshape(-1, 2, 2), lambda a: a.swapaxes(1, 2))}, ValueError, "contiguous"),
        ({"goal": good}, TypeError, "host's memory"),
    ]:
        with pytest.raises(error, match=f"input '{next(iter(inputs))}'.*{words}"):
            world.set(**inputs)
        assert world.run().total == 10
    gc.collect()
    assert len(elsewhere.deletions) == 1


def test_a_cpu_build_refuses_the_device(relay, module_viz):
    on_cpu = import_program(module_viz, CLIENTS / "relay.viz")
    with pytest.raises(on_cpu.Error, match="input 'flow'.* not built with --target=cuda"):
        on_cpu.run(flow=Described(relay, FLOW))
    with pytest.raises(on_cpu.Error, match="not built with --target=cuda"):
        device_world(on_cpu).run()


@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_other_libraries_share_memory_both_ways(relay, target, name):
    if target != "cuda":
        pytest.skip("it takes a GPU")
    library = pytest.importorskip(name)
    flow = library.zeros(FLOW.shape, dtype=library.float32, **({"device": "cuda"} if name == "torch" else {}))
    world = relay.World(flow=flow)
    flow += 3
    doubled = world.run().doubled
    for shared in library.from_dlpack(doubled), (library.as_tensor if name == "torch" else library.asarray)(doubled):
        assert shared.__cuda_array_interface__["data"][0] == device_address(doubled)
        shared += 1
    assert np.all(doubled.to_host() == 8)


# Products for CUDA, which build and load with or without a GPU.

SQUARES = 'output int[] squares = { i * i | i in 0..3 };\nmain { print(squares, "\\n"); }\n'
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
HOST = """
#include "one.h"
#include "two.h"
#include <stdio.h>
#include <stdlib.h>

#define RUN(P) { \\
    P##_world_t *world = P##_new_world(); \\
    if (P##_init_world(world) || P##_create_strands(world) || P##_finish(world)) { \\
        char *errors = P##_get_errors(world); \\
        puts(errors); \\
        free(errors); \\
    } \\
    P##_shutdown(world); }

int main(void) { RUN(one) RUN(two) }
"""
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES C)
find_package(Viz 0.1 REQUIRED)
viz_add_executable(alone prog.viz OPTIONS --target=cuda)
viz_add_library(one STATIC one.viz OPTIONS --target=cuda)
viz_add_library(two SHARED two.viz OPTIONS --target=cuda)
add_executable(host host.c)
target_link_libraries(host PRIVATE one two)
"""


@pytest.fixture
def cuda(viz):
    if not (viz.path.parents[1] / "lib/libviz_cuda.a").exists() or is_sanitized(viz):
        pytest.skip("it takes a build that has CUDA and no sanitizers")
    for stem in "prog", "one", "two":
        viz.write(SQUARES, f"{stem}.viz")
    viz.write(HOST, "host.c")
    return viz


def says_there_is_no_gpu(line):
    return "CUDA: no " in line and "built with --target=cuda" in line


def check_host(cuda, path):
    lines = execute([path], cuda.folder, environment=NO_GPU).succeeded().stdout.splitlines()
    assert len(lines) == 2 and all(map(says_there_is_no_gpu, lines))
    if cuda.target == "cuda":
        assert execute([path], cuda.folder).succeeded().stdout == "{0,1,4,9}\n" * 2


def test_two_cuda_objects_link_into_one_host(cuda):
    for stem in "one", "two":
        cuda.command("--target=cuda", "--static", f"--namespace={stem}", f"{stem}.viz").succeeded()
        described = manifest(cuda.folder, stem)
        assert described["device"] == "cuda"
        assert exported_names(cuda.folder / f"{stem}.o") == named_functions(described)
    execute(["cc", "host.c", "one.o", "two.o", *described["link-flags"].split(), "-o", "host"], cuda.folder).succeeded()
    check_host(cuda, "./host")


def test_a_cuda_module_loads_and_exports_only_its_own_names(cuda):
    cuda.command("--target=cuda", "--python", "prog.viz").succeeded()
    assert exported_names(cuda.folder / "prog/prog.so") == named_functions(manifest(cuda.folder / "prog", "prog"))
    run = execute([sys.executable, "-B", "-c", "import prog; prog.run()"], cuda.folder, environment=NO_GPU)
    assert says_there_is_no_gpu(run.refusal().splitlines()[-1])


def test_cmake_builds_for_cuda(cuda):
    cuda.write(PROJECT, "CMakeLists.txt")
    for command in [
        ["--install", cuda.path.parents[1], "--prefix", "prefix"],
        ["-B", "build", f"-DCMAKE_PREFIX_PATH={cuda.folder / 'prefix'}"],
        ["--build", "build", "--parallel", 2],
    ]:
        execute(["cmake", *command], cuda.folder).succeeded()
    assert exported_names(cuda.folder / "build/libtwo.so") == named_functions(
        manifest(cuda.folder / "build/two.vizc", "two")
    )
    assert says_there_is_no_gpu(execute(["build/alone"], cuda.folder, environment=NO_GPU).refusal())
    check_host(cuda, "build/host")
