"""The table of mesh benchmarks. mesh_workloads.py runs their Viz, and mesh_peer.py makes their data and runs VTK."""

from collections.abc import Mapping
from dataclasses import dataclass, field

LEVEL = 0.3
LINK = 0.002
QUERIES = 100  # of a k-d tree, along the diagonal of the unit cube
SIDES = {
    "volume": 256,  # an image of a gyroid, whose point field is "scalars"
    "bytes": 256,  # the same as uint8
    "grid": 128,  # the same, smaller
    "picture": 4096,  # a plane of it
    "tetrahedra": 96,  # five to each cube of such a grid
    "densities": 96,  # the same with only a cell field, "density"
    "hexahedra": 96,
    "surface": 160,  # the contour of such a grid
    "quads": 1024,  # a wavy sheet
    "flow": 128,  # an image of the ABC flow
    "seeds": 2000,  # points in the middle of that
    "cloud": 500_000,  # points anywhere in the tetrahedra
    "sites": 50_000,  # fewer of those, with a field "scalars"
    "ball": 8,  # a sphere of about 100 triangles
    "soup": 160,  # the surface, with points of its own for each triangle
    "lines": 500,  # streamlines of the flow
    "particles": 1_000_000,  # half anywhere in the unit cube, and half in 500 clumps
}


@dataclass(frozen=True)
class Peer:
    """A class of VTK, and its settings: `Value: (0, 1)` calls SetValue(0, 1). A function of mesh_peer.py may stand in.

    A setting whose value is "other" gets the job's other data."""

    name: str
    settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """`viz` is an expression of the meshes `m` and `other`. `figures` name the facts of the result that must agree.

    `target` is a multiple of the fastest peer's speed. `result` is the result's type."""

    name: str
    data: str
    viz: str
    target: float
    peers: tuple[Peer, ...]
    figures: tuple[str, ...] = ("points", "cells", "size")
    tolerance: float = 1e-4
    result: str = "mesh"
    other: str = ""
    setup: str = ""


def peer(name: str, *shared: Mapping[str, object], **settings: object) -> Peer:
    return Peer(name, {key: value for part in (*shared, settings) for key, value in part.items()})


SCALARS = {"InputArrayToProcess": (0, 0, 0, 0, "scalars")}
CONTOUR = {"Value": (0, LEVEL), **SCALARS}
BARE = {"ComputeNormals": False}
THRESHOLD = {"LowerThreshold": LEVEL, "UpperThreshold": 9.0, **SCALARS}
MIDDLE, NORMAL = 0.4913, [1.0, 0.7, 2.0]  # a slice passes through that multiple of the last point
PLANE = {"Plane": "plane"}
SLICE = f"slice(m, {MIDDLE} * points(m)[length(points(m)) - 1].pos, {NORMAL})"
CLIP = f'clip(m, "scalars", {LEVEL})'
CLIPPERS = (peer("vtkTableBasedClipDataSet", SCALARS, Value=LEVEL), peer("vtkmClip", SCALARS, Value=LEVEL))
CELL_AVERAGERS = (peer("vtkPointDataToCellData"), peer("vtkmAverageToCells", SCALARS))
BINS = {"NumberOfDivisions": (64, 64, 64)}
REGIONS = {"ExtractionMode": 5, "ColorRegions": True}  # all of them
VALUES = 'real[] values = point_field(m, "scalars");'
PROBERS = (peer("vtkProbeFilter", SourceData="other"), peer("vtkmProbe", SourceData="other"))

# Filters choose their own diagonals, so areas and volumes from hexahedra agree only roughly.
JOBS = (
    Job(
        "contour", "volume", f'contour(m, "scalars", {LEVEL})', 2,
        (peer("vtkFlyingEdges3D", CONTOUR, BARE), peer("vtkmContour", CONTOUR, BARE)), tolerance=2e-3,
    ),
    Job(
        "contour-bytes", "bytes", 'contour(m, "scalars", 153.5)', 2,
        (peer("vtkFlyingEdges3D", SCALARS, BARE, Value=(0, 153.5)),), tolerance=2e-3,
    ),
    Job("contour-picture", "picture", f'contour(m, "scalars", {LEVEL})', 2, (peer("vtkFlyingEdges2D", CONTOUR),)),
    Job(
        "contour-tets", "tetrahedra", f'contour(m, "scalars", {LEVEL})', 2,
        (peer("vtkContour3DLinearGrid", CONTOUR, BARE), peer("vtkmContour", CONTOUR, BARE)),
        ("cells", "size"),  # Viskores leaves some of these points unmerged
    ),
    Job(
        "contour-hexes", "hexahedra", f'contour(m, "scalars", {LEVEL})', 2,
        (peer("vtkContour3DLinearGrid", CONTOUR, BARE), peer("vtkmContour", CONTOUR, BARE)), tolerance=1e-2,
    ),
    Job("slice", "volume", SLICE, 1, (peer("vtkFlyingEdgesPlaneCutter", PLANE, BARE),)),
    Job("slice-tets", "tetrahedra", SLICE, 2, (peer("vtk3DLinearGridPlaneCutter", PLANE, BARE),)),
    Job("clip", "grid", CLIP, 2, CLIPPERS, ("size",), 2e-3),
    Job("clip-tets", "tetrahedra", CLIP, 2, CLIPPERS, ("size",), 2e-3),
    Job(
        "threshold", "grid", f'threshold(m, "scalars", {LEVEL}, 9)', 2,
        (peer("vtkThreshold", THRESHOLD), peer("vtkmThreshold", THRESHOLD)),
    ),
    Job(
        "threshold-tets", "tetrahedra", f'threshold(m, "scalars", {LEVEL}, 9)', 1,
        (peer("vtkThreshold", THRESHOLD), peer("vtkmThreshold", THRESHOLD)),
    ),
    Job(
        "external-faces", "tetrahedra", "external_faces(m)", 2,
        (peer("vtkGeometryFilter"), peer("vtkmExternalFaces", CompactPoints=True)),
    ),
    Job("external-faces-hexes", "hexahedra", "external_faces(m)", 1, (peer("vtkGeometryFilter"),)),
    Job("tetrahedralize", "hexahedra", "tetrahedralize(m)", 1, (peer("vtkDataSetTriangleFilter"),), ("points", "size")),
    Job("triangulate", "quads", "triangulate(m)", 1, (peer("vtkTriangleFilter"),), tolerance=1e-3),
    Job(
        "point-average", "densities", "point_average(m, values)", 2,
        (peer("vtkCellDataToPointData"), peer("vtkmAverageToPoints", InputArrayToProcess=(0, 0, 0, 1, "density"))),
        ("magnitude",), result="real[]", setup='real[] values = cell_field(m, "density");',
    ),
    Job(
        "cell-average", "tetrahedra", "cell_average(m, values)", 1, CELL_AVERAGERS,
        ("magnitude",), result="real[]", setup=VALUES,
    ),
    Job(
        "gradient", "tetrahedra", "gradient(m, values)", 1, (peer("vtkCellDerivatives", TensorMode=0),),
        ("magnitude",), result="vec3[]", setup=VALUES,
    ),
    Job(
        "normals", "surface", "normals(m)", 1,
        (peer("vtkTriangleMeshPointNormals"), peer("vtkPolyDataNormals", Splitting=False, Consistency=False)),
        ("magnitude",), 1e-2, "vec3[]",
    ),
    Job(
        "measures", "tetrahedra", "measures(m)", 1,
        (peer("vtkCellSizeFilter", ComputeVertexCount=False, ComputeLength=False, ComputeArea=False),),
        ("magnitude",), result="real[]",
    ),
    Job("probe-image", "cloud", "probe(m, other)", 1, PROBERS, ("points", "scalars"), other="grid"),
    # Viskores takes over twice as long as VTK here, which is many seconds.
    Job("probe-tets", "cloud", "probe(m, other)", 1, PROBERS[:1], ("points", "scalars"), other="tetrahedra"),
    Job(
        "merge-points", "soup", "merge_points(m, 0)", 1,
        (peer("vtkStaticCleanPolyData", Tolerance=0), peer("vtkCleanPolyData", Tolerance=0)), tolerance=1e-3,
    ),
    Job(
        "cluster-vertices", "surface", "cluster_vertices(m, {64, 64, 64})", 1,
        (peer("vtkBinnedDecimation", BINS, PointGenerationMode=4), peer("vtkmLevelOfDetail", BINS)),
        ("points", "size"), 5e-2,
    ),
    Job(
        "glyphs", "sites", "glyphs(m, other, values)", 1, (peer("vtkGlyph3D", SourceData="other"),),
        other="ball", setup=VALUES,
    ),
    Job(
        "tubes", "lines", "tubes(m, 0.1, 8)", 1, (peer("vtkTubeFilter", Radius=0.1, NumberOfSides=8),),
        ("points", "size"), 1e-2,
    ),
    Job(
        "regions", "surface", "regions(m)", 1,
        (peer("vtkPolyDataConnectivityFilter", REGIONS), peer("vtkConnectivityFilter", REGIONS)),
        ("groups",), result="int[]",
    ),
    Job("kd-tree", "particles", "kd_tree(coords(m))", 2, (peer("scipy_kd_tree"),), ("nearest",), result="KdTree"),
    Job("halos", "particles", f"halos(coords(m), {LINK})", 2, (peer("scipy_halos"),), ("groups",), result="int[]"),
    # VTK draws through OpenGL, so this has no peer.
    Job("mesh-render", "surface", "render(m, framing(m, 512, 512))", 1, (), ("opacity",), result="image(2)[4]"),
    # VTK steps by arc length, so Viz follows the unit vectors. No line is long enough to leave.
    Job(
        "streamlines", "seeds", "streamlines(normalize(tent ⊛ flow), coords(m), 0.08, 500)", 8,
        (peer("stream_tracer"),), tolerance=5e-3, other="flow",
        setup=f"""vec3[] velocity = point_field(other, "scalars");
            auto flow = with_samples([ 0 | z in 0..{SIDES["flow"] - 1}, y in 0..{SIDES["flow"] - 1},
                                           x in 0..{SIDES["flow"] - 1} ], velocity);""",
    ),
)  # fmt: skip
