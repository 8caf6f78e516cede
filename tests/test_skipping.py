"""Skipping empty space changes no bit, and `--explain` says where it applies."""

import re

import numpy as np
import pytest
from libraries import import_program

from support import write_nrrd

SCENE = """
import "render";

input image(3)[] stored;
input int rule = 0;
input real padding = 0;
input vec3 eye;
input vec3 aim;
input real spread;
input real step;
input real far;
input real level;
input real ramp;

image(3)[] u = clamp(stored) if rule == 0 else wrap(stored) if rule == 1 else mirror(stored) if rule == 2
    else reflect(stored) if rule == 3 else pad(stored, padding);
auto ground = [ u[x, y, 5] | y in 0..size(u)[1] - 1, x in 0..size(u)[0] - 1 ];
field#0(3)[] T = tent ⊛ u;
field#1(3)[] C = ctmr ⊛ u;
field#2(3)[] B = bspln3 ⊛ u;
field#4(3)[] H = c4hexic ⊛ u;
field#1(2)[] G = ctmr ⊛ ground;
auto table = [ [max(0, k - 8), k if k > 3 && k < 10 else 0] | k in 0..15 ];
field#1(1)[2] Table = ctmr ⊛ (clamp(table) if rule < 3 else wrap(table) if rule == 3 else pad(table, [padding, 0]));
real[] knots = { level + k * ramp | k in -1..2 };
real[] opacities = { real(k % 3 / 2) / 4 | k in 0..3 };
int turns = int(far / step);

function vec3 along(int x, int y) = normalize(aim - eye + spread * [x - 12, y - 12, (x - y) / 2.0]);
"""

# Each is the body of a function of a ray's direction `d`, and what --explain says of its probes.
RAYS = {
    "threshold": (
        """real light = 0; real clear = 1;
           for_each_step { if (inside(p, B)) { if (B(p) > level) { light += clear * |∇B(p)|; clear *= 0.8; } }
                           if (clear < 0.1) break; }
           return light;""",
        "leaps",
    ),
    "overshoot": ("int count = 0; for_each_step { if (H(p) < level) count += 1; } return count;", "leaps"),
    "brightest": ("real most = level; for_each_step { most = max(most, T(p)); } return most;", "leaps"),
    "darkest": ("return min{ C(eye + k * step * d) | k in 0..turns };", "leaps"),
    "soft": (
        """real light = 0; real clear = 1;
           for_each_step { real alpha = 1 - exp(-clamp(0, 1, (C(p) - level) / ramp));
                           light += clear * alpha * (2 + C(p)); clear *= 1 - alpha; }
           return light;""",
        "leaps",
    ),
    "transfer": (
        """real light = 0;
           for_each_step { real alpha = transfer(knots, opacities, T(p)); if (alpha > 0) light += alpha * t; }
           return light;""",
        "leaps",
    ),
    "tabled": (
        """real light = 0;
           for_each_step { vec2 c = Table(8 + (B(p) - level) / ramp); light += c[0] * (1 + |∇B(p)|) + c[1]; }
           return light;""",
        "leaps",
    ),
    "shell": (
        """vec3 p = eye;
           foreach (k in 1..turns) { if (|C(p) - level| < 0.5 * |∇C(p)|) return k; p += step * d; }
           return -1;""",
        "leaps",
    ),
    "crossing": (
        """real before = level; real behind = 0; real sum = 0;
           for_each_step { if (inside(p, B)) {
                           real now = B(p);
                           if ((now - level) * (before - level) < 0) sum += behind + before / (before - now);
                           before = now; behind = t; } }
           return sum + before;""",
        "leaps",
    ),
    "slowing": (
        """real t = 0; real light = 0;
           while (t < far) { vec3 p = eye + t * d;
                             if (C(p) < level) t += step; else { light += |∇C(p)|; t += step / 2; } }
           return light;""",
        "leaps",
    ),
    "growing": (
        """real t = step; real haze = 0;
           while (t < far) { haze += 1 if B(eye + t * d) >= level else 0.001; t += step + t / 64; }
           return haze;""",
        "one at a time",
    ),
    "terrain": (
        "for_each_step { if (level + (p[2] - 16) * ramp < G([p[0], p[1]])) return t; } return 0;",
        "leaps",
    ),
    "radiograph": ("real total = -0.0; for_each_step { total += T(p); } return total;", "leaps"),
}

STRAND = """
strand Ray(int x, int y) {
    real t = 0;
    output real strands = 0;
    update {
        if (B(eye + t * along(x, y)) > level) strands += t;
        t += step;
        if (t > far) stabilize;
    }
}
create_array { Ray(x, y) | y in 0..23, x in 0..23 }
output image(2)[] traced;
main { traced = Ray.strands; }
"""


def program_of(names, with_strand):
    lines = [SCENE]
    for name in names:
        body = RAYS[name][0].replace(
            "for_each_step {", "real t = 0; while (t < far) { t += step; vec3 p = eye + t * d;"
        )
        lines.append(f"function real cast_{name}(vec3 d) {{ {' '.join(body.split())} }}")
        lines.append(f"output image(2)[] {name} = [ cast_{name}(along(x, y)) | y in 0..23, x in 0..23 ];")
    return "\n".join([*lines, STRAND if with_strand else "main { }"])


def random_scene(random):
    """Lumps and specks in a flat or noisy background, and a level that is often one of their own values."""
    shape = random.integers(6, 44, 3)
    dtype = np.dtype(random.choice(["uint8", "int16", "uint16", "int32", "float32", "float32", "float64"]))
    background = random.choice([0, 0, 40])
    samples = background + random.choice([0, 3]) * random.random(shape)
    for _ in range(random.integers(1, 7)):
        corner = random.integers(0, shape)
        box = tuple(slice(first, first + side) for first, side in zip(corner, random.integers(1, 9, 3), strict=True))
        samples[box] = random.choice([0, 100, 100, 200])
    scale = random.choice([1, 1, -1, 0.1, 1e-42, 1e36]) if dtype.kind == "f" else 1
    samples = (samples * scale).astype(dtype)
    for _ in range(random.integers(0, 4) if dtype.kind == "f" else 0):
        samples[tuple(random.integers(0, shape))] = random.choice([np.nan, np.nan, np.inf, -np.inf])
    middle = shape[::-1] / 2
    eye = middle + random.normal(0, random.choice([5, 30]), 3)
    return samples, {
        "rule": random.integers(0, 5),
        "padding": scale * random.choice([0, 150]),
        "eye": list(eye),
        "aim": list(middle),
        "spread": random.choice([0.02, 0.3, 1.5]),
        "step": random.choice([0.11, 0.3, 0.5, 1.3]),
        "far": np.linalg.norm(eye - middle) + 40,
        "level": scale * random.choice([background, -1, 5, 50, 100, 104, 200, 210]),
        "ramp": abs(scale) * random.choice([0.5, 20]),
    }


@pytest.mark.parametrize(
    ("names", "flags"),
    [(list(RAYS), []), (["threshold", "darkest", "soft"], ["--double", "--lanes=4"]), (["shell"], ["--lanes=1"])],
)
def test_random_scenes_have_the_same_bits_without_skipping(viz, names, flags):
    source = program_of(names, with_strand=not flags)
    programs = [viz.compile(source, *flags, *more) for more in ([], ["--skip-pass=skip"])]
    for seed in range(60 if not flags else 25):
        samples, inputs = random_scene(np.random.default_rng([seed, len(names)]))
        stored = write_nrrd(viz.folder / "stored.nrrd", samples)
        skipping, plain = (program.run("-n", 1, stored=stored, **inputs) for program in programs)
        assert len(plain.files()) >= len(names) + (not flags)
        for name in plain.files():
            assert (skipping.folder / name).read_bytes() == (plain.folder / name).read_bytes(), (seed, name)


def notes_on_probes(viz, source, *flags):
    text = viz.command("--explain", *flags, viz.write(source)).succeeded().stdout
    return re.findall(r"kernel \d+: (.*probes of .*)", text)


@pytest.mark.parametrize("name", RAYS)
def test_explain_says_where_it_applies(viz, name):
    (said,) = notes_on_probes(viz, program_of([name], with_strand=False))
    assert "are skipped where" in said and said.endswith(RAYS[name][1])


@pytest.mark.parametrize(
    ("shape", "loop", "flags", "reason"),
    [
        ("", "foreach (k in 0..n) x += F([x, i]);", [], "each value is used"),
        ("2", "foreach (k in 0..n) x = max(x, F([i, k])[0]);", [], "not scalars"),
        ("", "foreach (k in 0..7) x = max(x, F([i, k]));", [], "loop is short"),
        ("", "foreach (k in 0..n) x = max(x, F([i, k]));", ["--target=mock-device"], "an accelerator"),
    ],
)
def test_explain_says_why_not(viz, shape, loop, flags, reason):
    source = f"""input image(2)[{shape}] u; input int n; field#2(2)[{shape}] F = bspln3 ⊛ u;
                 function real walk(int i) {{ real x = i; {loop} return x; }}
                 output real[] ends = {{ walk(i) | i in 0..99 }}; main {{ }}"""
    (said,) = notes_on_probes(viz, source, *flags)
    assert said.startswith("no probes of `u` are skipped") and reason in said


def test_a_fault_in_empty_space_is_not_leapt_over(viz):
    program = viz.compile(
        """input image(2)[] u; input real[] table; field#0(2)[] F = tent ⊛ u;
           function real walk(int i) {
               real most = 1;
               foreach (k in 0..499) most = max(most, F([k / 8.0, i]) * table[k / 300]);
               return most;
           }
           output real[] ends = { walk(i) | i in 0..63 }; main { }"""
    )
    assert "index 1 is out of range" in program.fail(u=np.zeros((64, 64), np.float32), table=np.ones(1, np.float32))


def test_borrowed_samples_may_change_between_runs(viz):
    source = """input image(2)[] u; field#0(2)[] F = tent ⊛ u;
                output real[] rows = { max{ max(1, F([x, y])) | x in 0..99 } | y in 0..99 }; main { }"""
    module = import_program(viz, viz.folder / viz.write(source))
    # The second has gaps between its rows, and is probed from a copy in reals.
    for samples in np.zeros((100, 100), np.float32), np.zeros((300, 310), np.int32)[:, :300]:
        world = module.World(u=samples)
        assert world.run().rows.max() == 1
        samples[30, 70] = 5
        assert world.run().rows[30] == 5


def test_a_counter_that_steps_on_one_of_two_paths_is_not_leapt_with(viz):
    source = """input int d = 3;
        image(2)[] u = [ 1.0 if x > 200 && x < 210 else 0.0 | y in 0..255, x in 0..255 ];
        field#0(2)[] F = tent ⊛ u;
        function int march(int y) {
            real total = 0;
            int n = 0;
            foreach (t in 0..249) {
                if (sin(total) > 0.5) n += 1; else n = n + 0 / (d + int(total));
                real v = F([t, y]);
                if (v > 0.5) total += v;
            }
            return n;
        }
        main { print(sum{ march(i % 256) | i in 0..9999 }); }"""
    totals = np.clip(np.arange(250) - 201, 0, 9)
    assert viz.run(source).stdout == str(10000 * (np.sin(totals) > 0.5).sum())
