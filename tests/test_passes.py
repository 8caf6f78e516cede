"""What the passes promise beyond right answers, read from the printed IR."""

import re

import numpy as np

RAYS = """
    input image(3)[] u;
    input vec3 eye = [1, 2, 3];
    field#2(3)[] F = bspln3 ⊛ u;
    strand Ray(int x, int y) {
        real t = 0;
        output real light = 0;
        update {
            vec3 p = eye + t * [x, y, 1];
            real unused = sin(t);
            if (F(p) > exp(eye[0]))
                light += |∇F(p)| + |∇⊗∇F(p)| + ∇F(p)[0];
            t += 1;
            if (t > 9) stabilize;
        }
    }
    create_array { Ray(x, y) | y in 0..3, x in 0..3 }"""


def dump(viz, source, after="variance"):
    return viz.command("--verify-ir", f"--dump-ir={after}", viz.write(source)).succeeded().stdout


def test_the_first_form_has_tensors_and_fields(viz):
    text = dump(viz, RAYS, "lower")
    assert "= field @" in text and ": mat3" in text


def test_derivatives_fuse_but_stay_behind_their_test(viz):
    value, derivatives = (line for line in dump(viz, RAYS, "contract").splitlines() if " = probes " in line)
    assert value.count("bspln3") == 1
    assert derivatives.count("bspln3") == 3 + 6
    assert derivatives.index("%") > value.index("%")


def test_uniform_work_goes_to_the_host_and_dead_work_goes(viz):
    text = dump(viz, RAYS)
    assert text.index("= exp ") < text.index("= launch ")
    assert "= sin " not in text


def test_a_counter_stays_uniform_until_lanes_leave_at_different_times(viz):
    text = dump(
        viz,
        """function int root(int n) { int k = 0; while (k * k < n) k += 1; return k; }
           output int[] roots = { root(n) | n in 0..99 }; main { }""",
    )
    assert re.search(r"%k\.\d+: varying int = masked loop @\d+ 0 \{ %k\.\d+: int ->", text)
    assert "consecutive int" in text


def test_reductions_over_one_domain_share_a_launch(viz):
    source = "input real[] s; main { print(min(s), max(s), mean(s), sum{ x * x | x in s }); }"
    assert dump(viz, source).count("= launch ") == 1


def test_an_unused_result_is_not_computed(viz):
    source = "input image(2)[] u; auto v = [ 2 * u[p] | p in voxels(u) ]; main { print(size(u)); }"
    assert "launch" not in dump(viz, source)


def test_a_sequence_with_one_owner_grows_in_place(viz):
    source = "output int[] s; main { int[] t = {}; foreach (i in 1..9) t = t @ i; s = t; }"
    assert "retain" not in dump(viz, source)


def test_nested_comprehensions_allocate_nothing(viz):
    source = """
        function auto square(int[2] p, int r) = { p + {i, j} | j in -r..r, i in -r..r };
        function auto evens(int n) = { k | k in 0..n where k % 2 == 0 };
        input image(2)[] u;
        input int r = 2;
        function real worker(int[2] p) {
            auto near = square(p, r);
            real total = u[near[p[0] % length(near)]] + length(evens(p[1]));
            foreach (q in near) foreach (k in evens(r)) total += k * u[q];
            return total;
        }
        output image(2)[] v = [ worker(p) | p in voxels(u) ];"""
    assert "append" not in dump(viz, source)


def test_producers_fuse_into_their_consumer(viz):
    source = """
        input image(3)[] u;
        input real[] s;
        main {
            auto squares = [ exp(u[p]) | p in voxels(u) ];
            auto shifted = { sin(x) | x in gather(s, { length(s) - 1 - i | i in indices(s) }) };
            print(sum{ 2 * v | v in samples(squares) }, max(shifted), sum(fill(9, 1)));
        }"""
    text = dump(viz, source)
    assert text.count("= launch ") == 3 and "collect" not in text


def test_a_loop_that_assigns_elements_takes_the_sequence_once(viz):
    source = """
        function int worker(int n) {
            auto s = fill(n, 0); foreach (i in 1..n - 1) s[i] = s[i - 1] + i; return s[n - 1]; }
        main { print({ worker(n) | n in 1..20 }); }"""
    lines = dump(viz, source).splitlines()
    own, poke = (next(line for line in lines if op in line) for op in ("= own ", "poke "))
    assert own.index("%") < poke.index("poke")
    assert viz.run(source).stdout == "{" + ",".join(str(n * (n - 1) // 2) for n in range(1, 21)) + "}"


def test_a_large_function_with_several_callers_is_compiled_once(viz):
    rounds = "".join(f"x = (x * {k + 2} + table[x % n]) % 1009;\n" for k in range(60))
    source = f"""input int n = 3; int[] table = {{5, 7, 11}};
        function int mix(int seed) {{ int x = seed; {rounds} return x; }}
        function int twice(int x) = mix(mix(x));
        main {{ print({{ twice(i) + twice(i + 1) + (mix(2 * i) if i % 3 == 0 else mix(3 * i)) | i in 0..40 }}); }}"""

    def mix(x):
        for k in range(60):
            x = (x * (k + 2) + [5, 7, 11][x % 3]) % 1009
        return x

    assert dump(viz, source).count("= procedure ") == 1
    program = viz.compile(source)
    expected = [mix(mix(i)) + mix(mix(i + 1)) + mix(3 * i if i % 3 else 2 * i) for i in range(41)]
    assert program.run().stdout == "{" + ",".join(map(str, expected)) + "}"
    assert "index 3 is out of range for length 3, in element 0" in program.fail(n=4)


def test_a_reduction_stays_behind_the_exit_that_guards_it(viz):
    source = """input int k = 7;
        function int total(int[] s, int[] at) {
            if (!all{ at[i] < length(s) | i in indices(at) }) return -1;
            return sum{ s[at[i]] | i in indices(at) };
        }
        main {
            int[] d = {1, k - 7, 2};
            while (true) { if (exists{ x == 0 | x in d }) break; print(sum{ 12 / x | x in d }, " "); break; }
            print(total({1, 2, 3}, {0, k, 1}));
        }"""
    program = viz.compile(source)
    assert program.run().stdout == "-1"
    assert program.run(k=1).stdout == "16 5"


def test_a_host_op_that_can_fail_stays_behind_uniform_tests(viz):
    source = """input int which = 0;
        input real h = 0;
        input string name = "absent";
        image(1)[] u = [ real(x) | x in 0..3 ];
        image(2)[] plane = [ real(x) | y in 0..1, x in 0..3 ];
        mesh m = mesh(plane);
        function image(1)[] line() = load_image("absent.nrrd");
        function real[] numbers() = load_sequence("absent.nrrd");
        function real early(int i) { if (which != 2) return -1; return point_field(m, name)[i]; }
        main {
            print({ point_field(m, name)[i] if which == 1 else -1 | i in 0..2 });
            print({ early(i) | i in 0..2 });
            print({ -1 if i == 0 || which != 3 else point_field(m, name)[i] | i in 0..2 });
            print({ (tent ⊛ placed(u, 0, h))(i) if h > 0 else -1 | i in 0..2 });
            print({ real(length(points(mesh(placed(plane, [0, 0], [h, h])))) + i) if h > 0 else -1 | i in 0..2 });
            print({ (tent ⊛ line())(i) + numbers()[i] if which == 4 else -1 | i in 0..2 });
        }"""
    program = viz.compile(source)
    none = "{-1,-1,-1}"
    assert program.run().stdout == none * 6
    assert program.run(which=1, name="scalars").stdout == "{0,1,2}" + none * 5
    assert program.run(which=2, name="scalars").stdout == none + "{0,1,2}" + none * 4
    assert program.run(which=3, name="scalars", h=2).stdout == none * 2 + "{-1,1,2}{0,0.5,1}{8,9,10}" + none
    for which in 1, 2, 3, 4:
        assert "absent" in program.fail(which=which)


def test_a_ray_keeps_the_difference_of_large_parameters(viz):
    source = """input real t0 = 16000000;
        input real a = 0.3;
        input int n = 3;
        input image(2)[] u;
        field#0(2)[] F = tent ⊛ u;
        function real t(int i) = real(int(t0) + i);
        output real[] across = { sum{ F([(t(i + j) - t0) * a + 1, 2]) | i in 0..n } | j in 0..n };
        output real[] slanted = { sum{ F([(t(i + j) - t0) * a + 1, t(i + j) / t0]) | i in 0..n } | j in 0..n };
        main { }"""
    run = viz.run(source, u=np.tile(np.arange(8, dtype=np.float32), (8, 1)))
    expected = [sum((i + j) * 0.3 + 1 for i in range(4)) for j in range(4)]
    np.testing.assert_allclose(run["across"], expected, rtol=1e-5)
    np.testing.assert_allclose(run["slanted"], expected, rtol=1e-5)


def test_each_index_along_a_ray_is_one_operation(viz):
    loop = dump(viz, RAYS, "contract").partition(" loop @")[2].partition(" = probes ")[0]
    assert loop.count("= fma ") == 3 and "= multiply " not in loop


def test_dependent_iterators_are_counted_and_written_by_the_same_tests(viz):
    """10 * 0.1 - 1 is zero, but positive if the product is fused."""
    source = """input real h = 0.1;
        main {
            real[] above = { j * h | i in 1..100, j in 1..i where j * h - 1 > 0 };
            real[] below = { j * h | i in 1..100, j in 1..i where j * h - 1 <= 0 };
            print(length(above), " ", min(above) > 1, " ", length(below), " ", min(below) > 0 && max(below) <= 1);
        }"""
    above = sum(range(1, 91))
    assert viz.run(source).stdout == f"{above} true {sum(range(1, 101)) - above} true"


def test_a_dependent_bound_may_call_the_c_library(viz):
    source = """input int n = 300;
        main {
            int[] s = { 7 | y in 1..n, x in 0..3, k in 1..int(exp(log(y))) };
            print(min(s), max(s), " ", |length(s) - 2 * n * n| <= 2 * n);
        }"""
    assert viz.run(source).stdout == "77 true"


def test_samples_are_put_in_an_image_only_behind_their_test(viz):
    source = """input int n = 2;
        auto u = [ 1.0 * x | x in 0..3 ];
        real[] s = { 1.0 | i in 1..n };
        main { print({ with_samples(u, s)[i] if length(s) == 4 else 0.0 | i in 0..2 }); }"""
    program = viz.compile(source)
    assert program.run().stdout == "{0,0,0}" and program.run(n=4).stdout == "{1,1,1}"
