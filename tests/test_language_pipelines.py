"""Features of pipelines in combination: shared values, nested primitives, masks, borders, and the places of faults."""

import numpy as np
import pytest

from claims import at_both_widths

LANES = 19  # a whole packet and part of another

DECLARATIONS = """
    struct Bag { int[] s; string name; }
    function int[] bumped(int[] s) { int[] t = s; t[0] += 100; return t; }
    function auto evens(int n) = { i | i in 0..n where i % 2 == 0 };
    function auto residues(int n) = groups({ i % 3 | i in 0..n });
"""


def upto(k):
    return list(range(k + 1))


# The body of a function of k, and its result.
BODIES = {
    'int[] a = 0..k; auto b = Bag(a, "b"); auto c = b; c.s[k] = -1; a[0] = 7; return a @ b.s @ c.s;': lambda k: [
        7,
        *range(1, k + 1),
        *upto(k),
        *range(k),
        -1,
    ],
    "int[] a = 0..k; foreach (x in a) a[k - x] = x; return a;": lambda k: upto(k)[::-1],
    "int[] a = 0..k; auto b = { 2 * a[i] | i in indices(a) }; a[0] = 50; return b @ a[0];": lambda k: [
        *range(0, 2 * k + 1, 2),
        50,
    ],
    "int[] a = 0..k; return { bumped(a)[0], bumped(bumped(a))[0], a[0] };": lambda k: [100, 200, 0],
    "return { y | x in evens(k), y in sort({ x * j % 5 | j in 0..x }) where y > 1 };": lambda k: [
        y for x in upto(k)[::2] for y in sorted(x * j % 5 for j in upto(x)) if y > 1
    ],
    "return { m | g in residues(k)[1..min(k, 2)], m in g.members };": lambda k: upto(k)[1::3] + upto(k)[2::3],
    "return { 60 / (i % 3) | i in 0..k where i % 3 > 0 }.into(sort({ -i | i in 0..k }));": lambda k: [
        60 // (i % 3) if i % 3 else i - k for i in upto(k)
    ],
    "return scan(add, long(0), fill(k, 2000000000)) @ reduce(add, long(0), fill(k, 2000000000));": lambda k: [
        2000000000 * i for i in [*range(1, k + 1), k]
    ],
}


@at_both_widths
def test_the_host_and_lanes_agree_with_a_model(viz, flags):
    functions = "\n".join(f"function auto f{i}(int k) {{ {body} }}" for i, body in enumerate(BODIES))
    show = " ".join(f'print(f{i}(k), "\\n");' for i in range(len(BODIES)))
    source = f"""input int last = {LANES - 1}; {DECLARATIONS} {functions}
        strand S(int k) {{ update {{ {show} stabilize; }} }}
        create_collection {{ S(k) | k in 0..last }}
        main {{ foreach (k in 0..last) {{ {show} }} }}"""
    expected = ["{" + ",".join(map(str, model(k))) + "}" for k in range(LANES) for model in BODIES.values()]
    assert viz.run(source, flags=flags).stdout.splitlines() == expected * 2


def test_an_image_is_made_over_a_named_domain(viz):
    run = viz.run("""input int n = 3;
        auto columns = 2..n;
        auto u = [ x + 10 * y | y in indices({7, 7}), x in columns ];
        auto everywhere = voxels(u);
        function auto places(auto v) = voxels(v);
        main {
            auto a = [ 2 * u[p] | p in everywhere ];
            auto local = places(a);
            auto b = [ a[p] + 1 | p in local ];
            auto c = [ 0 | p in voxels(b) where p[0] == 1 ].into([ -b[p] | p in local ]);
            print(samples(b), world(b, {0, 0}), samples(c));
        }""")
    assert run.stdout == "{5,7,25,27}[2,0]{-5,0,-25,0}"


@pytest.mark.parametrize("stored", [np.uint8, np.int16, np.uint16, np.int32, np.float32, np.float64])
def test_borders_hold_at_any_distance(borders, stored):
    u = np.random.default_rng(1).integers(0, 100, (3, 5, 2)).astype(stored)
    run = borders.run(u=u)
    for rule, mode in {"clamp": "edge", "wrap": "wrap", "mirror": "symmetric", "reflect": "reflect"}.items():
        assert np.array_equal(run[f"by_{rule}"], np.pad(u, [(20, 20), (20, 20), (0, 0)], mode)), rule
    assert np.array_equal(run["by_pad"], np.pad(u.astype(float), [(20, 20), (20, 20), (0, 0)], constant_values=-0.5))


@pytest.fixture(scope="module")
def borders(module_viz):
    rules = {name: f"{name}(u)" for name in ["clamp", "wrap", "mirror", "reflect"]} | {"pad": "pad(u, [-0.5, -0.5])"}
    outputs = (f"output image(2)[2] by_{name} = around({image});" for name, image in rules.items())
    return module_viz.compile(f"""input image(2)[2] u;
        function auto around(auto v) = [ v[x, y] | y in -20..size(v)[1] + 19, x in -20..size(v)[0] + 19 ];
        {" ".join(outputs)}""")


FAULTS = {
    "print({ 6 / d | d in {1, 2, n - 3} });": "integer division by zero, in element 2",
    "print(gather(s, {0, 9, 7}));": "index 9 is out of range for length 4, in element 1",
    "print({ s[2 * i] | i in 1..n });": "index 4 is out of range for length 4, in element 1",
    'save([ x | y in 0..1, x in n..0 ], "u.nrrd");': "an image needs at least 1 sample",
    'save(placed([ x | x in 0..n ], 0, n - 3), "u.nrrd");': "the image's orientation is singular",
    "print(merge_average(groups(s), s @ 1));": "the keys and the values pair up, but their lengths are 4 and 5",
    "print({ 0 | i in 1..n + 1 where i > 2 }.into(s));": "the range before `.into` must start at 0, not 1",
}


def test_a_fault_names_its_line_before_any_text(viz):
    cases = "\n".join(f"if (which == {i}) {statement}" for i, statement in enumerate(FAULTS))
    program = viz.compile(f"input int which; input int n = 3; main {{ int[] s = 0..n;\n{cases} }}")
    for i, words in enumerate(FAULTS.values()):
        run = program.attempt(which=i)
        assert f"prog.viz:{i + 2}: {words}" in run.refusal()
        assert run.stdout == ""


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("print(reduce(noisy, 0, 1..9));", "cannot print, but `reduce(noisy, 0, 1..9)` does"),
        ('print(sort({"b", "a"}));', "in this call of `sort` with (string[2]): a key is"),
        ("auto g = groups(1..9); g[1].key = 4;", "changes only as a whole"),
        ("int[] s = {1, 5}; print(samples([ x | x in s ]));", "an image is made over voxels(u) or ranges"),
    ],
)
def test_a_misuse_is_one_error_in_the_programs_own_text(viz, statement, words):
    message = viz.refuse(f"function int noisy(int a, int b) {{ print(a); return a + b; }}\nmain {{ {statement} }}")
    assert message.startswith("prog.viz:2:") and words in message
    assert message.count("error:") == 1 and "primitives.viz" not in message


def test_a_length_beyond_int_is_a_fault(viz):
    program = viz.compile("input int last;\nmain { print(length(0..last)); }")
    assert program.run(last=2**31 - 2).stdout == str(2**31 - 1)
    assert ":2: the length is over 2147483647" in program.fail(last=2**31 - 1)
