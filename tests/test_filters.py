"""The module `filters`, against plain models and against quantities that a filter must preserve."""

import itertools

import numpy as np
import pytest
from meshes import (
    BLOCKS,
    CUBE,
    EMPTY,
    GIVEN,
    HEXAHEDRON,
    KINDS,
    LINE,
    POLYGON,
    POLYLINE,
    QUAD,
    SLOPE,
    TETRA,
    TRIANGLE,
    VERTEX,
    WEDGE,
    Mesh,
    block,
    shown,
)

SIZES = (4, 3, 3)


@pytest.fixture(scope="module")
def reshaper(module_viz):
    """Shows what a filter makes of the given mesh or, if it has `sizes`, of a grid. `bent` mirrors that."""
    source = """
        input string job;
        input int[3] sizes = {0, 0, 0};
        input bool bent = false;
        main {
            mesh m = given;
            if (sizes[0] > 0)
                m = numbered(mesh([ 0 | z in 0..sizes[2] - 1, y in 0..sizes[1] - 1, x in 0..sizes[0] - 1 ]));
            if (bent) m = with_coords(m, { [-2 * x[0], x[1], x[2] + x[0]] | x in coords(m) });
            if (job == "skin") m = external_faces(m);
            if (job == "tetrahedra") m = tetrahedralize(m);
            if (job == "triangles") m = triangulate(m);
            real[] holed = { nan if p.id == 5 else p.id | p in points(m) };
            if (job == "point" || job == "cell") m = threshold(with_point_field(m, "point", holed), job, 3, 90);
            show(m);
        }"""
    program = module_viz.compile('import "filters";' + GIVEN + source)

    def reshape(job, mesh=EMPTY, *arguments, **inputs):
        result = shown(program.run(*arguments, job=job, **inputs, **mesh.inputs()))
        assert {p for _, ids in result.cells for p in ids} == set(range(len(result.coords)))
        return result

    return reshape


def with_old_ids(mesh):
    return [(shape, [mesh.old_points[p] for p in ids]) for shape, ids in mesh.cells]


def owners(skin):
    return {frozenset(ids): cell for (_, ids), cell in zip(with_old_ids(skin), skin.old_cells, strict=True)}


@pytest.mark.parametrize("job", ["skin", "tetrahedra", "triangles", "point", "cell"])
def test_an_empty_mesh_stays_empty(reshaper, job):
    assert reshaper(job).cells == []


@BLOCKS
def test_threshold_keeps_the_cells_in_range(reshaper, kinds, seed):
    mesh = block(SIZES, KINDS[kinds], seed)[0]
    passing = [i for i, (_, ids) in enumerate(mesh.cells) if all(3 <= p <= 90 and p != 5 for p in ids)]
    kept = reshaper("point", mesh)
    assert kept.old_cells == passing
    assert with_old_ids(kept) == [mesh.cells[i] for i in passing]
    assert reshaper("cell", mesh).old_cells == list(range(len(mesh.cells)))[3:91]


@BLOCKS
def test_external_faces_are_those_of_one_cell_and_face_out(reshaper, kinds, seed):
    mesh = block(SIZES, KINDS[kinds], seed)[0]
    mesh.cells = mesh.cells[: len(mesh.cells) * 4 // 5]
    skin = reshaper("skin", mesh)
    assert len(skin.cells) == len(mesh.single_faces())
    assert owners(skin) == mesh.single_faces()
    assert skin.enclosed() == pytest.approx(sum(map(mesh.volume, range(len(mesh.cells)))), rel=1e-4)


@pytest.mark.parametrize("shuffled", [False, True])
def test_external_faces_on_several_threads(reshaper, shuffled):
    mesh = block((20, 20, 12), [TETRA], 0, shuffled=shuffled)[0]
    assert owners(reshaper("skin", mesh, "-n", 3)) == mesh.single_faces()


@pytest.mark.parametrize("point_count", [7, 20, 400])
def test_external_faces_where_any_number_of_cells_share_one(reshaper, point_count):
    """With few points most faces have three cells or more. With many, few are shared, and their table overflows."""
    chance = np.random.default_rng(point_count)
    cells = [(TETRA, chance.choice(point_count, 4, replace=False).tolist()) for _ in range(point_count**2 // 100 + 25)]
    mesh = Mesh(chance.random((point_count, 3)), cells)
    assert owners(reshaper("skin", mesh)) == mesh.single_faces()


@pytest.mark.parametrize("sizes", [(2, 2, 2), (5, 2, 3), (3, 4, 5)])
@pytest.mark.parametrize(("bent", "scale"), [("false", 1), ("true", 2)])
def test_the_skin_of_a_grid(reshaper, sizes, bent, scale):
    grid = block(tuple(np.subtract(sizes, 1)), [HEXAHEDRON], 0, shuffled=False)[0]
    skin = reshaper("skin", sizes=sizes, bent=bent)
    assert owners(skin) == grid.single_faces()
    assert skin.enclosed() == pytest.approx(scale * len(grid.cells))


def test_collapsed_cells_and_other_dimensions(reshaper):
    wedge = (HEXAHEDRON, [0, 1, 2, 2, 4, 5, 6, 6])
    others = [(VERTEX, [3]), (POLYLINE, [3, 7, 0]), (TRIANGLE, [0, 3, 7])]
    skin = reshaper("skin", Mesh(CUBE, [wedge, *others]))
    assert sorted(shape for shape, _ in skin.cells[:5]) == [TRIANGLE] * 2 + [QUAD] * 3
    assert with_old_ids(skin)[5:] == others
    pieces = reshaper("tetrahedra", Mesh(CUBE, [wedge, *others]))
    assert [pieces.volume(i) for i in range(3)] == pytest.approx([1 / 6] * 3)
    assert with_old_ids(pieces)[3:] == others
    assert len(reshaper("skin", sizes=(4, 1, 4)).cells) == 9


@BLOCKS
def test_tetrahedra_fill_their_cells_and_conform(reshaper, kinds, seed):
    mesh = block(SIZES, KINDS[kinds], seed)[0]
    pieces = reshaper("tetrahedra", mesh)
    volumes = np.array([np.linalg.det(pieces.coords[ids[1:]] - pieces.coords[ids[0]]) / 6 for _, ids in pieces.cells])
    assert (volumes > 0).all()
    whole = [mesh.volume(i) for i in range(len(mesh.cells))]
    np.testing.assert_allclose(np.bincount(pieces.old_cells, volumes), whole, rtol=1e-4)
    assert len(pieces.single_faces()) == sum(len(face) - 2 for face in mesh.single_faces())


def test_triangles_cover_concave_polygons_and_keep_their_facing(reshaper):
    random = np.random.default_rng(5)
    comb = [[0, 0], [1, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]
    outlines = [np.roll(comb, turn, axis=0) for turn in range(len(comb))]
    for size in [3, 4, 4, 4, 4, 5, 6, 9, 17, 40] * 3:
        angles = (np.arange(size) + random.uniform(0, 0.9 if size > 3 else 0.3, size)) * 2 * np.pi / size
        outlines.append(np.c_[np.cos(angles), np.sin(angles)] * random.uniform(0.2, 1, (size, 1)))
    ends = np.cumsum([len(outline) for outline in outlines])
    cells = [
        (QUAD if len(x) == 4 else POLYGON, list(range(end - len(x), end)))
        for x, end in zip(outlines, ends, strict=True)
    ]
    mesh = Mesh(np.vstack(outlines) @ [[1, 0, 2], [0, -1, 1]], cells)
    pieces = reshaper("triangles", mesh)
    areas = np.array([pieces.vector_area(ids) for _, ids in pieces.cells])
    for cell, (_, ids) in enumerate(mesh.cells):
        own, whole = areas[np.equal(pieces.old_cells, cell)], mesh.vector_area(ids)
        assert len(own) == len(ids) - 2
        assert (own @ whole > -1e-6).all()
        np.testing.assert_allclose(own.sum(axis=0), whole, atol=1e-4)


@pytest.fixture(scope="module")
def measurer(module_viz):
    source = """
        input bool is_grid = false;
        mesh m = mesh([ 0 | z in 0..3, y in 0..3, x in 0..20 ]) if is_grid else given;
        output real[] sizes = measures(m);
        output real[] at_points = point_average(m, indices(cells(m)));
        output vec3[] at_cells = cell_average(m, coords(m));
        output vec3[] slopes = gradient(m, { x • [2, -3, 5] | x in coords(m) });
        output mat3[] jacobians = gradient(m, { [x[1], 0, 2 * x[0]] | x in coords(m) });
        output vec3[] facing = normals(m);"""
    return module_viz.compile('import "filters";' + GIVEN + source)


def check_averages(run, mesh):
    np.testing.assert_allclose(run["at_points"], [np.mean(cells or [0]) for cells in mesh.links()], rtol=1e-5)
    np.testing.assert_allclose(run["at_cells"], [mesh.coords[ids].mean(axis=0) for _, ids in mesh.cells], atol=1e-4)


@BLOCKS
def test_measures_averages_and_gradients_of_solids(measurer, kinds, seed):
    mesh = block(SIZES, KINDS[kinds], seed)[0]
    run = measurer.run(**mesh.inputs())
    check_averages(run, mesh)
    np.testing.assert_allclose(run["sizes"], [mesh.volume(i) for i in range(len(mesh.cells))], rtol=1e-4)
    assert abs(run["slopes"] - SLOPE).max() < 1e-3
    assert abs(run["jacobians"].reshape(-1, 3, 3) - [[0, 1, 0], [0, 0, 0], [2, 0, 0]]).max() < 1e-3


def test_averages_on_a_grid_and_on_any_number_of_threads(measurer):
    grid = block((20, 3, 3), [HEXAHEDRON], 0, shuffled=False)[0]
    grid.coords = np.indices((4, 4, 21)).reshape(3, -1).T[:, ::-1]
    check_averages(measurer.run(is_grid="true", **EMPTY.inputs()), grid)
    mesh = block((20, 20, 12), [TETRA], 0, shuffled=False)[0]
    runs = [measurer.run("-n", threads, **mesh.inputs()) for threads in (1, 3)]
    check_averages(runs[1], mesh)
    assert runs[0]["at_points"].tobytes() == runs[1]["at_points"].tobytes()


def test_flat_warped_and_degenerate_cells(measurer):
    coords = np.vstack([CUBE, [0.25, 0.25, 0], [1, 1, 2]])
    expected = [
        ((VERTEX, [4]), 0, [0, 0, 0]),
        ((LINE, [0, 4]), 1, [0, 0, 5]),
        ((POLYLINE, [4, 5, 6, 7]), 3, [0, -3, 0]),
        ((QUAD, [1, 8, 3, 0]), 0.25, [2, -3, 0]),
        ((POLYGON, [1, 8, 3, 0]), 0.25, [2, -3, 0]),
        ((TRIANGLE, [0, 4, 1]), 0.5, [2, 0, 5]),
        ((TRIANGLE, [0, 2, 2]), 0, [0, 0, 0]),
        ((TETRA, [0, 1, 2, 3]), 0, [0, 0, 0]),
        ((HEXAHEDRON, [0, 1, 2, 3, 4, 5, 9, 7]), 1.25, SLOPE),  # under z = 1 + xy
    ]
    cells, sizes, slopes = zip(*expected, strict=True)
    run = measurer.run(**Mesh(coords, cells).inputs())
    check_averages(run, Mesh(coords, cells))
    np.testing.assert_allclose(run["sizes"], sizes, atol=1e-6)
    np.testing.assert_allclose(run["slopes"], slopes, atol=1e-5)
    np.testing.assert_allclose(
        run["facing"][[0, 2, 3, 4]], [[0, 5**-0.5, 2 * 5**-0.5], [0, 0, 0], [0, 0, 1], [0, 1, 0]], atol=1e-6
    )


def test_collapsed_cells_have_no_gradient_and_no_normal(measurer):
    cells = [(TRIANGLE, [0, 1, 1]), (TRIANGLE, [2, 2, 3]), (TRIANGLE, [4, 5, 4])]
    others = [(QUAD, [0, 1, 1, 0]), (QUAD, [2, 3, 3, 3]), (POLYGON, [0, 1, 2, 1]), (WEDGE, [0, 1, 1, 2, 3, 3])]
    others += [(TETRA, ids) for ids in itertools.product(range(4), repeat=4) if len(set(ids)) < 4]
    others += [(HEXAHEDRON, [0, 1, 2, 3, 0, 1, 2, 3]), (HEXAHEDRON, [0, 1, 1, 0, 2, 3, 3, 2])]
    for seed, listed in itertools.product(range(4), [cells, cells + others]):
        run = measurer.run(**Mesh(np.random.default_rng(seed).random((6, 3)), listed).inputs())
        assert not run["slopes"].any() and not run["facing"].any()


@pytest.mark.parametrize(("height", "turn"), [(1e-9, np.eye(3)), (2**-14, [[1, 2, 2], [2, 1, -2], [-2, 2, -1]])])
def test_thin_cells_keep_their_gradients(measurer, height, turn):
    cells = [(HEXAHEDRON, range(8)), (TETRA, [0, 1, 3, 4]), (TETRA, [0, 1, 6, 2]), (QUAD, [0, 1, 5, 4])]
    run = measurer.run(**Mesh(CUBE * [1, 1, height] @ turn, cells).inputs())
    across = np.asarray(turn)[1] / np.linalg.norm(turn[1])
    whole = np.array([[0, 1, 0], [0, 0, 0], [2, 0, 0]])
    expected = [whole] * 3 + [whole - np.outer(whole @ across, across)]
    np.testing.assert_allclose(run["jacobians"].reshape(-1, 3, 3), expected, atol=0.02)
    assert run["facing"][0] @ across == pytest.approx(-1, abs=1e-3)


def test_huge_and_tiny_cells(viz):
    program = viz.compile("""
        import "filters";
        import "render";
        input real s = 1;
        mesh m = make_mesh({ s * x | x in {[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0.25, 0.25, 0]} },
                           {TRIANGLE, QUAD, TETRA}, {0, 3, 7, 11}, {0, 1, 2, 1, 4, 2, 0, 0, 1, 2, 3});
        output real[] sizes = measures(m);
        output vec3[] slopes = gradient(m, { x • [2, -3, 5] | x in coords(m) });
        output vec3[] facing = normals(m) @ normals(make_mesh(coords(m), TRIANGLE, {0, 1, 2}));
        output image(2)[4] picture = render(m, orthographic(s * [0.3, 0.3, 2], s * [0.3, 0.3, 0], [0, 1, 0], s, 1, 1));
        main { print({ locate(m, s * x) | x in {[0.1, 0.1, 0.1], [0.5, 0.5, 0.5]} }); }""")
    for s in 1e-18, 1e-12, 1, 1e10, 1e18:
        run = program.run(s=s)
        np.testing.assert_allclose(run["sizes"][:2], [s * s / 2, s * s / 4], rtol=1e-5)
        np.testing.assert_allclose(run["slopes"], [[2, -3, 0], [2, -3, 0], SLOPE], atol=1e-5)
        np.testing.assert_allclose(run["facing"][[0, 5]], [[0, 0, 1]] * 2, atol=1e-6)
        lit = np.multiply([0.9, 0.87, 0.8], 0.2 + 0.8 / 3**0.5)
        np.testing.assert_allclose(run["picture"].ravel(), [*lit, 1], rtol=1e-5)
        assert run.stdout == "{2,-1}"


def test_longs_average_as_reals(viz):
    source = """
        import "filters";
        mesh m = make_mesh({[0, 0, 0], [1, 0, 0], [2, 0, 0]}, LINE, {0, 1, 1, 2});
        long[] s = {long(0), long(1), long(2)};
        main { print(cell_average(m, s), point_average(m, s[0..1]), merge_average(groups({0, 0, 1}), s)); }"""
    assert viz.run(source).stdout == "{0.5,1.5}{0,0.5,1}{0.5,2}"


def test_probe_samples_fields_of_any_type(viz):
    source = """
        input vec3[] spots;
        int[] sevens = fill(length(points(given)), 7);
        mesh source = with_point_field(with_point_field(given, "x", coords(given)), "seven", sevens);
        mesh sampled = probe(with_point_field(make_mesh(spots, VERTEX, {}), "own", spots), source);
        output vec3[] x = point_field(sampled, "x");
        output vec3[] own = point_field(sampled, "own");
        output int[] seven = point_field(sampled, "seven");
        output int[] cell = point_field(sampled, "cell");
        output int[] valid = point_field(sampled, "valid");"""
    program = viz.compile('import "filters";' + GIVEN + source)
    for kinds in KINDS.values():
        mesh = block(SIZES, kinds, 1)[0]
        weights = np.random.default_rng(6).uniform(0.2, 1, 8)
        inner = [np.average(mesh.coords[ids], 0, weights[: len(ids)]) for _, ids in mesh.cells]
        spots = np.array([*inner, [50, 0, 0]], np.float32)
        run = program.run(spots=spots, **mesh.inputs())
        assert run["valid"].tolist() == [1] * len(inner) + [0]
        assert run["seven"].tolist() == [7] * len(inner) + [0]
        assert run["cell"].tolist() == [*range(len(inner)), 0]
        assert run["own"].tolist() == spots.tolist()
        np.testing.assert_allclose(run["x"], [*inner, [0, 0, 0]], atol=1e-4)


def test_streamlines_follow_a_rotation_until_they_leave(viz):
    source = """
        import "filters";
        input int count;
        input int strays = 0;
        auto flow = [ [-y, x] | y in -2..2, x in -2..2 ];
        vec2[] starts = {[9, 9], [1, 0], [1.5, 1.5], [1.999, -1]} @ fill(strays, [9, 9]);
        mesh lines = streamlines(tent ⊛ flow, starts, 0.05, count);
        main {
            int[] seeds = cell_field(lines, "seed");
            foreach (c in cells(lines)) {
                vec3 end = c.coords[length(c.points) - 1];
                print(seeds[c.id], " ", length(c.points), " ", end[0], " ", end[1], " ", end[2], "\\n");
            }
            print(length(points(lines)));
        }"""
    program = viz.compile(source)
    leaving = int((np.arcsin(2 / 4.5**0.5) - np.pi / 4) / 0.05)
    for strays in (0, 400_000):  # so many that the first run has no room for the circle
        *rows, total = program.run(count=100, strays=strays).stdout.split("\n")
        ends = [(1, 5), (4.5**0.5, np.pi / 4 + 0.05 * leaving)]
        expected = [[1, 101], [2, leaving + 1]]
        for row, start, (radius, angle) in zip(rows, expected, ends, strict=True):
            assert [float(x) for x in row.split()] == pytest.approx(
                [*start, radius * np.cos(angle), radius * np.sin(angle), 0], abs=1e-4
            )
        assert int(total) == 102 + leaving
    assert program.run(count=0).stdout == program.run(count=-1).stdout == "0"
