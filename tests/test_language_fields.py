"""Images, border rules, probes, `inside`, and how fields are built and passed around."""

import itertools

import numpy as np
import pytest

from claims import VIZ, at_both_widths, check_claims, in_every_dialect, lines
from support import write_nrrd

RAMP = np.array([10, 20, 40, 80], np.int16)


def sampled(function, sizes, origin, directions):
    """The samples of a function of world space."""
    indices = itertools.product(*(range(size) for size in reversed(sizes)))
    values = np.array([function(*(np.array(origin) + np.array(index[::-1]) @ directions)) for index in indices])
    return values.reshape(*reversed(sizes), *([-1] if values.ndim > 1 else []))


@in_every_dialect
def test_border_rules_and_inside(viz, dialect):
    declarations = """
        input image(1)[] u;
        input image(1)[] w;
        field#0(1)[] plain = tent ⊛ u;
        field#0(1)[] wrapped = wrap(u) ⊛ tent;
        field#0(1)[] mirrored = tent ⊛ mirror(u);
        field#0(1)[] padded = tent ⊛ border(u, -2);
        field#2(1)[] cubic = bspln3 ⊛ w;
        field(1)[] free(x) = x * x;
        field#0(1)[] shifted(x) = plain(x - 10) + plain(100);
        field#0(1)[] branching(x) = plain(x) if x < 10 else 0;
    """
    table = r"""
        size(u), plain(1), " ", plain(1.5), " ", plain(-7), " ", plain(1e9), " ", plain(-1e30) => {4}20 30 10 80 10
        wrapped(-1), " ", wrapped(4), " ", wrapped(3.5), " ", wrapped(-7), " ", wrapped(4002) => 80 10 45 20 40
        { mirrored(i) | i in -5..8 }                       => {80,80,40,20,10,10,20,40,80,80,40,20,10,10}
        padded(-1), " ", padded(-0.5), " ", padded(3), " ", padded(1e6), " ", (tent ⊛ clamp(wrap(u)))(-1)
            => -2 4 80 -2 10
        plain(nan * 1), " ", wrapped(nan * 1), " ", mirrored(nan * 1) => nan nan nan
        inside(0, plain), inside(0.01, plain), inside(2.99, plain), inside(3, plain) => falsetruetruefalse
        inside(nan * 1, plain), inside(-1, wrapped), inside(9, padded)              => falsefalsefalse
        inside(1, cubic), inside(1.1, cubic), inside(5.9, ∇cubic), inside(6, cubic) => falsetruetruefalse
        inside(2.5, bspln5 ⊛ w), inside(2, c4hexic ⊛ w), inside(1.5, ctmr ⊛ w)       => truefalsetrue
        inside(0.5, plain + cubic), inside(2, [plain, cubic]), inside(4, cubic * plain) => falsetruefalse
        inside(1e30, free), inside(-5, ∇free), inside(12, shifted), inside(2, shifted) => truetruetruefalse
        inside(1.5, plain ∘ free), inside(2, plain ∘ free), inside(4, free ∘ plain)   => truefalsefalse
        inside(1, branching), inside(5, branching)                                   => truefalse
        ∇(c1tent ⊛ u)(1), " ", ∇(tent#1 ⊛ u)(0), " ", ∇∇(c2tent ⊛ u)(1.5), " ", (ctmr ⊛ u)(2) => 20 10 0 40
        (bspln3 ⊛ u)(1), " ", ∇∇(c2ctmr ⊛ u)(1), " ", (bspln3#0 ⊛ u)(2) ~> 130 / 6, 2*10 - 5*20 + 4*40 - 80, 260 / 6
    """
    check_claims(viz, dialect, table, declarations, u=RAMP, w=np.arange(8, dtype=np.uint8))


@in_every_dialect
def test_calculus_in_world_space(viz, dialect, tmp_path):
    """Splines reproduce linear functions, so that every value is known exactly."""
    origin, directions = [-4, 3, -5], np.array([[1, 0.25, 0], [0.125, -0.75, 0], [0, 0.25, 1]])
    jacobian = np.array([[1, 2, 3], [-4, 5, 6], [7, -8, 10]])
    functions = {
        "f": lambda x, y, z: 2 * x - y + 3 * z + 9,
        "v": lambda *x: jacobian @ x + 1,
        "t": lambda x, y, z: [[x + 3, y, z], [2 * z, 4, x], [y, 5 * y, 6 + x]],
    }
    files = {
        name: write_nrrd(
            tmp_path / f"{name}.nrrd",
            sampled(function, [9, 10, 11], origin, directions),
            origin=origin,
            directions=directions,
        )
        for name, function in functions.items()
    }
    declarations = """
        input image(3)[] f;
        input image(3)[3] v;
        input image(3)[3,3] t;
        field#2(3)[] F = bspln3 ⊛ f;
        field#1(3)[3] V = ctmr ⊛ v;
        field#1(3)[3,3] T = c1tent ⊛ t;
        field(3)[] cube(x) = x[0]^3 * x[1];
        field#1(3)[3] bent(x) = V(2 * x) * x[2];
        field(2)[2] swirl(x) = [-x[1] * x[0], x[0]];
        field(1)[3] helix(s) = [cos(s), sin(s), s];
        field#1(3)[] largest(x) = evals(T(x) • transpose(T(x)))[0];
        function real laplacian(field#2(3)[] G, vec3 x) = trace(∇⊗∇G(x));
    """
    x = np.array([0.5, 0.25, -0.5])
    names = {"x": x, "J": jacobian, "g": np.array([2, -1, 3])}
    names |= {name: np.array(function(*x)) for name, function in functions.items()}
    table = r"""
        F(@), V(@), T(@), size(t)                        ~> f, v, t, 9, 10, 11
        ∇F(@), ∇⊗V(@), ∇•V(@), ∇×V(@), ∇•T(@)            ~> g, J, 16, -14, -4, -6, 3, 0, 5
        (F + 1)(@), " ", (2 - F)(@), " ", (1 / F)(@), " ", (-F)(@), " ", (F^2)(@), " ", (2^(F / 4))(@)
            ~> f + 1, 2 - f, 1 / f, -f, f**2, 2**(f / 4)
        (F * V / 2)(@), (V - [1, 2, 3])(@), (V / F)(@), (F * identity[2])(@)
            ~> f * v / 2, v - [1, 2, 3], v / f, f * np.identity(2)
        (V • T)(@), (V ⊗ [1, 2])(@), (T : T)(@), ([1, 0, 0] × V)(@)
            ~> v @ t, np.outer(v, [1, 2]), (t * t).sum(), np.cross([1, 0, 0], v)
        |V|(@), T[1,:](@), V[2](@), [F, V[0]](@), [F, 1](@) ~> np.linalg.norm(v), t[1], v[2], f, v[0], f, 1
        normalize(V)(@), modulate(V, V)(@), transpose(T)(@), inv(T)(@)
            ~> v / np.linalg.norm(v), v * v, t.T, np.linalg.inv(t)
        det(T)(@), " ", trace(T)(@), trace(V ⊗ T)(@), sqrt(F)(@)
            ~> np.linalg.det(t), np.trace(t), v * np.trace(t), sqrt(f)
        max(F, 9)(@), " ", atan2(F, V[0])(@), " ", lerp(V, 2 * V, 0.5)(@), clamp(0, 1, V)(@)
            ~> 9, atan2(f, v[0]), 1.5 * v, np.clip(v, 0, 1)
        ∇|F - 20|(@), ∇|0 * F|(@), ∇|V|(@)               ~> -g, 0, 0, 0, v @ J / np.linalg.norm(v)
        ∇cube(@), laplacian(cube, @)                     ~> 3 * x[0]**2 * x[1], x[0]**3, 0, 6 * x[0] * x[1]
        ∇⊗bent(@)                                        ~> 2 * J * x[2] + np.outer(2 * J @ x + 1, [0, 0, 1])
        ∇×swirl([3, 2]), " ", ∇•swirl([3, 2]), ∇⊗helix(0), ∇(F ∘ helix)(0) ~> 4, -2, 0, 1, 1, 2
        largest(@)                                       ~> np.linalg.eigvalsh(t @ t.T)[-1]
    """.replace("@)", "[0.5, 0.25, -0.5])")
    check_claims(viz, dialect, table, declarations, names, **files)


@at_both_widths
def test_global_fields_follow_the_globals_that_they_name(viz, flags):
    source = """#version 2.0
        input image(1)[] u;
        input real c = 1;
        int n = 1;
        real twice = 2 * c;
        function real current() = c;
        function real noisy(real x) { print("made "); return x; }
        field#0(1)[] F = tent ⊛ u;
        field#0(1)[] named = max(c, 0) * F + n;
        field#0(1)[] indirect = named + twice;
        field#0(1)[] unnamed = current() * F;
        field#0(1)[] loud = noisy(c) * F;
        field(1)[] formula(x) = c * x;
        initialize { print(named(0), " "); c = 2; print(named(0), "\\n"); }
        strand s(int i) {
            real born = named(0);
            update {
                real k = i;
                field#0(1)[] local = k * named;
                k = 100;
                print(born, " ", local(0), " ", indirect(0), " ", unnamed(0), " ", loud(0), " ", ∇formula(5), "\\n");
            }
        }
        update {
            field#0(1)[] before = named;
            foreach (int i in 1..2) { c += 1; print(named(0), " "); }
            if (n == 2) stabilize; else { n = 2; u = wrap(u); }
            print(before(0), " ", named(-1), "\\n");
        }
        create_array { s(i) | i in 1..2 }
    """
    assert viz.run(source, flags=flags, u=RAMP).stdout == lines("""
        made 11 21
        21 21 23 10 20 2
        21 42 23 10 20 2
        31 41 21 322
        21 42 44 10 40 4
        21 84 44 10 40 4
        52 62 42 482
    """)


@at_both_widths
@pytest.mark.parametrize("ending", ["", "start { }", "update { c = 0; }"], ids=["alone", "start", "update"])
def test_strands_take_fields_kernels_and_images(viz, flags, ending):
    source = f"""
        input image(1)[] u;
        input real c = 2;
        field#0(1)[] G = c * (tent ⊛ u);
        function real noisy(int i) {{ print(i, " "); return i; }}
        strand s(field#0(1)[] F, kernel#0 h, image(1)[] w, int i) {{
            output vec3 seen = [F(0), 0, 0];
            int steps = 0;
            update {{ steps += 1; seen += [0, F(1), 0]; if (steps == i) stabilize; }}
            stabilize {{ seen += [0, 0, (h ⊛ w)(-1)]; }}
        }}
        {ending}
        create_array {{ s(G + noisy(i), ctmr, wrap(u), i) | i in 1..3 }}
    """
    program = viz.compile(source, *flags)
    for run in program.run(u=RAMP), program.run("-s", 1, u=RAMP):
        assert run["seen"].tolist() == [[21, 41, 80], [22, 84, 80], [23, 129, 80]]
        assert run.stdout == "1 2 3 "


def test_a_new_strand_inherits_its_fields(viz):
    source = """
        field(1)[] F(x) = x;
        strand s(field(1)[] G, field(1)[] H, int depth) {
            output real value = G(depth) + H(0.5);
            update { if (depth < 2) new s(FIRST, F, depth + 1); stabilize; }
        }
        create_collection { s(F * i, F, 1) | i in {10, 100} }
    """
    assert viz.run(source.replace("FIRST", "G"))["value"].tolist() == [10.5, 100.5, 20.5, 200.5]
    assert "its parent's fields" in viz.refuse(source.replace("FIRST", "2 * G"))


@pytest.mark.parametrize(
    ("name", "first_line", "image", "sequence"),
    [
        ("p.ddro", "", "image", "load"),
        ("p.viz", "#version 1", "load", "load"),
        ("p.viz", "#version 2", "load_image", "load_sequence"),
    ],
)
def test_loads_take_their_type_from_the_context(viz, tmp_path, name, first_line, image, sequence):
    ramp = write_nrrd(tmp_path / "ramp.nrrd", RAMP)
    colours = write_nrrd(tmp_path / "colours.nrrd", np.arange(6.0).reshape(2, 3) + 0.5)
    source = f"""{first_line}
        input image(1)[] proxied = {image}("missing.nrrd");
        input real[] defaulted = {sequence}("{ramp}");
        input string file = "{ramp}";
        field#0(1)[3] C = tent ⊛ clamp({image}("{colours}"));
        field#0(1)[] M = 2 * (mirror(wrap({image}(file))) ⊛ tent) - 1;
        int[3][] truncated = {sequence}("{colours}");
        function vec3[] table() = {sequence}("{colours}");
        strand s(int i) {{
            int[] own = {sequence}("{ramp}");
            update {{
                field#0(1)[] local = tent ⊛ {image}("{ramp}");
                print(size(proxied), defaulted, C(0.5), M(-2), truncated, table()[i], own[i], local(i));
                stabilize;
            }}
        }}
        {"create_array { s(1) | i in 0..0 }" if "2" in first_line else "initially [ s(1) | i in 0..0 ];"}
    """
    program = viz.compile(source, name=name)
    assert program.run(proxied=RAMP).stdout == "{4}{10,20,40,80}[2,3,4]39{{0,1,2},{3,4,5}}[3.5,4.5,5.5]2020"
    assert "missing.nrrd" in program.fail()


def test_a_strand_reads_its_file_once(viz):
    source = """
        strand s(int i) { update { real[] xs = load("-"); print(xs[i + numActive() - 2], " "); } }
        create_array { s(i) | i in 0..1 }
    """
    assert viz.compile(source).run("-l", 2, stdin=b"3\n4\n").stdout == "3 4 3 4 "


def test_samples_and_orientation(viz, tmp_path):
    samples = np.arange(6, dtype=np.uint8).reshape(2, 3)
    file = write_nrrd(tmp_path / "u.nrrd", samples, origin=[10, 20], directions=[[3, 4], [0, -2]])
    declarations = """
        input image(2)[] u;
        auto moved = placed(u, [1, 2], [0.5, 4]);
        auto made = [ [x, y] | y in 4..6, x in -2..2 ];
        auto bytes = [ 100 * u[p] - 99.5 | p in voxels(u) ].as(uint8);
        auto signs = [ u[p] > 2 | p in voxels(u) ];
        auto padded = pad(u, 7);
    """
    table = r"""
        u[2, 1], u[{1, 0}], u[-5, 9], samples(u), length(voxels(u)), voxels(u)[4] => 513{0,1,2,3,4,5}6{1,1}
        wrap(u)[-1, 0], mirror(u)[-1, 0], reflect(u)[-1, 0], reflect(u)[3, 2], padded[3, 0] => 20117
        world(u, {2, 1}), world(u, [0.5, 0]), spacing(u), spacing(moved), world(moved, {2, 1})
            => [16,26][11.5,22][5,2][0.5,4][2,6]
        size(made), made[0, 0], world(made, {1, 2}), (tent ⊛ made)([0.5, 4.5]) => {5,3}[-2,4][-1,6][0.5,4.5]
        samples(bytes), world(bytes, {1, 0}), sum(samples(signs))              => {0,0,100,200,255,255}[13,24]3
        grad(convolve(c1tent, moved))([1.25, 3]), div(convolve(made, c1tent))([0.5, 5]) => [2,0.75]2
        curl(compose(c1tent ⊛ made, c1tent ⊛ made))([0.5, 5])                  => 0
    """
    check_claims(viz, VIZ, table, declarations, u=file)
