"""Checks of the mesh readers and writers against VTK's.

Each file that is listed as a mesh must read with the values there, and VTK must read
back the same points, cells and fields from every format that holds it. Meshes that VTK writes, in each of its encodings
and in pieces, must read as VTK reads them.
"""

import itertools
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import vtk  # type: ignore[import-not-found]
from vtkmodules.util.numpy_support import vtk_to_numpy  # type: ignore[import-not-found]

from .common import Array, Check, Row, Workshop, require, require_near

SHAPES = {1: "VERTEX", 3: "LINE", 4: "POLYLINE", 5: "TRIANGLE", 7: "POLYGON", 9: "QUAD", 10: "TETRA"}
SHAPES |= {12: "HEXAHEDRON", 13: "WEDGE", 14: "PYRAMID"}
READERS = {".vtk": vtk.vtkDataSetReader, ".ply": vtk.vtkPLYReader, ".stl": vtk.vtkSTLReader, ".obj": vtk.vtkOBJReader}
XML_ENCODINGS = ["raw", "text", "base64", "zlib", "lz4", "lzma"]
ENCODINGS = dict.fromkeys([".vtu", ".vtp", ".vts", ".vtr", ".vti"], XML_ENCODINGS) | {".obj": ["text"]}
ENCODINGS |= {extension: ["raw", "text"] for extension in [".vtk", ".ply", ".stl"]}
LARGE = 100_000  # points; a larger mesh is written in one encoding only


@dataclass
class Mesh:
    coords: Array
    types: Array
    offsets: Array
    ids: Array
    point_fields: dict[str, Array]
    cell_fields: dict[str, Array]

    def centres(self) -> Array:
        return np.asarray(np.add.reduceat(self.coords[self.ids], self.offsets[:-1]) / np.diff(self.offsets)[:, None])


def fields_of(attributes: Any) -> dict[str, Array]:
    arrays = (attributes.GetArray(i) for i in range(attributes.GetNumberOfArrays()))
    return {array.GetName(): vtk_to_numpy(array) for array in arrays if array}


def read_dataset(path: Path) -> Any:
    reader = READERS.get(path.suffix.lower(), vtk.vtkXMLGenericDataObjectReader)()
    reader.SetFileName(str(path))
    if path.suffix == ".vtk":
        for kind in ["Scalars", "ColorScalars", "Vectors", "Normals", "Tensors", "TCoords", "Fields"]:
            getattr(reader, f"ReadAll{kind}On")()
    reader.Update()
    return reader.GetOutput()


def read(path: Path) -> Mesh:
    """What VTK reads, with its pixels and voxels as quads and hexahedra."""
    grid = read_dataset(path)
    if not grid.IsA("vtkUnstructuredGrid"):
        append = vtk.vtkAppendFilter()
        append.SetInputData(grid)
        append.SetOutputPointsPrecision(vtk.vtkAlgorithm.DOUBLE_PRECISION)
        append.Update()
        grid = append.GetOutput()
    types, offsets = vtk_to_numpy(grid.GetCellTypes()).copy(), vtk_to_numpy(grid.GetCells().GetOffsetsArray())
    ids = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).copy()
    for box, order in [(vtk.VTK_PIXEL, [0, 1, 3, 2]), (vtk.VTK_VOXEL, [0, 1, 3, 2, 4, 5, 7, 6])]:
        firsts = offsets[:-1][types == box, None]
        ids[firsts + np.arange(len(order))] = ids[firsts + order]
        types[types == box] += 1
    coords = vtk_to_numpy(grid.GetPoints().GetData()).astype(float)
    return Mesh(coords, types, offsets, ids, fields_of(grid.GetPointData()), fields_of(grid.GetCellData()))


def require_same_fields(found: dict[str, Array], expected: dict[str, Array], order: Array | slice) -> None:
    require(found.keys() == expected.keys(), f"the fields {list(found)} should be {list(expected)}")
    for name, values in expected.items():
        require(found[name].dtype == values.dtype and np.array_equal(found[name], values[order], True), name)


def require_same(found: Mesh, expected: Mesh, extension: str, is_sorted: bool = False) -> None:
    """Polydata has its cells sorted by dimension. VTK reads the formats of surfaces as floats, with few fields."""
    scale = float(np.abs(expected.coords).max())
    if extension == ".stl":
        require(len(found.types) == (np.diff(expected.offsets) - 2).sum(), "the triangles are too few or too many")
        if (expected.types == vtk.VTK_TRIANGLE).all():
            require_near(found.coords[found.ids], expected.coords[expected.ids], 1e-6 * scale, "the corners")
        return
    order = np.argsort(np.digitize(expected.types, [3, 5]) * is_sorted, kind="stable")
    tolerance = scale * (1e-6 if extension in (".ply", ".obj") else 1e-14)
    require_near(found.centres(), expected.centres()[order], tolerance, "the cells")
    require_near(found.coords, expected.coords, tolerance, "the points")
    if np.array_equal(order, np.arange(len(order))):
        require(np.array_equal(found.ids, expected.ids), "the ids differ")
    if extension not in (".vtp", ".ply", ".obj"):
        require(np.array_equal(found.types, expected.types), "the shapes differ")
    if extension not in (".ply", ".obj"):
        require_same_fields(found.point_fields, expected.point_fields, slice(None))
        require_same_fields(found.cell_fields, expected.cell_fields, order)


def require_row(mesh: Mesh, row: Row) -> None:
    shapes = ";".join(f"{name}={count}" for name, count in sorted(Counter(SHAPES[t] for t in mesh.types).items()))
    counts = [str(len(mesh.coords)), str(len(mesh.types)), shapes]
    require(counts == [row["points"], row["cells"], row["shapes"]], f"it has {counts}")
    tolerance = 1e-5 * float(np.abs(mesh.coords).max())
    bounds = np.stack([mesh.coords.min(0), mesh.coords.max(0)], 1).ravel()
    require_near(bounds, np.array(row["bounds"].split(","), float), tolerance, "the bounds")
    require_near(mesh.centres().mean(0), np.array(row["centre"].split(","), float), tolerance, "the centres")
    if Path(row["file"]).suffix.lower() in (".ply", ".stl", ".obj"):
        return
    for column, fields in [("point_fields", mesh.point_fields), ("cell_fields", mesh.cell_fields)]:
        means = dict(field.rsplit("=", 1) for field in row[column].split(";") if field != "-")
        labelled = {f"{name}[{values[0].size}]": values for name, values in fields.items()}
        require(labelled.keys() == means.keys(), f"the fields {list(labelled)} should be {list(means)}")
        for name, values in labelled.items():
            require_near(values.mean(dtype=float), float(means[name]), 1e-5 * float(np.abs(values).max()), name)


def formats_for(path: Path, mesh: Mesh) -> list[str]:
    dataset = None if path.suffix.lower() in (".ply", ".stl", ".obj") else read_dataset(path)
    formats = [".vtu", ".vtk"]
    if dataset and dataset.IsA("vtkImageData"):
        formats += [".vti", ".vts"] + [".vtr"] * dataset.GetDirectionMatrix().IsIdentity()
    elif dataset and dataset.IsA("vtkRectilinearGrid"):
        formats += [".vtr", ".vts"]
    elif dataset and dataset.IsA("vtkStructuredGrid"):
        formats += [".vts"]
    if mesh.types.max() < vtk.VTK_TETRA:
        formats += [".vtp", ".obj"] + [".ply", ".stl"] * int(mesh.types.min() >= vtk.VTK_TRIANGLE)
    return formats


@dataclass
class Checker:
    program: Path
    folder: Path

    def attempt(self, source: Path, name: str, *options: str) -> str:
        command = [str(self.program), "-m", str(source), "-o", str(self.folder / name), *options]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        return (run.stderr or f"status {run.returncode}") if run.returncode else ""

    def convert(self, source: Path, name: str, *options: str) -> Path:
        message = self.attempt(source, name, *options)
        require(not message, message)
        return self.folder / name

    def check_row(self, path: Path, row: Row) -> None:
        if row["kind"] == "refuse":
            require(row["shapes"] in self.attempt(path, "refused.vtu"), "it is not refused by name")
            return
        mesh = read(self.convert(path, "first.vtu"))
        require_row(mesh, row)
        if path.suffix.startswith(".vt") and len((original := read(path)).types) == len(mesh.types):
            require_same(mesh, original, ".vtu")
        for extension in formats_for(path, mesh):
            for encoding in ENCODINGS[extension][: 1 if len(mesh.coords) > LARGE else None]:
                try:
                    written = self.convert(path, f"written{extension}", f"--encoding={encoding}")
                    require_same(read(written), mesh, extension, extension in (".vtp", ".obj"))
                    require_same(read(self.convert(written, "again.vtu")), mesh, extension, extension == ".vtp")
                except ValueError as error:
                    raise ValueError(f"as {extension} in {encoding}: {error}") from None

    def check_written_by_vtk(self, writer: Any, name: str) -> None:
        path = self.folder / name
        writer.SetFileName(str(path))
        writer.Write()
        require_same(read(self.convert(path, "ours.vtu")), read(path), path.suffix)


def sources() -> Iterator[tuple[str, Any]]:
    """Pipelines that can give their result in pieces, by their XML format."""
    image = vtk.vtkRTAnalyticSource()
    image.SetWholeExtent(-3, 14, 2, 23, -9, 11)
    with_cells = vtk.vtkPointDataToCellData()
    with_cells.PassPointDataOn()
    with_cells.SetInputConnection(image.GetOutputPort())
    yield "ImageData", with_cells
    for kind, stage in [
        ("StructuredGrid", vtk.vtkImageDataToPointSet()),
        ("UnstructuredGrid", vtk.vtkDataSetTriangleFilter()),
        ("PolyData", vtk.vtkDataSetSurfaceFilter()),
    ]:
        stage.SetInputConnection(with_cells.GetOutputPort())
        yield kind, stage


def vtk_writers() -> Iterator[tuple[str, Any]]:
    for kind, source in sources():
        modes = [("Ascii", 0), ("Binary", 0), ("Appended", 0), ("Appended", 1)]
        choices = itertools.product(modes, ["None", "ZLib", "LZ4", "LZMA"], [32, 64], ["Big", "Little"], [1, 3])
        for (mode, encodes), compressor, header, order, pieces in choices:
            writer = getattr(vtk, f"vtkXML{kind}Writer")()
            writer.SetInputConnection(source.GetOutputPort())
            for setting in [f"DataModeTo{mode}", f"CompressorTypeTo{compressor}", f"ByteOrderTo{order}Endian"]:
                getattr(writer, f"Set{setting}")()
            writer.SetHeaderType(header)
            writer.SetEncodeAppendedData(encodes)
            writer.SetNumberOfPieces(pieces)
            yield f"{mode}{encodes}-{compressor}-{header}-{order}-{pieces}.{writer.GetDefaultFileExtension()}", writer
        for version, file_type in itertools.product([42, 51], [vtk.VTK_ASCII, vtk.VTK_BINARY]):
            writer = vtk.vtkDataSetWriter()
            writer.SetInputConnection(source.GetOutputPort())
            writer.SetFileVersion(version)
            writer.SetFileType(file_type)
            yield f"{kind}-{version}-{file_type}.vtk", writer


def checks(workshop: Workshop, data: Path, rows: list[Row]) -> Iterator[Check]:
    checker = Checker(workshop.copier("mesh", "m"), workshop.folder)
    for row in rows:
        if row["kind"] != "image":
            yield row["file"], partial(checker.check_row, data / row["file"], row)
    for name, writer in vtk_writers():
        yield name, partial(checker.check_written_by_vtk, writer, name)
