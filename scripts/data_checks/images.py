"""Checks of the image readers and writers against the usual Python package for each format.

Each file that is listed as an image must read with the values there, and those packages must find the same samples in
the same place in every format that it is then written in. TIFF files in each of tifffile's layouts must read as well.
"""

import importlib
import itertools
import re
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nibabel  # type: ignore[import-not-found]
import numpy as np
import SimpleITK  # type: ignore[import-not-found]
import tifffile  # type: ignore[import-not-found]
from numpy.lib.recfunctions import structured_to_unstructured
from vtkmodules.util.numpy_support import vtk_to_numpy  # type: ignore[import-not-found]

from .common import Array, Check, Row, Workshop, require, require_near
from .meshes import read_dataset

# This is pynrrd, which mypy would take for bench/nrrd.py.
nrrd = importlib.import_module("nrrd")

FRAMES = {"right-anterior-superior": "RAS", "left-anterior-superior": "LAS", "left-posterior-superior": "LPS"}
SIGNS = {"RAS": [1, 1, 1], "LAS": [-1, 1, 1], "LPS": [-1, -1, 1]}


@dataclass
class Image:
    samples: Array
    """As `[z, y, x, component]`, with as many axes of space as it has."""
    origin: Array
    axes: Array
    """A row for each."""
    frame: str = "none"

    def corners(self) -> Array:
        return np.array([self.origin, self.origin + (np.array(self.samples.shape[-2::-1]) - 1) @ self.axes])


def read_nrrd(path: Path, dimension: int) -> Image:
    samples, header = nrrd.read(str(path), index_order="C")
    samples = samples.reshape(*samples.shape[:dimension], -1)
    frame = FRAMES.get(header.get("space"), "none")
    return Image(samples, header["space origin"], header["space directions"][-dimension:], frame)


def read_nifti(path: Path, dimension: int) -> Image:
    image = nibabel.load(path)
    samples = np.asarray(image.dataobj)
    samples = structured_to_unstructured(samples) if samples.dtype.names else samples
    samples = np.moveaxis(samples.reshape(*samples.shape[:dimension], -1).T, 0, -1)
    if image.header["qform_code"]:
        require_near(image.get_qform(), image.get_sform(), 1e-3, "the qform and the sform")
    return Image(samples, image.affine[:dimension, 3], image.affine[:dimension, :dimension].T, "RAS")


def read_with_itk(path: Path, dimension: int) -> Image:
    image = SimpleITK.ReadImage(str(path))
    samples = SimpleITK.GetArrayFromImage(image).reshape(*reversed(image.GetSize()), -1)
    axes = (np.reshape(image.GetDirection(), (dimension, dimension)) * image.GetSpacing()).T
    return Image(samples, np.array(image.GetOrigin()), axes, "LPS")


def read_with_vtk(path: Path, dimension: int) -> Image:
    image = read_dataset(path)
    samples = vtk_to_numpy(image.GetPointData().GetArray(0)).reshape(*reversed(image.GetDimensions()[:dimension]), -1)
    matrix = np.reshape(image.GetIndexToPhysicalMatrix().GetData(), (4, 4))
    return Image(samples, matrix[:dimension, 3], matrix[:dimension, :dimension].T)


PLACED_FORMS = [
    (".nrrd", "zlib", read_nrrd),
    (".nii", "raw", read_nifti),
    (".nii.gz", "raw", read_nifti),
    (".mha", "raw", read_with_itk),
    (".mhd", "zlib", read_with_itk),
    (".vti", "raw", read_with_vtk),
]


def numbers(row: Row, column: str) -> Array:
    return np.array(row[column].split(","), float)


def centroid(values: Array) -> list[float]:
    weights = np.abs(np.nan_to_num(values if values.shape[-1] > 1 else values[..., 0])).T
    totals = (np.moveaxis(weights, axis, 0).reshape(size, -1).sum(1) for axis, size in enumerate(weights.shape))
    return [float(np.average(np.arange(len(total)), weights=total)) for total in totals]


def require_row(image: Image, row: Row) -> None:
    require(list(image.samples.shape[-2::-1]) == list(numbers(row, "sizes")), "the sizes differ")
    values = image.samples.astype(float)
    require(np.isnan(values).sum() == int(row["nans"]), "the NaNs differ")
    expected = np.array([row["min"], row["max"], row["mean"]], float)
    found = [np.nanmin(values), np.nanmax(values), np.nanmean(values)]
    require_near(found, expected, 1e-5 * np.abs(expected).max(), "the values")
    require_near(centroid(values), numbers(row, "centroid"), 1e-5 * max(values.shape), "the centroids")
    corners = np.array([numbers(row, "first"), numbers(row, "last")])
    require_near(image.corners(), corners, 1e-5 * np.abs(corners).max(), "the corners")


def require_same(found: Image, image: Image, frame: str) -> None:
    """`frame` is the image's own. Vectors turn with it."""
    dimension = len(image.origin)
    signs = np.multiply(SIGNS[frame], SIGNS[found.frame]) if {frame, found.frame} <= set(SIGNS) else np.ones(3)
    holds_vectors = dimension == 3 and image.samples.shape[-1] == 3 and image.samples.dtype.kind == "f"
    require(found.samples.dtype == image.samples.dtype, "the type differs")
    require(np.array_equal(found.samples, image.samples * (signs if holds_vectors else 1), True), "the samples differ")
    corners = image.corners() * signs[:dimension]
    require_near(found.corners(), corners, 1e-5 * np.abs(corners).max(), "the corners")


def output_of(*command: Path | str) -> str:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    require(run.returncode == 0, run.stderr or f"status {run.returncode}")
    return run.stdout


def convert(workshop: Workshop, kind: str, source: Path, name: str, encoding: str = "raw") -> Path:
    output_of(workshop.copier(kind, "u"), "-u", source, "-o", workshop.folder / name, "--encoding", encoding)
    return workshop.folder / name


def type_name(dimension: int, components: int) -> str:
    return f"image({dimension})[{components if components > 1 else ''}]"


def with_whole_stream(path: Path, row: Row) -> Row:
    """Where a header understates its CompressedDataSize, ITK stops there and leaves zeros. zlib gives the values."""
    fields = dict(re.findall(r"(\w+) = (.*\S)", path.read_text())) if path.suffix == ".mhd" else {}
    if "CompressedDataSize" not in fields:
        return row
    stream = path.with_name(fields["ElementDataFile"]).read_bytes()
    if int(fields["CompressedDataSize"]) >= len(stream):
        return row
    sizes = [int(size) for size in reversed(row["sizes"].split(","))]
    values = np.frombuffer(zlib.decompress(stream), row["type"]).reshape(*sizes, -1).astype(float)
    found = {"min": values.min(), "max": values.max(), "mean": values.mean()}
    return row | {key: str(value) for key, value in found.items()} | {"centroid": ",".join(map(str, centroid(values)))}


def check_row(workshop: Workshop, path: Path, row: Row) -> None:
    dimension = len(numbers(row, "sizes"))
    kind = type_name(dimension, int(row["components"]))
    image = read_nrrd(convert(workshop, kind, path, "first.nrrd"), dimension)
    require_row(image, with_whole_stream(path, row))
    info = {line[:12].strip(): line[12:] for line in output_of(workshop.vizc, "info", path).splitlines()}
    require(info["frame"] == row["frame"], "the frame differs")
    stored = {"float": "float32", "double": "float64"}.get(name := info.get("type", "").split(",")[0], name)
    require((stored or image.samples.dtype) == row["type"], "the type differs")

    for extension, encoding, read in PLACED_FORMS:
        try:
            written = convert(workshop, kind, path, f"written{extension}", encoding)
            if dimension > 1 or read is not read_with_itk:
                require_same(read(written, dimension), image, row["frame"])
        except ValueError as error:
            raise ValueError(f"as {extension}: {error}") from None
    for extension, load in [(".npy", np.load), (".tif", tifffile.imread)]:
        samples = load(convert(workshop, kind, path, f"written{extension}"))
        require(np.array_equal(samples.squeeze(), image.samples.squeeze(), True), f"as {extension}, the samples differ")


def check_tiff(workshop: Workshop, dtype: str, components: int, options: dict[str, object]) -> None:
    z, y, x, c = np.indices((3, 37, 45, components))
    samples = ((x + 3 * y + 17 * z + 40 * c) % (2 if dtype == "bool" else 251)).astype(dtype)
    path = workshop.folder / "theirs.tif"
    stored = samples[..., 0] if components == 1 else samples
    stored = np.moveaxis(stored, 3, 1) if options.get("planarconfig") == "separate" else stored
    tifffile.imwrite(path, stored, photometric="rgb" if components == 3 else "minisblack", **options)
    found = np.load(convert(workshop, type_name(3, components), path, "ours.npy")).astype(float)
    expected = tifffile.imread(path) if options["compression"] == "jpeg" else samples
    require_near(found.squeeze(), expected.squeeze(), 4 * (options["compression"] == "jpeg"), "the samples")


def check_ome(workshop: Workshop, axes: str, compression: str | None) -> None:
    series = np.random.default_rng(0).integers(0, 4096, (2, 3, 5, 37, 45), np.uint16)
    path = workshop.folder / "theirs.ome.tif"
    stored = series.transpose(["TCZYX".index(axis) for axis in axes])
    metadata = {"axes": axes, "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2}
    tifffile.imwrite(path, stored, photometric="minisblack", compression=compression, metadata=metadata)
    found = nibabel.load(convert(workshop, "image(3)[6]", path, "ours.nii"))
    require_near(found.get_fdata().squeeze(), series.reshape(6, 5, 37, 45).T, 0, "the samples")
    require_near(found.header.get_zooms()[:3], (0.25, 0.5, 2), 0, "the spacing")


def tiff_forms() -> Iterator[tuple[str, int, dict[str, object]]]:
    compressions = [None, "lzw", "zlib", "packbits", "zstd", "lzma"]
    layouts: list[dict[str, object]] = [{}, {"rowsperstrip": 5, "byteorder": ">"}, {"tile": (16, 32), "bigtiff": True}]
    for dtype, compression, layout in itertools.product(
        ["uint8", "int16", "float16", "float64"], compressions, layouts
    ):
        options = layout | {"compression": compression, "predictor": compression in ("lzw", "zlib")}
        yield dtype, 1, options
        yield dtype, 3, options
        yield dtype, 3, options | {"planarconfig": "separate"}
    for layout in layouts:
        yield "bool", 1, layout | {"compression": None}
        yield "uint8", 3, layout | {"compression": "jpeg"}
    yield "uint16", 1, {"compression": None, "bitspersample": 12}


def checks(workshop: Workshop, data: Path, rows: list[Row]) -> Iterator[Check]:
    for row in rows:
        if row["kind"] == "image":
            yield row["file"], partial(check_row, workshop, data / row["file"], row)
    for axes, compression in itertools.product(map("".join, itertools.permutations("TCZ")), [None, "lzw"]):
        yield f"OME-TIFF of {axes}, {compression}", partial(check_ome, workshop, f"{axes}YX", compression)
    for form in tiff_forms():
        yield f"TIFF of {form}", partial(check_tiff, workshop, *form)
