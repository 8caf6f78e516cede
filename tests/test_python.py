"""Modules from `vizc --python`, and the package `vizc`."""

import copy
import gc
import importlib
import os
import pickle
import shutil
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from libraries import guarded, is_sanitized

from support import ROOT, execute, write_nrrd

sys.path.insert(0, str(ROOT / "python"))
vizc = importlib.import_module("vizc")

CLIENTS = ROOT / "tests/clients"
SAMPLES = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
FLOW = np.arange(12, dtype=np.float32).reshape(2, 3, 2)

AWKWARD = r"""
input real lambda ("ends \"\"\" here \\") = 1;
input real φ ("two\nlines \255") = 2;
input real ϕ = 3;
input real self' = 4;
input real self = 5;
input real float = 6;
output real[] None;
output real str;
output real bool';
main { None = {lambda, φ, ϕ, self', self, float}; str = 1; bool' = 2; }
"""


@pytest.fixture(scope="module", autouse=True)
def environment(module_viz):
    if is_sanitized(module_viz):
        pytest.skip("Python cannot load a sanitized library")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIZC", str(module_viz.path))
        patch.setenv("VIZC_CACHE", str(module_viz.folder / "cache"))
        yield


@pytest.fixture(scope="module")
def modules():
    sources = [CLIENTS / name for name in ["reader.viz", "ports.viz", "walk.diderot", "swarm.viz", "spin.viz"]]
    with ThreadPoolExecutor(2) as pool:
        return dict(zip([source.stem for source in sources], pool.map(vizc.compile_file, sources), strict=True))


@pytest.fixture
def ports(modules):
    return modules["ports"]


@pytest.fixture
def walk(modules):
    return modules["walk"]


@pytest.fixture
def spin(modules):
    return modules["spin"]


def test_every_type_goes_in_and_out(ports, capsys):
    out = ports.run(
        flag=False,
        count=np.int64(7),
        big=-(2**40),
        gain=2,
        label="ünï",
        eye=(4, 5, 6),
        turn=np.array([[1, 2], [3, 4]]).T,
        ends=[[5, 6], [7, 8]],
        words=["x", "y"],
        switches=[False, True],
        numbers=range(3),
        marks=[],
        flow=FLOW,
    )
    assert capsys.readouterr().out == (
        "false 7 -1099511627776 2 ünï [4,5,6] [[1,3],[2,4]] {[5,6],[7,8]} {x,y} {false,true} {0,1,2} {}\n"
    )
    assert np.array_equal(out.scaled, 2 * FLOW) and out.twice.tolist() == [[2, 6], [4, 8]]
    assert type(out.total) is int and out.total == 11 and out.longer.tolist() == [0, 1, 2, 8]
    assert out.flipped.dtype == bool and out.flipped.shape == (0,)
    assert ports.run(flow=FLOW, marks=np.array([True, False])).flipped.tolist() == [False, True]


@pytest.mark.parametrize(
    "inputs, error, words",
    [
        ({"count": 1.5}, ValueError, r"'count' \(int\) cannot hold 1.5"),
        ({"count": 2**31}, ValueError, "cannot hold 2147483648"),
        ({"flag": 2}, ValueError, "cannot hold 2"),
        ({"gain": "3"}, TypeError, "takes numbers"),
        ({"label": 3}, TypeError, "takes text"),
        ({"label": "a\0b"}, ValueError, "null character"),
        ({"eye": [1, 2]}, ValueError, r"shape \(3\), and not \(2\)"),
        ({"numbers": [0.5]}, ValueError, "cannot hold 0.5"),
        ({"flow": SAMPLES}, ValueError, r"shape \(y, x, 2\), and not \(2, 3\)"),
        ({"flow": FLOW * 1j}, TypeError, "complex"),
        ({"flow": np.ma.masked_equal(FLOW, FLOW.max())}, TypeError, "'flow'.*masked"),
        ({"flow": FLOW[:0]}, RuntimeError, "axis 1 is empty"),
        ({"flow": vizc.Image(FLOW, origin=[1, 2, 3])}, ValueError, "origin"),
        ({"flow": vizc.Image(FLOW, spacing=[0, 0])}, ValueError, "all 0"),
        ({"flow": vizc.Image(FLOW, spacing=[1, 0])}, RuntimeError, "singular"),
        ({"flow": "absent.nrrd"}, RuntimeError, "absent.nrrd"),
        ({"flwo": FLOW}, TypeError, "flwo"),
    ],
)
def test_a_bad_input_is_named_and_leaves_the_world_usable(ports, inputs, error, words):
    world = ports.World(flow=FLOW)
    with pytest.raises(error, match=words):
        world.set(**inputs)
    assert np.array_equal(world.run().same, FLOW)


def test_a_missing_input_is_an_error(ports):
    with pytest.raises(TypeError, match="flow"):
        ports.run()
    with pytest.raises(ports.Error, match="'flow'.* was not set"):
        ports.World().run()


def test_orientation_goes_in_and_out(ports, tmp_path):
    place = {"origin": [10, 20], "directions": [[0, 2], [3, 1]]}
    from_file = ports.run(flow=write_nrrd(tmp_path / "flow.nrrd", FLOW, **place)).scaled
    from_array = ports.run(flow=vizc.Image(FLOW, **place)).scaled
    passed_on = ports.run(flow=pickle.loads(pickle.dumps(from_array))).same
    copies = from_array.copy(), copy.copy(from_array), copy.deepcopy(from_array), from_array.astype(np.float64)
    for image in from_file, from_array, passed_on, *copies, vizc.Image(from_array, origin=place["origin"]):
        assert np.array_equal(image, FLOW / 2)
        assert {"origin": image.origin.tolist(), "directions": image.directions.tolist()} == place
    assert from_array[1:].origin is None and type(from_array + 1) is np.ndarray and np.isscalar(from_array.max())
    respaced = vizc.Image(from_array, spacing=[2, 5])
    assert respaced.origin.tolist() == [10, 20] and respaced.directions.tolist() == [[2, 0], [0, 5]]


def test_outputs_share_no_memory():
    source = """
        output real[] a = { real(i) | i in 1..2 };
        output real[] b = a;
        output mesh m = with_point_field(mesh([ 0 | y in 0..0, x in 0..1 ]), "f", a);
        main { }"""
    out = vizc.compile_source(source).run()
    out.a[:] = 0
    assert out.b.tolist() == out.m.point_fields["f"].tolist() == [1, 2]


def test_arrays_outlive_their_world_and_a_world_keeps_its_inputs(ports):
    flow = FLOW.copy()
    is_alive = weakref.ref(flow)
    world = ports.World(flow=flow)
    del flow
    out = world.run()
    out.same[:] = 0
    assert is_alive() is not None and np.array_equal(world.run().same, FLOW)
    del world
    assert is_alive() is None
    for _ in range(3):
        ports.run(flow=FLOW, gain=9)
    gc.collect()
    assert np.array_equal(out.scaled, FLOW / 2)


def test_stepping_looking_and_running_again(walk, capsys):
    samples = SAMPLES.copy()
    with walk.World(img=samples) as world:
        assert world.step(2) == 2 and (world.active_count, world.stable_count) == (2, 4)
        early = world.snapshot()
        assert np.shares_memory(early.tally, world.snapshot().tally) and not early.tally.flags.writeable
        assert [world.step(None), world.step()] == [1, 0]
        out = world.finish()
        samples *= 10
        assert world.run(limit=1).tally[..., 1].tolist() == samples.tolist()
    assert early.tally[1].tolist() == [[1, 4], [2, 10], [2, 12]] and out.tally[1, 2].tolist() == [3, 18]
    assert [trail.tolist() for trail in out.trail] == [[], [1], [1, 2]] * 2 and out.trail[1, 2].tolist() == [1, 2]
    assert capsys.readouterr().out == "walking\n" * 2
    with pytest.raises(walk.Error, match="closed"):
        world.run()


def test_a_fault_is_an_exception_and_the_world_runs_again(modules):
    swarm = modules["swarm"]
    world = swarm.World(seeds=np.arange(8.0), bad_step=2)
    with pytest.raises(swarm.Error, match="swarm.viz:15: index -2 is out of range"):
        world.run()
    world.set(bad_step=-1)
    assert world.run().pos.shape == (10,) and world.run(limit=1).pos.shape == (0,)


def reader_inputs(dtype, ghosts=0, side=21):
    random, inner = np.random.default_rng(0), slice(ghosts, -ghosts or None)

    def image(*shape, components=()):
        whole = random.integers(0, 100, [size + 2 * ghosts for size in shape] + list(components)).astype(dtype)
        return whole[(inner,) * len(shape)]

    return {
        "u": image(7, 8, side),
        "v": image(8, side, components=[3]),
        "w": image(side),
        "points": random.random((37, 3), np.float32),
        "keys": random.random(side**3 + 2, np.float32),
        "frames": random.random((19, 3, 3), np.float32),
    }


def assert_same_outputs(first, second):
    for name, array in vars(first).items():
        assert np.array_equal(array, getattr(second, name)), name


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, np.int16, np.int32])
@pytest.mark.parametrize("ghosts, side", [(0, 21), (2, 32), (1, 2), (1, 1)])
def test_borrowed_memory_is_read_in_place_and_never_past_its_ends(modules, tmp_path, dtype, ghosts, side):
    reader, inputs = modules["reader"], reader_inputs(dtype, ghosts, side)
    files = {name: write_nrrd(tmp_path / name, inputs[name]) for name in "uvw"}
    expected = reader.run(**inputs | files)
    for at_end in False, True:
        borrowed = {name: guarded(array, at_end) for name, array in inputs.items()}
        for array in borrowed.values():
            array[...] = 0
        world = reader.World(**borrowed)
        # The program prints once it has been set up, so any copy would hold the zeros.
        world.on_print = lambda _, arrays=borrowed: [np.copyto(arrays[name], inputs[name]) for name in arrays]
        assert_same_outputs(world.run(), expected)


def misaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    copy[...] = array
    return copy


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        misaligned,
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.flip(np.flip(a).copy()),
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
        lambda a: a.astype(a.dtype.newbyteorder(">")),
        lambda a: a.astype(np.float64),
        lambda a: a.tolist(),
    ],
)
def test_any_other_layout_gives_the_same_result(modules, arrange):
    reader, inputs = modules["reader"], reader_inputs(np.float32, side=70)
    assert_same_outputs(reader.run(**{name: arrange(array) for name, array in inputs.items()}), reader.run(**inputs))


def test_broadcast_arrays_are_read_rightly(ports):
    for source in np.float32(3), FLOW[0], FLOW[:, :1]:
        flow = np.broadcast_to(source, FLOW.shape)
        assert np.array_equal(ports.run(flow=flow).same, flow)


def test_ctrl_c_stops_a_run(spin):
    world = spin.World()
    world.on_print = lambda _: os.kill(os.getpid(), signal.SIGINT)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        world.run()
    signal.signal(signal.SIGINT, previous)
    world.on_print = None
    world.set(side=100)
    assert 4500 < world.run().total < 5500


def test_python_runs_beside_a_world_and_can_cancel_it(spin):
    world, has_begun = spin.World(), threading.Event()
    world.on_print = lambda _: has_begun.set()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(world.run)
        assert has_begun.wait(60)
        with pytest.raises(spin.Error, match="in use"):
            world.set(side=1)
        assert spin.run(side=100).total > 0
        world.cancel()
        assert isinstance(future.exception(), spin.Cancelled)
    world.set(side=100)
    world.cancel()
    with pytest.raises(spin.Cancelled):
        world.run()
    assert world.run().total > 0


@pytest.mark.parametrize(
    "program",
    [
        "strand S(int i) { output int n = i; update { n += 2; if (n == 1) stabilize; } }"
        "create_array { S(2 * i) | i in 0..99 }",
        "function int f(int n) { int m = n; while (m != 1) m += 2; return m; }"
        "output int[] r = { f(2 * i) | i in 0..99 }; main { }",
        "output int n = 0; main { while (n != 1) n += 2; }",
    ],
)
def test_a_run_without_end_can_be_cancelled(viz, program):
    viz.command("--python", viz.write(program, "endless.viz")).succeeded()
    script = """if True:
        import endless, threading
        world = endless.World()
        threading.Timer(0.1, world.cancel).start()
        try:
            world.run()
        except endless.Cancelled:
            print("cancelled")
    """
    assert execute([sys.executable, "-B", "-c", script], viz.folder).succeeded().stdout == "cancelled\n"


def test_progress_is_reported_and_a_callbacks_exception_stops_the_run(spin, walk):
    world, reports = spin.World(side=1000), []
    world.threads = 1
    world.on_progress = reports.append
    world.run()
    assert reports == sorted(reports) and len(reports) > 10 and reports[-1] == (0, 10**6, 10**6)
    world = walk.World(img=SAMPLES)
    world.on_print = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        world.run()
    world.on_print = reports.append
    assert world.run().tally.shape == (2, 3, 2) and reports[-1] == "walking\n"


def test_a_package_stands_alone_and_keeps_a_users_text(viz):
    viz.command("--python", viz.write(AWKWARD, "2 odd-names.viz")).succeeded()
    script = """if True:
        import _2_odd_names as odd, sys
        out = odd.run(lambda_=10, φ=20, φ_=30, self_prime=40, self_=50)
        print(out.None_.tolist(), out.str, out.bool_prime, "vizc" in sys.modules)
        print(odd.run.__doc__)
    """
    printed = execute([sys.executable, "-Werror", "-B", "-c", script], viz.folder).succeeded().stdout
    assert printed.startswith("[10.0, 20.0, 30.0, 40.0, 50.0, 6.0] 1.0 2.0 False\n")
    assert 'lambda_ (real, optional): ends """ here \\\n' in printed and "two\nlines \ufffd" in printed


def test_a_package_of_someone_elses_is_not_overwritten(viz):
    (viz.folder / "prog").mkdir()
    (viz.folder / "prog/__init__.py").write_text("mine")
    assert "did not write" in viz.command("--python", viz.write("main { }")).refusal()
    assert [path.read_text() for path in (viz.folder / "prog").iterdir()] == ["mine"]


def test_a_string_is_compiled_once_and_imports_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "helper.viz").write_text("function real third(real x) = x / 3;")
    source = 'import "helper"; const int N; output real x; main { x = third(N); }'
    module = vizc.compile_source(source, double=True, constants={"N": 1})
    built = Path(module.__file__).stat()
    assert module.run().x == 1 / 3 and vizc.compile_source(source, double=True, constants={"N": 1}) is module
    assert Path(module.__file__).stat() == built and os.listdir(tmp_path) == ["helper.viz"]
    with pytest.raises(vizc.CompileError, match="1:14: error"):
        vizc.compile_source("main { print(x); }")


def test_where_the_compiler_is_found(viz):
    shutil.copytree(ROOT / "python/vizc", viz.folder / "vizc")

    def found(**environment):
        script = "import vizc; print(vizc.find_compiler(), end='')"
        return execute([sys.executable, "-B", "-c", script], viz.folder, environment=environment)

    assert "cannot find the compiler 'vizc'" in found(VIZC="", PATH="").refusal()
    assert found(VIZC="", PATH=viz.path.parent).stdout == str(viz.path)
    assert found(VIZC=shutil.which("true"), PATH=viz.path.parent).stdout == shutil.which("true")
    bundled = viz.folder / "vizc/_prefix/bin/vizc"
    bundled.parent.mkdir(parents=True)
    bundled.symlink_to(viz.path)
    assert found(VIZC=viz.path).stdout == str(bundled)


def test_tables_and_structs_go_by_member(tmp_path):
    ledger = vizc.compile_file(CLIENTS / "ledger.viz")
    columns = {"name": ["ash", "birch", "cèdre"], "at": [[1, 2], [3, 4], [5, 6]], "is_open": [True, False, True]}
    records = np.array(list(zip(*columns.values(), strict=True)), [("name", "U8"), ("at", "f8", 2), ("is_open", "?")])
    path = tmp_path / "entries.csv"
    path.write_text("name,at_0,at_1,is_open\nash,1,2,true\nbirch,3,4,false\ncèdre,5,6,true\n", "utf-8")
    world = ledger.World(rule_scale=3)
    for entries in columns, path, records:
        world.set(entries=entries)
        for result in world.run(), world.run():
            assert {name: array.tolist() for name, array in result.open.items()} == {
                "name": ["ash!", "cèdre!"],
                "at": [[3, 6], [15, 18]],
                "is_open": [True, True],
            }
            assert (result.summary["count"].item(), result.summary["last"].item()) == (3, "cèdre!")
    assert ledger.run(entries=records[:0]).open["name"].shape == (0,)
    with pytest.raises(ValueError, match="found no 'at'"):
        ledger.run(entries={"name": []})
    with pytest.raises(ledger.Error, match="'entries.at' has 1 elements, but 'entries.name' has 3"):
        ledger.run(entries=columns | {"at": [[1, 2]]})
