"""`vizc --explain` tells what became of each line."""

import re

import pytest

from support import ROOT

SOURCE = """\
input image(2)[] u;
input int r = 2;
input real[] table;
output image(2)[] box = [ sum{ u[p + {d, 1}] | d in -r..r + 1 } | p in voxels(u) ];
output image(2)[] turned = [ u[p[1], p[0]] | p in voxels(u) ];
real[] squares = { x * x | x in table };
output real spread = sum(squares);
real least = min(table);
output real width = max(table) - least;
field#2(2)[] F = bspln3 ⊛ u;
output image(2)[] lit = [ F([x, y]) + |∇F([x, y])| * exp(width) | y in 0..9, x in 1..2 * r ];
function int steps(int start) {
    int n = start;
    while (n > 1)
        n /= 2;
    if (start % 3 == 0) n = int(table[start]);
    return n;
}
output int[] counts = { steps(i) | i in 1..r };
main {
    foreach (i in 1..r) print(i);
    save(sort(table), "sorted.nrrd");
    save([ max{ F([x, y + k]) | k in 1..r } | y in 0..9, x in 0..9 ], "deep.nrrd");
}
"""


@pytest.fixture(scope="module")
def notes(module_viz):
    text = module_viz.command("--explain", module_viz.write(SOURCE)).succeeded().stdout
    return {int(line): said for line, said in re.findall(r"^prog\.viz:(\d+): .*\n((?:    .*\n)+)", text, re.M)}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (4, "runs over the voxels of `u`, with lanes in rows"),
        (4, "footprint in `u`: x -r..r+1, y 1..1"),
        (5, "footprint in `u`: a box that follows the element"),
        (5, "`u[p[1], p[0]]` gathers"),
        (6, "is fused in, and never stored"),
        (9, "`max(table)` shares its pass"),
        (10, "one bspln3 probe of `u` gives its value and first derivatives"),
        (11, "runs over r*2 x 10 elements, with lanes in rows"),
        (11, "host: `exp(width)` is the same in all lanes"),
        (14, "a loop diverges"),
        (16, "a branch diverges"),
        (19, "runs over r elements"),
        (21, "host: a loop runs on one thread"),
        (22, "host: the runtime sorts"),
        (22, "host: a file is written"),
        (23, "with lanes in squares"),
    ],
)
def test_a_line_has_its_note(notes, line, words):
    assert words in notes[line]


def test_a_stencil_neither_gathers_nor_diverges(notes):
    assert "gathers" not in notes[4] and "diverges" not in notes[4]


@pytest.mark.parametrize(
    ("kind", "flags", "gathers"),
    [
        ("real[]", [], False),
        ("int[]", [], False),
        ("image(1)[]", [], False),
        ("long[]", ["--double"], False),
        ("bool[]", [], True),
        ("long[]", [], True),
        ("int[]", ["--double"], True),
        ("real[]", ["--target=mock-device"], True),
        ("image(1)[]", ["--target=mock-device"], True),
    ],
)
def test_every_other_number_is_gathered_unless_a_cpu_can_permute_it_as_a_real(viz, kind, flags, gathers):
    source = viz.write(f"input {kind} a; input int n; output auto evens = {{ a[2 * i] | i in 0..n }};")
    assert ("`a[2 * i]` gathers" in viz.command("--explain", *flags, source).succeeded().stdout) == gathers
    assert ("_nearby(" in viz.emit_c(source, *flags)) != gathers


@pytest.mark.parametrize("name", ["segment", "boids", "volume-render"])
def test_it_tells_of_every_kernel_in_the_c(viz, name):
    source = ROOT / f"examples/{name}.viz"
    told = re.findall(r"kernel (\d+): runs over", viz.command("--explain", source).succeeded().stdout)
    assert told and sorted(told) == sorted(re.findall(r"\.run = kernel(\d+)", viz.emit_c(source)))


def test_a_wrong_program_gets_only_its_error(viz):
    run = viz.command("--explain", viz.write("main { print(x); }"))
    assert "prog.viz:1" in run.refusal() and run.stdout == ""
