"""What only an accelerator does: transfers, launch shapes, and launches that run again with more memory.

The language's own suites run on one too; `device-suites.txt` lists them."""

import re

import numpy as np
import pytest

from support import Compiler

MEGABYTE = 1 << 20


@pytest.fixture
def viz(viz):
    return Compiler(viz.path, viz.folder, viz.target or "mock-device")


@pytest.fixture
def mock(viz):
    if viz.target != "mock-device":
        pytest.skip("only the mock device counts its transfers and has a memory limit")
    return viz


def traffic(program, *arguments, **inputs):
    """The bytes that a run moves to the device, and from it."""
    run = program.run(*arguments, environment={"VIZ_MOCK_REPORT": 1}, **inputs)
    return tuple(map(int, re.search(r"(\d+) bytes up, (\d+) down", run.stderr).groups()))


def test_a_pipeline_moves_only_its_input_and_output(mock):
    program = mock.compile("""
        import "volume";
        input image(3)[] u;
        output image(3)[] result;
        main {
            auto v = u;
            foreach (i in 1..5) v = [ v[p] + laplacian(v, p) / 6 | p in voxels(v) ];
            real[] high = sort({ x | x in samples(v) where x > 0.5 });
            real total = scan(add, 0.0, high @ high)[length(high)];
            result = [ v[p] / total | p in voxels(v) ];
        }""")
    u = np.random.default_rng(0).random((64, 64, 64), np.float32)
    up, down = traffic(program, u=u)
    assert u.nbytes <= up < 1.05 * u.nbytes
    assert u.nbytes <= down < 1.05 * u.nbytes


def test_strands_stay_on_the_device_between_steps(mock):
    program = mock.compile("""
        real crowd = 0;
        strand S(real x, int generation) {
            vec2 pos = [x, 7 * x - floor(7 * x)];
            real[] trail = {};
            output int near = 0;
            update {
                near = length(sphere(0.3));
                if (x == 0) stabilize;
                trail = trail @ crowd;
                if (length(trail) == 3 && generation < 9) { new S(x + 0.01, generation + 1); die; }
            }
        }
        update { crowd = mean{ real(s.near) | s in S.all }; }
        create_collection { S(i / 16.0, 0) | i in 0..19999 }""")
    few, many = (sum(traffic(program, "-l", steps)) for steps in (4, 14))
    assert (many - few) / 10 < 20000 / 4


def test_host_code_reads_and_writes_arrays_on_either_side(viz):
    program = viz.compile("""
        input int[] start;
        input int[] actions;
        output int[] result;
        output int[] saved = {};
        main {
            int[] s = start;
            foreach (action in actions) {
                int kind = action % 7;
                int at = action % length(s);
                if (kind == 0) s = { x + 1 | x in s };
                else if (kind == 1) s[at] = s[length(s) - 1 - at] + 5;
                else if (kind == 2) s = s @ action;
                else if (kind == 3) s = s[at % 3..length(s) - 1];
                else if (kind == 4) saved = s;
                else if (kind == 5) s = s @ { x * 2 | x in s[0..2] };
                else foreach (i in 0..at % 20) s[i] += 1;
            }
            result = s;
        }""")
    rng = np.random.default_rng(1)
    for length in 300, 40000:
        start, actions = rng.integers(0, 99, length, np.int32), rng.integers(0, 10**6, 150, np.int32)
        s, saved = start.copy(), None
        for action in actions:
            kind, at = action % 7, action % len(s)
            if kind == 0:
                s = s + 1
            elif kind == 1:
                s[at] = s[-1 - at] + 5
            elif kind == 2:
                s = np.append(s, action)
            elif kind == 3:
                s = s[at % 3 :]
            elif kind == 4:
                saved = s.copy()
            elif kind == 5:
                s = np.append(s, 2 * s[:3])
            else:
                s[: at % 20 + 1] += 1
        run = program.run(start=start, actions=actions)
        assert np.array_equal(run["result"], s)
        assert np.array_equal(run["saved"], saved)


def test_every_shape_of_domain_is_covered_once(viz):
    program = viz.compile("""
        input int[3] n;
        auto u = [ real(x + 3 * y + 5 * z) | z in 0..n[2] - 1, y in 0..n[1] - 1, x in 0..n[0] - 1 ];
        output image(3)[] sides = [ u[p + {1, 0, 0}] + u[p - {0, 1, 0}] + u[p + {0, 0, 1}] | p in voxels(u) ];
        output long total = sum{ long(u[p]) | p in voxels(u) };
        main { }""")
    shapes = (1, 1, 1), (1, 1, 70001), (300, 1, 1), (3, 70001, 1), (257, 66000 // 257, 9), (130, 131, 67), (2, 3, 5)
    for n in *shapes, (1, 2**16 * 4 + 1, 2):
        z, y, x = np.indices(n[::-1])
        u, run = np.pad(x + 3 * y + 5 * z, 1, "edge"), program.run(n=n)
        assert np.array_equal(run["sides"], u[1:-1, 1:-1, 2:] + u[1:-1, :-2, 1:-1] + u[2:, 1:-1, 1:-1]), n
        assert run["total"].item() == u[1:-1, 1:-1, 1:-1].sum(), n


def test_a_launch_that_runs_again_takes_effect_once(viz):
    """Its scratch memory, kept sequences, text and births all outgrow their first arenas, in several steps."""
    source = """
        strand S(int id, int size) {
            output int[] kept = {};
            output int steps = 0;
            update {
                steps += 1;
                kept = kept @ sort({ size - i | i in 0..size * steps - 1 });
                print(id, ":", steps, " ");
                if (id < 300 && steps == 2) foreach (k in 1..2) new S(1000 * k + id, 1);
                if (steps == 3) stabilize;
            }
        }
        create_collection { S(i, 1 + i) | i in 0..299 }"""
    run = viz.run(source)
    parents, children = range(300), [1000 * k + i for i in range(300) for k in (1, 2)]
    by_step = [[(parents, 1)], [(parents, 2)], [(parents, 3), (children, 1)], [(children, 2)], [(children, 3)]]
    assert run.stdout.split() == [f"{i}:{step}" for groups in by_step for ids, step in groups for i in ids]
    assert run["steps"].tolist() == [3] * 900
    sizes = [*range(1, 301), *[1] * 600]
    kept = [np.arange(size - size * step + 1, size + 1) for size in sizes for step in (1, 2, 3)]
    assert np.array_equal(run["kept-data"], np.concatenate(kept))


@pytest.mark.parametrize("ending", ["", "update { }"], ids=["independent", "in step"])
def test_replaced_sequences_are_used_again_or_collected(mock, ending):
    source = f"""
        strand S(int i) {{
            output int[] window = {{ 0 | k in 1..100 }};
            update {{ window = window[1..99] @ (window[99] + 1); if (window[99] == 400) stabilize; }}
        }}
        {ending}
        create_array {{ S(i) | i in 0..199 }}"""
    run = mock.compile(source).run(environment={"VIZ_MOCK_MEMORY": 8 * MEGABYTE})
    assert run["window-data"].tolist() == [*range(301, 401)] * 200


def test_fewer_threads_run_when_scratch_memory_is_short(mock):
    program = mock.compile("""
        input int n;
        output int[] middles = { sort({ (k * 7 + i) % n | k in 0..n - 1 })[i] | i in 0..299 };
        main { }""")
    small = {"VIZ_MOCK_MEMORY": MEGABYTE}
    assert program.run(n=3001, environment=small)["middles"].tolist() == [*range(300)]
    assert re.search(r"prog.viz:3: out of memory for a sequence", program.fail(n=300007, environment=small))


def test_fewer_threads_reduce_when_their_partial_results_do_not_fit(mock):
    program = mock.compile("""
        input image(2)[] u;
        input int n;
        output long[2] whole = {sum{ long(i) | i in 1..n }, max{ long(i % 1001) | i in 1..n }};
        output real streamed = sum{ u[p] | p in voxels(u) };""")
    n, u = 1000000, np.random.default_rng(0).integers(0, 4, (1000, 500)).astype(np.float32)
    for memory in MEGABYTE // 4, MEGABYTE, 4 * MEGABYTE:
        run = program.run(n=n, u=u, environment={"VIZ_MOCK_MEMORY": memory})
        assert run["whole"].ravel().tolist() == [n * (n + 1) // 2, 1000] and run["streamed"].item() == u.sum()
    message = program.fail(n=n, u=u, environment={"VIZ_MOCK_MEMORY": 4096})
    assert "prog.viz:4: out of device memory for the partial results of a reduction" in message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("output int[] s = { i | i in 0..9999999 where i % 9 > 0 }; main { }", "prog.viz:1: out of device memory"),
        ("input real[] x; output real[] t = sort(x); main { }", "prog.viz:1: out of device memory"),
        (
            "strand S(int i) { output int n = i; update { new S(n); new S(n); } }"
            "create_collection { S(0) | i in 0..0 }",
            "out of (device )?memory",
        ),
        (
            'strand S(int i) { output int n = 0; update { foreach (k in 1..999) print(k, " is one"); stabilize; } }'
            "create_array { S(i) | i in 0..999 }",
            "out of memory for printed text",
        ),
    ],
    ids=["result", "input", "births", "text"],
)
def test_running_out_of_device_memory_is_an_error(mock, source, message):
    inputs = {"x": np.zeros(2000000, np.float32)} if "input" in source else {}
    run = mock.compile(source).attempt(environment={"VIZ_MOCK_MEMORY": 4 * MEGABYTE}, **inputs)
    assert re.search(message, run.refusal())
    assert run.files() == []


def test_the_first_fault_is_named_after_the_text_before_it(viz):
    source = """
        int[] s = { i | i in 0..699 };
        strand S(int i) { output int x = 0; update { if (i % 350 == 0) print(i, " "); x = s[i]; stabilize; } }
        create_array { S(i) | i in 0..99999 }"""
    run = viz.compile(source).attempt()
    assert "prog.viz:3: index 700 is out of range for length 700, in strand 700" in run.refusal()
    assert run.stdout.split() == ["0", "350", "700"]


def test_integers_wrap(viz):
    program = viz.compile("""
        input int[] s;
        output int[5][] each = { {x + x, x * x, -x, (|x|), x << 9} | x in s };
        output int total = sum(s);
        main { }""")
    s = np.array([-(2**31), 2**31 - 1, 2**31 - 1, 2**31 - 2, 123456789], np.int32)
    run = program.run(s=s)
    assert np.array_equal(run["each"], np.stack([s + s, s * s, -s, abs(s), s << 9], 1))
    assert run["total"].item() == s.sum(dtype=np.int32)


def test_queries_find_what_brute_force_does_where_cells_wrap(viz):
    source = """
        input vec3[] points;
        input real radius;
        strand S(int i) {
            vec3 pos = points[i];
            int id = i;
            output int[2] found = {0, 0};
            update { foreach (q in sphere(radius)) found = {found[0] + 1, found[1] + q.id}; stabilize; }
        }
        create_array { S(i) | i in 0..length(points) - 1 }"""
    program, rng = viz.compile(source), np.random.default_rng(2)
    cluster = rng.integers(0, 512, (1500, 3)) / 64
    for points in cluster, cluster + rng.integers(0, 3, (1500, 3)) * 4096, np.vstack([cluster, [[1e30, 0, np.nan]]]):
        squares = ((points[:, None] - points[None]) ** 2).sum(2) + np.diag(np.full(len(points), np.inf))
        for radius in 0.25, 1, 5:
            near = squares < radius**2
            found = program.run(points=points.astype(np.float32), radius=radius)["found"]
            assert np.array_equal(found, np.stack([near.sum(1), near @ np.arange(len(points))], 1))
