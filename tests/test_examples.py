"""The examples do what their mathematics says, and the commands in their headers make the gallery."""

import math
import re
from functools import cache

import numpy as np
import pytest

from support import ROOT, execute, read_nrrd, read_png, write_nrrd

EXAMPLES = ROOT / "examples"
BACKDROP = [0.05, 0.06, 0.09]
SIDE = 64


@pytest.fixture(scope="module")
def example(module_viz):
    return cache(lambda name: module_viz.compile(EXAMPLES / f"{name}.viz"))


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def paths(run, name):
    return [run[f"{name}-data"][offset : offset + length] for offset, length in run[f"{name}-len"]]


def covered(picture):
    return lengths(picture - BACKDROP) > 0.02


def offsets_from_middle(mask):
    return np.argwhere(mask) - (np.array(mask.shape) - 1) / 2


def assert_centred_disc(mask):
    offsets = offsets_from_middle(mask)
    radius = np.sqrt(len(offsets) / np.pi)
    assert 0.38 * len(mask) < radius < 0.48 * len(mask)
    assert lengths(offsets.mean(axis=0)) < 1
    assert lengths(offsets).max() < radius + 1.5


def ball(sizes=(32, 32, 32), steps=(1, 1, 1)):
    """1 within a radius of 10 and 0 beyond, with a soft edge. `sizes` and `steps` have x first."""
    axes = [(np.arange(size) - 0.45 * size) * step for size, step in zip(sizes, steps, strict=True)]
    radius = lengths(np.stack(np.meshgrid(*reversed(axes), indexing="ij"), axis=-1))
    return np.clip(0.5 + (10 - radius) / 3, 0, 1).astype(np.float32)


def sprinkled(volume, value, count):
    result = volume.copy()
    result.flat[np.random.default_rng(1).choice(volume.size, count, replace=False)] = value
    return result


def padded(volume, value):
    result = volume.copy()
    y, x = np.indices(volume.shape[1:])
    result[:, np.hypot(x - 15.5, y - 15.5) > 16] = value
    return result


def noisy(volume, deviation):
    return (volume + np.random.default_rng(2).normal(0, deviation, volume.shape)).astype(np.float32)


OBLIQUE = np.linalg.qr(np.array([[1, 2, 3], [-2, 1, 0.5], [0.3, -1, 2]]))[0]

BALLS = {
    "plain": (ball(), {}),
    "bytes": ((255 * ball()).astype(np.uint8), {}),
    "hounsfield": ((1040 * ball() - 1000).astype(np.int16), {}),
    "huge values": (1e30 * ball(), {}),
    "tiny values": (1e-30 * ball(), {}),
    "large offset": (1e5 + 10 * ball(), {}),
    "dark on bright": (1 - ball(), {}),
    "noise": (noisy(ball(), 0.05), {}),
    "spikes": (sprinkled(ball(), 1e9, 40), {}),
    "nan": (sprinkled(ball(), np.nan, 40), {}),
    "infinity": (sprinkled(ball(), np.inf, 40), {}),
    "low padding": (padded(noisy(1000 * ball() - 1000, 10), -3024), {}),
    "high padding": (padded(ball(), 9.97e36), {}),
    "nan padding": (padded(ball(), np.nan), {}),
    "tiny units": (ball(), {"directions": 1e-12 * np.eye(3)}),
    "huge units": (ball(), {"directions": 1e20 * np.eye(3)}),
    "far away": (ball(), {"directions": 0.01 * np.eye(3), "origin": [1e7, -1e7, 1e7]}),
    "flipped": (ball(), {"directions": np.diag([1, -1, 1])}),
    "oblique": (ball(), {"directions": OBLIQUE}),
    "anisotropic": (ball((64, 32, 20), (0.5, 1, 1.5)), {"directions": np.diag([0.5, 1, 1.5]) @ OBLIQUE}),
}


def render(example, volume, **inputs):
    return example("volume-render").run(volume=volume, width=SIDE, height=SIDE, **inputs)["rgb"]


@pytest.mark.parametrize("name", BALLS)
def test_a_ball_is_a_centred_disc_lit_from_the_upper_left(example, tmp_path, name):
    samples, orientation = BALLS[name]
    picture = render(example, write_nrrd(tmp_path / "ball.nrrd", samples, **orientation))
    assert_centred_disc(covered(picture))
    brightness = picture.mean(axis=2)
    assert brightness[20:26, 20:26].mean() > 0.6
    assert brightness[20:26, 20:26].mean() > 1.5 * brightness[42:48, 42:48].mean()


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 9, 9), (9, 1, 9), (9, 9, 1), (5, 6, 7)])
def test_constant_data_is_a_box_within_the_picture(example, shape):
    mask = covered(render(example, np.full(shape, 7, np.uint8)))
    assert mask.mean() > 0.1
    assert mask[1:-1, 1:-1].sum() == mask.sum()


def test_a_volume_without_data_is_an_empty_picture(example):
    assert np.allclose(render(example, np.full((4, 5, 6), np.nan, np.float32)), BACKDROP)


def test_the_window_and_the_camera_can_be_set(example):
    volume = np.concatenate([ball(), 2 * ball()])
    both = covered(render(example, volume, window=[0.5, 0.5], view=[0, -1, 0]))
    assert np.ptp(offsets_from_middle(both), axis=0) / SIDE == pytest.approx([0.87, 0.33], abs=0.05)
    on_its_side = covered(render(example, volume, window=[0.5, 0.5], view=[0, -1, 0], up=[1, 0, 0]))
    assert np.ptp(offsets_from_middle(on_its_side), axis=0) / SIDE == pytest.approx([0.33, 0.87], abs=0.05)
    assert_centred_disc(covered(render(example, volume, window=[1.5, 1.5])))
    assert_centred_disc(covered(render(example, volume, view=[0, 0, 1])))


def test_up_is_up(example):
    picture = render(example, np.concatenate([ball(), 2 * ball()]), window=[0.5, 1.5])
    solid = picture[..., 0] > 0.5
    assert solid[: SIDE // 2].sum() > 100
    assert not solid[SIDE // 2 :].any()


def test_a_scan_is_seen_from_the_same_side_in_any_frame(example, tmp_path):
    volume = np.maximum(ball(), np.roll(ball(), (9, 5), (1, 2)))
    pictures = []
    for space, signs in [("LPS", [1, 1, 1]), ("RAS", [-1, -1, 1])]:
        path = write_nrrd(tmp_path / "scan.nrrd", volume, space=space, directions=np.diag(signs))
        pictures.append(render(example, path))
    assert np.abs(pictures[0] - pictures[1]).mean() < 1e-3


def test_the_phantom_is_a_centred_ct(example):
    ct = example("phantom").run(resolution=128, noise=0)["ct"]
    assert ct.dtype == np.int16
    assert (ct.min(), ct.max()) == (-1000, 1300)
    assert all((ct == tissue).sum() > 500 for tissue in (-820, 40, 520))
    assert ((ct > -990) == (ct[..., ::-1] > -990)).mean() > 0.999


def test_mip_shows_the_greatest_value_through_a_shell(example):
    volume = ball()
    volume[12:18, 12:18, 12:18] = 2
    picture = example("mip").run(volume=volume, width=SIDE, height=SIDE)["picture"]
    assert_centred_disc(picture > 0.25**2)
    assert picture[SIDE // 2, SIDE // 2] > 0.95
    assert picture[SIDE // 2, SIDE // 5] == pytest.approx(0.5**2, abs=0.03)


@pytest.mark.parametrize("name", ["plain", "anisotropic"])
def test_a_ball_has_the_colour_of_a_cap(example, tmp_path, name):
    samples, orientation = BALLS[name]
    volume = write_nrrd(tmp_path / "ball.nrrd", samples, **orientation)

    def green_over_red(radius):
        picture = example("curvature").run(volume=volume, value=0.5, radius=radius, width=SIDE, height=SIDE)["rgb"]
        assert_centred_disc(covered(picture))
        return np.median(picture[24:44, 24:44, 1] / picture[24:44, 24:44, 0])

    # The ball's radius is about a third of the volume's length.
    assert green_over_red(0.4) == pytest.approx(0.4, abs=0.03)
    assert green_over_red(0.001) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("along", [0, 1])
def test_lic_streaks_follow_a_uniform_wind(example, along):
    picture = example("lic").run(side=SIDE, vortices=0, wind=[along, 1 - along])["rgb"]
    assert np.allclose(picture[..., 0], picture[..., 2], atol=0.01)
    change = [np.abs(np.diff(picture, axis=axis)).mean() for axis in (0, 1)]
    assert change[along] < 0.3 * change[1 - along]


def test_heat_is_conserved_and_evens_out(example):
    first = example("heat").run(side=20, steps=0)["temperature"]
    run = example("heat").run(side=20, steps=2500)
    assert first.max() == 100
    assert np.allclose(run["temperature"], first.mean(), rtol=1e-3)
    totals = [float(total) for total in re.findall(r"total heat (\S+),", run.stdout)]
    assert totals == pytest.approx([first.sum()] * 2, rel=1e-4)


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_segmentation_finds_each_ball_once(example):
    side = 128
    cells = read_table(example("segment").run(side=side).folder / "cells.csv")
    places = (3 * cells["centre_1"] // side * 3 + 3 * cells["centre_0"] // side).astype(int)
    assert sorted(places) == [0, 1, 2, 3, 5, 6, 7, 8]
    assert np.allclose(cells["centre_2"], side / 2, atol=1)
    assert np.cbrt(cells["volume"] * 3 / (4 * np.pi)) == pytest.approx(side * (0.08 + 0.006 * places), abs=1.5)


def test_the_ray_worker_shows_a_warm_ring_in_a_cool_shell(example):
    picture = example("ray-worker").run(width=SIDE, height=SIDE)["picture"]
    mask = covered(picture)
    assert not mask[SIDE // 2 - 2, SIDE // 2] and mask[1:-1, 1:-1].sum() == mask.sum()
    assert lengths(offsets_from_middle(mask).mean(axis=0)) < 2
    red, _, blue = picture[mask].T
    assert min((red > blue).mean(), (blue > red).mean()) > 0.2


def test_the_histogram_of_two_terms_is_a_triangle(example):
    run = example("histogram").run(count=200_000, terms=2, bins=10)
    table = read_table(run.folder / "table.csv")
    assert table["count"].sum() == 200_000
    assert table["count"] / 200_000 / 0.2 == pytest.approx(1 - np.abs(table["to"] - 1.1), abs=0.01)
    assert covered(run["chart"])[:, 4::8].sum(axis=0) == pytest.approx(
        190 * table["count"] / table["count"].max(), abs=1
    )


@pytest.mark.parametrize("limit", [2, 15, 16, 289, 70_000])
def test_the_sieve_agrees_with_trial_division(example, limit):
    primes = [n for n in range(2, limit + 1) if all(n % d for d in range(2, math.isqrt(n) + 1))]
    assert example("sieve").run(limit=limit)["primes"].tolist() == primes


def test_the_spiral_winds_anticlockwise(example):
    lit = covered(example("sieve").run(limit=20)["spiral"])[::2, ::2]
    numbers = [[17, 16, 15, 14, 13], [18, 5, 4, 3, 12], [19, 6, 1, 2, 11], [20, 7, 8, 9, 10]]
    assert (lit[97:101, 97:102] == np.isin(numbers, [2, 3, 5, 7, 11, 13, 17, 19])).all() and lit.sum() == 8


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_slice_has_the_volumes_proportions(example, tmp_path, axis):
    z, y, x = np.indices((5, 5, 5))
    volume = write_nrrd(tmp_path / "ramp.nrrd", np.float32(x + 2 * y + 4 * z), directions=np.diag([1, 1, 2]))
    picture = example("draw-slice").run(volume=volume, axis=axis, side=9)["picture"]
    # x runs to the right and z upwards. A slice across z has y downwards.
    across, down = np.linspace(0, 4, picture.shape[1]), np.linspace(0, 4, 9)[:, None]
    values = [2 + 2 * across + 4 * (4 - down), across + 4 + 4 * (4 - down), across + 2 * down + 8][axis]
    assert picture.shape == (9, 9 if axis == 2 else 5)
    assert picture == pytest.approx(values / 28, abs=1e-5)


def test_the_scan_follows_fibonaccis_recurrence(example):
    numbers = example("fibonacci").run(count=50_000)["numbers"]
    assert numbers[:2].tolist() == [1, 1]
    assert (numbers[2:] == (numbers[1:-1] + numbers[:-2]) % 10**9).all()


def test_heron_gives_square_roots(example):
    assert np.allclose(example("heron").run(count=1000)["root"], np.sqrt(np.arange(1, 1001)), rtol=1e-6)


def living(example, **inputs):
    return example("life").run(side=24, **inputs)["rgb"].min(axis=2) == 1


def test_a_glider_moves_one_cell_in_four_generations(example):
    start = living(example, density=0, generations=0)
    assert start.sum() == 5
    assert (living(example, density=0, generations=40) == np.roll(start, (10, 10), (0, 1))).all()


def test_life_follows_conways_rule(example):
    before = living(example, generations=3)
    block = np.lib.stride_tricks.sliding_window_view(np.pad(before, 1), (3, 3)).sum(axis=(2, 3))
    assert (living(example, generations=4) == (block == 3) | (before & (block == 4))).all()


def test_boids_align_with_their_neighbours(example):
    def alignment(steps):
        trails = np.array(paths(example("boids").run(count=400, steps=steps, remembered=2), "trail"))
        positions, velocities = trails[:, 1], (trails[:, 1] - trails[:, 0]) / 0.02
        assert np.allclose(lengths(velocities), 1, atol=1e-3)
        assert lengths(positions).max() < 1.6
        nearest = lengths(positions[:, None] - positions).argsort(axis=1)[:, 1]
        return (velocities * velocities[nearest]).sum(axis=1).mean()

    assert alignment(2) < 0.3
    assert alignment(300) > 0.7


@pytest.mark.parametrize("count", [7, 48])
def test_particles_space_themselves_evenly_on_the_circle(example, count):
    points = example("circle").run(count=count, tolerance=1e-5)["pos"]
    assert np.allclose(lengths(points), 1, atol=1e-6)
    angles = np.sort(np.arctan2(points[:, 1], points[:, 0]))
    assert np.allclose(np.diff(angles, append=angles[0] + 2 * np.pi), 2 * np.pi / count, rtol=0.02)


def test_particles_cover_the_isosurface_evenly(example):
    gap = 0.25
    points = example("isosurface").run(gap=gap)["pos"]

    def tangle(x):
        return (x**4 - 5 * x**2).sum(axis=-1) + 11.8

    assert np.abs(tangle(points)).max() < 1e-3
    nearest = np.sort(lengths(points[:, None] - points), axis=1)[:, 1]
    assert 0.7 * gap < nearest.min() and nearest.max() < 1.4 * gap
    probes = np.random.default_rng(0).uniform(-2.4, 2.4, (200_000, 3))
    on_surface = probes[np.abs(tangle(probes)) < 0.05]
    assert lengths(on_surface[:, None] - points).min(axis=1).max() < 1.1 * gap


def test_ridge_particles_lie_all_along_the_knot(example):
    points = example("ridges").run()["pos"]
    t = np.linspace(0, 2 * np.pi, 3000)
    knot = np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)], axis=1)
    distances = lengths(points[:, None] - knot)
    assert distances.min(axis=1).max() < 0.05
    assert distances.min(axis=0).max() < 0.5


def test_tracts_keep_their_distance_from_a_rings_core(example):
    tracts = paths(example("tracts").run(count=1000), "path")
    drifts = []
    for tract in tracts:
        x, y, z = tract.T
        from_cores = np.hypot(np.hypot(x + 0.5, y) - 1, z), np.hypot(np.hypot(x - 0.5, z) - 1, y)
        drifts.append(np.ptp(min(from_cores, key=np.mean)))
        assert np.allclose(lengths(np.diff(tract, axis=0)), 0.03, atol=1e-5)
    assert sum(len(tract) == 120 for tract in tracts) > 50
    assert max(drifts) < 0.02


def test_points_are_discs_and_the_nearer_hides_the_farther(example):
    def draw(*points):
        inputs = {"points": np.array(points, np.float32), "view": [0, -1, 0], "radius": 10, "side": SIDE}
        return example("draw-points").run(**inputs)["picture"]

    assert covered(draw([1, 2, 3])).sum() == pytest.approx(np.pi * 10**2, rel=0.1)
    assert covered(draw([0, 0, 0], [5, 0, 0])).sum() == pytest.approx(2 * np.pi * 10**2, rel=0.1)
    # Green rises with y, so the nearer ball has less of it.
    for picture in draw([0, -1, 0], [0, 1, 0]), draw([0, 1, 0], [0, -1, 0]):
        red, green, _ = picture[SIDE // 2, SIDE // 2]
        assert green < 0.5 * red


def test_lines_join_the_points_of_a_path_only(example):
    points = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]], np.float32)
    spans = np.array([[0, 2], [2, 2]], np.int32)
    mask = covered(example("draw-lines").run(points=points, paths=spans, view=[0, -1, 0], side=SIDE)["picture"])
    assert mask[:10, 8:-8].any(axis=0).all() and mask[-10:, 8:-8].any(axis=0).all()
    assert not mask[10:-10].any()


def test_the_contour_of_a_ball_is_a_sphere(example):
    run = example("contour").run(volume=ball(), level=0.5, pixels=SIDE)
    assert float(run.stdout.split()[-1]) == pytest.approx(4 * np.pi * 10**2, rel=0.01)
    assert_centred_disc(covered(run["picture"]))


def test_the_cutaway_is_the_diagonal_of_its_block(example):
    run = example("cutaway").run(n=13, pixels=SIDE)
    assert float(re.search(r"area ([\d.]+)", run.stdout)[1]) == pytest.approx(12 * 12 * np.sqrt(2), rel=1e-4)


def test_an_untwisted_bar_has_equal_edges(example):
    run = example("cell-quality").run(twist=0, pixels=SIDE)
    assert [float(word) for word in run.stdout.split()[2::2]] == pytest.approx([1, 1], rel=1e-4)


def test_one_clump_makes_one_halo(example):
    run = example("halo-finder").run(clumps=1, count=8000, link=0.03, pixels=SIDE)
    members, *_ = np.loadtxt(run.folder / "found.csv", delimiter=",", skiprows=1)
    assert 6950 < members < 7050


def test_the_gallery_is_what_its_script_makes(viz):
    environment = {"VIZC": viz.path, "VIZC_CACHE": viz.folder / "cache"}
    printed = execute([ROOT / "scripts/gallery", "gallery"], viz.folder, environment=environment).succeeded().stdout
    gallery = viz.folder / "gallery"
    page = (EXAMPLES / "README.md").read_text("utf-8")
    assert page == (gallery / "README.md").read_text("utf-8"), "run scripts/gallery --docs"
    assert [path for path in EXAMPLES.rglob("*.viz") if f"({path.relative_to(EXAMPLES)})" not in page] == []

    assert np.loadtxt(gallery / "roots.txt") == pytest.approx(np.sqrt(np.arange(1, 51)), rel=1e-5)
    assert read_nrrd(gallery / "phantom.nrrd").shape == (204, 128, 256)
    red, _, blue = read_png(gallery / "volume-render.png").reshape(-1, 3).T.astype(int)
    bone, blood, skin = (red > 180) & (blue > 150), red > blue + 50, blue > red + 25
    assert min(bone.mean(), blood.mean(), skin.mean()) > 0.005

    commands = re.findall(r"^(?:vizc|mpirun) .*", (ROOT / "docs/scaling.md").read_text("utf-8"), re.M)
    assert commands and set(commands) <= set(printed.splitlines())
    radius, mask = 0.35 * 64, read_nrrd(gallery / "mask.nrrd")
    assert mask.sum() == pytest.approx(8 * 4 / 3 * np.pi * radius**3, rel=0.1)
    assert read_nrrd(gallery / "cooled.nrrd").mean() == pytest.approx(mask.mean(), rel=1e-4)
    assert float(re.search(r"skins' area is (\S+)", printed)[1]) == pytest.approx(8 * 4 * np.pi * radius**2, rel=0.1)
    assert 0.12 < (read_png(gallery / "sort-last.png")[..., 3] > 128).mean() < 0.25
