"""Probes against the definition of convolution, for every way that samples reach the lanes."""

import numpy as np
import pytest

from convolution import KERNELS, PAD_MODES, jet
from support import NRRD_TYPES, write_nrrd

BORDERS = ["clamp", "wrap", "mirror", "reflect"]


def source(kernel, dimension, components):
    position = ["real", "vec2", "vec3"][dimension - 1]
    shape = [components] * (components > 1)
    axis = [dimension] * (dimension > 1)
    gradient = "∇⊗" if shape else "∇"
    return f"""
        input image({dimension}){shape} u;
        input {position}[] points;
        input int mode;
        auto v = clamp(u) if mode == 0 else wrap(u) if mode == 1 else mirror(u) if mode == 2 else reflect(u);
        field#2({dimension}){shape} F = {kernel}#2 ⊛ v;
        strand S({position} x) {{
            output tensor{shape} value = F(x);
            output tensor{shape + axis} first = {gradient}F(x);
            output tensor{shape + axis + axis} second = {"∇⊗" if shape + axis else "∇"}{gradient}F(x);
            output bool within = inside(x, F);
            update {{ stabilize; }}
        }}
        create_array {{ S(x) | x in points }}"""


CASES = [
    ("tent", 3, 1, "--lanes=16"),
    ("tent", 3, 1, "--lanes=1"),
    ("tent", 2, 1, "--lanes=4 --double"),
    ("tent", 1, 1, "--lanes=8"),
    ("tent", 1, 3, "--lanes=8"),
    ("ctmr", 2, 2, "--lanes=16"),
    ("ctmr", 3, 3, "--lanes=8 --double"),
    ("bspln3", 3, 1, "--lanes=4"),
    ("bspln3", 2, 5, "--lanes=1"),
    ("bspln5", 3, 1, "--lanes=16"),
    ("bspln5", 1, 1, "--lanes=4"),
]


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize(("kernel", "dimension", "components", "flags"), CASES)
def test_every_sample_type_and_border(viz, kernel, dimension, components, flags, compiler):
    program = viz.compile(source(kernel, dimension, components), *flags.split(), CC=compiler)
    rng = np.random.default_rng(dimension)
    sizes = np.array([9, 8, 7][:dimension])
    directions = np.diag([0.5, -1.25, 2][:dimension]) + rng.uniform(-0.2, 0.2, (dimension, dimension))
    origin = rng.uniform(-3, 3, dimension)
    # Away from whole indices, where rounding would choose between the pieces of a derivative that jumps.
    index = rng.integers(0, sizes - 1, (150, dimension)) + rng.uniform(0.01, 0.99, (150, dimension))
    index[::3] += rng.integers(-12, 12, (50, dimension))
    points = origin + index @ directions
    support = KERNELS[kernel][0]

    for number, dtype in enumerate(NRRD_TYPES):
        low, high = (0, 250) if dtype.startswith("u") else (-125, 125)
        samples = (
            rng.uniform(low, high, [*sizes[::-1], *[components] * (components > 1)]) * (260 if "16" in dtype else 1)
        ).astype(dtype)
        path = write_nrrd(viz.folder / "u.nrrd", samples, origin=origin, directions=directions)
        run = program.run(u=path, points=points.squeeze(), mode=number % 4)
        tolerance = np.abs(samples.astype(float)).max() * (1e-11 if "--double" in flags else 2e-4)
        for order, name in enumerate(["value", "first", "second"]):
            expected = jet(samples, kernel, origin, directions, points, order, BORDERS[number % 4])
            np.testing.assert_allclose(run[name].reshape(expected.shape), expected, rtol=0, atol=tolerance * 2**order)
        assert (run["within"] == ((index > support - 1) & (index < sizes - support)).all(axis=1)).all()


@pytest.mark.parametrize(
    ("kernel", "dimension", "components"), [("tent", 1, 3), ("tent", 2, 1), ("bspln5", 1, 1), ("ctmr", 2, 2)]
)
def test_a_small_image_probed_often_and_far_outside(viz, kernel, dimension, components):
    program = viz.compile(source(kernel, dimension, components))
    rng = np.random.default_rng(components)
    for sizes in np.array([[5, 3], [1, 2]])[:, :dimension]:
        samples = rng.integers(0, 250, [*sizes[::-1], *[components] * (components > 1)]).astype(np.uint8)
        origin, directions = np.zeros(dimension), np.eye(dimension)
        path = write_nrrd(viz.folder / "u.nrrd", samples, origin=origin, directions=directions)
        points = rng.integers(-40, 40, (30000, dimension)) + rng.uniform(0.01, 0.99, (30000, dimension))
        for mode, border in enumerate(BORDERS):
            run = program.run(u=path, points=points.squeeze(), mode=mode)
            for order, name in enumerate(["value", "first"]):
                expected = jet(samples, kernel, origin, directions, points[:1500], order, border)
                np.testing.assert_allclose(run[name][:1500].reshape(expected.shape), expected, rtol=0, atol=0.02)


def test_a_small_image_probed_often_is_read_beyond_its_margin(viz):
    source = """
    main {
        auto u = [real(100 + x + 10 * y) | y in 0..3, x in 0..3];
        auto w = wrap([[real(100 + x + 10 * y), 1] | y in 0..3, x in 0..3]);
        field#0(2)[] F = tent ⊛ u;
        field#0(2)[2] G = tent ⊛ w;
        auto read = {[u[{-20 - i % 3, 1}], u[{1, -20 - i % 3}], F([real(i % 3), 1])] | i in 0..399999};
        auto probed = {G([1e8 + real(i % 3), -1.5]) | i in 0..399999};
        print(read[0], probed[0]);
    }"""
    assert viz.run(source).stdout == "[110,101,110][125,1]"


@pytest.mark.parametrize("components", [1, 2])
def test_unusual_types_give_the_same_bits_with_no_room_to_convert_them(viz, components):
    program = viz.compile(source("ctmr", 3, components))
    rng = np.random.default_rng(components)
    origin, directions = np.zeros(3), np.eye(3)
    points = rng.integers(-3, 50, (20000, 3)) + rng.uniform(0.01, 0.99, (20000, 3))
    for mode, dtype in enumerate(["int8", "int32", "uint32", "int64"]):
        limits = np.iinfo(dtype)
        samples = rng.integers(limits.min // 2, limits.max, [60, 61, 59, *[2] * (components > 1)], dtype)
        path = write_nrrd(viz.folder / "u.nrrd", samples, origin=origin, directions=directions)
        ample, scant = (program.run(*more, u=path, points=points, mode=mode) for more in ((), ("--memory", "3M")))
        expected = jet(samples, "ctmr", origin, directions, points[:300], 0, BORDERS[mode])
        np.testing.assert_allclose(ample["value"][:300].reshape(expected.shape), expected, atol=2e-4 * limits.max)
        assert ample["value"].tobytes() == scant["value"].tobytes()


@pytest.mark.parametrize("kernel", ["tent", "bspln3"])
def test_wild_positions_harm_no_other_lane(viz, kernel):
    program = viz.compile(source(kernel, 3, 1))
    samples = np.arange(6**3, dtype=np.int16).reshape(6, 6, 6)
    points = np.full((40, 3), 2.5)
    wild = [np.nan, np.inf, -np.inf, 1e30, -1e30, 2**31, -(2**31)]
    points[1:28:4, 0] = points[2:28:4, 2] = wild
    run = program.run(u=samples, points=points, mode=0)
    is_tame = (points == 2.5).all(axis=1)
    # Both kernels reproduce a linear function.
    np.testing.assert_allclose(run["value"][is_tame], 2.5 * (1 + 6 + 36), rtol=1e-6)
    assert (run["within"] == is_tame).all()
    assert np.isnan(run["value"][1])
    np.testing.assert_allclose(run["value"][[13, 17]], [5 + 2.5 * 42, 2.5 * 42], rtol=1e-6)


def test_c4hexic_reproduces_cubics(viz):
    program = viz.compile(source("c4hexic", 1, 1), "--double")
    cubic = np.polynomial.Polynomial([1, -2, 0.5, 0.1])
    points = np.linspace(2.1, 8.9, 23)
    run = program.run(u=cubic(np.arange(12.0)), points=points, mode=0)
    for order, name in enumerate(["value", "first", "second"]):
        np.testing.assert_allclose(run[name], cubic.deriv(order)(points), atol=1e-9)


def write_huge_image(viz):
    """It is zero, but for an 8 at (1298, 1298, 1298)."""
    side = 1300
    with (viz.folder / "huge.raw").open("wb") as sparse:
        sparse.seek(side**3 - side**2 - side - 2)
        sparse.write(b"\x08")
        sparse.truncate(side**3)
    header = viz.folder / "huge.nhdr"
    header.write_text(
        f"NRRD0005\ntype: uchar\ndimension: 3\nsizes: {side} {side} {side}\nencoding: raw\ndata file: huge.raw\n"
    )
    return header


@pytest.mark.heavy
def test_an_image_of_more_than_two_billion_samples_is_probed(viz):
    header = write_huge_image(viz)
    points = np.array([[1297.5] * 3, [3.5] * 3, [1298] * 3] * 6 + [[3.5] * 3, [1298] * 3] * 8, float)
    near, on = (points == 1297.5).all(axis=1), (points == 1298).all(axis=1)
    for kernel, weights in ("tent", (1 / 2, 1)), ("bspln3", (23 / 48, 2 / 3)):
        run = viz.compile(source(kernel, 3, 1)).run(u=header, points=points, mode=0)
        np.testing.assert_allclose(run["value"], 8 * (near * weights[0] ** 3 + on * weights[1] ** 3), rtol=1e-5)


@pytest.mark.heavy
def test_an_image_of_more_than_two_billion_samples_is_filtered_and_reduced(viz):
    source = """
    input image(3)[] u;
    main {
        auto v = [u[p - {0, 0, 1}] + 2 * u[p + {1, 0, 0}] | p in voxels(u)];
        print(sum{v[p] | p in voxels(v)}, " ", sum{v[p] * real(p[0] + p[2]) | p in voxels(v)}, " ");
        print(v[1298, 1298, 1299], " ", v[1297, 1298, 1298], " ", v[1299, 1299, 1299]);
    }"""
    run = viz.run(source, "--memory", "256M", u=write_huge_image(viz))
    assert run.stdout == f"24 {8 * (1298 + 1299) + 16 * (1297 + 1298)} 8 16 0"


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_linear_probes_beyond_any_border_read_only_their_own_taps(viz, dimension):
    source = f"""
        input image({dimension})[] u;
        input {["real", "vec2", "vec3"][dimension - 1]}[] points;
        input int mode;
        auto v = u if mode == 0 else wrap(u) if mode == 1 else mirror(u) if mode == 2
            else reflect(u) if mode == 3 else pad(u, 7);
        output real[] values = {{ (tent ⊛ v)(x) | x in points }};"""
    program, rng = viz.compile(source), np.random.default_rng(dimension)
    for number in range(15):
        mode, sizes, margin = number % 5, rng.integers(1, 9, dimension), 40
        samples = rng.integers(0, 100, sizes[::-1]).astype(np.float32)
        samples[rng.random(samples.shape) < 0.05] = np.nan
        padded = (
            np.pad(samples, margin, PAD_MODES[BORDERS[mode]])
            if mode < 4
            else np.pad(samples, margin, constant_values=7)
        )
        cells = rng.integers(-3, sizes + 3, (500, dimension)) + rng.integers(-25, 25, (500, dimension)) * (number % 2)
        corners = [padded[tuple((cells + corner + margin).T[::-1])] for corner in np.ndindex(*[2] * dimension)]
        run = program.run(u=samples, points=(cells + 0.5).squeeze(), mode=mode)
        np.testing.assert_array_equal(run["values"], np.mean(corners, axis=0))
