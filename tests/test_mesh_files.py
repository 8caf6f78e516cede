"""Meshes in and out of files. scripts/check-data-files compares real files with VTK."""

import itertools
import re
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
from libraries import is_sanitized
from mesh_formats import (
    LEGACY_TYPES,
    STL_TRIANGLE,
    SURFACES,
    Mesh,
    XmlWriter,
    legacy,
    obj,
    parse_vtu,
    parse_xml,
    ply,
    random_mesh,
    stl,
)

from support import Program, execute, read_nrrd, read_nrrd_fields, write_nrrd

COPY = "input mesh m;\noutput mesh copy;\nmain { copy = m; }\n"
CUBE = np.array(list(itertools.product([0.0, 1.0], repeat=3)))[:, ::-1]
TRIANGLE = Mesh(CUBE[:3], [5], [[0, 1, 2]])
MIXED = random_mesh(1)
SURFACE = replace(random_mesh(2, SURFACES), point_fields={}, cell_fields={})
LEGACY = b"# vtk DataFile Version 3.0\n\nASCII\nDATASET "


@dataclass
class Copier:
    program: Program

    def attempt(self, content, *options, name="given"):
        path = self.program.path.with_name(name)
        path.write_bytes(content)
        return self.program.attempt("-m", path, *options)

    def convert(self, content, extension, encoding="raw"):
        run = self.attempt(content, "-o", f"out{extension}", "--encoding", encoding).succeeded()
        return (run.folder / f"out{extension}").read_bytes()

    def read(self, content):
        return parse_vtu(self.convert(content, ".vtu"))


@pytest.fixture(scope="module")
def copier(module_viz):
    return Copier(module_viz.compile(COPY, "--double"))


# Reading.


@pytest.mark.parametrize("form", ["ascii", "binary", "raw", "base64"])
def test_vtk_xml_reads_in_every_encoding(copier, form):
    for compressor, header, order in itertools.product(["", "ZLib", "LZ4", "LZMA"], ["uint32", "uint64"], "<>"):
        assert copier.read(XmlWriter(form, compressor, header, order).vtu(MIXED)).summary() == MIXED.summary()


@pytest.mark.parametrize(("is_binary", "version"), list(itertools.product([False, True], ["4.2", "5.1"])))
def test_legacy_vtk_reads_in_both_forms_and_layouts(copier, is_binary, version):
    assert copier.read(legacy(MIXED, is_binary, version)).summary() == MIXED.summary()


def test_legacy_vtk_has_every_kind_of_attribute(copier):
    mesh = copier.read(
        LEGACY
        + b"""structured_points FIELD FieldData 1 TIME 1 1 double 7
        DIMENSIONS 2 1 1 ASPECT_RATIO 0.5 1 1 ORIGIN 1 2 3 POINT_DATA 2
        SCALARS pair short 2\nLOOKUP_TABLE mine\n1 2 3 4\nLOOKUP_TABLE mine 1\n0 0 0 1
        SCALARS bare float\n5 6\nCOLOR_SCALARS colour 1\n0 1\nVECTORS v int\n1 2 3 4 5 6\nNORMALS n int\n0 0 1 0 1 0
        TEXTURE_COORDINATES uv 2 float\n0 1 1 0\nGLOBAL_IDS id vtkIdType\n8 9\nPEDIGREE_IDS words string\na%20b\n
        FIELD f 2\nNULL_ARRAY\nflags 1 2 bit\n1 0
        CELL_DATA 1 TENSORS t float 1 2 3 4 5 6 7 8 9 TENSORS6 s float 1 2 3 4 5 6"""
    )
    assert mesh.summary()[:3] == ([[1, 2, 3], [1.5, 2, 3]], [3], [[0, 1]])
    assert {name: values.tolist() for name, values in (mesh.point_fields | mesh.cell_fields).items()} == {
        "pair": [[1, 2], [3, 4]],
        "bare": [[5], [6]],
        "colour": [[0], [255]],
        "v": [[1, 2, 3], [4, 5, 6]],
        "n": [[0, 0, 1], [0, 1, 0]],
        "uv": [[0, 1], [1, 0]],
        "id": [[8], [9]],
        "flags": [[1], [0]],
        "t": [[1, 2, 3, 4, 5, 6, 7, 8, 9]],
        "s": [[1, 2, 3, 4, 5, 6]],
    }


def test_a_negative_char_in_text_may_be_its_unsigned_byte(copier):
    start = LEGACY + b"STRUCTURED_POINTS DIMENSIONS 3 1 1 POINT_DATA 3 SCALARS s char\n"
    assert copier.read(start + b"206 -50 127").summary()[3] == {"s": ("int8", [[-50], [-50], [127]])}
    assert "256 does not fit" in copier.attempt(start + b"0 256 0").refusal()


def test_an_xml_file_of_several_times_gives_the_first(copier):
    fields = {f"step{step}": np.full((3, 1), step + 5.0) for step in range(3)}
    content = re.sub(rb'"step(.)"', rb'"heat" TimeStep="\1"', XmlWriter().vtu(replace(TRIANGLE, point_fields=fields)))
    assert copier.read(content).summary()[3] == {"heat": ("float64", [[5]] * 3)}


def test_a_long_xml_comment_takes_linear_time(copier):
    content = b"<!--" + b"x" * 50_000_000 + b"-->" + XmlWriter().vtu(TRIANGLE)
    execute(["prlimit", "--cpu=5", copier.program.path, "-m", "-"], copier.program.path.parent, content).succeeded()


def test_binary_bits_are_unpacked_and_strings_skipped(copier):
    strings = b"\xc3a\nb" + b"\x80\x46" + b"x" * 70 + b"\xc0"
    content = LEGACY.replace(b"ASCII", b"BINARY") + b"STRUCTURED_POINTS DIMENSIONS 3 1 1 POINT_DATA 3 FIELD f 2\n"
    mesh = copier.read(content + b"s 1 3 string\n" + strings + b"\nb 1 3 bit\n\xa0\n")
    assert mesh.summary()[3] == {"b": ("uint8", [[1], [0], [1]])}


@pytest.mark.parametrize("write", [legacy, lambda mesh: XmlWriter().vtu(mesh)])
def test_pixels_voxels_strips_and_poly_vertices_are_converted(copier, write):
    cells = [[0, 1, 2, 3], list(range(8)), [0, 1, 2, 3, 4], [6, 7]]
    mesh = copier.read(write(Mesh(CUBE, [8, 11, 6, 2], cells, {}, {"part": np.int16([[10], [20], [30], [40]])})))
    assert mesh.types == [9, 12, 5, 5, 5, 1, 1]
    assert mesh.cells == [[0, 1, 3, 2], [0, 1, 3, 2, 4, 5, 7, 6], [0, 1, 2], [2, 1, 3], [2, 3, 4], [6], [7]]
    assert mesh.cell_fields["part"].ravel().tolist() == [10, 20, 30, 30, 30, 40, 40]


def test_polydata_numbers_its_cells_by_family_whatever_their_order_in_the_file(copier):
    mesh = copier.read(
        LEGACY
        + b"POLYDATA POINTS 4 int 0 0 0 1 0 0 1 1 0 0 1 0 POLYGONS 2 9 3 0 1 2 4 0 1 2 3 LINES 2 7 2 0 1 3 1 2 3 "
        b"VERTICES 1 2 1 3 CELL_DATA 5 SCALARS s int\n0 1 2 3 4"
    )
    assert (mesh.types, mesh.cells) == ([1, 3, 4, 5, 9], [[3], [0, 1], [1, 2, 3], [0, 1, 2], [0, 1, 2, 3]])


def index(dataset, *pieces, attributes=""):
    listed = "".join(f"<Piece {piece}/>" for piece in pieces)
    return f'<VTKFile type="P{dataset}"><P{dataset} {attributes}>{listed}</P{dataset}></VTKFile>'.encode()


@pytest.mark.parametrize("is_indexed", [False, True])
def test_unstructured_pieces_are_joined(copier, is_indexed):
    parts = [Mesh(np.zeros((0, 3)), [], []), MIXED, MIXED]
    for i, part in enumerate(parts):
        copier.program.path.with_name(f"{i}.vtu").write_bytes(XmlWriter("raw").vtu(part))
    listing = index("UnstructuredGrid", *(f'Source="{i}.vtu"' for i in range(3)))
    mesh = copier.read(listing if is_indexed else XmlWriter("raw").vtu(*parts))
    cells = MIXED.cells + [[point + len(MIXED.coords) for point in cell] for cell in MIXED.cells]
    fields = [
        {name: np.tile(values, (2, 1)) for name, values in each.items()}
        for each in (MIXED.point_fields, MIXED.cell_fields)
    ]
    assert mesh.summary() == Mesh(np.tile(MIXED.coords, (2, 1)), MIXED.types * 2, cells, *fields).summary()


@pytest.mark.parametrize("dataset", ["ImageData", "RectilinearGrid", "StructuredGrid"])
def test_structured_pieces_are_placed_by_their_extents(copier, dataset):
    def grid(x, y, z):
        return np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], -1).reshape(-1, 3)

    writer, y, z = XmlWriter(), np.arange(-1.0, 2), np.arange(5.0, 7)
    pieces = [
        writer.piece(
            f'Extent="{x[0]:.0f} {x[-1]:.0f} -1 1 5 6"',
            PointData={"at": grid(x, y, z)},
            CellData={"corner": grid(x[:-1], y[:-1], z[:-1])},
            Points={"Points": grid(x, y, z)},
            Coordinates={"x": x, "y": y, "z": z},
        )
        for x in (np.arange(4.0, 8), np.arange(2.0, 5))
    ]
    mesh = copier.read(writer.file(dataset, pieces, 'WholeExtent="2 7 -1 1 5 6"'))
    assert mesh.coords.tolist() == mesh.point_fields["at"].tolist() == grid(np.arange(2.0, 8), y, z).tolist()
    assert mesh.cell_fields["corner"].tolist() == [mesh.coords[cell[0]].tolist() for cell in mesh.cells]

    for i, piece in enumerate(pieces):
        copier.program.path.with_name(f"part{i}").write_bytes(writer.file(dataset, [piece], ""))
    listed = ['Extent="4 7 -1 1 5 6" Source="part0"', 'Extent="2 4 -1 1 5 6" Source="part1"']
    assert copier.read(index(dataset, *listed)).summary() == mesh.summary()
    assert "extent" in copier.attempt(index(dataset, listed[0].replace("7", "6"))).refusal()


@pytest.mark.parametrize(("section", "length"), [("PointData", 9), ("CellData", 4)])
def test_a_missing_piece_is_not_hidden_by_the_overlap_of_the_others(copier, section, length):
    writer = XmlWriter()
    pieces = [
        writer.piece(f'Extent="{x} {x + 2} {y} {y + 2} 0 0"', **{section: {"heat": np.ones(length)}})
        for x, y in [(0, 0), (2, 0), (0, 2), (2, 2)]
    ]
    whole = copier.read(writer.file("ImageData", pieces))
    assert (whole.point_fields | whole.cell_fields)["heat"].all()
    for given in [pieces[:3], pieces[:3] * 2]:
        assert "gaps" in copier.attempt(writer.file("ImageData", given)).refusal()


def test_pieces_that_disagree_on_a_field_s_type_keep_its_values(copier):
    parts = [replace(TRIANGLE, point_fields={"heat": np.full((3, 1), x)}) for x in [np.uint8(1), np.float32(-0.5)]]
    assert copier.read(XmlWriter().vtu(*parts)).point_fields["heat"].ravel().tolist() == [1] * 3 + [-0.5] * 3


def test_ply_strips_become_triangles_that_face_one_way(copier):
    header = "ply\nformat ascii 1.0\nelement vertex 4\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
    mesh = copier.read(f"{header}0 0 0\n1 0 0\n0 1 0\n1 1 0\n9 0 1 2 3 -1 0 1 3 -1\n".encode())
    a, b, c = mesh.coords[np.array(mesh.cells).T]
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1]] * 3


def test_ply_keeps_a_field_apart_from_the_components_of_another(copier):
    fields = {"v": np.ones((3, 2)), "v_1": np.full((3, 1), 2.0), "v_2": np.full((3, 1), 3.0)}
    mesh = replace(TRIANGLE, point_fields=fields)
    assert copier.read(copier.convert(legacy(mesh), ".ply")).summary() == mesh.summary()


def test_rectilinear_pieces_whose_axis_wraps_round_are_joined(copier):
    writer, x, zero = XmlWriter(), np.array([0.0, 90, -180, -90]), np.zeros(1)
    pieces = [
        writer.piece(f'Extent="{a} {b} 0 0 0 0"', Coordinates={"x": x[a : b + 1], "y": zero, "z": zero})
        for a, b in [(0, 2), (2, 3)]
    ]
    mesh = copier.read(writer.file("RectilinearGrid", pieces, 'WholeExtent="0 3 0 0 0 0"'))
    assert mesh.coords[:, 0].tolist() == x.tolist()


@pytest.mark.parametrize("order", ["", "<", ">"])
def test_ply_properties_become_fields(copier, order):
    colours = np.arange(3 * len(SURFACE.coords), dtype=np.uint8).reshape(-1, 3)
    channels = dict(zip(["red", "green", "blue"], np.hsplit(colours, 3), strict=True))
    quality, label = np.float32(SURFACE.coords[:, :1]), np.int16(SURFACE.types)[:, None]
    given = replace(SURFACE, point_fields=channels | {"quality": quality}, cell_fields={"label": label})
    expected = replace(given, point_fields={"RGB": colours, "quality": quality})
    assert copier.read(ply(given, order)).summary() == expected.summary()


@pytest.mark.parametrize("is_binary", [False, True])
def test_equal_stl_corners_are_one_point(copier, is_binary):
    corners = CUBE[[[0, 1, 2], [2, 1, 3], [3, 3, 0], [0, 2, 4]]]
    corners[3, 0] = -0.0
    expected = Mesh(CUBE[:5], [5, 5, 5], [[0, 1, 2], [2, 1, 3], [0, 2, 4]])
    assert copier.read(stl(corners, is_binary)).summary() == expected.summary()


@pytest.mark.parametrize("is_binary", [False, True])
def test_stl_may_be_padded(copier, is_binary):
    content = stl(CUBE[[[0, 1, 2]]], is_binary)
    for padding in [b"\x1a", b"\0", bytes(400)]:
        assert copier.attempt(content + padding, name="a.stl").status == 0
    assert "cannot read" in copier.attempt(content + bytes(400) + b"more", name="a.stl").refusal()


def test_obj_has_every_form_of_corner(copier):
    points = b"mtllib absent.mtl\nv 0 0 0\nv 1 0 0 1.0\nv 0 1 0 # third\nv 1 1 0\nvt 0 0\nvt 1 0\nvn 0 0 1\n"
    mesh = copier.read(points + b"f 1/1/1 2/1/1 3/1/1\nf -3//1 -1//-1 \\\n -2//1\nf 1/2 2/1 4/1 3/1\nl 1 2 3\np 1 4\n")
    assert (mesh.coords.tolist(), mesh.types) == (CUBE[:4].tolist(), [5, 5, 9, 4, 1, 1])
    assert mesh.cells == [[0, 1, 2], [1, 3, 2], [0, 1, 3, 2], [0, 1, 2], [0], [3]]
    assert mesh.summary()[3] == {"Normals": ("float64", [[0, 0, 1]] * 4)}  # the first point has two texture coordinates


def test_an_obj_cloud_has_a_normal_for_each_point(copier):
    content = b"vn 0 0 1\nv 0 0 0\nvn 0 1 0\nv 1 0 0\n"
    assert copier.read(content).summary()[3] == {"Normals": ("float64", [[0, 0, 1], [0, 1, 0]])}
    assert copier.read(content + b"v 2 0 0\n").point_fields == {}


TEXTS = {
    "vtk": legacy(MIXED),
    "vtu": XmlWriter().vtu(replace(MIXED, point_fields={}, cell_fields={})),
    "base64": XmlWriter("binary").vtu(SURFACE),
    "ply": ply(SURFACE),
    "stl": stl(CUBE[[[0, 1, 2], [2, 1, 3]]]),
    "obj": obj(SURFACE),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_reads_alike_as_any_editor_saves_it(copier, name):
    content = TEXTS[name]
    first, rest = content.split(b"\n", 1)
    variants = [
        b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
        content.replace(b"\n", b"\r"),
        content.rstrip(),
        first + b"\n" + rest.replace(b" ", b"\t ").replace(b"\n", b" \n"),
    ]
    expected = copier.read(content).summary()
    assert [copier.read(variant).summary() for variant in variants] == [expected] * len(variants)


def test_a_mesh_comes_from_standard_input_and_goes_to_standard_output(copier):
    run = copier.program.run("-m", "-", "-o", "-", stdin=obj(SURFACE))
    assert parse_vtu(run.stdout_bytes).summary() == SURFACE.summary()


# Refusals.


def with_field(length):
    return replace(TRIANGLE, point_fields={"heat": np.zeros((length, 1))})


REFUSALS = [
    (legacy(Mesh(CUBE, [5, 22], [[0, 1, 2], range(6)])), "cell 1 has the shape QuadraticTriangle"),
    (XmlWriter().vtu(Mesh(CUBE, [42], [range(8)])), "Polyhedron"),
    (legacy(Mesh(CUBE, [99], [[0]])), "unknown type 99"),
    (legacy(Mesh(CUBE, [5, 5], [[0, 1, 2], [0, 1, 8]])), "cell 1 has the point id 8"),
    (XmlWriter("raw").vtu(Mesh(CUBE, [5], [[0, 1, 2**32]])), "cell 0 has the point id"),
    (XmlWriter().vtu(Mesh(CUBE[:3], [5], [[0, 1, 3]]), TRIANGLE), "piece 0: cell 0 has the point id 3"),
    (legacy(Mesh(CUBE, [10], [[0, 1, 2]])), "cell 0 is a tetrahedron"),
    (legacy(with_field(2)), 'the point field "heat" has 2 elements'),
    (XmlWriter().vtu(with_field(4)), 'the point field "heat": it has more than'),
    (XmlWriter("raw", "ZLib").vtu(with_field(2)), 'the point field "heat": it has 16 bytes'),
    (XmlWriter("raw", "ZLib").vtu(TRIANGLE).replace(b"x\x9c", b"x\x9d"), "corrupt"),
    (XmlWriter("raw", "ZLib").vtu(TRIANGLE).replace(b"ZLib", b"Zstd"), "vtkZstdDataCompressor"),
    (XmlWriter().vtu(TRIANGLE).replace(b'Points="3"', b'Points="2000000000"'), "too short"),
    (legacy(TRIANGLE, True).replace(b"POINTS 3", b"POINTS 2000000000"), "POINTS: the data is too short"),
    (legacy(TRIANGLE).replace(b"CELLS 1 4", b"CELLS 2 4"), "do not fit"),
    (legacy(TRIANGLE).replace(b"1.0", b"1,0"), "line 6: expected a number, and not '1,0'"),
    (LEGACY + b"STRUCTURED_POINTS DIMENSIONS 99999 99999 99999", "too large"),
    (LEGACY + b"STRUCTURED_POINTS DIMENSIONS 2 2 2 SPACING 1 0 1", "singular"),
    (ply(TRIANGLE, "<").replace(b"vertex 3", b"vertex 2000000000"), "too short"),
    (ply(with_field(3)).replace(b"property float64 heat\n", b""), "vertex 0: line 14: expected the line to end"),
    (b"v 0 0 0\nf 1 0 1\n", "line 2: expected the number of a point"),
    (b'<VTKFile type="vtkMultiBlockDataSet"/>', "vtkMultiBlockDataSet"),
    (index("UnstructuredGrid", 'Source="absent.vtu"'), "absent.vtu: No such file"),
    (index("UnstructuredGrid", 'Source="given"'), "given: it is no VTK XML dataset"),
    (b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><VTKFile/>', "DOCTYPE"),
    (b"1 2 3\n", "it is not a VTK, PLY, STL or OBJ file"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_bad_file_is_refused_with_its_cause(copier, content, cause):
    assert cause in copier.attempt(content).refusal()


BINARIES = {
    "a.vtk": legacy(SURFACE, True),
    "a.vtu": XmlWriter("raw").vtu(SURFACE),
    "b.vtu": XmlWriter("base64", "LZ4").vtu(SURFACE),
    "c.vtu": XmlWriter("binary").vtu(SURFACE),
    "a.ply": ply(SURFACE, ">"),
    "a.stl": stl(CUBE[[[0, 1, 2]] * 20], True),
    "b.stl": stl(CUBE[[[0, 1, 2]] * 20]),
}


@pytest.mark.parametrize("name", BINARIES)
def test_a_file_that_is_cut_off_is_refused(copier, name):
    content = BINARIES[name]
    for length in range(0, len(content) - 100, len(content) // 12):
        assert "cannot read" in copier.attempt(content[:length], name=name).refusal()


def test_other_text_does_not_pass_for_an_empty_obj_file(copier):
    assert "no statement of OBJ" in copier.attempt(b"404 Not Found\n", name="a.obj").refusal()


def test_no_damage_to_a_file_crashes_its_reader(copier):
    random = np.random.default_rng(7)
    for content in [*TEXTS.values(), *BINARIES.values()] * 12:
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(len(damaged), size=2)] = random.choice(list(b"\0\xff\x7f\n -0129"), 2)
        run = copier.attempt(damaged.tobytes())
        assert run.status == 0 or ": error: " in run.refusal()


# Writing.


@pytest.mark.parametrize("encoding", ["raw", "text", "base64", "zlib", "lzma"])
def test_a_vtu_file_holds_the_mesh_in_each_encoding(copier, encoding):
    assert parse_vtu(copier.convert(legacy(MIXED), ".vtu", encoding)).summary() == MIXED.summary()


@pytest.mark.parametrize("encoding", ["raw", "base64", "zlib", "lz4"])
def test_large_arrays_pass_through_blocks_and_mappings(copier, encoding):
    mesh = replace(TRIANGLE, coords=np.random.default_rng(3).normal(size=(3 * 2**18, 3)))
    written = copier.convert(legacy(mesh, True), ".vtu", encoding)
    assert np.array_equal(copier.read(written).coords, mesh.coords)


@pytest.mark.parametrize("encoding", ["raw", "text"])
@pytest.mark.parametrize("extension", [".vtk", ".vtp", ".ply"])
def test_cells_fields_and_names_come_back(copier, extension, encoding):
    dtypes = [dtype for dtype in LEGACY_TYPES if extension != ".ply" or not dtype.endswith("int64")] * 2
    for seed in range(3):
        mesh = random_mesh(seed, SURFACES, dtypes)
        assert copier.read(copier.convert(legacy(mesh), extension, encoding)).summary() == mesh.summary()


@pytest.mark.parametrize("name", [b"caf\xe9", b"\xef\xbf\xbf", b"\xf6\x80\x80\x80"])
def test_a_name_that_is_not_unicode_text_is_taken_for_latin_1(copier, name):
    content = legacy(with_field(3)).replace(b"heat", name)
    assert list(copier.read(content).point_fields) == [name.decode("latin-1")]


def test_polydata_sorts_cells_with_their_fields(copier):
    given = Mesh(CUBE, [5, 1, 4, 1], [[0, 1, 2], [7], [3, 4, 5], [6]], {}, {"id": np.int32([[0], [1], [2], [3]])})
    arrays = parse_xml(copier.convert(legacy(given), ".vtp"))[1]
    ids = [arrays[family]["connectivity"].ravel().tolist() for family in ["Verts", "Lines", "Polys"]]
    assert (ids, arrays["CellData"]["id"].ravel().tolist()) == ([[7, 6], [3, 4, 5], [0, 1, 2]], [1, 3, 2, 0])


def test_an_obj_file_counts_points_from_one(copier):
    text = copier.convert(legacy(Mesh(CUBE[:3] / 10, [5, 3, 1], [[0, 1, 2], [2, 0], [1]])), ".obj").decode()
    assert text.splitlines()[2:] == ["v 0 0 0", "v 0.1 0 0", "v 0 0.1 0", "f 1 2 3", "l 3 1", "p 2"]


def test_stl_splits_a_concave_polygon_into_triangles_that_face_its_way(copier):
    angles, radii = np.arange(14) * np.pi / 7, np.random.default_rng(5).uniform(0.2, 1, 14) * np.tile([1, 4], 7)
    star = np.stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles], 1)
    content = legacy(Mesh(star, [7], [range(14)]))
    triangles = np.frombuffer(copier.convert(content, ".stl"), STL_TRIANGLE, offset=84)
    a, b, c = triangles["corners"].transpose(1, 0, 2)
    assert triangles["normal"].tolist() == [[0, 0, 1]] * 12
    assert np.cross(b - a, c - a)[:, 2].sum() == pytest.approx(radii @ np.roll(radii, 1) * np.sin(np.pi / 7), 1e-5)
    assert len(copier.read(copier.convert(content, ".stl", "text")).cells) == 12


@pytest.mark.parametrize("extension", [".vtu", ".vtp", ".vtk", ".ply", ".stl", ".obj"])
def test_an_empty_mesh_saves_and_loads(copier, extension):
    empty = Mesh(np.zeros((0, 3)), [], [], {"heat": np.zeros((0, 2))}, {"part": np.zeros((0, 1), np.int32)})
    expected = replace(empty, point_fields={}, cell_fields={}) if extension in (".stl", ".obj") else empty
    for encoding in ["raw", "text", "zlib"]:
        assert copier.read(copier.convert(legacy(empty), extension, encoding)).summary() == expected.summary()


@pytest.mark.parametrize("extension", [".vti", ".vtr", ".vts", ".vtk"])
def test_a_uniform_mesh_goes_in_every_structured_format(copier, extension):
    content = LEGACY + b"STRUCTURED_POINTS DIMENSIONS 2 2 2 ORIGIN 0 5846925.25 0 SPACING -0.75 1 2 "
    mesh = copier.read(copier.convert(content + b"CELL_DATA 1 SCALARS s int\n9", extension))
    coords = CUBE * [-0.75, 1, 2] + [0, 5846925.25, 0]
    assert mesh.summary() == Mesh(coords, [12], [[0, 1, 3, 2, 4, 5, 7, 6]], {}, {"s": np.int32([[9]])}).summary()


@pytest.mark.parametrize(
    ("mesh", "extension", "cause"),
    [
        (MIXED, ".vtp", "external_faces"),
        (MIXED, ".obj", "3-D cells"),
        (Mesh(CUBE, [3], [[0, 1]]), ".stl", "lines"),
        (Mesh(CUBE[:1], [1], [[0]], {"a": np.ones((1, 1))}, {"a": np.zeros((1, 1))}), ".ply", 'cell field "a"'),
        (MIXED, ".vts", "cannot hold this unstructured mesh"),
        (MIXED, ".nrrd", "a mesh goes in a .vtu"),
        (replace(TRIANGLE, cell_fields={"\a": np.ones((1, 1))}), ".vtu", "control character"),
    ],
)
def test_a_format_that_cannot_hold_a_mesh_leaves_the_old_file(copier, tmp_path, mesh, extension, cause):
    old = tmp_path / f"old{extension}"
    old.write_text("precious")
    assert cause in copier.attempt(legacy(mesh), "-o", old).refusal()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_full_disk_is_reported(copier):
    assert "No space left" in copier.attempt(legacy(MIXED), "-o", "/dev/full").refusal()


def test_the_command_line_knows_meshes(copier):
    assert copier.attempt(legacy(TRIANGLE)).succeeded().files() == ["copy.vtu"]
    text = copier.program.run("--help").stdout
    assert "-m mesh" in text and "by default in copy.vtu" in text
    assert "lz4 or lzma, and not 'zip'" in copier.program.fail("--encoding=zip")


# Images, and frames.

SAMPLES = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
TURNED = {"origin": [1, 2, 3], "directions": [[0, 2, 0], [-0.5, 0, 0], [0, 0, 4]]}


@pytest.fixture(scope="module")
def imager(module_viz):
    return module_viz.compile(
        """
        input string volume = "";
        input string picture = "";
        input string to = "out.nrrd";
        main {
            if (volume != "") { image(3)[] u = load_image(volume); save(u, to); }
            else { image(2)[3] u = load_image(picture); save(u, to); }
        }"""
    )


def test_an_image_file_is_a_mesh_with_its_points_on_the_samples(copier, tmp_path):
    mesh = copier.read(write_nrrd(tmp_path / "u.nrrd", SAMPLES, **TURNED).read_bytes())
    assert mesh.coords.tolist() == [[1 - y / 2, 2 + 2 * x, 3 + 4 * z] for z, y, x in np.ndindex(SAMPLES.shape)]
    assert mesh.point_fields["scalars"].ravel().tolist() == list(range(24))
    flat = copier.read(write_nrrd(tmp_path / "v.nrrd", SAMPLES, kinds="4-vector space space").read_bytes())
    assert (flat.types, flat.point_fields["scalars"].shape) == ([9, 9], (6, 4))


def test_an_image_keeps_its_place_and_frame_through_a_vti_file(imager, tmp_path):
    given = write_nrrd(tmp_path / "u.nrrd", SAMPLES, space="left-posterior-superior", **TURNED)
    imager.run(volume=given, to=tmp_path / "u.vti")
    image = parse_xml((tmp_path / "u.vti").read_bytes())[0][0]
    assert (image.get("Spacing"), image.get("Direction")) == ("2 0.5 4", "0 -1 0 1 0 0 0 0 1")
    again = imager.run(volume=tmp_path / "u.vti").folder / "out.nrrd"
    fields = read_nrrd_fields(again)
    assert read_nrrd(again).dtype == np.int16 and np.array_equal(read_nrrd(again), SAMPLES)
    assert fields["space"] == "left-posterior-superior"
    assert (fields["space directions"], fields["space origin"]) == ("(0,2,0) (-0.5,0,0) (0,0,4)", "(1,2,3)")


def test_an_image_is_the_first_point_field_with_its_components(imager, tmp_path):
    path = tmp_path / "u.vtk"
    start = LEGACY + b"STRUCTURED_POINTS DIMENSIONS 2 1 1 POINT_DATA 2 "
    path.write_bytes(start + b"SCALARS s int\n7 8 VECTORS v int 1 2 3 4 5 6 VECTORS w int 0 0 0 0 0 0")
    assert imager.run(picture=path)["out"].tolist() == [[[1, 2, 3], [4, 5, 6]]]
    assert imager.run(volume=path)["out"].tolist() == [[[7, 8]]]
    path.write_bytes(start + b"SCALARS s int\n7 8")
    assert 'no point field of 3 components, only "s" (1, on points)' in imager.fail(picture=path)
    path.write_bytes(legacy(TRIANGLE))
    assert "it holds a mesh, and not an image" in imager.fail(volume=path)


def test_a_slice_that_leaves_its_plane_is_no_2d_image(imager, tmp_path):
    path, writer = tmp_path / "u.vti", XmlWriter()
    piece = writer.piece('Extent="0 1 0 0 0 1"', PointData={"colour": np.ones((4, 3))})
    path.write_bytes(writer.file("ImageData", [piece], 'Direction="0.6 0 -0.8 0 1 0 0.8 0 0.6"'))
    assert imager.run(picture=path)["out"].shape == (2, 2, 3)
    path.write_bytes(writer.file("ImageData", [piece], 'Direction="1 0 0 0 0.6 -0.8 0 0.8 0.6"'))
    assert "3-D space" in imager.fail(picture=path)


def test_a_later_mesh_takes_the_frame_of_the_first(viz, copier, tmp_path):
    fields = {"v": np.ones((3, 3)), "t": np.ones((3, 9)), "colour": np.ones((3, 3), np.uint8)}
    (tmp_path / "lps.vtk").write_bytes(legacy(TRIANGLE, title="3D Slicer output. SPACE=LPS"))
    ras = legacy(Mesh(CUBE[5:], [5], [[0, 1, 2]], fields), title="SPACE=RAS")
    program = viz.compile("input mesh first;\n" + COPY)
    for extension in [".vtk", ".vtp", ".ply", ".obj", ".stl"]:
        run = program.run(first=tmp_path / "lps.vtk", m="-", stdin=copier.convert(ras, extension))
        mesh = parse_vtu((run.folder / "copy.vtu").read_bytes())
        assert mesh.coords.tolist() == (CUBE[5:] * [-1, -1, 1]).tolist()
        if extension not in (".obj", ".stl"):
            firsts = [mesh.point_fields[name][0].tolist() for name in fields]
            assert firsts == [[-1, -1, 1], [1, 1, -1, 1, 1, -1, -1, -1, 1], [1, 1, 1]]


HOST = """
import locale, os, peek
locale.setlocale(locale.LC_NUMERIC, "comma")
world = peek.World(m="given.obj")
os.remove("given.obj")
for i in [0, 9, 2]:
    world.set(i=i)
    try:
        print(world.run().x)
    except peek.Error:
        print("failed")
"""


def test_a_library_keeps_its_mesh_from_run_to_run_in_any_locale(viz, tmp_path):
    if is_sanitized(viz):
        pytest.skip("Python cannot load a sanitized library")
    source = 'input mesh m;\ninput int i = 0;\noutput real x;\nmain { x = coords(m)[i][0]; save(m, "saved.obj"); }'
    viz.command("--python", "--double", viz.write(source, "peek.viz")).succeeded()
    (tmp_path / "given.obj").write_text("v 0.75 0 0\nv 1.25e-40 0 0\nv 2.5 0 0\n")
    (tmp_path / "comma.txt").write_text('LC_NUMERIC\ndecimal_point ","\ngrouping -1\nEND LC_NUMERIC\n')
    execute(["localedef", "--force", "-i", "./comma.txt", "./comma"], tmp_path)  # it warns of the missing categories
    run = execute([sys.executable, "-c", HOST], tmp_path, environment={"LOCPATH": tmp_path}).succeeded()
    assert run.stdout.split() == ["0.75", "failed", "2.5"]
    assert "v 0.75 0 0\nv 1.25e-40 0 0\n" in (tmp_path / "saved.obj").read_text()
