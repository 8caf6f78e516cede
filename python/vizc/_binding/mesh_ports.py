"""From a Mesh to a library's VizMeshData, and back."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .inputs import c_string, describe, laid_out, numbers_anywhere, orient
from .library import Data, FieldData, MeshData, Port, Program
from .memory import Memory
from .mesh import ARRAY_PARTS, KINDS, Mesh, Shape, kind_of
from .outputs import View


class Description:
    """A mesh as a library takes it, and the arrays that must last while it is borrowed.

    Each module has a Mesh class of its own, so any object with those attributes serves.
    """

    def __init__(self, port: Port, mesh: Any) -> None:
        if not hasattr(mesh, "point_fields"):
            raise TypeError(f"{port} takes a Mesh or the path of a file, and not {type(mesh).__name__}")
        self._port = port
        self.arrays: list[Memory] = []
        self.data = data = MeshData(list(KINDS).index(kind_of(mesh)), is_fixed=mesh.is_fixed)
        sizes = self._place(mesh)
        point_grid, cell_grid = sizes[::-1], [size - (size > 1) for size in sizes[::-1]]
        for name in ARRAY_PARTS:
            if getattr(mesh, name) is not None:
                setattr(data, name, self._part(name, getattr(mesh, name), point_grid))
        if mesh.shape is not None:
            data.shape = self._shape(Shape.of(mesh.shape))
        data.point_field_count, data.point_fields = self._fields("point", mesh.point_fields, point_grid)
        data.cell_field_count, data.cell_fields = self._fields("cell", mesh.cell_fields, cell_grid)

    def _place(self, mesh: Any) -> list[int]:
        """Fills in a structured mesh's axes, of which there are always three, and gives the sizes of the caller's."""
        data, given = self.data, mesh.sizes if mesh.axes is None else mesh.axes
        if given is None:
            return []
        if not 1 <= len(given) <= 3:
            raise ValueError(f"{self._port} takes 1 to 3 axes, and not {len(given)}")
        missing = 3 - len(given)
        if mesh.axes is not None:
            data.axes[:] = [self._part(f"axes[{i}]", axis) for i, axis in enumerate([*given, *[[0.0]] * missing])]
            return [axis.sizes[0] for axis in data.axes[: len(given)]]
        sizes = [operator.index(size) for size in given]
        if max(map(abs, sizes)) >= 2**31:
            raise ValueError(f"{self._port} cannot have the sizes {sizes}")
        data.sizes[:] = sizes + [1] * missing
        np.ctypeslib.as_array(data.directions)[:] = np.identity(3)
        orient(data, replace(self._port, axis_count=len(sizes)), mesh)
        return sizes

    def _shape(self, shape: Shape) -> Shape:
        ids = self.data.ids
        if shape.size and ids.components not in (1, shape.size):
            raise ValueError(f"{self._port}: a {shape.name.lower()} has {shape.size} points, and not {ids.components}")
        return shape

    def _part(self, name: str, value: object, grid: Sequence[int] = ()) -> Data:
        """It has an axis for its elements, or else those of the grid."""
        port = replace(self._port, kind="image", part=name)
        array = numbers_anywhere(port, value)
        axis_count = len(grid) if grid and array.shape[: len(grid)] == tuple(grid) else 1
        if not array.shape or 0 in array.shape[axis_count:]:
            raise ValueError(f"{port} cannot have the shape {array.shape}")
        self.arrays.append(laid_out(replace(port, axis_count=axis_count, shape=array.shape[axis_count:]), array))
        return describe(self.arrays[-1], axis_count)

    def _fields(self, noun: str, fields: Mapping[str, object], grid: Sequence[int]) -> tuple[int, Any]:
        described = [
            FieldData(
                c_string(replace(self._port, part="a field's name"), name),
                self._part(f'the {noun} field "{name}"', values, grid),
            )
            for name, values in fields.items()
        ]
        return len(described), (FieldData * len(described))(*described)


def viewed_mesh(program: Program[Any], data: MeshData, is_writable: bool, lent: set[int], borrowed: object) -> Mesh:
    """Each array takes its part over, so that one field does not keep the whole mesh."""

    def array(part: Data, has_rows: bool = False) -> Any:
        view = View(program, is_writable and bool(part.owner), lent, None if part.owner else borrowed)
        ctypes.pointer(view.data)[0], part.owner = part, None
        return view.array((part.components,) if has_rows or part.components > 1 else ())

    def fields(first: Any, count: int) -> dict[str, Any]:
        return {field.name.decode(errors="surrogateescape"): array(field.values) for field in first[:count]}

    kind = list(KINDS)[data.kind]
    shape = Shape(data.shape) if kind == "unstructured" and data.shape else None
    if shape and shape.size:
        data.ids.sizes[0], data.ids.components = data.ids.sizes[0] // shape.size, shape.size
    return Mesh(
        shape=shape,
        sizes=None if kind == "unstructured" else tuple(data.sizes),
        origin=data.origin[:] if kind == "uniform" else None,
        directions=np.ctypeslib.as_array(data.directions) if kind == "uniform" else None,
        axes=tuple(map(array, data.axes)) if kind == "rectilinear" else None,
        point_fields=fields(data.point_fields, data.point_field_count),
        cell_fields=fields(data.cell_fields, data.cell_field_count),
        **{
            name: array(getattr(data, name), name == "ids" and bool(shape))
            for name in ARRAY_PARTS
            if getattr(data, name).axis_count
        },
    )
