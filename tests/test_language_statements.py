"""Names, scopes, statements, functions, constants, globals, `main` and faults."""

import numpy as np
import pytest

from claims import at_both_widths, lines
from support import read_nrrd_fields

FREE_WORDS = {
    "#version 1.0": "const create_array create_collection initialize load_image load_sequence mat2 mat3 mat4 start",
    "#version 2.0": "global initially load",
    "": "start global load",
}
VIZ_WORDS = "auto break import long main mesh struct where while"
BUILT_IN_WORDS = "sum size grad pi step all active stable tent sphere length min"
C_WORDS = "class this float double char for static void world errno NULL INFINITY linux phi' δ"


@pytest.mark.parametrize("first_line", FREE_WORDS)
def test_free_words_are_names(viz, first_line):
    words = f"{FREE_WORDS[first_line]} {VIZ_WORDS if first_line else ''} {BUILT_IN_WORDS} {C_WORDS}".split()
    total = " + ".join(words)
    source = f"""{first_line}
        {"".join(f"input int {word} = 1;" for word in words)}
        function int total({", ".join(f"int {word}" for word in words)}) = {total};
        int outer = {total};
        strand probe(int i) {{
            {"".join(f"output int {word} = {word} + i;" for word in words)}
            update {{
                {"".join(f"int {word} = {word} + 1; {word} *= 2;" for word in words)}
                print(outer, " ", total({", ".join(words)}));
                stabilize;
            }};
        }};
        {"create_array { probe(i) | i in 1..1 };" if "2" in first_line else "initially [ probe(i) | i in 1..1 ];"}
    """
    run = viz.run(source)
    assert run.stdout == f"{len(words)} {6 * len(words)}"
    assert [run[word].tolist() for word in words] == [[2]] * len(words)


@pytest.mark.parametrize("first_line", FREE_WORDS)
def test_keywords_are_not_names(viz, first_line):
    shared = """bool continue die else false field foreach function identity if image in inf input int kernel nan new
        output print real return stabilize strand string tensor true update vec2 vec3 vec4 zeros"""
    every_word = set(f"{shared} {VIZ_WORDS} {' '.join(FREE_WORDS.values())}".split())
    free = set(f"{FREE_WORDS[first_line]} {VIZ_WORDS if first_line else ''}".split())
    for word in sorted(every_word - free):
        source = viz.write(f"{first_line}\nint {word} = 1;\nstrand s() {{ update {{}} }}")
        assert "prog.viz:2:5" in viz.command("--check", source).refusal(), word


def on_host_and_in_strands(viz, flags, declarations, body):
    """What the body prints, which must be the same in both. It has `n`, which is 3."""
    source = f"""
        input int n = 3;
        {declarations}
        initialize {{ {body} }}
        strand s(int n) {{ update {{ {body} stabilize; }} }}
        create_array {{ s(n + i * (n - 3)) | i in 1..17 }}
    """
    printed = viz.run(source, flags=flags).stdout
    once = printed[: len(printed) // 18]
    assert printed == once * 18
    return once


@at_both_widths
def test_statements(viz, flags):
    body = r"""
        int x = n;
        { int x = x + 1; { real x = x / 8.0; print(x, " "); } print(x, " "); }
        x += 1 if n > 2 else 0; x *= 2 + 3; x -= 1; x /= 2; x %= 5;
        print(x, "\n");

        if (n > 0) if (n > 5) print("inner"); else print("nearest\n");
        vec2 v;
        if (n == 3) v = [1, 2]; else v = [3, 4];
        v *= n; v /= 2; v -= [1, 1];
        print(v, "\n");

        int[] s = 1..n;
        foreach (int e in s) { s = s @ e; e = 0; }
        int[] t = s;
        t = 0 @ t;
        foreach (e in n..n - 1) print("never");
        foreach (real r in {1, n}) print(r / 2, " ");
        print(s, t, "\n");

        int a = 1071 * n; int b = 462 * n;
        foreach (i in 1..n * n) if (b != 0) { int r = a % b; a = b; b = r; }
        vec2[] path = {}; vec2 p = [0, 0];
        foreach (i in 1..n) { path = path @ p; p += [1, i]; }
        print(a, path, "\n");

        mat2 m = identity[2];
        m[n - 3, 1] = 5; t[n] += 10; v[1] = 0;
        int[2][2] grid = {{1, 2}, {3, 4}};
        grid[1][n - 3] = 9;
        int k = 0;
        while (true) { k += 1; foreach (j in 0..9) { if (j == n) break; k += 10; } if (k > 50) break; }
        print(m, t, s, v, grid, k, "\n");
    """
    assert on_host_and_in_strands(viz, flags, "", body) == lines("""
        0.5 4 4
        nearest
        [0.5,2]
        0.5 1.5 {1,2,3,1,2,3}{0,1,2,3,1,2,3}
        63{[0,0],[1,1],[2,3]}
        [[1,5],[0,1]]{0,1,2,13,1,2,3}{1,2,3,1,2,3}[0.5,0]{{1,2},{9,4}}62
    """)


@at_both_widths
def test_functions(viz, flags):
    declarations = r"""
        function int say(int x) { print(x, " "); return x; };
        function bool yes(string word) { print(word, " "); return true; }
        function real half(real x) = x / 2;
        function int first_above(int[] s, int limit) {
            foreach (e in s) if (e > limit) return e;
            return -1;
            print("unreachable");
        }
        function real[] doubled(real[] s) { real[] t = s; foreach (x in s) t = t @ x; return t; }
        function string sign(int x) { if (x < 0) return "minus"; else if (x == 0) return "zero"; else return "plus"; }
        function real sin(real x) = 42;
        function int minus(int a, int b) = a - b;
        function report(auto x) { if (x < 0) return; print(x, "\n"); }
    """
    body = r"""
        int unused = say(n) + say(n);
        print(minus(say(1), say(2)), [say(3), say(4)], "\n");
        bool b = yes("a") || yes("b") && yes("c");
        b = n < 0 && yes("d") || yes("e");
        print(say(5) if n > 0 else say(6), " ", 0 * say(7), "\n");
        foreach (i in say(1)..say(2)) print(minus(minus(9, i), minus(i, n)), " ");
        print(half(n), " ", first_above(1..9, n), first_above({}, n), doubled({n}), sign(n), sign(n - 3), sin(0), "\n");
        report(-n); report(n / 2.0);
    """
    assert on_host_and_in_strands(viz, flags, declarations, body) == lines("""
        3 3 1 2 3 4 -1[3,4]
        a e 5 7 5 0
        1 2 10 8 1.5 4-1{3,3}pluszero42
        1.5
    """)


def test_constants_shape_types_and_take_flags(viz):
    source = """#version 2.0
        const int N = 2;
        const int M = max(N * 2 - 1, 2);
        const bool LOUD; const string NAME; const vec2 V; const real[2] S;
        const real R = sqrt(2.0)^2 + |V|;
        input tensor[N,N] m = identity[N] * 2;
        input real r = lerp(R, 0, 0.5) if LOUD else π;
        input int[M - N + 1] counts = {M, -N};
        input string title = NAME;
        strand s() {
            output tensor[M] z = zeros[M];
            update { print(m, counts, title, S, round(r * 10), length(counts)); stabilize; }
        }
        create_array { s() | i in 1..1 }
    """
    flags = ["--CLOUD=true", '--CNAME="a b"', "--CV=[3,-4]", "--CS={1,2}"]
    run = viz.run(source, flags=flags)
    assert run.stdout == "[[2,0],[0,2]]{3,-2}a b{1,2}352"
    assert run["z"].shape == (1, 3)
    assert "int[3]" in viz.refuse(source, "--CN=3", *flags)


def test_sizes_may_come_from_constant_sequences(viz):
    source = """
        const int[] SIZES = 0 @ (2..3) @ {4} @ 1;
        const int[2] PAIR = -{1, 2} + 2 * {2, 3};
        main {
            print(zeros[length(SIZES)], zeros[sum(SIZES) - max(SIZES) * 2], zeros[PAIR[0]]);
            print(zeros[product(PAIR) / min(PAIR) if exists({false, true}) && !all({false, true}) else 2]);
        }
    """
    assert viz.run(source).stdout == "[0,0,0,0,0][0,0][0,0,0][0,0,0,0]"


@at_both_widths
def test_the_order_of_initialisation(viz, flags):
    source = r"""#version 2.0
        function int say(string what, int x) { print(what, x, " "); return x; }
        input int a = 1;
        int b = say("b", a + numStrands());
        int c;
        function int seen() = a;
        int[] d = { say("d", i) | i in 1..2 };
        initialize { a += 10; c = say("c", seen()); }
        strand s(int i) {
            int x = say("x", i + c);
            int y;
            initialize { y = say("y", x + 1); }
            start { print("start", i, " "); }
            update { print("update", y, " "); stabilize; }
        }
        start { print("global "); }
        create_collection { s(say("i", i)) | i in say("from", 0)..1 }
    """
    assert viz.run(source, flags=flags, a=5).stdout == (
        "b5 d1 d2 c15 from0 i0 x15 y16 i1 x16 y17 global start0 start1 update16 update17 "
    )


@at_both_widths
def test_main_and_its_outputs(viz, flags):
    viz.write(
        "struct Pair { int key; vec2 at; } const int SCALE = 10; function int k(Pair p) = SCALE * p.key;", "m.viz"
    )
    source = r"""
        import "m";
        input int n = 40;
        int steps = 0;
        output long[] keys;
        output vec2 centre;
        output image(2)[] heat;
        strand s(int i) { output int hidden = i; update { if (steps == i) stabilize; } }
        update { steps += 1; }
        create_array { s(i) | i in 0..2 }
        main {
            auto pairs = { Pair(i, [i, j]) | i in 0..n - 1, j in 0..1 where i % 3 == 0 };
            pairs[0].key = 7;
            keys = { long(k(p)) << 32 | p in pairs };
            centre = mean{ p.at | p in pairs };
            auto u = [ 1.0 if x == 0 && y == 1 else 0 | y in 1..3, x in -1..2 ];
            foreach (i in 1..steps) {
                auto w = wrap(u);
                u = [ w[p - {1, 0}] + 2 * w[p + {0, 1}] | p in voxels(u) ];
            }
            heat = u;
            print(steps, " ", numStable(), "\n");
        }
    """
    run = viz.run(source, flags=flags)
    heat = np.zeros((3, 4))
    heat[0, 1] = 1
    for _ in range(3):
        heat = np.roll(heat, 1, 1) + 2 * np.roll(heat, -1, 0)
    assert run.files() == ["centre.nrrd", "heat.nrrd", "keys.nrrd"]
    assert run["keys"].tolist() == [key * 10 << 32 for key in [7, *np.repeat(range(0, 40, 3), 2).tolist()[1:]]]
    assert run["centre"].tolist() == [[19.5, 0.5]]
    assert run["heat"].tolist() == heat.tolist()
    assert read_nrrd_fields(run.folder / "heat.nrrd")["space origin"] == "(-1,1)"
    assert run.stdout == "3 3\n"


FAULTS = """input int which; input int bad = 7;
int[] s = {1, 2, 3};
function int at(int i) = s[i];
int early = 0 / (which - 1);
strand S(int i) {
    output int x = early + {1, 2}[bad if which == 2 && i == 20 else 0];
    update {
        if (which == 3 && i >= 20) x = at(bad + i - 20);
        if (which == 4) x = 5 % (i - 20);
        if (which == 5 && i == 20 && [1, 2][bad] > 0) x = 0;
        x += 12 / i if i != 0 else 0;
        if (i < length(s) && s[i] > 1) x += s[i - 1];
        stabilize;
    }
}
update { if (which == 6) print(sum{ s[q.x] | q in S.all }); if (which == 7) print(s[bad]); }
create_array { S(i) | i in 0..39 }
"""


@at_both_widths
def test_faults_name_the_line(viz, flags):
    program = viz.compile(FAULTS, *flags)
    assert program.run(which=0)["x"].tolist()[:4] == [1, 14, 9, 5]
    for which, line, words in [
        (1, 4, ["division by zero"]),
        (2, 6, ["out of range", "7", "strand 20"]),
        (3, 3, ["out of range", "7", "strand 20"]),
        (4, 9, ["division by zero", "strand 20"]),
        (5, 10, ["out of range", "7", "strand 20"]),
        (6, 16, ["out of range", "14"]),
        (7, 16, ["out of range", "7"]),
    ]:
        message = program.fail(which=which)
        assert all(word in message for word in [f"prog.viz:{line}", *words]), message
    assert "-1" in program.fail(which=3, bad=-1)


COPIES = """
    input int n = 3;
    struct Box { int[] items; }
    function int rest(int[] p) { int[] t = p; t[0] = 0; return sum(t); }
    function int boxed(int[] p) { Box b = Box(p); b.items[0] = 0; return sum(b.items); }
    function int cleared(int[] p) { int[] t = p; foreach (j in 0..n - 3) t[j] = 0; return sum(t); }
    function int grown(int[] p) { int[] t = p; foreach (j in 1..n) t = t @ j; return sum(t); }
    function show(int last) {
        int[] a = {5, 6, last}; foreach (i in 1..2) a[i] = rest(a);
        int[] b = {5, 6, last}; foreach (i in 1..2) b[i] = boxed(b);
        int[] c = {5, 6, last}; foreach (i in 1..2) c[i] = cleared(c);
        int[] d = {5, 6, last}; foreach (i in 1..2) d[i] = grown(d);
        print(a, b, c, d);
    }"""


@pytest.mark.parametrize(
    "caller",
    ["main { show(7); }", "strand S(int k) { update { show(k); stabilize; } } create_collection { S(k) | k in 7..7 }"],
    ids=["host", "lane"],
)
def test_a_callee_changes_only_its_copy_of_a_sequence_that_the_caller_writes(viz, caller):
    assert viz.run(COPIES + caller).stdout == "{5,13,20}" * 3 + "{5,24,42}"


def test_a_global_field_follows_writes_to_elements(viz):
    source = """real[] s = {1, 2};
        field#0(1)[] X(x) = x;
        field#0(1)[] F(x) = s[0] * x;
        field#0(1)[] G = s[0] * X;
        main {
            foreach (i in 0..1) { print(F(1), " ", G(1), " "); s[0] += 1; print(F(2), " ", G(2), " "); }
            foreach (i in 0..0) {
                print(F(1), " ", G(1), " ");
                foreach (j in 0..1) { print(F(1), " ", G(1), " "); s[0] += 1; }
            }
        }"""
    assert viz.run(source).stdout.split() == [str(x) for x in (1, 4, 2, 6, 3, 3, 4) for _ in "FG"]


def test_an_assignment_evaluates_each_index_once(viz):
    source = """struct H { int t; int[2] c; }
        function int f(int i) { print(i, " "); return i; }
        main {
            H[] a = {H(1, {2, 3})};
            a[f(0)].t = 5;
            a[f(0)].c[f(1)] = 9;
            print(a);
        }"""
    assert viz.run(source).stdout == "0 0 1 {(5,{2,9})}"


@pytest.mark.parametrize(("flags", "real"), [([], np.float32), (["--double"], np.float64)])
def test_a_constant_has_one_value_in_shapes_and_in_the_run(viz, flags, real):
    source = """const int N = int(0.29 * 100);
        const int M = int(0.1^3 * 3000);
        input int[N] a;
        input int[int(0.29 * 100)] b;
        input int[M] c;
        main { print(N, " ", length(a), " ", length(b), " ", M == length(c)); }"""
    n, m = int(real(0.29) * real(100)), int(real(float(real(0.1)) ** 3) * real(3000))
    assert viz.run(source, flags=flags, a=[0] * n, b=[0] * n, c=[0] * m).stdout == f"{n} {n} {n} true"


def test_a_birth_leaves_its_parents_writes_alone(viz):
    source = """strand S(int age) {
            int[] s = {0, 0, 0};
            output int last = 0;
            initialize { foreach (i in 0..2) s[i] = age; }
            update {
                if (age == 0) foreach (i in 0..2) { new S(1); s[i] = 10 + i; }
                last = sum(s);
                stabilize;
            }
        }
        create_collection { S(0) | i in 0..0 }
        main { print(S.last); }"""
    assert viz.run(source).stdout == "{33,3,3,3}"


def test_a_local_copy_of_a_global_field_keeps_the_elements_that_it_was_made_from(viz):
    source = """real[] s = {1, 2, 3};
        field(1)[] G(x) = s[0] * x;
        main { foreach (k in 1..3) { field(1)[] F = G; s[0] = 10 * k; print(F(1.0), " "); } }"""
    assert viz.run(source).stdout == "1 10 20 "


def test_main_loads_anew_a_file_that_strands_have_loaded(viz):
    source = """function real first() { real[] s = load_sequence("r.nrrd"); return s[0]; }
        initialize { save({ 1.0 * i | i in 1..2 }, "r.nrrd"); }
        strand S(int k) { output real seen = first(); update { stabilize; } }
        create_collection { S(k) | k in 0..0 }
        main { save({ 7.0 * i | i in 1..2 }, "r.nrrd"); print(S.seen, " ", first()); }"""
    assert viz.run(source).stdout == "{1} 7"


@pytest.mark.parametrize("last", ["int(G(1.0))", "numStrands()"])
def test_no_image_is_made_over_a_global_range_whose_ends_have_since_changed(viz, last):
    source = f"""real level = 3;
        field(1)[] G(x) = level * x;
        auto r = 0..{last};
        strand S(int k) {{ output real o = 1; update {{ stabilize; }} }}
        create_collection {{ S(k) | k in 0..4 }}
        main {{ level = 7; print(size([ 1.0 * x | x in r ])); }}"""
    assert "an image is made over" in viz.refuse(source)


def test_an_output_image_may_first_be_set_under_a_test(viz):
    source = """input bool early = false;
        output image(1)[] u;
        image(1)[] v = [ 1.0 * x | x in 0..3 ];
        initialize { if (early) u = v; }
        main { u = v; }"""
    assert viz.run(source)["u"].tolist() == [0, 1, 2, 3]
