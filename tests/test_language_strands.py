"""Creation, super-steps, births and deaths, what strands see of each other, the order of text, and outputs."""

import numpy as np
import pytest

from claims import at_both_widths, lines
from support import read_nrrd_fields


@at_both_widths
def test_a_grid_has_an_axis_for_each_iterator(viz, flags):
    source = """
        input int n = 3;
        input vec2[] corners;
        strand s(string word, vec2 c, real r, int i, int[] list) {
            output real[5] all = {0, 0, 0, 0, 0};
            output bool[] odd = {};
            update {
                all = {1 if word == "b" else 0, c[1], r, i, sum(list)};
                foreach (k in list) odd = odd @ (k % 2 == 1);
                stabilize;
            }
        }
        create_array { s(w, c, r, i, 0..i) | w in {"a", "b"}, c in corners, r in { k / 2.0 | k in 1..n }, i in -1..n }
    """
    run = viz.run(source, flags=flags, corners=np.array([[0, 5], [0, 6]], np.float32))
    last = range(-1, 4)
    expected = [
        [[[[w, c, r, i, sum(range(i + 1))] for i in last] for r in (0.5, 1, 1.5)] for c in (5, 6)] for w in (0, 1)
    ]
    assert run["all"].tolist() == expected
    assert read_nrrd_fields(run.folder / "all.nrrd")["kinds"] == "list space space space space"
    assert run["odd-len"][0, 0, 1].tolist() == [[10, 0], [10, 1], [11, 2], [13, 3], [16, 4]]
    assert run["odd-data"].tolist() == [0, 0, 1, 0, 1, 0, 0, 1, 0, 1] * 12


def test_a_collection_may_be_ragged_or_empty(viz):
    source = """#version 1.0
        input int n = 3;
        strand cell(int i, int j) { output int{2} at = {i, j}; update { if (i == j) die; stabilize; } }
        initially { cell(i, j) | i in 0..n, j in 0..i };
    """
    program = viz.compile(source)
    assert program.run()["at"].tolist() == [[i, j] for i in range(4) for j in range(i)]
    assert "no stable strands" in program.fail(n=-5)
    assert "no stable strands" in program.fail(n=0)


@at_both_widths
def test_a_super_step(viz, flags):
    source = r"""#version 2.0
        int step = 0;
        function int living() = numStrands();
        strand S(int name) {
            output int id = name;
            int born = step;
            int among = living();
            start {
                print("s", id, " ");
                if (id == 1) stabilize;
                if (id == 2) { new S(20); die; }
                if (id == 3) continue;
                print("+ ");
            }
            update {
                print("u", id, "(", numActive(), numStable(), living(), ") ");
                if (id == 3 && step == 0) { new S(31); new S(30); }
                foreach (k in 0..5) if (id == 0 && k == 2) continue;
                if (id == 30) die;
                if (id == 3 && step == 1) { id = 4; stabilize; id = 5; }
                print("- ");
            }
            stabilize { print("z", id, " "); if (id == 4) continue; id += 100; }
        }
        start { print("go", numActive(), "\n"); }
        update {
            print({ q.id | q in S.active }, { q.id | q in S.stable });
            print({ {q.born, q.among} | q in S.all }[4 - step], "\n");
            step += 1;
            if (step < 2) continue;
            stabilize;
            print(numActive(), numStable(), { q.id | q in S.all }, "\n");
        }
        create_collection { S(i) | i in 0..3 }
    """
    run = viz.run(source, flags=flags)
    assert run.stdout == lines("""
        go4
        s0 + s1 z1 s2 s3 u0(404) u3(404) - {0,3,20,31,30}{101}{0,4}
        s20 + s31 + s30 + u0(516) u3(516) z4 u20(516) - u31(516) - u30(516) {0,20,31}{101,4}{0,4}
        z0 z20 z31 05{100,101,4,120,131}
    """)
    assert run["id"].tolist() == [100, 101, 4, 120, 131]


@at_both_widths
def test_global_blocks_end_strands(viz, flags):
    source = r"""
        input string how;
        strand S(int i) {
            output int n = 10 * i;
            start { print("start "); }
            update { n += 1; if (i == 1) stabilize; }
            stabilize { n = -n; }
        }
        start {
            if (how == "stabilize first") stabilize;
            if (how == "die first") die;
            print(length(S.active), " ");
        }
        update {
            if (how == "die") die;
            foreach (q in S.all) print(q.n, " ");
            print(mean{ q.n | q in S.active }, " ");
        }
        create_collection { S(i) | i in 1..2 }
    """
    program = viz.compile(source, *flags)
    run = program.run(how="stabilize first")
    assert (run.stdout, run["n"].tolist()) == ("0 ", [-10, -20])
    run = program.run(how="die")
    assert (run.stdout, run["n"].tolist()) == ("2 start start -11 nan ", [-11])
    run = program.run("-l", 2, how="never")
    assert (run.stdout, run["n"].tolist()) == ("2 start start -11 21 21 -11 22 22 ", [-11])
    assert "no stable strands" in program.fail(how="die first")


@at_both_widths
@pytest.mark.parametrize(
    ("extra", "ending", "is_stepwise"),
    [
        ("", "", False),
        ("", "start { }", False),
        ("", "update { }", True),
        ("int n = numActive();", "", True),
        ("int n = length(sphere(1));", "", True),
        ("if (i < 0) new S(0);", "", True),
    ],
)
def test_the_order_of_text(viz, flags, extra, ending, is_stepwise):
    source = f"""
        strand S(int i) {{
            real pos = i;
            int step = 0;
            initialize {{ print("c", i, " "); }}
            start {{ print("s", i, " "); }}
            update {{ {extra} print(i, ".", step, " "); if (step == i % 5) stabilize; step += 1; }}
            stabilize {{ print("z "); }}
        }}
        {ending}
        create_collection {{ S(i) | i in 0..2999 }}
    """
    strands = range(3000)
    updates = [(i, step) for i in strands for step in range(min(i % 5 + 1, 3))]
    if is_stepwise:
        updates.sort(key=lambda update: update[1])
    expected = [f"c{i}" for i in strands] + [f"s{i}" for i in strands]
    expected += " ".join(f"{i}.{step}" + " z" * (step == i % 5) for i, step in updates).split()
    program = viz.compile(source, *flags)
    for threads in 1, 3:
        assert program.run("-l", 3, "-n", threads).stdout.split() == expected


@at_both_widths
def test_neighbours_appear_as_the_step_began(viz, flags):
    source = r"""
        int step = 0;
        strand P(real x, int name) {
            real pos = x;
            int id = name;
            string word = "old";
            int[] trail = {};
            update {
                word = "new"; trail = trail @ step; id += 100;
                if (name == 1 && step == 0) { new P(0.25, 7); die; }
                if (name == 2) { pos += 0.125; stabilize; }
                if (name != 0) continue;
                P[] near = sphere(1);
                print(sum{ q.id | q in near }, " ", max{ q.pos | q in near }, " ");
                print(sum{ length(q.trail) | q in near }, " ");
                print(exists{ q.word == "new" | q in near }, " ");
                print(length(sphere(0)), length(sphere(-1)), length(sphere(∞)));
                real home = pos;
                pos = 10;
                P far = sphere(0.5)[0];
                print(" ", far.id, " ", length(sphere(home, 0.1)), "\n");
                pos = home;
            }
            stabilize { if (name == 0) print(sum{ q.id | q in sphere(1) }, "\n"); }
        }
        global { step += 1; if (step == 2) stabilize; }
        initially { P({0, 0, 0.5, 1, 10}[i], i) | i in 0..4 };
    """
    assert viz.run(source, flags=flags).stdout == lines("""
        3 0.5 0 false 004 4 1
        109 0.625 1 true 004 104 0
        209
    """)


@at_both_widths
@pytest.mark.parametrize(
    ("kind", "widths", "matrix"),
    [
        ("real", 2, 0.25),
        ("vec2", [2, 1.5], [[0.25, 0.125], [0.125, 1]]),
        ("vec3", [1, 3, 1.5], np.diag([1, 0.25, 0.5]).tolist()),
    ],
)
def test_boxes_and_ellipsoids_are_open(viz, flags, kind, widths, matrix):
    dimension = np.size(widths)
    points = np.random.default_rng(2).integers(0, 6, (60, dimension)).astype(np.float32)
    source = f"""
        input {kind}[] points;
        strand S({kind} p) {{
            {kind} pos = p;
            output int[3] found = {{0, 0, 0}};
            update {{
                found = {{length(box({widths})), length(ellipsoid({matrix})), length(box(points[0], {widths}))}};
                stabilize;
            }}
        }}
        create_array {{ S(p) | p in points }}
    """
    offsets = points[None] - points[:, None]
    in_box = (abs(offsets) < widths).all(-1)
    in_ellipsoid = np.einsum("abi,ij,abj->ab", offsets, np.atleast_2d(matrix), offsets) < 1
    expected = np.transpose([in_box.sum(1) - 1, in_ellipsoid.sum(1) - 1, in_box[0].sum() - in_box[0]])
    assert viz.run(source, flags=flags, points=points.squeeze())["found"].tolist() == expected.tolist()


def test_the_2013_spellings(viz):
    source = r"""
        input real{} masses;
        vec4 qWinDim = [0, 1, 0, 1]; vec2 qGridDim = [1, 1]; vec2 qCellDim = [0, 0]; real qCellSize = -1;
        int{2} ends = {0, length(masses) - 1};
        strand point(real m, int i) {
            vec2 pos = [i, 0];
            real mass = m;
            int near = 0;
            update {
                point{} named = sphere(1.5);
                strand{} unnamed = named;
                foreach (point p in unnamed) near += 1;
                foreach (p in named) mass += p.mass;
                stabilize;
            }
        }
        global {
            print(maxr{ p.near | p in point.all } / 4, " ", minr{ p.mass | p in point.stable }, " ");
            print(variance{ p.mass | p in point.all }, " ", variance{ p.mass | p in point.active });
        }
        initially [ point(masses{i}, i) | i in ends{0} .. ends{1} ];
    """
    run = viz.compile(source, name="paper.diderot").run(masses=np.array([1, 2, 3, 6]))
    assert run.stdout == f"0.5 3 {np.var([3, 6, 11, 9])} nan"
    assert (run.files(), run.stderr) == ([], "")


@pytest.mark.parametrize("ending", ["", "update { }"], ids=["alone", "in step"])
def test_a_path_grows_in_constant_time(viz, ending):
    """Copying the path at each of these steps would move terabytes. Steps are slow on the mock device."""
    count = 20000 if viz.target and ending else 1000000
    source = f"""
        strand S(int n) {{
            output vec2[] path = {{}};
            update {{ foreach (k in 1..10) path = path @ [length(path), n]; if (length(path) >= n) stabilize; }}
        }}
        {ending}
        create_array {{ S(n) | n in {{{count}, 20}} }}
    """
    run = viz.run(source, "-n", 1)
    assert run["path-len"].tolist() == [[0, count], [count, 20]]
    assert np.array_equal(run["path-data"][:, 0], [*range(count), *range(20)])


@at_both_widths
def test_snapshots_hold_every_living_strand(viz, flags):
    source = """
        int offset = 0;
        strand S(int i) {
            output real[1] x = {i};
            update { x = {x[0] + offset}; if (i == 0) { new S(2); die; } if (x[0] > 15 * i) stabilize; }
        }
        start { offset = 10; }
        create_collection { S(i) | i in 0..1 }
    """
    run = viz.run(source, "-s", 3, flags=flags)
    assert run.files() == ["x-0000.nrrd", "x-0003.nrrd", "x-0004.nrrd", "x.nrrd"]
    assert [run[name].tolist() for name in ("x-0000", "x-0003", "x-0004", "x")] == [
        [0, 1],
        [21, 22],
        [21, 32],
        [21, 32],
    ]


def test_counts_are_legal_anywhere(viz):
    source = """
        int before = numStrands();
        field(1)[] F(x) = x * numActive();
        strand S(int i) {
            int created = numStrands();
            update { print(created, F(1), " "); if (i == 0) stabilize; }
        }
        update { print(F(1), " "); if (numStable() == 1) { stabilize; print(F(1), " "); } }
        create_array { S(i) | i in 0..2 }
        main { print(before, numStable()); }
    """
    assert viz.run(source).stdout == "33 33 33 2 0 03"


def test_a_handle_outlasts_a_global_stabilize(viz):
    source = """
        int step = 0;
        strand S(int i) {
            real pos = i * 37 % 100;
            int id = i;
            update { pos += 7 * i + length(sphere(3)); if (i % 7 == 0) die; }
            stabilize { pos += length(sphere(3)); }
        }
        update {
            step += 1;
            S[] held = S.active;
            if (step == 3) { stabilize; foreach (q in held) print(q.id, " "); }
        }
        create_collection { S(i) | i in 0..59 }
    """
    assert viz.run(source).stdout.split() == [str(i) for i in range(60) if i % 7]


TETRAHEDRA = (
    "mesh m = make_mesh({[0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 2], [2, 2, 2]}, TETRA, {0, 1, 2, 3, 1, 2, 3, 4});"
)


@pytest.mark.parametrize(
    ("creation", "expected"),
    [
        ("S(int(p.pos[0])) | p in points(m)", "{0,2,0,0,2}"),
        ("S(c.points[3]) | c in cells(m)", "{3,4}"),
        ("S(p) | p in cells(m)[last].points", "{1,2,3,4}"),
        ("S(10 * g.key + i) | g in groups({2, 1, 2, 2, 1}), i in g.members", "{11,14,20,22,23}"),
        ("S(10 * c.id + p) | c in cells(m), p in c.points", "{0,1,2,3,11,12,13,14}"),
    ],
)
def test_strands_are_created_over_meshes_views_and_groups(viz, creation, expected):
    source = f"""input int last = 1;
        {TETRAHEDRA}
        strand S(int k) {{ output int given = k; update {{ stabilize; }} }}
        create_collection {{ {creation} }}
        main {{ print(S.given); }}"""
    assert viz.run(source).stdout == expected


def test_dependent_iterators_over_cells_pass_no_dynamic_sequence(viz):
    source = f"""{TETRAHEDRA}
        strand S(int[] ids) {{ output int count = length(ids); update {{ stabilize; }} }}
        create_collection {{ S(c.points) | c in cells(m), p in c.points }}"""
    assert "pass an index" in viz.refuse(source)


def test_a_field_parameter_keeps_its_sequences_from_step_to_step(viz):
    source = f"""{TETRAHEDRA}
        strand S(field#0(3)[] F, int i) {{
            output real total = 0;
            int steps = 0;
            update {{
                total += F([0.5, 0.5, 0.5]) + 0 * sum(sort({{ 100.0 * j | j in 0..8 + i + steps }}));
                steps += 1;
                if (steps == 3) stabilize;
            }}
            stabilize {{ total += F([0.5, 0.5, 0.5]); }}
        }}
        create_collection {{ S(interpolate(m, {{ i * x[0] | x in coords(m) }}), i) | i in 1..2 }}
        main {{ print(S.total); }}"""
    assert viz.run(source).stdout == "{2,4}"


def test_parameters_and_global_fields_may_filter_images_by_assigned_globals(viz):
    source = """real c = 1;
        image(1)[] u = [ 1.0 * x | x in 0..9 ];
        field#0(1)[] F = tent ⊛ [ c * u[p] | p in voxels(u) ];
        initialize { c = 2; }
        strand S(image(1)[] v) {
            output int steps = 0;
            update { print(F(1.0), ":", v[1], " "); steps += 1; if (steps == 2) stabilize; }
        }
        update { c += 1; }
        create_collection { S([ 10 * c * u[p] | p in voxels(u) ]) | i in 0..0 }"""
    assert viz.run(source).stdout == "2:20 3:20 "


def test_a_global_block_appends_to_a_strands_sequence_on_many_threads(viz):
    source = """int steps = 0;
        int wrong = 0;
        strand S(int i) { int[] a = {i}; output int o = 0; update { a = a @ 1; } }
        update {
            wrong += sum{ 1 | j in 0..3, p in S.all where (p.a @ j)[length(p.a)] != j };
            steps += 1;
            if (steps == 30) stabilize;
        }
        create_collection { S(i) | i in 0..3000 }
        main { print(wrong); }"""
    assert viz.run(source, "--nworkers", "3").stdout == "0"
