"""A mesh as arrays."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .foreign import host_array
from .values import on_host, orientation

Kind: TypeAlias = Literal["uniform", "rectilinear", "curvilinear", "unstructured"]

# In the order of VizMeshKind: the parts that each kind needs, and those that it may have too.
KINDS: dict[Kind, tuple[set[str], set[str]]] = {
    "uniform": ({"sizes"}, {"origin", "directions"}),
    "rectilinear": ({"axes"}, {"sizes"}),
    "curvilinear": ({"sizes", "coords"}, set()),
    "unstructured": ({"coords", "ids"}, {"shape", "shapes", "offsets"}),
}
ARRAY_PARTS = "coords", "ids", "shapes", "offsets"
_PARTS = *ARRAY_PARTS, "shape", "sizes", "origin", "directions", "axes"


class Shape(IntEnum):
    """The shapes of cells. Their numbers are VTK's, and their names in lower case are meshio's."""

    VERTEX = 1
    LINE = 3
    POLYLINE = 4
    TRIANGLE = 5
    POLYGON = 7
    QUAD = 9
    TETRA = 10
    HEXAHEDRON = 12
    WEDGE = 13
    PYRAMID = 14

    @classmethod
    def of(cls, shape: int | str) -> Shape:
        """The shape of that number or name."""
        try:
            return cls[shape.upper()] if isinstance(shape, str) else cls(shape)
        except (KeyError, ValueError):
            known = ", ".join(f"{known.name.lower()} ({known.value})" for known in cls)
            raise ValueError(f"{shape!r} is not a cell shape; the shapes are {known}") from None

    @property
    def size(self) -> int | None:
        """How many points it has, unless that varies."""
        sizes = {
            "VERTEX": 1,
            "LINE": 2,
            "TRIANGLE": 3,
            "QUAD": 4,
            "TETRA": 4,
            "HEXAHEDRON": 8,
            "WEDGE": 6,
            "PYRAMID": 5,
        }
        return sizes.get(self.name)


@dataclass(eq=False, init=False)
class Mesh:
    """Arrays on the host or on a GPU, which make up a mesh. Making one copies nothing. The parts say which kind it is:

        Mesh(sizes=(nx, ny, nz), origin=..., spacing=...)            uniform; or directions=, as for an Image
        Mesh(axes=(x, y, z))                                         rectilinear
        Mesh(sizes=(nx, ny, nz), coords=...)                         curvilinear
        Mesh(coords=..., shape="tetra", ids=...)                     unstructured, with cells of one shape
        Mesh(coords=..., shapes=..., offsets=..., ids=...)           or of any

    A structured mesh numbers its points and cells x fastest, and its arrays may also be indexed [z, y, x].
    """

    coords: Any
    """Three numbers for each point."""
    ids: Any
    """The points of each cell in turn. With one `shape`, it may have a row for each cell, and an output's does."""
    shape: int | str | None
    shapes: Any
    offsets: Any
    """Cell i is a shapes[i], of the points ids[offsets[i] : offsets[i + 1]]."""
    sizes: Sequence[int] | None
    origin: ArrayLike | None
    directions: ArrayLike | None
    axes: Sequence[Any] | None
    point_fields: Mapping[str, Any]
    cell_fields: Mapping[str, Any]
    is_fixed: bool
    """A promise that only the fields' numbers change while a World has the mesh. Its cells are then checked once, and
    what the program builds to search them is kept."""

    def __init__(
        self,
        *,
        coords: Any = None,
        ids: Any = None,
        shape: int | str | None = None,
        shapes: Any = None,
        offsets: Any = None,
        sizes: Sequence[int] | None = None,
        origin: ArrayLike | None = None,
        spacing: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        axes: Sequence[Any] | None = None,
        point_fields: Mapping[str, Any] = {},
        cell_fields: Mapping[str, Any] = {},
        is_fixed: bool = False,
    ) -> None:
        self.coords, self.ids, self.shapes, self.offsets = coords, ids, shapes, offsets
        self.sizes, self.axes, self.is_fixed = sizes, axes, is_fixed
        self.origin, self.directions = orientation(origin, spacing, directions)
        self.shape = None if shape is None else Shape.of(shape)
        self.point_fields, self.cell_fields = dict(point_fields.items()), dict(cell_fields.items())
        kind_of(self)

    @property
    def spacing(self) -> NDArray[np.float64] | None:
        """The lengths of the directions."""
        return None if self.directions is None else np.linalg.norm(np.asarray(self.directions, np.float64), axis=1)

    @property
    def kind(self) -> Kind:
        return kind_of(self)

    def to_host(self) -> Mesh:
        """The same mesh, with any DeviceArray copied to the host."""
        return replace(
            self,
            axes=self.axes and tuple(map(on_host, self.axes)),
            point_fields={name: on_host(values) for name, values in self.point_fields.items()},
            cell_fields={name: on_host(values) for name, values in self.cell_fields.items()},
            **{name: on_host(getattr(self, name)) for name in ARRAY_PARTS},
        )

    def cell_arrays(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """An unstructured mesh's shapes, offsets and flat ids, as VTK keeps them, even if its cells have one shape."""
        if self.ids is None:
            raise ValueError(f"a {self.kind} mesh has no arrays of cells")
        ids = np.ravel(self.ids)
        if self.shape is None:
            return np.asarray(self.shapes, np.uint8), np.asarray(self.offsets), ids
        size = Shape.of(self.shape).size
        if not size:
            raise ValueError("polygons and polylines need shapes and offsets")
        return np.full(len(ids) // size, self.shape, np.uint8), np.arange(0, len(ids) + 1, size, ids.dtype), ids

    def counted_cells(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """As PyVista takes them: a copy of the ids, with each cell's count of points before its own; and the shapes."""
        shapes, offsets, ids = self.cell_arrays()
        return np.insert(ids, offsets[:-1], np.diff(offsets)), shapes

    def blocks(self) -> list[tuple[str, NDArray[Any]]]:
        """The cells in order, as meshio keeps them: for each run of like cells, their shape's name and rows of ids."""
        shapes, offsets, ids = self.cell_arrays()
        starts = np.flatnonzero(np.diff(shapes, prepend=0) | np.diff(np.diff(offsets), prepend=0))
        return [
            (Shape.of(shapes[first]).name.lower(), ids[offsets[first] : offsets[end]].reshape(end - first, -1))
            for first, end in itertools.pairwise([*starts, len(shapes)])
        ]

    @classmethod
    def from_blocks(cls, coords: Any, blocks: Iterable[tuple[int | str, ArrayLike]], **others: Any) -> Mesh:
        """The reverse of `blocks`. The other arguments are those of Mesh. Several blocks are joined by a copy."""
        runs = [(Shape.of(shape), host_array(ids)) for shape, ids in blocks]
        if any(ids.ndim != 2 for _, ids in runs):
            raise ValueError("a block has a row of ids for each cell")
        if len(runs) == 1 and runs[0][0].size:
            return cls(coords=coords, shape=runs[0][0], ids=runs[0][1], **others)
        counts = [len(ids) for _, ids in runs]
        sizes = np.repeat([0, *(ids.shape[1] for _, ids in runs)], [1, *counts])
        shapes = np.repeat(np.array([shape for shape, _ in runs], np.int32), counts)
        joined = np.concatenate([np.empty(0, np.int32), *(ids.ravel() for _, ids in runs)])
        return cls(coords=coords, shapes=shapes, offsets=np.cumsum(sizes), ids=joined, **others)


MeshOrPath: TypeAlias = Mesh | str | os.PathLike[str]


def kind_of(mesh: Mesh) -> Kind:
    given = {name for name in _PARTS if getattr(mesh, name) is not None}
    for kind, (needed, allowed) in KINDS.items():
        is_whole = kind != "unstructured" or given - needed in ({"shape"}, {"shapes", "offsets"})
        if needed <= given <= needed | allowed and is_whole:
            return kind
    raise TypeError(
        "a Mesh takes sizes; axes; sizes and coords; coords, ids and shape; or coords, ids, shapes and offsets. "
        f"This one has {', '.join(sorted(given)) or 'none of them'}"
    )
