"""Queries in compiled programs, against brute force."""

import numpy as np
import pytest

COUNT = 400


def source(dimension):
    position = ["real", "vec2", "vec3"][dimension - 1]
    stretch = ["4", "[[4, 1], [1, 1]]", "[[4, 1, 0], [1, 1, 0], [0, 0, 2]]"][dimension - 1]
    widths = ["0.5", "[0.5, 1]", "[0.5, 1, 2]"][dimension - 1]
    return f"""
        input {position}[] points;
        input real[] radii;
        strand S(int i) {{
            {position} pos = points[i];
            int id = i;
            output int[] in_sphere = {{}};
            output int[] in_box = {{}};
            output int[] in_ellipsoid = {{}};
            output {position} total = 0 * {widths};
            int age = 0;
            update {{
                real r = radii[id];
                in_sphere = {{ q.id | q in sphere(r) }};
                in_box = {{ q.id | q in box(r * {widths}) }};
                in_ellipsoid = {{ q.id | q in ellipsoid({stretch} / (r * r)) }};
                total = sum{{ q.pos | q in sphere(r) }};
                age += 1;
                if (age == 2) stabilize;
            }}
        }}
        create_array {{ S(i) | i in 0..length(points)-1 }}"""


def scenes(rng, dimension):
    """Coordinates are multiples of 1/64, so that the distances that equal a radius are exact."""

    def lattice(scale):
        return np.round(rng.uniform(-scale, scale, (COUNT, dimension)) * 64) / 64

    same = np.full(COUNT, 0.25)
    outlier, coincident, broken = lattice(1), lattice(1), lattice(1)
    outlier[7] = 2.0**40
    coincident[: COUNT // 2] = coincident[0]
    broken[::9, 0], broken[5, -1] = np.nan, np.inf
    yield "uniform", lattice(1), same
    yield "clusters", lattice(0.3) + 4096 * rng.integers(0, 3, (COUNT, 1)), same
    yield "outlier", outlier, same
    yield "coincident", coincident, same
    yield "not finite", broken, same
    yield "radii", lattice(1), 2.0 ** rng.integers(-7, 3, COUNT)


def found(run, name):
    data = run[f"{name}-data"]
    return [sorted(data[first : first + length]) for first, length in run[f"{name}-len"]]


@pytest.mark.parametrize(
    ("dimension", "flags"), [(1, ""), (2, ""), (3, ""), (2, "--lanes=1"), (3, "--double --long-int")]
)
def test_every_shape_in_hard_scenes(viz, dimension, flags):
    program = viz.compile(source(dimension), *flags.split())
    widths, stretch = (
        np.array([0.5, 1, 2][:dimension]),
        np.array([[4, 1, 0], [1, 1, 0], [0, 0, 2]])[:dimension, :dimension],
    )
    for scene, points, radii in scenes(np.random.default_rng(dimension), dimension):
        run, threaded = (program.run("-n", threads, points=points.squeeze(), radii=radii) for threads in (1, 3))
        with np.errstate(invalid="ignore"):
            d = (points[None] - points[:, None]) / radii[:, None, None]
            tests = {
                "in_sphere": (d**2).sum(axis=2) < 1,
                "in_box": (np.abs(d) < widths).all(axis=2),
                "in_ellipsoid": np.einsum("abi,ij,abj->ab", d, stretch, d) < 1,
            }
        for name, is_near in tests.items():
            np.fill_diagonal(is_near, False)
            assert found(run, name) == [list(np.flatnonzero(row)) for row in is_near], (scene, name)
            assert (run[f"{name}-data"] == threaded[f"{name}-data"]).all(), (scene, name)
        totals = [points[row].sum(axis=0) for row in tests["in_sphere"]]
        np.testing.assert_allclose(run["total"].reshape(COUNT, -1), totals, rtol=1e-5, atol=1e-4, err_msg=scene)
