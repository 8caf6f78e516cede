"""What every module from `vizc --python` does. Each holds a copy of this package, so that it needs only NumPy."""

from .device import DeviceArray
from .library import Error, Port, Program
from .mesh import Mesh, MeshOrPath, Shape
from .values import ArrayOrPath, Block, Image, Progress, Sequences, Table, TableOrPath
from .world import Cancelled, World, run_once

__all__ = [
    "ArrayOrPath",
    "Block",
    "Cancelled",
    "DeviceArray",
    "Error",
    "Image",
    "Mesh",
    "MeshOrPath",
    "Port",
    "Program",
    "Progress",
    "Sequences",
    "Shape",
    "Table",
    "TableOrPath",
    "World",
    "run_once",
]
