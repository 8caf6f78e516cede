"""The module `volume`, against plain NumPy models."""

import functools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from support import read_nrrd_fields, write_nrrd

PAD = 0.75
BORDERS = {"clamp": "edge", "wrap": "wrap", "mirror": "symmetric", "reflect": "reflect", "pad": "constant"}
DIMENSIONS = (2, 3)

# $D stands for the dimension. `job` picks a statement, and `rule` a border, so that one program serves many tests.
PROGRAM = """
import "volume";
input image($D)[] data;
input string job;
input string rule = "clamp";
input int r = 1;
input real sigma = 1;
input real sigma_value = 1;
input vec$D a = zeros[$D];
input vec$D b = zeros[$D];
input int[$D] lo = $ORIGIN;
input int[$D] hi = $ORIGIN;
output image($D)[] result;

main {
    auto u = data;
    if (rule == "wrap") u = wrap(data);
    if (rule == "mirror") u = mirror(data);
    if (rule == "reflect") u = reflect(data);
    if (rule == "pad") u = pad(data, $PAD);
    result = u;
    $JOBS
}
"""
JOBS = {
    "gaussian": "gaussian(u, sigma)",
    "gaussians": "gaussian(u, a)",
    "box_mean": "box_mean(u, r)",
    "box_stddev": "box_stddev(u, r)",
    "median": "median(u, r)",
    "erode": "erode(u, r)",
    "dilate": "dilate(u, r)",
    "bilateral": "bilateral(u, r, sigma, sigma_value)",
    "laplacian": "[ laplacian(u, p) | p in voxels(u) ]",
    "nearest": "[ nearest(u, world(u, vec$D(p) + a)) | p in voxels(u) ]",
    "resample": "resample(u, hi, tent)",
    "crop": "crop(u, lo, hi)",
    "label": "label(u)",
    "distance": "distance_transform(u)",
}


@pytest.fixture(scope="module")
def program(module_viz):
    @functools.cache
    def compiled(dimension, *flags):
        jobs = "\n".join(f'if (job == "{job}") result = {value};' for job, value in JOBS.items())
        source = PROGRAM.replace("$JOBS", jobs).replace("$D", str(dimension)).replace("$PAD", str(PAD))
        return module_viz.compile(source.replace("$ORIGIN", "{" + ", ".join("0" * dimension) + "}"), *flags)

    return compiled


@pytest.fixture(scope="module")
def apply(program):
    return lambda job, data, *arguments, **inputs: program(data.ndim).run(*arguments, job=job, data=data, **inputs)[
        "result"
    ]


def noise(shape, seed=0):
    return np.random.default_rng(seed).random(shape, np.float32)


def shapes(dimension):
    """Rows that end inside a packet of lanes, and axes of size 1."""
    return {2: [(11, 37), (1, 5), (4, 1)], 3: [(5, 6, 21), (1, 3, 1), (1, 1, 1)]}[dimension]


def padded(u, widths, rule):
    return np.pad(u.astype(float), widths, BORDERS[rule], **({"constant_values": PAD} if rule == "pad" else {}))


def boxes(u, r, rule="clamp"):
    """Each sample's box, along a last axis."""
    return sliding_window_view(padded(u, r, rule), [2 * r + 1] * u.ndim).reshape(*u.shape, -1)


def gaussian_model(u, sigmas, rule):
    """`sigmas` are in the order of the array's axes."""
    radii = [int(np.ceil(3 * np.float32(sigma))) for sigma in sigmas]
    bells = [np.exp(-0.5 * (np.arange(-r, r + 1) / (s or 1)) ** 2) for r, s in zip(radii, sigmas, strict=True)]
    weights = functools.reduce(np.multiply.outer, bells)
    windows = sliding_window_view(padded(u, [(r, r) for r in radii], rule), weights.shape)
    return np.tensordot(windows, weights / weights.sum(), u.ndim)


def bilateral_model(u, r, sigma, sigma_value, rule):
    values = boxes(u, r, rule)
    squares = ((np.indices([2 * r + 1] * u.ndim) - r) ** 2).sum(0).ravel()
    weights = np.exp(-squares / (2 * sigma**2) - (values - u[..., None]) ** 2 / (2 * sigma_value**2))
    return (weights * values).sum(-1) / weights.sum(-1)


def label_model(u):
    labels, count = np.zeros(u.shape, np.int32), 0
    for seed in map(tuple, np.argwhere(u != 0)):
        count += labels[seed] == 0
        waiting = [seed]
        while waiting:
            p = waiting.pop()
            if all(0 <= i < n for i, n in zip(p, u.shape, strict=True)) and u[p] != 0 and labels[p] == 0:
                labels[p] = count
                waiting += [(*p[:a], p[a] + step, *p[a + 1 :]) for a in range(u.ndim) for step in (-1, 1)]
    return labels


def distance_model(u, spacings):
    positions = np.moveaxis(np.indices(u.shape), 0, -1) * spacings
    squares = np.full(u.shape, np.inf)
    for zero in positions[u == 0]:
        squares = np.minimum(squares, ((positions - zero) ** 2).sum(-1))
    return np.sqrt(squares)


def numbers(text):
    return np.array(text.translate(str.maketrans("(),", "   ")).split(), float)


def orientation(run):
    fields = read_nrrd_fields(run.folder / "result.nrrd")
    origin = numbers(fields["space origin"])
    return origin, numbers(fields["space directions"]).reshape(len(origin), -1)


def tilted(path, u):
    """A file with turned, stretched and shifted axes; and its origin and those axes."""
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(u.ndim, u.ndim)))[0]
    origin, directions = np.array([3, -20, 7.5])[: u.ndim], turn * np.array([0.5, 2, 1.25])[: u.ndim, None]
    return write_nrrd(path, u, origin=origin, directions=directions), origin, directions


every_border = pytest.mark.parametrize("rule", BORDERS)
every_dimension = pytest.mark.parametrize("dimension", DIMENSIONS)
BOX_MODELS = {"box_mean": np.mean, "box_stddev": np.std, "median": np.median, "erode": np.min, "dilate": np.max}


@every_border
@every_dimension
@pytest.mark.parametrize("job", BOX_MODELS)
def test_a_box_filter(apply, job, dimension, rule):
    first, *thin = shapes(dimension)
    for shape, r in [(first, 0), (first, 1), (first, 2), (first, 7), *((shape, 1) for shape in thin)]:
        u = noise(shape)
        assert_allclose(apply(job, u, r=r, rule=rule), BOX_MODELS[job](boxes(u, r, rule), -1), atol=2e-6)


@every_border
@pytest.mark.parametrize("r", [9, 17, 18, 40, 75])
def test_wide_erosion_and_dilation(apply, r, rule):
    for u in (noise((2, 70)), noise((70, 2))):
        values = sliding_window_view(padded(u, r, rule), [2 * r + 1] * 2)
        assert_array_equal(apply("erode", u, r=r, rule=rule), values.min((2, 3)))
        assert_array_equal(apply("dilate", u, r=r, rule=rule), values.max((2, 3)))


@every_border
@every_dimension
def test_gaussian(apply, dimension, rule):
    for shape in shapes(dimension):
        u, sigmas = noise(shape), [0.6, 0, 2.5][-dimension:]
        assert_allclose(apply("gaussian", u, sigma=1.4, rule=rule), gaussian_model(u, [1.4] * dimension, rule), 1e-5)
        assert_allclose(apply("gaussians", u, a=sigmas[::-1], rule=rule), gaussian_model(u, sigmas, rule), 1e-5)


@every_border
@every_dimension
def test_bilateral(apply, dimension, rule):
    for shape in shapes(dimension):
        u = noise(shape)
        result = apply("bilateral", u, r=2, sigma=1.5, sigma_value=0.2, rule=rule)
        assert_allclose(result, bilateral_model(u, 2, 1.5, 0.2, rule), atol=2e-6)


@every_border
@every_dimension
def test_laplacian_and_nearest(program, apply, tmp_path, dimension, rule):
    u = noise(shapes(dimension)[0])
    wide, inner = padded(u, 2, rule), (slice(2, -2),) * dimension
    second = sum(np.roll(wide, 1, axis) - 2 * wide + np.roll(wide, -1, axis) for axis in range(dimension))
    assert_allclose(apply("laplacian", u, rule=rule), second[inner], atol=2e-6)
    offset = np.array([1.6, -0.7, 0.4])[:dimension]
    run = program(dimension).run(job="nearest", data=tilted(tmp_path / "u.nrrd", u)[0], a=list(offset), rule=rule)
    assert_array_equal(run["result"], np.roll(wide, -np.rint(offset[::-1]).astype(int), range(dimension))[inner])


@every_dimension
def test_a_sigma_of_zero_changes_nothing(apply, dimension):
    u = noise(shapes(dimension)[0])
    assert_array_equal(apply("gaussian", u, sigma=0), u)
    assert_array_equal(apply("bilateral", u, sigma=0), u)
    assert_array_equal(apply("bilateral", u, sigma_value=0), u)


@every_dimension
def test_the_deviation_keeps_a_small_spread_about_a_large_mean(apply, dimension):
    u = 4e6 + 2 * noise(shapes(dimension)[0])
    assert_allclose(apply("box_stddev", u, r=2), boxes(u, 2).std(-1), 1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float64])
@pytest.mark.parametrize("job", BOX_MODELS)
def test_any_stored_type_gives_reals(apply, job, dtype):
    u = (noise((9, 35)) * 5).astype(dtype)
    result = apply(job, u, r=3, rule="mirror")
    assert result.dtype == np.float32
    assert_allclose(result, BOX_MODELS[job](boxes(u, 3, "mirror"), -1), atol=1e-5)


@every_dimension
@pytest.mark.parametrize("r", [1, 2, 3])
def test_nan_and_infinite_samples(apply, dimension, r):
    u = noise(shapes(dimension)[0])
    u.flat[[3, 40, 41, 200]] = [np.nan, np.inf, np.nan, -np.inf]
    values = boxes(u, r)
    assert_array_equal(apply("median", u, r=r), np.median(np.where(np.isnan(values), np.inf, values), -1))
    assert_array_equal(apply("erode", u, r=r), np.nanmin(values, -1))
    assert_array_equal(apply("dilate", u, r=r), np.nanmax(values, -1))
    assert_array_equal(np.isnan(apply("box_stddev", u, r=r)), ~np.isfinite(values).all(-1))
    assert_array_equal(np.isfinite(apply("bilateral", u, r=r)), np.isfinite(u))


def test_the_median_of_widely_spread_and_repeated_values(apply):
    random = np.random.default_rng(2)
    u = (random.choice([-1, 0, 1], (9, 20)) * 10.0 ** random.integers(-44, 39, (9, 20))).astype(np.float32)
    assert_array_equal(apply("median", u, r=3), np.median(boxes(u, 3), -1))


@every_dimension
def test_resample_and_crop_keep_their_place(program, tmp_path, dimension):
    shape = shapes(dimension)[0]
    slopes, sizes = np.array([1, -2, 5])[:dimension], np.array([8, 13, 3])[:dimension]

    def ramp(shape, steps):
        return np.moveaxis(np.indices(shape)[::-1], 0, -1) * steps @ slopes

    u = ramp(shape, 1).astype(np.float32)
    path, origin, directions = tilted(tmp_path / "u.nrrd", u)
    run = program(dimension).run(job="resample", data=path, hi=list(sizes))
    steps = (np.array(shape[::-1]) - 1) / (sizes - 1)
    assert_allclose(run["result"], ramp(sizes[::-1], steps), atol=1e-4)
    assert_allclose(orientation(run)[0], origin)
    assert_allclose(orientation(run)[1], directions * steps[:, None], 1e-6)

    lo, hi = [2, 1, 4][:dimension], [19, 3, 4][:dimension]
    run = program(dimension).run(job="crop", data=path, lo=lo, hi=hi)
    assert_array_equal(run["result"], u[tuple(slice(a, b + 1) for a, b in zip(lo[::-1], hi[::-1], strict=True))])
    assert_allclose(orientation(run)[0], origin + lo @ directions)
    assert_allclose(orientation(run)[1], directions)


def test_resample_from_and_to_one_sample(apply):
    u = np.array([[2, 4, 8]], np.float32)
    assert apply("resample", u, hi=[5, 2]).tolist() == [[2, 3, 4, 6, 8]] * 2
    assert apply("resample", u, hi=[1, 1]).tolist() == [[2]]


@pytest.mark.parametrize("job", [*BOX_MODELS, "gaussian", "bilateral", "label", "distance"])
def test_a_result_is_oriented_like_its_input_and_has_the_same_bits_on_any_threads(program, tmp_path, job):
    u = noise((23, 30, 50))
    path, origin, directions = tilted(tmp_path / "u.nrrd", u * (u > 0.6))
    one, *others = (program(3).run("-n", threads, job=job, data=path) for threads in (1, 2, 7))
    assert_allclose(orientation(one)[0], origin)
    assert_allclose(orientation(one)[1], directions)
    assert [other["result"].tobytes() for other in others] == [one["result"].tobytes()] * 2


@every_dimension
@pytest.mark.parametrize("threads", [1, 2, 7])
def test_label(apply, dimension, threads):
    for shape in shapes(dimension):
        for density in (0, 0.3, 0.6, 1):
            u = (noise(shape) < density) * np.float32(-0.5)
            result = apply("label", u, "-n", threads, rule="wrap")
            assert result.dtype == np.int32
            assert_array_equal(result, label_model(u))


@pytest.mark.parametrize("width", [63, 64, 65, 128, 200])
def test_label_joins_runs_along_wide_rows(apply, width):
    u = (noise((4, 5, width)) < np.array([0.2, 0.55, 1, 0, 0.97])[:, None]).astype(np.uint8)
    assert_array_equal(apply("label", u, "-n", 2), label_model(u))


def test_label_follows_a_snake_and_a_comb(apply):
    snake = np.zeros((601, 600), np.uint8)
    snake[::2], snake[1::4, -1], snake[3::4, 0] = 1, 1, 1
    comb = np.zeros((600, 601), np.uint8)
    comb[:, ::2], comb[-1] = 1, 1
    for u in (snake, snake.T.copy(), comb, comb[::-1].copy()):
        assert_array_equal(apply("label", u, "-n", 3), u)


@pytest.mark.parametrize("shape", [(11, 37), (1, 1), (90, 1), (70, 101), (5, 6, 21), (45, 19, 83), (1, 90, 2)])
@pytest.mark.parametrize("zeros", [0, 1, 4, 60])
def test_distance_transform(program, tmp_path, shape, zeros):
    u = np.ones(shape, np.uint8)
    u.flat[np.random.default_rng(zeros).integers(u.size, size=zeros)] = 0
    path, _, directions = tilted(tmp_path / "u.nrrd", u)
    run = program(u.ndim).run("-n", 3, job="distance", data=path, rule="wrap")
    assert_allclose(run["result"], distance_model(u, np.linalg.norm(directions, axis=1)[::-1]), 2e-6)


@pytest.mark.parametrize("length", [32, 33, 34, 35])
def test_distances_about_the_radius_of_the_short_search(apply, length):
    u = np.ones((3, length), np.uint8)
    u[:, 0] = 0
    assert_array_equal(apply("distance", u), np.indices(u.shape)[1])
    assert_array_equal(apply("distance", u.T.copy()), np.indices(u.shape)[1].T)


@pytest.mark.parametrize("flags", [["--double", "--long-int"], ["--lanes=1"]], ids=" ".join)
def test_other_precisions_and_widths(program, flags):
    u, tolerance = np.random.default_rng(3).random((7, 45)), 1e-13 if "--double" in flags else 2e-6
    mask = (u > 0.4).astype(np.uint8)
    for job, data, expected in [
        *((job, u, model(boxes(u, 1, "reflect"), -1)) for job, model in BOX_MODELS.items()),
        ("gaussian", u, gaussian_model(u, [1, 1], "reflect")),
        ("bilateral", u, bilateral_model(u, 1, 1, 1, "reflect")),
        ("label", mask, label_model(mask)),
        ("distance", mask, distance_model(mask, 1)),
    ]:
        assert_allclose(program(2, *flags).run(job=job, data=data, rule="reflect")["result"], expected, atol=tolerance)


@pytest.mark.parametrize(
    ("job", "inputs", "words"),
    [
        *((job, {"r": -1}, "radius is -1") for job in [*BOX_MODELS, "bilateral"]),
        ("box_mean", {"r": 2**31 - 1}, "radius is 2147483647"),
        ("gaussian", {"sigma": -1}, "sigma must be"),
        ("gaussian", {"sigma": "nan"}, "sigma must be"),
        ("gaussians", {"a": [1, 1e30]}, "sigma must be"),
        ("bilateral", {"sigma_value": -1}, "sigma must be"),
        ("resample", {"hi": [3, 0]}, "size on axis 1 is 0"),
        ("crop", {"lo": [2, 0], "hi": [1, 1]}, "from 2 to 1 is empty"),
        ("crop", {"lo": [-1, 0]}, "index -1 is out of range"),
        ("crop", {"hi": [0, 3]}, "index 3 is out of range"),
    ],
)
def test_a_bad_argument_names_the_callers_line(program, job, inputs, words):
    message = program(2).fail(job=job, data=noise((3, 4)), **inputs)
    assert words in message
    assert "prog.viz:" in message


def test_images_of_vectors(viz):
    u = noise((6, 19, 3))
    source = """
        import "volume";
        input image(2)[3] u;
        output image(2)[3] blurred;
        output image(2)[3] averaged;
        output image(2)[3] curved;
        output image(2)[3] part;
        main {
            blurred = gaussian(wrap(u), 0.8);
            averaged = box_mean(pad(u, [0.75, 0.75, 0.75]), 2);
            curved = [ laplacian(u, p) + nearest(u, vec2(p)) | p in voxels(u) ];
            part = crop(resample(u, {37, 6}, ctmr), {0, 1}, {36, 2});
        }
    """
    run = viz.run(source, u=u)
    for c in range(3):
        assert_allclose(run["blurred"][..., c], gaussian_model(u[..., c], [0.8, 0.8], "wrap"), 1e-5)
        assert_allclose(run["averaged"][..., c], boxes(u[..., c], 2, "pad").mean(-1), 1e-5)
        assert_allclose(run["curved"][..., c], boxes(u[..., c], 1) @ [0, 1, 0, 1, -3, 1, 0, 1, 0], atol=2e-6)
    assert_allclose(run["part"][:, ::2], u[1:3], atol=2e-6)


def test_a_line_of_a_whole_number_of_steps_stops_short(viz):
    source = """
        import "volume";
        input real[] steps = {0.1, 0.2, 0.3, 0.7};
        main { print(sum{ int(length(line([0, 0], [n * step, 0], step)) == n) | n in 1..50, step in steps }); }"""
    assert viz.run(source).stdout == "200"


def test_iterators(viz):
    program = viz.compile("""
        import "volume";
        input real step = 2.5;
        main {
            print(plane({5, 0}, 1), "\\n");
            print(length(cube({0, 0, 0}, 2)), cube({1, 2, 3}, 1)[5], cube({1, 2, 3}, -1), "\\n");
            print(line([0, 1], [0, 6], step), line([1, 1, 1], [1, 1, 1], step), "\\n");
            print({ length(line([0, 0, 0], [0, 0, n], step)) | n in 4..6 }, "\\n");
        }
    """)
    assert program.run().stdout.split() == [
        "{{4,-1},{5,-1},{6,-1},{4,0},{5,0},{6,0},{4,1},{5,1},{6,1}}",
        "125{2,2,2}{}",
        "{[0,1],[0,3.5]}{}",
        "{2,2,3}",
    ]
    assert "step must be" in program.fail(step=0)
    assert "step must be" in program.fail(step="inf")


@pytest.fixture(scope="module")
def histogram(module_viz):
    return module_viz.compile("""
        import "volume";
        input image(2)[] u;
        input real lo;
        input real hi;
        input int bins;
        output int[] counts;
        main {
            counts = histogram(samples(u), lo, hi, bins);
            print(histogram({ x | x in counts where x < 0 }, 0, 1, 2), { histogram(0..n, 0, 4, 2)[1] | n in 1..5 });
        }
    """)


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize(("lo", "hi", "bins"), [(0, 256, 32), (10, 59, 49), (-5, 100, 1), (0, 255, 255)])
def test_histogram(histogram, lo, hi, bins, threads):
    u = (noise((101, 203)) * 256).astype(np.uint8)
    run = histogram.run("-n", threads, u=u, lo=lo, hi=hi, bins=bins)
    assert_array_equal(run["counts"], np.histogram(u, bins, (lo, hi))[0])
    assert run.stdout == "{0,0}{0,1,2,3,3}"


def test_the_edges_of_a_histogram(histogram):
    u = np.array([[0, 1, 4, 4.001, -0.001, np.nan, np.inf, 1e38]], np.float32)
    assert histogram.run(u=u, lo=0, hi=4, bins=4)["counts"].tolist() == [1, 1, 0, 1]
    assert histogram.run(u=u, lo=1, hi=1, bins=2)["counts"].tolist() == [0, 1]
    assert histogram.run(u=u, lo=0, hi=3e38, bins=5)["counts"].tolist() == [4, 1, 0, 0, 0]
    assert "at least 1 bin" in histogram.fail(u=u, lo=0, hi=1, bins=0)
    assert "finite and in order" in histogram.fail(u=u, lo=1, hi=0, bins=1)
    assert "finite and in order" in histogram.fail(u=u, lo=0, hi="inf", bins=1)
