"""The quick ways to read and store rows give what NumPy gives, with any border, size, reach and stored type."""

import numpy as np
import pytest
from stencils import shifted

from support import write_nrrd

BUILDS = [("clang", []), ("gcc", []), ("clang", ["--double"]), ("clang", ["--lanes=4"]), ("clang", ["--lanes=1"])]
BORDERS = ["clamp(#)", "wrap(#)", "mirror(#)", "reflect(#)", "pad(#, 7)"]
TYPES = ["float32", "float32", "uint8", "int16", "int32", "float64"]


def test_borders_that_the_compiler_sees(viz):
    reads = "#[p + far] - 2 * #[p - {1, 0, 0}] + 4 * #[p + {2, 1, -1}] + mask[p]"
    lines = [
        f"output image(3)[] v{mode} = [ {reads.replace('#', border.replace('#', 'u'))} | p in voxels(u) ];"
        for mode, border in enumerate(BORDERS)
    ]
    program = viz.compile("input image(3)[] u; input image(3)[] mask; input int[3] far;\n" + "\n".join(lines))
    random = np.random.default_rng(0)
    for number in range(24):
        shape = (33, 90, 101) if number % 8 == 0 else random.integers(1, [6, 9, 70])
        u, mask = (random.integers(0, 100, shape).astype(random.choice(TYPES)) for _ in range(2))
        far = [int(random.integers(-size - 1, size + 2)) for size in u.shape[::-1]]
        run = program.run(*(["--blocks", 3] if number % 5 == 1 else []), u=u, mask=mask, far=far)
        for mode in range(len(BORDERS)):
            parts = [shifted(u.astype(float), offset, mode) for offset in (far, [-1, 0, 0], [2, 1, -1])]
            np.testing.assert_array_equal(run[f"v{mode}"], parts[0] - 2 * parts[1] + 4 * parts[2] + mask)


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_vectors_with_a_border_chosen_as_it_runs(viz, compiler, flags):
    source = """
        input image(2)[3] u;
        input int mode;
        input int[2] far;
        auto v = u if mode == 0 else wrap(u) if mode == 1 else mirror(u) if mode == 2
            else reflect(u) if mode == 3 else pad(u, [7, 7, 7]);
        output image(2)[3] three = [ v[p + far] - 2 * v[p - {1, 1}] | p in voxels(u) ];
        output image(2)[2] two = [ [three[p][2], three[p][0]] | p in voxels(u) ];
        output image(2)[4] four = [ [two[p][1], two[p][0], p[0], p[1]] | p in voxels(u) ];"""
    program, random = viz.compile(source, *flags, CC=compiler), np.random.default_rng(1)
    for number in range(20):
        height, width = (300, 333) if number < 2 else random.integers(1, [12, 80])
        u = random.integers(0, 100, (height, width, 3)).astype(random.choice(TYPES))
        far, mode = [int(random.integers(-size, size + 1)) for size in (width, height)], number % 5
        path = write_nrrd(viz.folder / "u.nrrd", u, directions=np.eye(2))
        run = program.run(u=path, mode=mode, far=far)
        planes = np.moveaxis(u.astype(float), 2, 0)
        three = np.stack([shifted(plane, far, mode) - 2 * shifted(plane, [-1, -1], mode) for plane in planes], 2)
        np.testing.assert_array_equal(run["three"], three)
        np.testing.assert_array_equal(run["two"], three[..., [2, 0]])
        y, x = np.indices((height, width))
        np.testing.assert_array_equal(run["four"], np.stack([three[..., 0], three[..., 2], x, y], 2))


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_indices_that_lie_near_each_other(viz, compiler, flags):
    indices = ["max(x - k, 0)", "min(x + k, n - 1)", "(x + k) % n", "n - 1 - x", "x / 3", "(2 * x + k) % n"]
    from_image = " + ".join(f"{10**i} * u[{index}, y]" for i, index in enumerate(indices))
    from_sequence = " + ".join(f"{10**i} * #[{index}]" for i, index in enumerate(indices))
    source = f"""
        input image(2)[] u;
        input int k;
        int n = size(u)[0];
        real[] reals = {{ u[x, 0] | x in 0..n - 1 where u[x, 0] >= 0 }};
        int[] ints = {{ int(a) | a in reals where a >= 0 }};
        output image(2)[] inside = [ {from_image} | y in 0..size(u)[1] - 1, x in 0..n - 1 ];
        output image(2)[] beyond = [ wrap(u)[2 * x - k, y - 1] | y in 0..size(u)[1] - 1, x in 0..n - 1 ];
        output real[] of_reals = {{ {from_sequence.replace("#", "reals")} | x in 0..n - 1 }};
        output int[] of_ints = {{ {from_sequence.replace("#", "ints")} | x in 0..n - 1 }};"""
    program, random = viz.compile(source, *flags, CC=compiler), np.random.default_rng(2)
    for n in 1, 15, 16, 31, 32, 33, 100, 257, 1000:
        u, k = random.integers(0, 10, (3, n)).astype(random.choice(TYPES)), int(random.integers(0, 40))
        x = np.arange(n)
        places = [np.maximum(x - k, 0), np.minimum(x + k, n - 1), (x + k) % n, n - 1 - x, x // 3, (2 * x + k) % n]
        expected = sum(10**i * u[:, place].astype(int) for i, place in enumerate(places))
        run = program.run(u=u, k=k)
        np.testing.assert_array_equal(run["inside"], expected)
        np.testing.assert_array_equal(run["beyond"], np.roll(u, 1, 0)[:, (2 * x - k) % n])
        np.testing.assert_array_equal(run["of_reals"], expected[0])
        np.testing.assert_array_equal(run["of_ints"], expected[0])


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_elements_of_narrow_and_wide_numbers_and_lanes_with_gaps(viz, compiler, flags):
    source = """
        input image(2)[3] u;
        output image(2)[3] bytes = [ 3 * u[p] | p in voxels(u) ].as(uint8);
        output image(2)[2] shorts = [ [-u[p][1], u[p][0]] | p in voxels(u) ].as(int16);
        vec3[] all = { u[p] | p in voxels(u) where u[p][0] >= 0 };
        output long[2][] pairs = { {long(v[0]), long(v[2]) << 33} | v in all };
        output real[] kept = { all[i + 1][1] | i in -3..length(all) + 3
                             where 0 <= i && i < length(all) - 1 && all[i][0] > 40 };"""
    program, random = viz.compile(source, *flags, CC=compiler), np.random.default_rng(3)
    for shape in (2, 8), (3, 16), (7, 75):
        u = random.integers(0, 100, (*shape, 3)).astype(np.float32)
        run, flat = program.run(u=write_nrrd(viz.folder / "u.nrrd", u, directions=np.eye(2))), u.reshape(-1, 3)
        np.testing.assert_array_equal(run["bytes"], np.minimum(3 * u, 255))
        np.testing.assert_array_equal(run["shorts"], u[..., [1, 0]] * [-1, 1])
        np.testing.assert_array_equal(run["pairs"], flat[:, [0, 2]].astype(np.int64) << [0, 33])
        np.testing.assert_array_equal(run["kept"], flat[1:, 1][flat[:-1, 0] > 40])


def test_storing_as_a_narrow_type_rounds_to_even_and_saturates(viz):
    narrow = "uint8", "int16", "uint16"
    program = viz.compile("input image(1)[] u;" + "".join(f"output image(1)[] as_{t} = u.as({t});" for t in narrow))
    edges = np.array([0, 255, -32768, 32767, 65535, 2**24, -(2**30)])[:, None] + np.arange(-2, 2.1, 0.25)
    reals = np.r_[edges.ravel(), np.nan, np.inf, -np.inf, 1e30, 0.5 + 1e-10]
    for u in reals, reals.astype(np.float32), *(edges.ravel().astype(int).astype(t) for t in (*narrow, "int32")):
        run = program.run(u=u)
        for t in narrow:
            expected = np.clip(np.rint(np.nan_to_num(u.astype(float))), np.iinfo(t).min, np.iinfo(t).max)
            np.testing.assert_array_equal(run[f"as_{t}"], expected)
