"""The mesh type: its domains, fields, locator and errors."""

import itertools

import numpy as np
import pytest
from meshes import (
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
    TETRA,
    VERTEX,
    Mesh,
    block,
    shown,
)

from support import write_nrrd

VISITS = """
    output long[] by_cell;
    output long[] by_point;
    output vec3[] centres;
    output vec3[] positions;
    function long digest(auto s) = sum{ long(k + 1) * (s[k] + 1) | k in indices(s) };
    function visit(mesh m) {
        print(all{ cells(m)[c.id].points[0] == c.points[0] && c.shape == cells(m)[c.id].shape | c in cells(m) }, " ");
        print(all{ |coords(m)[p.id] - p.pos| == 0 && digest(points(m)[p.id].cells) == digest(p.cells)
                 | p in points(m) });
    }
    main {
        visit(m);
        by_cell = { 100 * digest(c.points) + c.shape | c in cells(m) };
        by_point = { digest(p.cells) | p in points(m) };
        centres = { mean(c.coords) | c in cells(m) };
        positions = coords(m);
    }
"""


def check_visits(run, mesh):
    def digest(ids):
        return sum((k + 1) * (p + 1) for k, p in enumerate(ids))

    assert run.stdout == "true true"
    assert run["by_cell"].ravel().tolist() == [100 * digest(ids) + shape for shape, ids in mesh.cells]
    assert run["by_point"].ravel().tolist() == [digest(cells) for cells in mesh.links()]
    np.testing.assert_allclose(run["positions"], mesh.coords, atol=1e-4)
    np.testing.assert_allclose(run["centres"], [mesh.coords[ids].mean(axis=0) for _, ids in mesh.cells], atol=1e-4)


@pytest.mark.parametrize("flags", [(), ("--lanes=1", "--long-int", "--double")])
def test_workers_visit_unstructured_meshes(viz, flags):
    program = viz.compile(GIVEN + "mesh m = given;" + VISITS, *flags)
    odd = [(VERTEX, [3]), (POLYLINE, [0, 1, 2, 0]), (HEXAHEDRON, [0, 1, 2, 2, 4, 5, 6, 6]), (POLYGON, [4, 2, 1, 0, 5])]
    meshes = [block((4, 3, 3), kinds, seed)[0] for seed, kinds in enumerate(KINDS.values())]
    for mesh in [*meshes, Mesh(CUBE, odd)]:
        check_visits(program.run(**mesh.inputs()), mesh)
    large = block((20, 20, 12), [TETRA], 0, shuffled=False)[0]
    check_visits(program.run("-n", 3, **large.inputs()), large)


def test_workers_visit_structured_meshes_with_any_axes(viz):
    source = "input image(3)[] u; input bool bent; mesh m = with_coords(mesh(u), coords(mesh(u))) if bent else mesh(u);"
    program = viz.compile(source + VISITS)
    directions = np.array([[0, -2, 0], [1, 0, 0.5], [0, 0, 3]])
    for sizes in itertools.product([1, 19], [1, 3], [1, 2]):
        lattice = np.indices(sizes[::-1]).reshape(3, -1).T[:, ::-1]
        strides = [stride for stride, size in zip(np.cumprod([1, *sizes[:2]]), sizes, strict=True) if size > 1]
        firsts = np.flatnonzero((lattice < np.maximum(np.subtract(sizes, 1), 1)).all(axis=1))
        corners = CUBE[: 2 ** len(strides), : len(strides)] @ np.array(strides, int)
        shape = [VERTEX, LINE, QUAD, HEXAHEDRON][len(strides)]
        mesh = Mesh(lattice @ directions + [5, 6, 7], [(shape, (first + corners).tolist()) for first in firsts])
        image = write_nrrd(viz.folder / "u.nrrd", np.zeros(sizes[::-1]), origin=[5, 6, 7], directions=directions)
        for bent in ("false", "true"):
            check_visits(program.run(u=image, bent=bent), mesh)


def test_faces_face_out_and_edges_join_them(viz):
    source = """
        output int[5][] all_faces;
        output int[3][] all_edges;
        main {
            all_faces = { {c.id, f[0], f[1], f[2], f[3]} | c in cells(given), f in faces(c) };
            all_edges = { {c.id, e[0], e[1]} | c in cells(given), e in edges(c) };
        }"""
    program = viz.compile(GIVEN + source)
    for seed, kinds in itertools.product([0, 1], KINDS.values()):
        mesh = block((3, 3, 1), kinds, seed)[0]
        run = program.run(**mesh.inputs())
        for cell, (shape, ids) in enumerate(mesh.cells):
            faces = [[p for p in row[1:] if p >= 0] for row in run["all_faces"].tolist() if row[0] == cell]
            assert sorted(map(sorted, faces)) == sorted(sorted(ids[k] for k in face) for face in FACES[shape])
            assert Mesh(mesh.coords, [(0, face) for face in faces]).enclosed() == pytest.approx(mesh.volume(cell))
            sides = {tuple(sorted(side)) for face in faces for side in itertools.pairwise([*face, face[0]])}
            assert sorted(tuple(sorted(row[1:])) for row in run["all_edges"].tolist() if row[0] == cell) == sorted(
                sides
            )


def test_extracted_cells_keep_their_fields_and_only_their_points(viz):
    program = viz.compile(GIVEN + "input int[] chosen; main { show(extract_cells(given, trimmed(chosen))); }")
    for kinds, chosen in itertools.product(KINDS.values(), [[], [7, 2, 7, 11]]):
        mesh = block((3, 2, 2), kinds, 1)[0]
        part = shown(program.run(chosen=np.array([*chosen, 0], np.int32), **mesh.inputs()))
        assert part.old_cells == chosen
        assert part.old_points == sorted({p for cell in chosen for p in mesh.cells[cell][1]})
        assert [(shape, [part.old_points[p] for p in ids]) for shape, ids in part.cells] == [
            mesh.cells[c] for c in chosen
        ]
        np.testing.assert_allclose(part.coords, mesh.coords[part.old_points], atol=1e-5)
        assert "index 999 is out of range" in program.fail(chosen=np.array([999, 0], np.int32), **mesh.inputs())


@pytest.fixture(scope="module")
def locator(module_viz):
    """Strands probe a linear field, which every shape reproduces. The mesh is their parameter."""
    source = """
        input vec3[] spots;
        field#0(3)[3] V = interpolate(given, { 2 * x + [1, 2, 3] | x in coords(given) });
        strand Spot(mesh m, vec3 x) {
            output int cell = locate(m, x);
            output vec3 value = V(x);
            output bool is_inside = inside(x, V);
            update { stabilize; }
        }
        create_collection { Spot(given, x) | x in spots }"""
    return module_viz.compile(GIVEN + source)


@pytest.mark.parametrize("kinds", KINDS)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_locator_finds_the_cell_that_holds_a_position(locator, kinds, seed):
    sizes = (7, 5, 6)
    mesh, shear = block(sizes, KINDS[kinds], seed)
    unsheared = np.random.default_rng(seed).uniform(-1, 8, (600, 3))
    unsheared = unsheared[(abs(unsheared - np.round(unsheared)) > 0.01).all(axis=1)]
    spots = np.vstack([unsheared @ shear, mesh.coords])
    is_inside = np.r_[((unsheared > 0) & (unsheared < sizes)).all(axis=1), np.ones(len(mesh.coords), bool)]
    run = locator.run(spots=spots.astype(np.float32), **mesh.inputs())
    assert (run["cell"] >= 0).tolist() == run["is_inside"].astype(bool).tolist() == is_inside.tolist()
    np.testing.assert_allclose(run["value"], (2 * spots + [1, 2, 3]) * is_inside[:, None], atol=2e-3)
    for spot, cell in zip(spots[is_inside][:150], run["cell"][is_inside], strict=False):
        shape, ids = mesh.cells[cell]
        for face in ([ids[k] for k in face] for face in FACES[shape]):
            heights = (np.array([spot, mesh.coords[ids].mean(axis=0)]) - mesh.coords[face[0]]) @ mesh.vector_area(face)
            assert heights[0] / heights[1] > -1e-3


def test_the_locator_passes_over_what_holds_nothing(locator):
    spots = np.array([[0.2, 0.2, 0.2], [0.9, 0.9, 0], [np.nan, 0, 0], [np.inf, 0, 0]], np.float32)
    cells = [(QUAD, [0, 1, 2, 3]), (TETRA, [0, 1, 3, 8]), (TETRA, [0, 0, 1, 1]), (TETRA, [0, 1, 3, 4])]
    for mesh, found in [(EMPTY, -1), (Mesh(CUBE, cells[:1]), -1), (Mesh(np.vstack([CUBE, [np.nan] * 3]), cells), 3)]:
        assert locator.run(spots=spots, **mesh.inputs())["cell"].tolist() == [found, -1, -1, -1]


def test_a_uniform_and_a_curvilinear_mesh_interpolate_as_the_image_does(viz):
    source = """
        main {
            auto u = placed([ random(x, y, z) | z in 0..5, y in 0..4, x in 0..6 ], [1, 2, 3], [-1, 0.5, 2]);
            auto spots = { [1.5 - 7 * random(i, 0), 1.9 + 2.2 * random(i, 1), 2 + 12 * random(i, 2)] | i in 0..999 };
            foreach (is_bent in {false, true}) {
                mesh m = with_coords(mesh(u), coords(mesh(u))) if is_bent else mesh(u);
                auto F = interpolate(m, point_field(m, "scalars"));
                print(all{ inside(x, F) == inside(x, tent ⊛ u) | x in spots }, " ");
                print(max{ |F(x) - (tent ⊛ u)(x)| | x in spots where inside(x, F) } < 1e-5, " ");
            }
        }"""
    assert viz.run(source).stdout == "true " * 4


def test_fields_convert_and_meshes_are_values(viz):
    source = """
        struct Named { string name; mesh m; }
        main {
            mesh plain = mesh([ 1.75 * x | x in 0..2 ]);
            mesh flagged = with_point_field(plain, "scalars", {true, false, true});
            Named both = Named("b", with_cell_field(flagged, "v", {[1, 2], [3, 4]}));
            int[] whole = point_field(plain, "scalars");
            vec2[] v = cell_field(both.m, "v");
            whole[0] = 9;
            print(whole, point_field(plain, "scalars"), point_field(both.m, "scalars"), v);
            print({ length(p.cells) + k | p in points(both.m), k in 0..1 });
        }"""
    assert viz.run(source).stdout == "{9,1,3}{0,1.75,3.5}{1,0,1}{[1,2],[3,4]}{1,2,2,3,1,2}"


def test_bad_meshes_and_fields_are_refused_by_name(viz):
    source = """
        input int wrong = 0;
        main {
            if (wrong == 1) print(point_field(given, "heat"));
            if (wrong == 2) { vec3[] v = point_field(given, "point"); print(v); }
            if (wrong == 3) show(with_cell_field(given, "few", {1, 2}));
            if (wrong == 4) show(with_coords(given, {[0, 0, 0]}));
            if (wrong == 5) show(make_mesh(coords(given), TRIANGLE, {0, 1, 2, 3}));
            if (wrong == 6) show(make_mesh(coords(given), POLYGON, {0, 1, 2}));
            if (wrong == 7) show(make_mesh(coords(given), {LINE}, {0, 2}, {0, 1, 2}));
            if (wrong == 8) print({ c.points[2] | c in cells(given) });
            show(given);
        }"""
    program = viz.compile(GIVEN + source)
    messages = [
        'no point field "heat"; its point fields are "point"; its cell fields are "cell"',
        '"point" has 1 component, but is read with 3',
        '"few" has 2 elements, but the mesh has 1 cells',
        "a mesh of 8 points cannot have 1 positions",
        "cell 1 is a triangle, which needs 3 points, but has 1",
        "a polygon has no fixed number of points",
        "the last offset is 2, but there are 3 ids",
        "index 2 is out of range for length 2",
    ]
    for wrong, message in enumerate(messages, 1):
        assert message in program.fail(wrong=wrong, **Mesh(CUBE, [(LINE, [0, 1])]).inputs())
    for cell, message in [
        ((LINE, [0, 8]), "cell 1 has the point id 8"),
        ((LINE, [-1, 0]), "cell 1 has the point id -1"),
        ((PYRAMID, [0, 1, 2]), "cell 1 is a pyramid, which needs 5 points, but has 3"),
        ((11, [0, 1]), "cell 1 has the shape 11"),
    ]:
        assert message in program.fail(**Mesh(CUBE, [(VERTEX, [0]), cell]).inputs())


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("print(m);", "mesh"),
        ("print(cells(m)[0].pos);", "it has id, shape, points and coords"),
        ("auto s = { c | c in cells(m) };", "must have a fixed size"),
        ("auto s = cells(m)[0..1];", "cannot be cut"),
        ("auto c = Cell(m, 9, {0, 0, 0}, 0);", "comes only from cells(m)"),
        ("auto c = cells(m)[0]; c.id = 9;", "can be assigned"),
        ('auto n = with_point_field(m, "s", {"a"});', "holds bools, integers or tensors"),
        ("print({ locate(m if i > 0 else other, [0, 0, 0]) | i in 0..99 });", "must be the same for every"),
        ("print(sum{ length(cells(m if i > 0 else other)) | i in 0..99 });", "must be the same for every"),
    ],
)
def test_misuse_does_not_compile(viz, statement, message):
    assert message in viz.refuse(f"input mesh m; input mesh other; main {{ {statement} }}")


def test_views_allocate_nothing_and_structured_loads_are_vectors(viz):
    source = """
        input mesh m;
        function real spread(auto x) = |x[1] - x[0]| + |x[2] - mean(x)|;
        real[] s = point_field(m, "s");
        output real[] out = { spread(c.coords) + sum{ s[p] | p in c.points } + length(faces(c)) | c in cells(m) };"""
    code = viz.emit_c(source)
    assert "viz_slice_append" not in code
    assert "vreal_load(" in code


def test_a_function_of_a_mesh_is_compiled_once(viz):
    source = """
        const int[2] SCALES = {1, 10};
        struct Both { mesh m; real[] s; }
        function real total(mesh m) = sum{ SCALES[c.id % 2] * c.coords[1][0] | c in cells(m) };
        function Both doubled(mesh m, int at) {
            real[] s = point_field(m, "scalars");
            s[at] = total(m);
            return Both(with_coords(m, { 2 * x | x in coords(m) }), s);
        }
        input int at = 0;
        main {
            mesh m = mesh([ x | x in 0..2 ]);
            Both first = doubled(m, at);
            foreach (i in 1..2) first = doubled(first.m, i);
            print(first.s, total(first.m), " ", total(m), point_field(m, "scalars"));
        }"""
    program = viz.compile(source)
    assert program.run().stdout == "{0,1,84}168 21{0,1,2}"
    assert "prog.viz:7" in program.fail(at=3)
    assert viz.emit_c(source).count("viz_mesh_moved(") == 1
