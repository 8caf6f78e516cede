"""Filters that search among points, make shapes round them or cast rays, against brute force."""

import numpy as np
import pytest
from meshes import EMPTY, GIVEN, KINDS, LINE, POLYLINE, QUAD, TRIANGLE, VERTEX, Mesh, block, shown


def lowest_linked(is_linked):
    labels = np.arange(len(is_linked))
    while not np.array_equal(labels, lower := np.where(is_linked, labels, len(labels)).min(1).clip(max=labels)):
        labels = lower[lower]
    return labels


def distances(a, b):
    return np.linalg.norm(a[:, None].astype(float) - b[None], axis=2)


def clouds(rng):
    """Coordinates are multiples of 1/64, so that the distances that equal a link are exact."""
    loose = rng.integers(-300, 300, (700, 3)) / 64
    yield loose
    yield rng.integers(0, 6, (700, 3)) / 4
    yield loose * [1, 0, 0]
    yield loose / 8 // (1 / 64) / 64 + rng.integers(0, 3, (700, 3)) * 4096
    yield np.vstack([loose, [[1e30, 0, 0], [1e30, 0, 0.125], [-3e38, 1e25, 0]]])
    yield np.repeat(loose[:5], 100, axis=0)
    yield loose[:1]


@pytest.fixture(scope="module")
def searcher(module_viz):
    return module_viz.compile("""
        import "filters";
        input vec3[] cloud;
        input vec3[] spots;
        input real link;
        output int[] closest;
        output int[] labels = halos(cloud, link);
        main {
            auto tree = kd_tree(cloud);
            closest = { nearest(tree, x) | x in spots };
            print(nearest(kd_tree(cloud[0..-1]), spots[0]), " ", length(halos(cloud[0..-1], 1)));
        }""")


@pytest.mark.parametrize("link", [0, 0.25, 0.7, 3])
def test_halos_and_nearest_points(searcher, link):
    rng = np.random.default_rng(int(10 * link))
    for cloud in clouds(rng):
        cloud, spots = cloud.astype(np.float32), (rng.integers(-400, 400, (90, 3)) / 64).astype(np.float32)
        run = searcher.run(cloud=cloud, spots=spots, link=link)
        assert np.array_equal(run["labels"], lowest_linked(distances(cloud, cloud) < link))
        assert np.array_equal(run["closest"], distances(spots, cloud).argmin(1))
        assert run.stdout == "-1 0"


def test_points_that_are_not_finite_are_near_nothing(searcher):
    cloud = np.array([[np.nan, 0, 0], [0, 0, 0], [np.inf, 0, 0], [0.1, 0, 0], [np.nan, 0, 0]] * 9, np.float32)
    run = searcher.run(cloud=cloud, spots=np.array([[1, 0, 0], [np.nan, 0, 0]], np.float32), link=0.5)
    assert run["labels"].tolist() == [1 if i % 5 in (1, 3) else i for i in range(45)]
    assert run["closest"].tolist() == [3, -1]


@pytest.mark.heavy
def test_dense_clusters_are_not_quadratic(searcher):
    """Comparing every pair would take 10^11 steps."""
    rng = np.random.default_rng(3)
    cloud = rng.random((400000, 3), np.float32) * 0.01
    cloud[1::2, 0] += 1.2
    assert searcher.run(cloud=cloud, spots=cloud[:1], link=1)["labels"].tolist() == [0, 1] * 200000


@pytest.fixture(scope="module")
def reshape(module_viz):
    source = """
        input string job;
        input real size = 0;
        mesh wing = make_mesh({[0, 0, 0], [1, 0, 0], [9, 9, 9], [0, 2, 0]},
                              {LINE, TRIANGLE}, {0, 2, 5}, {0, 1, 0, 1, 3});
        main {
            mesh m = given;
            if (job == "merge") m = merge_points(m, size);
            if (job == "regions") m = with_cell_field(m, "cell", regions(m));
            if (job == "cluster") m = cluster_vertices(m, {int(size), 3, 2});
            if (job == "tubes") m = tubes(m, size, 12);
            if (job == "glyphs") m = glyphs(m, numbered(wing), coords(m));
            show(m);
        }"""
    program = module_viz.compile('import "filters";' + GIVEN + source)

    def run(job, mesh, **inputs):
        result = shown(program.run(job=job, **inputs, **mesh.inputs()))
        assert job == "regions" or {p for _, ids in result.cells for p in ids} == set(range(len(result.coords)))
        return result

    return run


def soup(rng, point_count, cell_count):
    cells = [(TRIANGLE, rng.choice(point_count, 3, replace=False).tolist()) for _ in range(cell_count)]
    return Mesh(rng.integers(0, 40, (point_count, 3)) / 8, cells)


@pytest.mark.parametrize("job", ["merge", "regions", "cluster", "tubes", "glyphs"])
def test_an_empty_mesh_stays_empty(reshape, job):
    assert reshape(job, EMPTY, size=1).cells == []


@pytest.mark.parametrize("tolerance", [0, 0.25, 0.5])
def test_merged_points_become_the_lowest_of_their_chain(reshape, tolerance):
    mesh = soup(np.random.default_rng(4), 500, 400)
    mesh.coords[400:] = mesh.coords[:100]
    lowest, merged = (
        lowest_linked(distances(mesh.coords, mesh.coords) <= tolerance),
        reshape("merge", mesh, size=tolerance),
    )
    assert [[merged.old_points[p] for p in ids] for _, ids in merged.cells] == [
        lowest[ids].tolist() for _, ids in mesh.cells
    ]
    assert np.array_equal(merged.coords, mesh.coords[merged.old_points])


def test_regions_are_named_by_their_lowest_cell(reshape):
    mesh = soup(np.random.default_rng(5), 900, 200)
    mesh.cells += [(VERTEX, [7]), (LINE, [8, 9]), (POLYLINE, [10, 11, 12, 13])]
    touches = np.array([[bool(set(a) & set(b)) for _, b in mesh.cells] for _, a in mesh.cells])
    assert reshape("regions", mesh).old_cells == lowest_linked(touches).tolist()


def test_clusters_are_the_means_of_their_boxes(reshape):
    rng = np.random.default_rng(6)
    mesh = soup(rng, 300, 900)
    mesh.coords += rng.random((300, 3)) / 9
    along = (mesh.coords - mesh.coords.min(0)) / np.ptp(mesh.coords, axis=0)
    boxes = np.minimum(along * [4, 3, 2], [3, 2, 1]).astype(int) @ [1, 4, 12]
    firsts = {frozenset(boxes[ids]): cell for cell, (_, ids) in reversed(list(enumerate(mesh.cells)))}
    result = reshape("cluster", mesh, size=4)
    assert result.old_cells == sorted(cell for corners, cell in firsts.items() if len(corners) == 3)
    for (_, ids), cell in zip(result.cells, result.old_cells, strict=True):
        means = [mesh.coords[boxes == box].mean(0) for box in boxes[mesh.cells[cell][1]]]
        assert np.allclose(result.coords[ids], means, atol=1e-5)


def test_points_that_no_triangle_uses_are_in_no_cluster(reshape):
    coords = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.2, 0.2, 0], [np.nan] * 3, [np.inf, 0, 0], [50, 50, 50]])
    result = reshape("cluster", Mesh(coords, [(TRIANGLE, [0, 1, 2]), (LINE, [3, 6])]), size=2)
    assert result.coords[result.cells[0][1]].tolist() == coords[:3].tolist()


def test_a_tube_keeps_its_radius_and_faces_out(reshape):
    t = np.linspace(0, 9, 60)
    helix = np.stack([np.cos(t), np.sin(t), t / 3], 1)
    mesh = Mesh(helix, [(VERTEX, [3]), (POLYLINE, [0, 0, *range(1, 30), 29, *range(30, 60)]), (LINE, [4, 4])])
    tube = reshape("tubes", mesh, size=0.1)
    assert [shape for shape, _ in tube.cells] == [QUAD] * 59 * 12 and set(tube.old_cells) == {1}
    outward = tube.coords - helix[tube.old_points]
    assert np.allclose(np.linalg.norm(outward, axis=1), 0.1, atol=1e-5)
    assert all(tube.vector_area(ids) @ outward[ids].sum(0) > 0 for _, ids in tube.cells)
    area = sum(np.linalg.norm(tube.vector_area(ids)) for _, ids in tube.cells)
    assert area == pytest.approx(24 * 0.1 * np.sin(np.pi / 12) * 9 * np.hypot(1, 1 / 3), rel=0.01)


def test_a_glyph_is_turned_and_scaled_by_its_vector(reshape):
    vectors = np.array([[2, 0, 0], [-2, 0, 0], [-1, 1e-5, 0], [0, 0, 0], [1, 2, 3], [0, 0, -1]])
    result = reshape("glyphs", Mesh(vectors, []))
    assert [shape for shape, _ in result.cells] == [LINE, TRIANGLE] * 6
    assert result.old_points == np.repeat(range(6), 3).tolist() and result.old_cells == [0, 1] * 6
    base, tip, side = (result.coords.reshape(6, 3, 3) - vectors[:, None]).transpose(1, 0, 2)
    assert np.allclose([base, tip - vectors], 0, atol=1e-5)
    assert np.allclose(
        [np.linalg.norm(side, axis=1) - 2 * np.linalg.norm(vectors, axis=1), (side * tip).sum(1)], 0, atol=1e-4
    )


@pytest.fixture(scope="module")
def caster(module_viz):
    source = """
        input vec3[2][] rays;
        output real[] times = { cast(given, Ray(r[0], r[1])).t | r in rays };
        output int[] struck = { cast(given, Ray(r[0], r[1])).cell | r in rays };
        output image(2)[4] picture = render(given, framing(given, 21, 15), fill(length(points(given)), [1, 0.5, 0]));
        main { }"""
    return module_viz.compile('import "render";' + GIVEN + source)


def test_rays_strike_the_nearest_triangle_from_either_side(caster):
    rng = np.random.default_rng(7)
    centres = np.repeat(rng.random((300, 3)) * 4, 3, axis=0)
    mesh = Mesh(centres + rng.normal(0, 0.3, (900, 3)), [(TRIANGLE, [i, i + 1, i + 2]) for i in range(0, 900, 3)])
    origins, directions = rng.random((400, 3)) * 4, np.vstack([rng.normal(size=(340, 3)), np.tile(np.eye(3), (20, 1))])
    a, b, c = mesh.coords.reshape(300, 3, 3).transpose(1, 0, 2)
    systems = np.stack(np.broadcast_arrays(directions[:, None], a - b, a - c), -1)
    t, u, v = np.linalg.solve(systems, (a - origins[:, None])[..., None])[..., 0].transpose(2, 0, 1)
    t[(t < 0) | (u < 0) | (v < 0) | (u + v > 1)] = np.inf
    run = caster.run(rays=np.stack([origins, directions], 1).reshape(-1, 6).astype(np.float32), **mesh.inputs())
    assert np.allclose(run["times"], t.min(1), rtol=1e-3, atol=1e-4)
    assert np.array_equal(run["struck"], np.where(t.min(1) < np.inf, t.argmin(1), -1))


@pytest.mark.parametrize("kinds", KINDS)
def test_no_ray_slips_through_the_corners_of_a_solid(caster, kinds):
    mesh, shear = block((4, 3, 3), KINDS[kinds], 1)
    middle, skin = np.array([2.1, 1.4, 1.6]) @ shear, mesh.single_faces()
    targets = sorted({p for face in skin for p in face})
    rays = np.array([[*middle, *(mesh.coords[p] - middle)] for p in targets], np.float32)
    run = caster.run(rays=rays, **mesh.inputs())
    assert np.allclose(run["times"], 1, atol=1e-4)
    assert all(p in mesh.cells[cell][1] for p, cell in zip(targets, run["struck"], strict=True))
    red, green, blue, alpha = run["picture"].transpose(2, 0, 1)
    assert alpha[7, 10] == 1 and not alpha[[0, -1]].any() and not alpha[:, [0, -1]].any()
    assert np.allclose([green, blue], [red / 2, 0 * red], atol=1e-5) and np.array_equal(red > 0.19, alpha == 1)


def test_nothing_is_struck_in_an_empty_mesh(caster):
    run = caster.run(rays=np.array([[0, 0, 0, 0, 0, 1]], np.float32), **EMPTY.inputs())
    assert (run["times"].tolist(), run["struck"].tolist(), run["picture"].any()) == ([np.inf], [-1], False)
