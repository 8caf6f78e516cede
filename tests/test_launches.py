"""A ray caster, a stencil and a sum go through the same kernels and launches: at every width, with both C compilers,
and on any number of threads and blocks."""

import numpy as np
import pytest

from convolution import PAD_MODES, convolve

RAYS = """
    input image(3)[] u;
    field#2(3)[] F = bspln3 ⊛ u;
    strand Ray(int x, int y) {
        real t = 0;
        output real light = 0;
        update {
            vec3 p = [0.31 * x, 0.27 * y, 0.1] + t * [0.05, 0.1, 1];
            if (inside(p, F)) light += (1 - light) * (1 - exp(-0.2 * F(p)));
            t += 0.5;
            if (t > 12) stabilize;
        }
    }
    create_array { Ray(x, y) | y in 0..40, x in 0..52 }"""

STENCIL = """
    input image(3)[] initial;
    input int mode = 0;
    output image(3)[] result;
    function real around(image(3)[] u, int[3] p, int[3] d) = u[p + d] + u[p - d];
    function real diffuse(image(3)[] u, int[3] p) =
        u[p] + (around(u, p, {1, 0, 0}) + around(u, p, {0, 1, 0}) + around(u, p, {0, 0, 1}) - 6 * u[p]) / 8;
    main {
        auto u = initial;
        foreach (step in 1..3) {
            auto v = u if mode == 0 else wrap(u) if mode == 1 else mirror(u) if mode == 2 else reflect(u);
            u = [ diffuse(v, p) | p in voxels(v) ];
        }
        result = u;
    }"""

SUMS = """
    input image(3)[] u;
    output real[5] figures;
    main {
        figures = {sum(samples(u)), mean(samples(u)), variance(samples(u)), min(samples(u)),
                   sum{ u[p] * p[0] | p in voxels(u) where u[p] > 0.5 }};
    }"""

BUILDS = [("clang", 16), ("clang", 8), ("clang", 4), ("clang", 1), ("gcc", 16), ("gcc", 8), ("gcc", 1)]
SPLITS = [("-n", 2), ("-n", 7), ("--blocks", 2), ("--blocks", 13, "-n", 3)]


def same_in_every_split(program, name, **inputs):
    whole = program.run("-n", 1, **inputs)[name]
    for split in SPLITS:
        assert program.run(*split, **inputs)[name].tobytes() == whole.tobytes(), split
    return whole


@pytest.mark.parametrize(("compiler", "lanes"), BUILDS)
def test_ray_caster(viz, compiler, lanes):
    u = np.random.default_rng(1).uniform(0, 1, (12, 13, 17)).astype(np.float32)
    y, x = np.mgrid[:41, :53].reshape(2, -1)
    depth, is_on_edge = 0, False
    for t in np.arange(0, 12.1, 0.5):
        p = np.stack([0.31 * x + 0.05 * t, 0.27 * y + 0.1 * t, 0.1 + t + 0 * x], axis=1)
        clearance = np.minimum(p - 1, np.array([17, 13, 12]) - 2 - p).min(axis=1)
        is_on_edge |= np.abs(clearance) < 1e-4
        depth += 0.2 * (clearance > 0) * convolve(u, "bspln3", p, [0, 0, 0])
    light = same_in_every_split(viz.compile(RAYS, f"--lanes={lanes}", CC=compiler), "light", u=u)
    np.testing.assert_allclose(light.ravel()[~is_on_edge], 1 - np.exp(-depth[~is_on_edge]), atol=1e-5)


@pytest.mark.parametrize(("compiler", "lanes"), BUILDS)
def test_stencil(viz, compiler, lanes):
    program = viz.compile(STENCIL, f"--lanes={lanes}", CC=compiler)
    rng = np.random.default_rng(2)
    shapes = [(40, 37, 51), (3, 2, 16), (1, 1, 1), (2, 2, 70001), (30, 40, 33), (9, 31, 64), (50, 60, 5)]
    for number, shape in enumerate(shapes):
        mode = max(0, number - 3)
        initial = rng.uniform(0, 100, shape).astype([np.float32, np.float32, np.int16][number % 3])
        u = initial.astype(float)
        for _ in range(3):
            padded = np.pad(u, 1, list(PAD_MODES.values())[mode])
            around = sum(np.roll(padded, shift, axis) for axis in range(3) for shift in (-1, 1))[1:-1, 1:-1, 1:-1]
            u += (around - 6 * u) / 8
        np.testing.assert_allclose(same_in_every_split(program, "result", initial=initial, mode=mode), u, atol=1e-4)


@pytest.mark.parametrize(("compiler", "lanes"), BUILDS)
def test_sums(viz, compiler, lanes):
    u = np.random.default_rng(3).uniform(0, 1, (61, 70, 83)).astype(np.float32)
    exact = u.astype(float)
    expected = [exact.sum(), exact.mean(), exact.var(), exact.min(), (exact * np.arange(83))[u > 0.5].sum()]
    figures = same_in_every_split(viz.compile(SUMS, f"--lanes={lanes}", CC=compiler), "figures", u=u)
    np.testing.assert_allclose(figures.ravel(), expected, rtol=3e-7)


def test_a_long_sum_loses_no_term(viz):
    assert viz.compile("main { print(sum{ 1.0 | i in 1..33554432 }); }").run().stdout == "33554432"


def test_a_sequence_too_long_to_index_is_refused(viz):
    message = viz.compile("output bool[] s;\nmain { s = { i < j | i in 1..50000, j in 1..50000 }; }").fail()
    assert "prog.viz:2" in message


def test_the_first_fault_is_reported_even_if_a_later_element_faults_sooner(viz):
    program = viz.compile("""
        int[] table = {1, 2, 3};
        strand S(int i) {
            output int age = 0;
            update {
                age += 1;
                if (i > 40 && age == 100 - i) age = table[i];
                if (age > 200) stabilize;
            }
        }
        create_array { S(i) | i in 0..90 }""")
    for split in SPLITS:
        message = program.fail(*split)
        assert "prog.viz:7" in message and "index 41 " in message


@pytest.mark.parametrize(
    ("components", "flags"), [(1, ""), (2, "--lanes=8"), (3, ""), (3, "--lanes=1"), (4, "--double"), (6, "--lanes=4")]
)
def test_samples_by_row_by_lane_and_by_number(viz, components, flags):
    shape = [components] * (components > 1)
    source = f"""
        input image(2){shape} u;
        input int[] numbers;
        output image(2){shape} shifted = [ u[p + {{1, -1}}] | p in voxels(u) ];
        output image(2){shape} turned = [ u[p[1], p[0] - 3] | p in voxels(u) ];
        output tensor{shape}[] picked = gather(samples(u), numbers);
        output tensor{shape}[] tail = {{ samples(u)[i] | i in 5..length(samples(u)) - 1 }};
        output tensor{shape} last = samples(u)[length(samples(u)) - 1];
        main {{ }}"""
    program, rng = viz.compile(source, *flags.split()), np.random.default_rng(components)
    y, x = np.indices((9, 48))
    for dtype in "uint8", "int16", "uint16", "int32", "float32", "float64":
        u, numbers = rng.integers(0, 250, (9, 48, *shape)).astype(dtype), rng.integers(0, 9 * 48, 50, np.int32)
        run, flat = program.run(u=u, numbers=numbers), u.reshape(-1, *shape)
        assert np.array_equal(run["shifted"], u[np.maximum(y - 1, 0), np.minimum(x + 1, 47)])
        assert np.array_equal(run["turned"], u[np.clip(x - 3, 0, 8), y])
        assert np.array_equal(run["picked"], flat[numbers])
        assert np.array_equal(run["tail"], flat[5:])
        assert np.array_equal(run["last"], flat[-1:])


def test_long_indices_obey_the_border_at_any_distance(viz):
    source = """
        input int far;
        auto u = [ x | x in 0..4 ];
        output real[3] alone = { wrap(u)[far], mirror(u)[far], u[far] };
        output real[] row = { mirror(u)[far + i] | i in 0..39 };
        output real[] lanes = { wrap(u)[far * i] | i in 0..39 };
        main { }"""
    program = viz.compile(source, "--long-int")
    for far in 2**31 - 1, 2**40 + 1, -(2**35):
        run, mirrored = program.run(far=far), [0, 1, 2, 3, 4, 4, 3, 2, 1, 0]
        assert run["alone"].ravel().tolist() == [far % 5, mirrored[far % 10], 4 * (far > 0)]
        assert run["row"].tolist() == [mirrored[(far + i) % 10] for i in range(40)]
        assert run["lanes"].tolist() == [far * i % 5 for i in range(40)]
