"""VTK's side of the mesh benchmarks, which runs in the virtual environment that has it.

mesh_peer.py make DATA SHRINK FILE                    writes data with SHRINK times fewer cells
mesh_peer.py time JOB PEER THREADS RUNS FILE [OTHER]   prints usr=SECONDS, and NAME=NUMBER for each figure
"""

import importlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mesh_jobs import JOBS, LEVEL, LINK, MIDDLE, NORMAL, QUERIES, SIDES

Data = Any  # vtkDataSet
vtk: Any = importlib.import_module("vtkmodules.all")
numpy_support: Any = importlib.import_module("vtkmodules.util.numpy_support")
spatial: Any = importlib.import_module("scipy.spatial")
sparse: Any = importlib.import_module("scipy.sparse")

PATIENCE = 1.0  # seconds, after which a peer is not timed again


def apply(name: str, data: Data, **settings: object) -> Data:
    algorithm = getattr(vtk, name)()
    algorithm.SetInputData(data)
    if hasattr(algorithm, "SetForceVTKm"):  # or VTK's own code might be timed under the name of Viskores
        algorithm.SetForceVTKm(True)
    for key, value in settings.items():
        getattr(algorithm, f"Set{key}")(*(value if isinstance(value, tuple) else (value,)))
    algorithm.Update()
    return algorithm.GetOutput()


# Data


def array(values: Any, name: str) -> Any:
    result = numpy_support.numpy_to_vtk(np.ascontiguousarray(values, np.float32), deep=True)
    result.SetName(name)
    return result


def image(samples: Any) -> Data:
    result = vtk.vtkImageData()
    result.SetDimensions(*samples.shape[2::-1])
    result.GetPointData().SetScalars(array(samples.reshape(-1, *samples.shape[3:]), "scalars"))
    return result


def axes(side: int, depth: int, waves: float) -> Any:
    angles = np.linspace(0, 2 * math.pi * waves, side, dtype=np.float32)
    return np.meshgrid(angles[:depth], angles, angles, indexing="ij", sparse=True)


def gyroid(side: int, depth: int, waves: float) -> Data:
    z, y, x = axes(side, depth, waves)
    return image(np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x))


def flow(side: int) -> Data:
    z, y, x = axes(side, side, 4)
    parts = 1.7 * np.sin(z) + np.cos(y), 1.4 * np.sin(x) + 1.7 * np.cos(z), np.sin(y) + 1.4 * np.cos(x)
    return image(np.stack(np.broadcast_arrays(*parts), axis=-1))


def densities(grid: Data) -> Data:
    result = without_fields(apply("vtkDataSetTriangleFilter", grid))
    result.GetCellData().SetScalars(array(np.random.default_rng(2).random(result.GetNumberOfCells()), "density"))
    return result


def as_bytes(data: Data) -> Data:
    result = apply("vtkImageShiftScale", data, Shift=1.5, Scale=85, OutputScalarType=vtk.VTK_UNSIGNED_CHAR)
    result.GetPointData().GetScalars().SetName("scalars")
    return result


def loose_points(positions: Any) -> Data:
    result = vtk.vtkPolyData()
    result.SetPoints(vtk.vtkPoints())
    result.GetPoints().SetData(array(positions, "positions"))
    return result


def cloud(count: int, low: float, high: float) -> Data:
    return loose_points(np.random.default_rng(4).uniform(low, high, (count, 3)))


def sites(count: int) -> Data:
    result = cloud(count, 0, 100)
    result.GetPointData().SetScalars(array(np.random.default_rng(5).uniform(1, 2, count), "scalars"))
    return result


def particles(count: int, side: float) -> Data:
    random, half, clumps = np.random.default_rng(3), count // 2, count // 2000
    positions = random.random((count, 3)) * side
    positions[:half] = positions[-clumps:][random.integers(0, clumps, half)] + random.normal(0, 0.01, (half, 3))
    return loose_points(random.permutation(positions))


def positions_of(data: Data) -> Any:
    return numpy_support.vtk_to_numpy(data.GetPoints().GetData())


def soup(surface: Data) -> Data:
    corners = numpy_support.vtk_to_numpy(surface.GetPolys().GetConnectivityArray())
    result, triangles = loose_points(positions_of(surface)[corners]), vtk.vtkCellArray()
    triangles.SetData(3, numpy_support.numpy_to_vtkIdTypeArray(np.arange(len(corners)), deep=True))
    result.SetPolys(triangles)
    return result


def without_fields(data: Data) -> Data:
    data.GetPointData().Initialize()
    data.GetCellData().Initialize()
    return data


def make(data: str, shrink: float) -> Data:
    """Smaller data are a corner of the whole, so that each cell or point takes as much work."""
    whole, scale = SIDES[data], shrink ** (-1 / 3)
    count, side, edge = round(whole / shrink), round(whole * scale), round(whole / math.sqrt(shrink))

    def solid() -> Data:
        return gyroid(side, side, 4 * scale)

    def surface() -> Data:
        return apply("vtkFlyingEdges3D", solid(), Value=(0, LEVEL), ComputeNormals=False)

    makers: dict[str, Callable[[], Data]] = {
        "volume": solid,
        "bytes": lambda: as_bytes(solid()),
        "grid": solid,
        "picture": lambda: gyroid(edge, 1, edge / 64),
        "tetrahedra": lambda: apply("vtkDataSetTriangleFilter", solid()),
        "densities": lambda: densities(solid()),
        "hexahedra": lambda: apply("vtkThreshold", solid()),
        "surface": surface,
        "quads": lambda: apply("vtkWarpScalar", apply("vtkGeometryFilter", gyroid(edge, 1, edge / 64))),
        "flow": lambda: flow(whole),
        "seeds": lambda: cloud(count, 44, 84),
        "cloud": lambda: cloud(count, 0, round(SIDES["tetrahedra"] * scale) - 1),
        "sites": lambda: sites(count),
        "ball": lambda: without_fields(vtk.vtkSphereSource(theta_resolution=whole, phi_resolution=whole)()),
        "soup": lambda: soup(surface()),
        "lines": lambda: without_fields(stream_tracer(cloud(count, 44, 84), flow(SIDES["flow"]))),
        "particles": lambda: particles(count, scale),
    }
    return makers[data]()


def write(data: Data, path: str) -> None:
    writer = vtk.vtkXMLDataSetWriter()
    writer.SetInputData(data)
    writer.SetFileName(path)
    writer.SetCompressorTypeToNone()
    writer.EncodeAppendedDataOff()
    writer.Write()


def read(path: str) -> Data:
    reader = vtk.vtkXMLGenericDataObjectReader()
    reader.SetFileName(path)
    reader.Update()
    return reader.GetOutput()


def fresh(data: Data) -> Data:
    """The same arrays, with no links or locator from an earlier run."""
    result = data.NewInstance()
    result.CopyStructure(data)
    result.CopyAttributes(data)
    return result


# Peers that are more than one class


def stream_tracer(seeds: Data, field: Data) -> Data:
    field.GetPointData().SetActiveVectors("scalars")
    return apply(
        "vtkStreamTracer", field, SourceData=seeds, Integrator=vtk.vtkRungeKutta4(), ComputeVorticity=False,
        IntegrationStepUnit=1, InitialIntegrationStep=0.08, MaximumPropagation=40.0,
    )  # fmt: skip


def scipy_kd_tree(data: Data) -> Any:
    return spatial.cKDTree(positions_of(data))


def scipy_halos(data: Data) -> int:
    a, b = spatial.cKDTree(positions_of(data), balanced_tree=False).query_pairs(LINK, output_type="ndarray").T
    graph = sparse.coo_matrix((a >= 0, (a, b)), shape=(data.GetNumberOfPoints(),) * 2)
    return int(sparse.csgraph.connected_components(graph, directed=False)[0])


# Figures, as in mesh_workloads.py


def mean_magnitude(values: Any) -> float:
    return float(np.abs(numpy_support.vtk_to_numpy(values)).mean(dtype=np.float64))


def size(result: Data) -> float:
    if isinstance(result, vtk.vtkPolyData) and result.GetNumberOfStrips() > 0:  # which are very slow to measure
        result = apply("vtkTriangleFilter", result)
    sizes, count = apply("vtkCellSizeFilter", result).GetCellData(), int(result.GetNumberOfCells())
    return count * sum(mean_magnitude(sizes.GetArray(name)) for name in ("Length", "Area", "Volume"))


def new_array(result: Data, data: Data) -> Any:
    """The last field that the input lacks."""
    old = [
        fields.GetArray(i) for fields in (data.GetPointData(), data.GetCellData()) for i in range(len(fields.keys()))
    ]
    fields = result.GetPointData(), result.GetCellData()
    found = [part.GetArray(i) for part in fields for i in range(part.GetNumberOfArrays())]
    return [values for values in found if not any(values is known for known in old)][-1]


def groups(result: Any) -> float:
    return result if isinstance(result, int) else float(result.GetPointData().GetArray("RegionId").GetRange()[1] + 1)


FIGURES: dict[str, Callable[[Data, Data], float]] = {
    "points": lambda result, _: result.GetNumberOfPoints(),
    "cells": lambda result, _: result.GetNumberOfCells(),
    "size": lambda result, _: size(result),
    "scalars": lambda result, _: mean_magnitude(result.GetPointData().GetArray("scalars")),
    "magnitude": lambda result, data: mean_magnitude(new_array(result, data)),
    "groups": lambda result, _: groups(result),
    "nearest": lambda tree, _: tree.query(np.outer(np.arange(QUERIES) / QUERIES, [1, 1, 1]))[1].mean(),
}


def time_peer(job_name: str, name: str, threads: int, runs: int, files: list[str]) -> None:
    vtk.vtkSMPTools.SetBackend("STDThread" if threads > 1 else "Sequential")
    vtk.vtkSMPTools.Initialize(threads)
    vtk.vtkmFilterOverrides.SetEnabled(False)  # or some of VTK's own filters become Viskores'
    job = next(job for job in JOBS if job.name == job_name)
    settings = next(peer.settings for peer in job.peers if peer.name == name)
    data = [read(file) for file in files]
    plane = vtk.vtkPlane(origin=[MIDDLE * x for x in data[0].GetPoint(data[0].GetNumberOfPoints() - 1)], normal=NORMAL)

    def run() -> Data:
        inputs = [fresh(part) for part in data]
        if name in globals():
            return globals()[name](*inputs)
        named: dict[object, object] = {"other": inputs[-1], "plane": plane}
        return apply(name, inputs[0], **{key: named.get(value, value) for key, value in settings.items()})

    times: list[float] = []
    result = None
    while len(times) <= runs and sum(times) < PATIENCE:
        del result  # off the clock
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    print(f"usr={min(times)}")
    for figure in job.figures if threads == 1 else ():
        print(f"{figure}={FIGURES[figure](result, data[0])}")


def main() -> None:
    vtk.vtkLogger.SetStderrVerbosity(vtk.vtkLogger.VERBOSITY_ERROR)
    action, *words = sys.argv[1:]
    if action == "make":
        write(make(words[0], float(words[1])), words[2])
    else:
        time_peer(words[0], words[1], int(words[2]), int(words[3]), words[4:])


if __name__ == "__main__":
    main()
