"""The module `render`, against geometry worked out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import write_nrrd

WIDTH, HEIGHT = 21, 14
VIEW = {"eye": [9, -14, 6], "at": [1, 2, 0.5], "up": [0, 0.2, 1]}
ORIGIN, DIRECTIONS = np.array([-2, 0.5, -1]), np.array([[0.6, 0.3, 0], [-0.2, 0.4, 0.1], [0, 0, -0.7]])


@pytest.fixture(scope="module")
def rays(module_viz):
    return module_viz.compile(f"""
        import "render";
        input image(3)[] u;
        input string kind;
        input vec3 eye = [0, 0, 1];
        input vec3 at = [0, 0, 0];
        input vec3 up = [0, 1, 0];
        input real view = 40;
        input real step = 0.37;
        input int w = {WIDTH};
        input int h = {HEIGHT};
        output image(2)[3] origins;
        output image(2)[3] directions;
        output image(2)[] counts;
        output image(2)[3] sums;
        main {{
            Camera c = framing(u, w, h);
            if (kind == "perspective") c = perspective(eye, at, up, view, w, h);
            if (kind == "orthographic") c = orthographic(eye, at, up, view, w, h);
            origins = [ ray(c, x, y).origin | y in 0..c.height - 1, x in 0..c.width - 1 ];
            directions = [ ray(c, p[0], p[1]).direction | p in voxels(origins) ];
            counts = [ length(march(u, c, p[0], p[1], step)) | p in voxels(origins) ];
            sums = [ sum(march(u, c, p[0], p[1], step)) | p in voxels(origins) ];
        }}
    """)


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def ray_model(kind, view, eye, at, up):
    forward = unit(np.subtract(at, eye))
    right = unit(np.cross(forward, up))
    rows, columns = np.indices((HEIGHT, WIDTH, 1))[:2] + 0.5
    aside = ((columns - WIDTH / 2) * right + (HEIGHT / 2 - rows) * np.cross(right, forward)) / HEIGHT
    if kind == "perspective":
        return np.broadcast_arrays(eye, unit(forward + 2 * np.tan(np.radians(view / 2)) * aside))
    return np.broadcast_arrays(eye + view * aside, forward)


@pytest.mark.parametrize(("kind", "view"), [("perspective", 35), ("orthographic", 9)])
@pytest.mark.parametrize("eye", [VIEW["eye"], [-1, 3, -2]], ids=["outside", "inside"])
def test_rays_and_their_positions_in_a_sheared_volume(rays, tmp_path, kind, view, eye):
    u = write_nrrd(tmp_path / "u.nrrd", np.zeros((5, 9, 8), np.uint8), origin=ORIGIN, directions=DIRECTIONS)
    run = rays.run(u=u, kind=kind, view=view, **VIEW | {"eye": eye})
    origins, directions = ray_model(kind, view, **VIEW | {"eye": eye})
    assert_allclose(run["origins"], origins, atol=1e-5)
    assert_allclose(run["directions"], directions, atol=1e-6)

    positions = origins + 0.37 * np.arange(100)[:, None, None, None] * directions
    indices = (positions - ORIGIN) @ np.linalg.inv(DIRECTIONS)
    within = ((indices >= 0) & (indices <= [7, 8, 4])).all(-1)
    assert within.any()
    assert_array_equal(run["counts"], within.sum(0))
    assert_allclose(run["sums"], (positions * within[..., None]).sum(0), atol=1e-3)


def test_rays_parallel_to_faces(rays):
    view = {"eye": [3.5, 3.5, 20], "at": [3.5, 3.5, 0], "view": 12, "w": 12, "h": 12, "step": 0.5}
    counts = rays.run(u=np.zeros((8, 8, 8), np.uint8), kind="orthographic", **view)["counts"]
    assert_array_equal(counts, np.pad(np.full((8, 8), 15), 2))


def test_a_volume_behind_the_eye_has_no_positions(rays):
    assert not rays.run(u=np.zeros((3, 3, 3), np.uint8), kind="perspective", eye=[1, 1, -2], at=[1, 1, -9])[
        "counts"
    ].any()


@pytest.mark.parametrize("shape", [(5, 9, 8), (1, 4, 4), (40, 2, 2), (1, 1, 1)])
@pytest.mark.parametrize(("w", "h"), [(60, 30), (30, 60)])
def test_framing_shows_every_corner(rays, tmp_path, shape, w, h):
    u = write_nrrd(tmp_path / "u.nrrd", np.zeros(shape, np.uint8), origin=ORIGIN, directions=DIRECTIONS)
    run = rays.run(u=u, kind="framing", w=w, h=h)
    corners = ORIGIN + np.indices((2, 2, 2)).reshape(3, -1).T * (np.array(shape[::-1]) - 1) @ DIRECTIONS
    cosines = unit(corners - run["origins"][0, 0]) @ run["directions"].reshape(-1, 3).T
    rows, columns = np.unravel_index(cosines.argmax(1), (h, w))
    assert ((rows > 0) & (rows < h - 1) & (columns > 0) & (columns < w - 1)).all()
    assert max(shape) == 1 or max(np.ptp(rows), np.ptp(columns)) > min(w, h) / 3


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"step": 0}, "step must be"),
        ({"step": -1}, "step must be"),
        ({"w": 0}, "0 by 14 pixels"),
        ({"view": 180}, "field of view"),
        ({"kind": "orthographic", "view": 0}, "span must be"),
        ({"at": [0, 0, 1]}, "away from its eye"),
        ({"up": [0, 0, 2]}, "along its up vector"),
        ({"eye": [1, 2, 3], "at": [0, 0, 0], "up": [1, 2, 3]}, "along its up vector"),
    ],
)
def test_a_bad_argument_names_the_callers_line(rays, inputs, words):
    message = rays.fail(u=np.zeros((2, 2, 2), np.uint8), **{"kind": "perspective"} | inputs)
    assert words in message
    assert "prog.viz:" in message


def test_no_ray_strikes_a_triangle_that_is_a_point(viz):
    source = """
        import "render";
        input vec3[] x = {[0.1, 0.2, 0.3], [0.9, 0.7, 0.8]};
        mesh m = make_mesh({x[0], x[0], x[0], x[1], x[1], x[1]}, TRIANGLE, {0, 1, 2, 3, 4, 5});
        main { print(sum{ int(cast(m, Ray([0.5, 0.4, -1], [k / 500.0, 0.03, 1])).cell >= 0) | k in -99..99 }); }"""
    assert viz.run(source).stdout == "0"


def test_shading_and_compositing(viz):
    source = """
        import "render";
        input vec3[] n;
        output vec2[] light;
        main {
            light = { [diffuse(m, [0, 0.6, 0.8]), phong(m, [0, 0.6, 0.8], [0.8, 0, 0.6], 0.1, 0.5, 0.4, 3)] | m in n };
            print(over([0.25, 0, 0, 0.5], [0.5, 0.5, 0, 0.5]), over([0, 1, 0, 1], [1, 1, 1, 1]));
        }
    """
    n = unit(np.random.default_rng(0).normal(size=(200, 3))).astype(np.float32)
    to_light, to_eye = np.array([0, 0.6, 0.8]), np.array([0.8, 0, 0.6])
    facing = n @ to_light
    shine = np.maximum(0, (2 * facing[:, None] * n - to_light) @ to_eye) ** 3
    run = viz.run(source, n=n)
    assert_allclose(run["light"][:, 0], facing.clip(0), atol=1e-6)
    assert_allclose(run["light"][:, 1], 0.1 + (facing > 0) * (0.5 * facing + 0.4 * shine), atol=1e-6)
    assert run.stdout == "[0.5,0.25,0,0.75][0,1,0,1]"


@pytest.fixture(scope="module")
def transfer(module_viz):
    return module_viz.compile("""
        import "render";
        input real[] knots;
        input vec2[] values;
        input real[] xs;
        output vec2[] result;
        main {
            result = { transfer(knots, values, x) | x in xs };
            print({ transfer({0, 2, 2, 4}, {0, 1, 5, 7}, x) | x in {-1, 1, 2, 3, 9, nan} });
            print({ transfer({0, 1, 2}, {3, inf, 4}, x) | x in 0..2 });
        }
    """)


@pytest.mark.parametrize("count", [1, 2, 5, 16, 17, 300])
def test_transfer(transfer, count):
    random = np.random.default_rng(count)
    knots, values = np.cumsum(0.5 + random.random(count, np.float32)), random.random((count, 2), np.float32)
    xs = np.concatenate([random.uniform(-2, knots[-1] + 2, 200), knots, [-np.inf, np.inf]]).astype(np.float32)
    run = transfer.run(knots=knots, values=values, xs=xs)
    assert_allclose(run["result"].T, [np.interp(xs, knots, column) for column in values.T], atol=1e-6)
    assert run.stdout == "{0,0.5,5,6,7,0}{3,inf,4}"


def test_transfer_needs_a_value_for_each_knot(transfer):
    knots = np.arange(3, dtype=np.float32)
    assert "lengths are 3 and 2" in transfer.fail(knots=knots, values=np.zeros((2, 2), np.float32), xs=knots)


def test_colour_maps_follow_the_published_tables(viz):
    source = """
        import "render";
        output mat3[] colours;
        main {
            auto entries = { i / 255.0 | i in {0, 64, 128, 192, 255} } @ {-3, 7, nan};
            colours = { [gray(t), viridis(t), coolwarm(t)] | t in entries };
        }
    """
    # Those entries of Matplotlib's tables.
    viridis = [[0.267, 0.005, 0.329], [0.23, 0.322, 0.546], [0.128, 0.567, 0.551], [0.369, 0.789, 0.383]]
    coolwarm = [[0.23, 0.299, 0.754], [0.554, 0.69, 0.996], [0.867, 0.864, 0.863], [0.957, 0.598, 0.477]]
    colours = viz.run(source)["colours"].reshape(-1, 3, 3)
    assert_allclose(colours[:5, 0], np.outer([0, 64, 128, 192, 255], [1, 1, 1]) / 255, 1e-6)
    assert_allclose(colours[:5, 1], [*viridis, [0.993, 0.906, 0.144]], atol=0.01)
    assert_allclose(colours[:5, 2], [*coolwarm, [0.706, 0.016, 0.15]], atol=0.015)
    assert_array_equal(colours[5:], colours[[0, 4, 0]])
