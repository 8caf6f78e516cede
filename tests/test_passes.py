"""What the passes promise beyond right answers, read from the printed IR."""

import re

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
