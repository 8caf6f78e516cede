"""Meshes as arrays, through C and Python, on the CPU and on a device."""

import gc
import pickle
import weakref
from dataclasses import replace

import numpy as np
import pytest
from libraries import (
    CLIENTS,
    build_client,
    cases_of,
    device_address,
    exported_names,
    guarded,
    import_program,
    manifest,
    named_functions,
    run_client,
)

CORNERS = np.float32([[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4], [4, 4, 4]])
TETRAHEDRA = np.int32([[0, 1, 2, 3], [1, 2, 3, 4]])
BLOCKS = [("tetra", TETRAHEDRA), ("triangle", [[0, 1, 2]]), ("polygon", [[0, 1, 4, 2]]), ("polygon", [[0, 1, 3]])]
MIXED = {
    "shapes": np.int32([10, 10, 5, 7, 7]),
    "offsets": np.int32([0, 4, 8, 11, 15, 18]),
    "ids": np.concatenate([np.ravel(ids) for _, ids in BLOCKS], dtype=np.int32),
}
MIXED_CENTRES = [CORNERS[cell].mean(axis=0) for _, ids in BLOCKS for cell in ids]


@pytest.fixture(scope="module")
def on_cpu(module_viz):
    return import_program(module_viz, CLIENTS / "survey.viz")


@pytest.fixture(scope="module")
def on_device(module_viz):
    return import_program(module_viz, CLIENTS / "survey.viz", f"--target={module_viz.target or 'mock-device'}")


@pytest.fixture(params=["on_cpu", "on_device"])
def survey(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def client(module_viz):
    module_viz.command("--static", "--namespace=survey", CLIENTS / "survey.viz", "-o", "survey").succeeded()
    assert exported_names(module_viz.folder / "survey.o") >= named_functions(manifest(module_viz.folder, "survey"))
    return build_client(module_viz.folder, "survey.c", "survey")


@pytest.mark.parametrize("case", cases_of("survey.c"))
def test_from_c(client, case, tmp_path):
    run_client(client, case, tmp_path)


def tetrahedra(survey, **parts):
    return survey.Mesh(**{"coords": CORNERS, "shape": "tetra", "ids": TETRAHEDRA} | parts)


def lattice(x, y, z):
    """The points of a rectilinear grid, as a[z, y, x, component]."""
    return np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], axis=-1)


@pytest.mark.parametrize("kind", ["uniform", "rectilinear", "curvilinear"])
def test_structured_meshes_go_in_and_out(survey, kind):
    axes = np.float32([1, 3, 5, 7]), np.float32([2, 3, 4]), np.float32([3, 7])
    places = lattice(*axes)
    parts = {
        "uniform": {"sizes": (4, 3, 2), "origin": (1, 2, 3), "spacing": (2, 1, 4)},
        "rectilinear": {"axes": axes},
        "curvilinear": {"sizes": (4, 3, 2), "coords": places},
    }[kind]
    heat, flux = np.arange(24, dtype=np.uint8).reshape(2, 3, 4), np.arange(12.0).reshape(1, 2, 3, 2)
    mesh = survey.Mesh(**parts, point_fields={"heat": heat}, cell_fields={"flux": flux})
    for given in mesh, survey.run(m=mesh).same:
        out = survey.run(m=given, spots=[[6, 3.5, 4], [0, 0, 0]], summed="heat")
        assert (given.kind, out.same.kind, out.moved.kind, out.moved.sizes) == (kind, kind, "curvilinear", (4, 3, 2))
        assert np.array_equal(out.moved.coords, 2 * places.reshape(-1, 3))
        assert out.found.tolist() == [5, -1] and out.total == 23 * 24 / 2
        assert np.array_equal(out.centred.cell_fields["centre"], lattice([2, 4, 6], [2.5, 3.5], [5]).reshape(-1, 3))
        assert np.array_equal(out.same.cell_fields["flux"], flux.reshape(6, 2))
        assert np.shares_memory(out.moved.point_fields["heat"], heat)


@pytest.mark.parametrize("x, cell", [([0, 90, -180, -90], 0), ([0, np.nan, 1, 2], 2)])
def test_axes_that_cannot_be_searched_make_a_curvilinear_mesh(survey, x, cell):
    axes = np.float32(x), np.float32([0, 1]), np.float32([0, 1])
    out = survey.run(m=survey.Mesh(axes=axes), spots=[[1.5, 0.5, 0.5], [-200, 0.5, 0.5], [-45, 0.5, 0.5]])
    assert out.same.kind == "curvilinear"
    assert np.array_equal(out.same.coords, lattice(*axes).reshape(-1, 3), equal_nan=True)
    assert out.found.tolist() == [cell, -1, 1 if cell == 0 else -1]


def test_a_mesh_knows_its_spacing(on_cpu):
    assert on_cpu.Mesh(sizes=(2, 2), spacing=(3, 4)).to_host().spacing.tolist() == [3, 4]


def test_a_grid_may_have_fewer_axes_and_any_directions(survey):
    flat = survey.Mesh(sizes=(2, 2), origin=(1, 1), directions=[[0, 2], [3, 0]], cell_fields={"one": [[7]]})
    out = survey.run(m=flat)
    assert (out.moved.coords / 2).tolist() == [[1, 1, 0], [1, 3, 0], [4, 1, 0], [4, 3, 0]]
    assert out.same.directions.tolist() == [[0, 2, 0], [3, 0, 0], [0, 0, 1]] and out.same.origin.tolist() == [1, 1, 0]
    assert out.same.cell_fields["one"].tolist() == [7]
    assert survey.run(m=survey.Mesh(axes=[[1, 2]])).moved.coords.tolist() == [[2, 0, 0], [4, 0, 0]]


@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("is_mixed", [False, True])
def test_arrays_of_the_right_type_are_never_copied_nor_read_past_their_ends(survey, at_end, is_mixed):
    arrays = {"coords": CORNERS} | (MIXED if is_mixed else {"ids": TETRAHEDRA})
    arrays = {name: guarded(array, at_end) for name, array in arrays.items()}
    heat = guarded(np.float32([1, 2, 3, 4, 5]), at_end)
    mesh = survey.Mesh(**arrays, shape=None if is_mixed else survey.Shape.TETRA, point_fields={"heat": heat})
    out = survey.run(m=mesh, spots=[[1, 1, 1], [2, 2, 2], [9, 9, 9]], summed="heat")
    assert out.found.tolist() == [0, 1, -1] and out.total == 15
    assert np.array_equal(out.valences, np.bincount(arrays["ids"].ravel()))
    assert np.allclose(out.centred.cell_fields["centre"], MIXED_CENTRES[: 5 if is_mixed else 2])
    for name, array in arrays.items():
        part = getattr(out.centred, name)
        assert part.ctypes.data == array.ctypes.data and part.shape == array.shape and not part.flags.writeable
    assert out.centred.cell_fields["centre"].flags.writeable


def test_other_types_and_layouts_are_converted_and_fields_keep_their_types(survey):
    fields = {"ünï": np.arange(10, dtype=np.int16)[::2], "flags": CORNERS[:, 0] > 0, "frames": np.ones((5, 2, 2))}
    cells = {"shapes": np.uint8(MIXED["shapes"]), "offsets": MIXED["offsets"].tolist(), "ids": np.int64(MIXED["ids"])}
    same = survey.run(m=survey.Mesh(coords=np.asfortranarray(CORNERS, float), **cells, point_fields=fields)).same
    for name, array in (MIXED | {"coords": CORNERS}).items():
        assert getattr(same, name).dtype == array.dtype and np.array_equal(getattr(same, name), array)
    assert {name: (array.dtype.name, array.tolist()) for name, array in same.point_fields.items()} == {
        "ünï": ("int16", [0, 2, 4, 6, 8]),
        "flags": ("uint8", [0, 1, 0, 0, 1]),
        "frames": ("float64", [[1] * 4] * 5),
    }


def test_empty_meshes(survey):
    for mesh in survey.Mesh.from_blocks(np.empty((0, 3)), [], point_fields={"f": []}), survey.Mesh(sizes=(0, 2, 2)):
        out = survey.run(m=survey.run(m=mesh).same, spots=[[0, 0, 0]])
        assert out.moved.coords.shape == out.centred.cell_fields["centre"].shape == (0, 3) and out.found == -1
    assert survey.run(m=tetrahedra(survey, ids=[])).same.blocks() == []


def test_an_output_keeps_the_input_that_it_shares(survey):
    coords = CORNERS.copy()
    is_alive, out = weakref.ref(coords), survey.run(m=tetrahedra(survey, coords=coords))
    shared, moved = out.same.coords, pickle.loads(pickle.dumps(out.moved))
    del coords, out
    gc.collect()
    assert is_alive() is not None and np.array_equal(2 * shared, moved.coords)
    del shared
    assert is_alive() is None


def test_each_run_sees_changes_and_a_fixed_mesh_keeps_its_links(survey):
    for is_fixed, valences in (False, [2, 2, 2, 2, 0]), (True, [1, 2, 2, 2, 1]):
        ids, heat = TETRAHEDRA.copy(), np.zeros(5)
        mesh = tetrahedra(survey, ids=ids, point_fields={"heat": heat}, is_fixed=is_fixed)
        world = survey.World(m=mesh, summed="heat")
        assert world.run().total == 0
        heat += 1
        ids[1, 3] = 0  # against the promise, to show whether the links were made again
        out = world.run()
        assert out.total == 5 and out.valences.tolist() == valences
        world.set(summed="cold")
        with pytest.raises(survey.Error, match="cold"):
            world.run()
        world.set(m=mesh, summed="heat")
        assert world.run().valences.tolist() == [2, 2, 2, 2, 0]


@pytest.mark.parametrize(
    "parts, error, words",
    [
        ({"ids": [[0, 1, 2, 3], [1, 2, 3, 5]]}, RuntimeError, "cell 1 has the point id 5"),
        ({"ids": np.int32([-1, 1, 2, 3])}, RuntimeError, "cell 0 has the point id -1"),
        ({"ids": [0, 1, 2, -(2**63)]}, RuntimeError, "cell 0 has the point id -9223372036854775808"),
        ({"ids": [0, 1, 2, 2**32]}, RuntimeError, "point id 4294967296"),
        ({"ids": [0, 1.7, 2, 3]}, RuntimeError, "1.7 cannot be a point id"),
        ({"shape": None} | MIXED | {"shapes": [10, 10, 5.5, 7, 7]}, RuntimeError, "5.5 cannot be a cell shape"),
        ({"ids": [0, 1, 2, 3, 4]}, RuntimeError, "cell 1 is a tetrahedron, which needs 4 points"),
        ({"ids": [[0, 1], [2, 3]]}, ValueError, "has 4 points, and not 2"),
        ({"shape": "polygon"}, RuntimeError, "needs shapes and offsets"),
        ({"shape": None} | MIXED | {"offsets": [0, 4, 8, 11, 15, 19]}, RuntimeError, "cell 4 end at 19"),
        ({"shape": None} | MIXED | {"shapes": [10, 10, 42, 7, 7]}, RuntimeError, "cell 2 has the shape 42"),
        ({"coords": CORNERS[:, :2]}, RuntimeError, "3 components, not 2"),
        ({"coords": 3}, ValueError, r"coords cannot have the shape \(\)"),
        ({"point_fields": {"heat": [1, 2]}}, RuntimeError, 'point field "heat" has 2 elements'),
        ({"cell_fields": {"heat": np.ones((2, 0))}}, ValueError, 'cell field "heat" cannot have the shape'),
        ({"cell_fields": {"names": ["a", "b"]}}, TypeError, 'cell field "names" takes numbers'),
        ({"cell_fields": {3: [1, 2]}}, TypeError, "name takes text"),
    ],
)
def test_a_bad_mesh_is_named_and_leaves_the_world_usable(survey, parts, error, words):
    world = survey.World()
    with pytest.raises(error, match=f"input 'm'.*{words}"):
        world.set(m=tetrahedra(survey, **parts))
        world.run()
    world.set(m=tetrahedra(survey))
    assert world.run().valences.tolist() == [1, 2, 2, 2, 1]


def test_parts_that_make_no_mesh_are_refused(on_cpu):
    for parts in {}, {"coords": CORNERS}, {"coords": CORNERS, "ids": [], "shapes": []}, {"axes": [[0]], "origin": [0]}:
        with pytest.raises(TypeError, match="This one has"):
            on_cpu.Mesh(**parts)
    with pytest.raises(ValueError, match="'tetra10' is not a cell shape"):
        tetrahedra(on_cpu, shape="tetra10")
    with pytest.raises(TypeError, match="takes a Mesh or the path of a file, and not ndarray"):
        on_cpu.run(m=CORNERS)
    for sizes in (1, 1, 1, 1), (2**64 + 2, 1):
        with pytest.raises(ValueError, match="input 'm'"):
            on_cpu.run(m=on_cpu.Mesh(sizes=sizes))


def test_a_file_comes_out_as_arrays_of_their_own(survey, tmp_path):
    path = tmp_path / "one.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    world = survey.World(m=path)
    world.run().same.coords[:] = 9
    same = world.run().same
    assert (same.shape, same.ids.tolist(), same.coords.sum()) == (survey.Shape.TRIANGLE, [[0, 1, 2]], 2)


def test_cells_as_blocks_and_as_vtk_has_them(on_cpu):
    mixed = on_cpu.run(m=on_cpu.Mesh.from_blocks(CORNERS, BLOCKS)).same
    assert [array.tolist() for array in mixed.cell_arrays()] == [array.tolist() for array in MIXED.values()]
    assert [(name, ids.tolist()) for name, ids in mixed.blocks()] == [(n, np.array(i).tolist()) for n, i in BLOCKS]
    alike = on_cpu.Mesh.from_blocks(CORNERS, BLOCKS[:1])
    shapes, offsets, ids = alike.cell_arrays()
    assert (shapes.tolist(), offsets.tolist()) == ([10, 10], [0, 4, 8]) and np.shares_memory(ids, TETRAHEDRA)
    assert alike.counted_cells()[0].tolist() == [4, 0, 1, 2, 3, 4, 1, 2, 3, 4]


def test_to_and_from_pyvista(on_cpu):
    pyvista = pytest.importorskip("pyvista", "0.49")
    grid = pyvista.ImageData(dimensions=(4, 3, 2)).cast_to_unstructured_grid().triangulate()
    grid.point_data["x"] = grid.points[:, 0]
    cells = {"shapes": grid.celltypes, "offsets": grid.cell_offsets, "ids": grid.cell_connectivity}
    m = on_cpu.run(m=on_cpu.Mesh(coords=grid.points, **cells, point_fields=grid.point_data)).moved
    back = pyvista.UnstructuredGrid(*m.counted_cells(), m.coords)
    back.point_data.update(m.point_fields)
    assert back.volume == pytest.approx(8 * 6) and np.array_equal(2 * back["x"], back.points[:, 0])


def test_to_and_from_meshio(on_cpu):
    meshio = pytest.importorskip("meshio")
    theirs = meshio.Mesh(CORNERS, BLOCKS, {"heat": np.arange(5)})
    blocks = [(block.type, block.data) for block in theirs.cells]
    m = on_cpu.run(m=on_cpu.Mesh.from_blocks(theirs.points, blocks, point_fields=theirs.point_data)).same
    back = meshio.Mesh(m.coords, m.blocks(), m.point_fields)
    assert repr(back) == repr(theirs) and np.array_equal(back.cells[0].data, TETRAHEDRA)


@pytest.mark.parametrize("cells", [{}, {"shape": None} | MIXED])
def test_a_mesh_stays_on_the_device(on_device, on_cpu, cells):
    world = on_device.World(m=tetrahedra(on_cpu, **cells, point_fields={"heat": np.int16([1, 2, 3, 4, 5])}))
    world.outputs_on_device = True
    there = world.run().moved
    world.close()
    for mesh in there, replace(there, is_fixed=True), replace(there, coords=2 * CORNERS):
        world = on_device.World(m=mesh, spots=[[4, 4, 4]], summed="heat")
        for out in world.run(), world.run():
            assert out.total == 15 and out.found.to_host().tolist() == [1]
            assert device_address(out.centred.ids) == device_address(there.ids)
            assert device_address(out.centred.point_fields["heat"]) == device_address(there.point_fields["heat"])
            assert np.array_equal(out.moved.to_host().coords, 4 * CORNERS)
    with pytest.raises(on_device.Error, match="cell 1 has the point id 4, which is out of range for 4 points"):
        on_device.run(m=replace(there, coords=CORNERS[:4], point_fields={}))
    with pytest.raises(on_cpu.Error, match="coords: the array is on a device"):
        on_cpu.run(m=there)
