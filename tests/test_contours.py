"""contour, slice and clip, against properties that any right result has, and against geometry."""

import itertools
import math
import sys
from collections import Counter

import numpy as np
import pytest
from meshes import (
    BLOCKS,
    CUBE,
    EMPTY,
    FACES,
    GIVEN,
    HEXAHEDRON,
    KINDS,
    LINE,
    POLYGON,
    POLYLINE,
    PYRAMID,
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

from support import ROOT, execute

SOLIDS = {
    TETRA: CUBE[[0, 1, 3, 4]],
    PYRAMID: np.vstack([CUBE[:4], [0.5, 0.5, 1]]),
    WEDGE: CUBE[[0, 1, 3, 4, 5, 7]],
    HEXAHEDRON: CUBE,
}
FLAT = {LINE: CUBE[:2], TRIANGLE: CUBE[:3], QUAD: CUBE[:4]}


@pytest.fixture(scope="module")
def cutter(module_viz):
    """Cuts the given mesh or, if it has `sizes`, a grid with those `steps`. Checks that fields are carried."""
    source = """
        input string job;
        input real[] given_values;
        input real level = 0;
        input vec3 origin = [0, 0, 0];
        input vec3 normal = [0, 0, 1];
        input int[3] sizes = {0, 0, 0};
        input vec3 steps = [1, 1, 1];
        input bool bent = false;
        main {
            mesh m = given;
            if (sizes[0] > 0) {
                auto grid = [ 0 | z in 0..sizes[2] - 1, y in 0..sizes[1] - 1, x in 0..sizes[0] - 1 ];
                m = numbered(mesh(placed(grid, [0, 0, 0], steps)));
            }
            if (bent) m = with_coords(m, coords(m));
            m = with_point_field(with_point_field(m, "values", trimmed(given_values)), "place", coords(m));
            if (job == "contour") m = contour(m, "values", level);
            if (job == "slice") m = slice(m, origin, normal);
            if (job == "clip") m = clip(m, "values", level);
            vec3[] places = point_field(m, "place");
            print("drift ", max(0.0, max{ |places[p.id] - p.pos| | p in points(m) }), "\\n");
            print("least ", min(point_field(m, "values")), "\\n");
            show(m);
        }"""
    program = module_viz.compile('import "filters";' + GIVEN + source)

    def cut(job, mesh, values, *arguments, **inputs):
        given_values = np.append(values, 0).astype(np.float32)
        run = program.run(*arguments, job=job, given_values=given_values, **inputs, **mesh.inputs())
        drift, least = (float(line.split()[1]) for line in run.stdout.splitlines()[:2])
        result = shown(run)
        assert drift < 1e-3
        assert job == "slice" or least >= inputs.get("level", 0) - 1e-4
        assert np.isfinite(result.coords).all()
        assert {p for _, ids in result.cells for p in ids} == set(range(len(result.coords)))
        return result

    return cut


@pytest.fixture(scope="module")
def image_contour(module_viz):
    source = """
        import "filters";
        input image(3)[] u;
        input real level;
        input vec3 steps = [1, 1, 1];
        main {
            mesh s = contour(placed(u, [0, 0, 0], steps), level);
            foreach (x in coords(s)) print("point 0 ", x[0], " ", x[1], " ", x[2], "\\n");
            foreach (c in cells(s)) {
                print("cell 0 ", c.shape);
                foreach (p in c.points) print(" ", p);
                print("\\n");
            }
        }"""
    program = module_viz.compile(source)
    return lambda u, level, *arguments, **inputs: shown(program.run(*arguments, u=u, level=level, **inputs))


def sides(ids):
    return list(zip(ids, [*ids[1:], ids[0]], strict=True))


def edges_of(shape, ids):
    return {frozenset(ids[k] for k in side) for face in FACES.get(shape, [range(len(ids))]) for side in sides(face)}


def crossings(mesh, values, level=0):
    """Where the level lies on each edge that has one end below it and one not."""
    edges = {edge for shape, ids in mesh.cells for edge in edges_of(shape, ids) if len(edge) == 2}
    cut = [(a, b) for a, b in edges if (values[a] < level) != (values[b] < level)]
    x = mesh.coords
    return np.array([x[a] + (level - values[a]) / (values[b] - values[a]) * (x[b] - x[a]) for a, b in cut])


def assert_same_points(actual, expected):
    assert len(actual) == len(expected)
    direction = [1, math.e, math.pi]
    assert np.sort(actual @ direction) == pytest.approx(np.sort(expected @ direction), abs=2e-3)


def loose_sides(surface):
    """The sides that no other cell runs along the opposite way. None may occur twice."""
    counts = Counter(side for _, ids in surface.cells for side in sides(ids))
    assert set(counts.values()) <= {1}
    return [side for side in counts if side[::-1] not in counts]


def area(surface):
    return sum(np.linalg.norm(surface.vector_area(ids)) for _, ids in surface.cells)


def length(lines):
    return sum(math.dist(*lines.coords[ids]) for _, ids in lines.cells)


def outward_faces(shape):
    """Of the right-handed cell."""
    model = Mesh(SOLIDS[shape], [])
    inner = model.coords.mean(axis=0)
    return [
        face if model.vector_area(face) @ (model.coords[face[0]] - inner) > 0 else face[::-1] for face in FACES[shape]
    ]


OUTWARD = {shape: outward_faces(shape) for shape in SOLIDS}


def signed_volumes(mesh):
    """A twisted quad counts as bilinear, which is the mean of its two triangulations."""
    volumes = np.zeros(len(mesh.cells))
    for shape, faces in OUTWARD.items():
        if chosen := [i for i, cell in enumerate(mesh.cells) if cell[0] == shape]:
            x = mesh.coords[np.array([mesh.cells[i][1] for i in chosen])]
            x = x - x[:, :1]
            for face in faces:
                normals = np.cross(x[:, face], np.roll(x[:, face], -1, axis=1)).sum(axis=1)
                volumes[chosen] += (normals * x[:, face].mean(axis=1)).sum(axis=1) / 6
    return volumes


def volume(mesh):
    return np.abs(signed_volumes(mesh)).sum()


def skin(mesh):
    return Mesh(mesh.coords, [(POLYGON, ids) for ids in single_rings(mesh)])


def single_rings(mesh):
    single = mesh.single_faces()
    for cell in set(single.values()):
        shape, ids = mesh.cells[cell]
        yield from (ring for face in FACES[shape] if frozenset(ring := [ids[k] for k in face]) in single)


def every_pattern(shape, corners, repeats, seed):
    """Separate copies of a cell, mirrored if the seed is odd, with random values of each pattern of signs."""
    random, size = np.random.default_rng(seed), len(corners)
    signs = np.array(list(itertools.product([-1, 1], repeat=size)) * repeats)
    places = np.indices([16, 16, 16]).reshape(3, -1).T[: len(signs), None] * 2
    cells = [(shape, list(range(size * i, size * (i + 1)))) for i in range(len(signs))]
    values = signs * np.exp(random.uniform(-1.5, 1.5, signs.shape))
    return Mesh((places + corners * [(-1) ** seed, 1, 1]).reshape(-1, 3), cells), values.ravel()


def noise_inside(mesh, seed):
    """Random values, which are low on the skin."""
    values = np.random.default_rng(seed).normal(0.3, 1, len(mesh.coords))
    values[list(set().union(*mesh.single_faces()))] = -1
    return values


def lattice(sizes, steps=(1, 1, 1)):
    return np.indices(sizes[::-1]).reshape(3, -1).T[:, ::-1] * np.array(steps, float)


def grid(sizes, steps=(1, 1, 1)):
    """The cells of a structured mesh, listed."""
    strides = [math.prod(sizes[:axis]) for axis in range(3) if sizes[axis] > 1]
    firsts = lattice(np.maximum(np.subtract(sizes, 1), 1)).astype(int) @ np.cumprod([1, *sizes[:2]])
    corners = CUBE[: 2 ** len(strides), : len(strides)] @ np.array(strides, int)
    shape = [VERTEX, LINE, QUAD, HEXAHEDRON][len(strides)]
    return Mesh(lattice(sizes, steps), [(shape, (first + corners).tolist()) for first in firsts])


def test_the_tables_are_those_that_the_generator_derives(tmp_path):
    derived = execute([sys.executable, ROOT / "scripts/case-tables"], tmp_path).succeeded().stdout
    assert derived == (ROOT / "stdlib/filters/cases.viz").read_text()


@pytest.mark.parametrize("job", ["contour", "slice", "clip"])
def test_empty_inputs_and_results(cutter, job):
    assert cutter(job, EMPTY, []).cells == []
    far = {"level": 9, "origin": [0, 0, 99]}
    assert cutter(job, Mesh(CUBE, [(HEXAHEDRON, list(range(8)))]), np.ones(8), **far).cells == []
    assert cutter(job, EMPTY, np.ones(27), sizes=[3, 3, 3], **far).cells == []
    assert cutter(job, EMPTY, np.ones(1), sizes=[1, 1, 1], **far).cells == []


# Contours


@pytest.mark.parametrize(("shape", "seed"), list(itertools.product(SOLIDS, [0, 1])))
def test_the_contour_of_every_pattern(cutter, shape, seed):
    """Its rim lies in the faces, runs once through each point, and has the low corners on its left from outside."""
    mesh, values = every_pattern(shape, SOLIDS[shape], 1, seed)
    surface = cutter("contour", mesh, values)
    assert_same_points(surface.coords, crossings(mesh, values))
    rim = loose_sides(surface)
    assert sorted(a for a, _ in rim) == list(range(len(surface.coords)))
    sources = {p: cell for (_, ids), cell in zip(surface.cells, surface.old_cells, strict=True) for p in ids}
    for side in rim:
        ids, (a, b) = np.array(mesh.cells[sources[side[0]]][1]), surface.coords[list(side)]
        planes = [(ids[face], (-1) ** seed * mesh.vector_area(ids[face])) for face in OUTWARD[shape]]
        ((face, out),) = [(f, n) for f, n in planes if np.abs((np.array([a, b]) - mesh.coords[f[0]]) @ n).max() < 1e-4]
        edge = min(sides(face), key=lambda e: np.linalg.norm(np.cross(*(mesh.coords[list(e)] - a))))
        low = min(edge, key=lambda p: values[p])
        assert np.cross(b - a, mesh.coords[low] - a) @ out > 0


@pytest.mark.parametrize("shape", [TRIANGLE, QUAD])
def test_lines_have_the_low_corners_on_their_right(cutter, shape):
    mesh, values = every_pattern(shape, FLAT[shape], 1, 0)
    lines = cutter("contour", mesh, values)
    assert_same_points(lines.coords, crossings(mesh, values))
    assert sorted(p for _, ids in lines.cells for p in ids) == list(range(len(lines.coords)))
    for (_, ends), source in zip(lines.cells, lines.old_cells, strict=True):
        a, b = lines.coords[ends]
        edge = min(sides(mesh.cells[source][1]), key=lambda e: abs(np.cross(*(mesh.coords[list(e)] - a))[2]))
        assert np.cross(b - a, mesh.coords[min(edge, key=lambda p: values[p])] - a)[2] < 0


@BLOCKS
def test_contours_of_noise_are_closed_and_face_out(cutter, kinds, seed):
    mesh = block((7, 6, 6), KINDS[kinds], seed)[0]
    values = noise_inside(mesh, seed)
    surface = cutter("contour", mesh, values)
    assert_same_points(surface.coords, crossings(mesh, values))
    assert loose_sides(surface) == []
    assert surface.enclosed() > 0


def test_tetrahedra_and_pyramids_leave_no_crack(cutter):
    mesh = block((5, 5, 5), KINDS["mixed"], 2)[0]
    pyramids = [i for i, (shape, _) in enumerate(mesh.cells) if shape == PYRAMID]
    bases = Counter(frozenset(mesh.cells[i][1][:4]) for i in pyramids)
    for i in [i for i in pyramids if bases[frozenset(mesh.cells[i][1][:4])] == 2]:
        *base, apex = mesh.cells[i][1]
        a, b, c, d = np.roll(base, -np.argmin(base)).tolist()
        mesh.cells[i] = (TETRA, [a, b, c, apex])
        mesh.cells.append((TETRA, [a, c, d, apex]))
    assert {shape for shape, _ in mesh.cells} == set(SOLIDS)
    assert loose_sides(cutter("contour", mesh, noise_inside(mesh, 0))) == []


@pytest.mark.parametrize("job", ["contour", "clip"])
def test_threads_change_nothing(cutter, job):
    mesh = block((14, 14, 14), [TETRA], 0, shuffled=False)[0]
    values = np.random.default_rng(0).normal(size=len(mesh.coords))
    alone, together = (cutter(job, mesh, values, "-n", threads) for threads in (1, 3))
    assert alone.cells == together.cells
    assert np.array_equal(alone.coords, together.coords)


@pytest.mark.parametrize("width", [3, 62, 63, 64, 65, 127, 130])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_contours_of_images_are_closed_and_face_out(image_contour, width, dtype):
    steps = [-0.5 if width % 2 else 0.5, 1, 2]
    u = np.pad(np.random.default_rng(width).integers(0, 9, (4, 3, width - 2)), 1).astype(dtype)
    surface = image_contour(u, 4.5, steps=steps)
    assert_same_points(surface.coords, crossings(grid(u.shape[::-1], steps), u.ravel().astype(float), 4.5))
    assert loose_sides(surface) == []
    assert surface.enclosed() > 0


GRIDS = [(5, 4, 3), (66, 3, 3), (127, 2, 2), (1, 5, 4), (5, 1, 4), (70, 4, 1), (1, 1, 70)]


@pytest.mark.parametrize("sizes", GRIDS)
@pytest.mark.parametrize("bent", ["false", "true"])
@pytest.mark.parametrize("job", ["contour", "slice", "clip"])
def test_a_grid_is_cut_as_its_listed_cells_are(cutter, sizes, bent, job):
    random, steps = np.random.default_rng(sum(sizes)), [0.5, -1, 2]
    mesh = grid(sizes, steps)
    values = np.where(random.random(len(mesh.coords)) < 0.06, np.nan, random.normal(size=len(mesh.coords)))
    plane = {"origin": list(mesh.coords.mean(axis=0) + 0.01), "normal": list(random.normal(size=3) * [0.2, 1, 1])}
    structured = cutter(job, EMPTY, values, sizes=sizes, steps=steps, bent=bent, **plane)
    listed = cutter(job, mesh, values, **plane)
    assert len(structured.coords) == len(listed.coords) > 0
    assert structured.old_cells == listed.old_cells
    for (shape, ids), (other_shape, other_ids) in zip(structured.cells, listed.cells, strict=True):
        assert shape == other_shape
        assert np.abs(structured.coords[ids] - listed.coords[other_ids]).max() < 1e-3


def test_samples_at_the_level(image_contour):
    surface = image_contour(np.indices((3, 3, 3)).sum(axis=0).astype(np.float32), 3)
    assert area(surface) == pytest.approx(3 * math.sqrt(3))
    assert len(np.unique(surface.coords, axis=0)) == 7


def test_a_nan_removes_its_cells(image_contour):
    u = np.indices((2, 3, 2))[2].astype(np.float32)
    u[0, 0, 0] = np.nan
    surface = image_contour(u, 0.5)
    assert (area(surface), len(surface.coords)) == (1, 4)


def test_infinite_samples_give_finite_points(image_contour):
    u = np.full((3, 3, 3), -np.inf, np.float32)
    u[1, 1, 1], u[0] = np.inf, 0
    surface = image_contour(u, 0.5)
    assert np.isfinite(surface.coords).all()
    assert (len(surface.cells), loose_sides(surface)) == (8, [])


@pytest.mark.parametrize("x", [1, -1])
def test_a_lone_sample_in_either_handedness(image_contour, x):
    assert image_contour(np.pad(np.ones((1, 1, 1), np.float32), 1), 0.5, steps=[x, 1, 1]).enclosed() == pytest.approx(
        1 / 6
    )


def collapsed(mesh):
    """Its wedges and pyramids as hexahedra that repeat points."""
    corners = {WEDGE: [0, 1, 2, 2, 3, 4, 5, 5], PYRAMID: [0, 1, 2, 3, 4, 4, 4, 4], HEXAHEDRON: range(8)}
    return Mesh(mesh.coords, [(HEXAHEDRON, [ids[k] for k in corners[shape]]) for shape, ids in mesh.cells])


def test_collapsed_cells_give_no_collapsed_triangles(cutter):
    mesh = block((5, 5, 5), KINDS["mixed"], 0)[0]
    values = noise_inside(mesh, 0)
    surface = cutter("contour", collapsed(mesh), values)
    assert all(len(set(ids)) == 3 for _, ids in surface.cells)
    assert_same_points(surface.coords, crossings(mesh, values))
    directed = Counter(side for _, ids in surface.cells for side in sides(ids))
    assert all(directed[b, a] == count for (a, b), count in directed.items())


U_SHAPE = np.array([[0, 0, 0], [3, 0, 0], [3, 2, 0], [2, 2, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]], float)


@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_polygon(cutter, way):
    mesh, values = Mesh(U_SHAPE, [(POLYGON, list(range(8)))]), way * (U_SHAPE[:, 1] - 1.25)
    assert length(cutter("contour", mesh, values)) == pytest.approx(2)
    assert area(cutter("clip", mesh, values)) == pytest.approx(1.5 if way == 1 else 3.5)


@pytest.mark.parametrize("job", ["contour", "clip"])
def test_a_polygon_or_polyline_with_a_nan_gives_nothing(cutter, job):
    cells = [(POLYGON, [0, 1, 2, 3]), (POLYLINE, [0, 1, 2, 3]), (POLYGON, [4, 5, 6, 7]), (LINE, [4, 5])]
    assert set(cutter(job, Mesh(CUBE, cells), [-1, 1, 1, np.nan, -1, 1, 1, 1]).old_cells) == {2, 3}


def test_each_dimension_gives_the_next_lower(cutter):
    cells = [(VERTEX, [4]), (POLYLINE, [0, 4, 5, 1]), (QUAD, [0, 1, 5, 4]), (HEXAHEDRON, list(range(8))), (VERTEX, [0])]
    mesh, values = Mesh(CUBE, cells), CUBE[:, 2] - 0.25
    result = cutter("contour", mesh, values)
    assert len(result.coords) == 4
    made = sorted(zip(result.old_cells, (shape for shape, _ in result.cells), strict=True))
    assert made == [(1, VERTEX), (1, VERTEX), (2, LINE), (3, TRIANGLE), (3, TRIANGLE)]
    part = cutter("clip", mesh, values)
    made = sorted(zip(part.old_cells, (shape for shape, _ in part.cells), strict=True))
    assert made == [(0, VERTEX), (1, LINE), (1, LINE), (1, LINE), (2, QUAD), (3, HEXAHEDRON)]


# Slices


@BLOCKS
def test_a_slice_has_the_area_of_the_section_and_faces_back(cutter, kinds, seed):
    mesh, shear = block((4, 3, 3), KINDS[kinds], seed)
    normal = np.linalg.inv(shear) @ [0.1, -0.2, 1]
    section = cutter("slice", mesh, np.zeros(len(mesh.coords)), origin=list([2, 1.5, 1.4] @ shear), normal=list(normal))
    expected = np.linalg.norm(np.cross([4, 0, -0.4] @ shear, [0, 3, 0.6] @ shear))
    assert area(section) == pytest.approx(expected, rel=1e-4)
    assert sum(section.vector_area(ids) for _, ids in section.cells) @ normal < 0
    assert len(section.coords) - len(section.cells) / 2 - len(loose_sides(section)) / 2 == 1


@pytest.mark.parametrize(("axis", "way"), list(itertools.product(range(3), [1, -1])))
def test_a_slice_through_a_layer_of_points(cutter, axis, way):
    sizes, normal = [5, 4, 3], way * np.eye(3)[axis]
    section = cutter("slice", EMPTY, np.zeros(60), sizes=sizes, origin=[1, 1, 1], normal=list(normal))
    assert len(section.coords) == 60 // sizes[axis]
    assert sum(section.vector_area(ids) for _, ids in section.cells) == pytest.approx(-normal * 24 / (sizes[axis] - 1))


# Clips


@pytest.mark.parametrize(("shape", "seed"), list(itertools.product(SOLIDS, [0, 1])))
def test_the_halves_of_every_pattern_fill_the_cell(cutter, shape, seed):
    mesh, values = every_pattern(shape, SOLIDS[shape], 8, seed)
    totals = np.zeros(len(mesh.cells))
    for side in values, -values:
        half = cutter("clip", mesh, side)
        volumes = signed_volumes(half)
        is_piece = [side[mesh.cells[source][1]].min() < 0 for source in half.old_cells]
        assert volumes[is_piece].min() > 0
        np.add.at(totals, half.old_cells, np.abs(volumes))
    assert totals == pytest.approx(np.abs(signed_volumes(mesh)), abs=1e-4)


@pytest.mark.parametrize(("shape", "measure"), [(LINE, length), (TRIANGLE, area), (QUAD, area)])
def test_the_halves_of_flat_cells(cutter, shape, measure):
    mesh, values = every_pattern(shape, FLAT[shape], 4, 0)
    halves = [cutter("clip", mesh, side) for side in (values, -values)]
    assert sum(map(measure, halves)) == pytest.approx(measure(mesh), rel=1e-4)
    assert shape == LINE or all(half.vector_area(ids)[2] > 0 for half in halves for _, ids in half.cells)


@BLOCKS
@pytest.mark.parametrize("is_binary", [False, True])
def test_the_halves_conform_and_make_the_whole(cutter, kinds, seed, is_binary):
    """The outer half's skin is the inner half's and the whole's. Binary values tie every saddle."""
    mesh = block((6, 5, 5), KINDS[kinds], seed)[0]
    values = np.sign(noise_inside(mesh, seed)) if is_binary else noise_inside(mesh, seed)
    inner, outer = cutter("clip", mesh, values), cutter("clip", mesh, -values)
    assert volume(inner) + volume(outer) == pytest.approx(volume(mesh), rel=1e-5)

    def centres(*parts):
        return np.array([part.coords[list(face)].mean(axis=0) for part in parts for face in part.single_faces()])

    assert_same_points(centres(outer), centres(inner, mesh))


@pytest.mark.parametrize("kinds", KINDS)
@pytest.mark.parametrize(
    ("slope", "level", "expected"), [([1, 0, 0], 1, 18), ([1, 1, 0], 3, 13.5), ([1, 1, 1], 6, 4.5)]
)
def test_a_clip_through_points_has_no_flat_cells_and_no_twin_points(cutter, kinds, slope, level, expected):
    mesh, shear = block((3, 3, 3), KINDS[kinds], 0)
    mesh.coords = np.round(mesh.coords @ np.linalg.inv(shear), 1)
    part = cutter("clip", mesh, mesh.coords @ slope, level=level)
    assert volume(part) == pytest.approx(expected, rel=1e-5)
    assert np.abs(signed_volumes(part)).min() > 1e-3
    assert len(np.unique(part.coords, axis=0)) == len(part.coords)


def test_a_clip_keeps_a_plateau_at_the_level_and_drops_cells_with_a_nan(cutter):
    values = np.minimum(lattice((5, 2, 2))[:, 0], 1)
    values[-1] = np.nan
    assert cutter("clip", EMPTY, values, sizes=[5, 2, 2], level=1).old_cells == [1, 2]


def test_a_clip_of_collapsed_cells(cutter):
    mesh = block((4, 4, 4), KINDS["mixed"], 0)[0]
    values = mesh.coords @ SLOPE - 7
    part, proper = (cutter("clip", cells, values) for cells in (collapsed(mesh), mesh))
    assert volume(part) == pytest.approx(volume(proper), rel=1e-5)
    assert all(len(set(ids)) > 3 for _, ids in part.cells)
    assert area(skin(part)) == pytest.approx(area(skin(proper)), rel=1e-4)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_samples_of_any_type_are_contoured_as_they_are_stored(image_contour, dtype):
    """A row takes three words, of which the last is short."""
    least = 0 if dtype[0] == "u" else -100
    u = np.random.default_rng(0).integers(least, least + 200, (2, 3, 130))
    grid = block((129, 2, 1), [HEXAHEDRON], 0, shuffled=False)[0]
    grid.coords = np.indices(u.shape)[::-1].reshape(3, -1).T
    level = least + 150.5
    assert_same_points(image_contour(u.astype(dtype), level).coords, crossings(grid, u.ravel(), level))
