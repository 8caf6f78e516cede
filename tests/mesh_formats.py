"""Mesh files made and taken apart in Python, from the formats' descriptions, for test_mesh_files.py."""

import base64
import lzma
import re
import zlib
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import quote
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import numpy as np

SIZES = {1: 1, 3: 2, 4: 3, 5: 3, 7: 5, 9: 4, 10: 4, 12: 8, 13: 6, 14: 5}
SURFACES = [5, 7, 9]
LEGACY_TYPES = {
    "int8": "char",
    "uint8": "unsigned_char",
    "int16": "short",
    "uint16": "unsigned_short",
    "int32": "int",
    "uint32": "unsigned_int",
    "int64": "long",
    "uint64": "vtktypeuint64",
    "float32": "float",
    "float64": "double",
}
NAMES = ["two words", 'a "b" <c> & d', "100%", "%20", "温度", "x", "w_0", "w_1", "METADATA", "tab\there"]


@dataclass
class Mesh:
    coords: np.ndarray
    types: list
    cells: list
    point_fields: dict = field(default_factory=dict)
    cell_fields: dict = field(default_factory=dict)

    def ids(self, dtype=np.int32):
        return np.array([point for cell in self.cells for point in cell], dtype)

    def ends(self, dtype=np.int32):
        return np.cumsum([len(cell) for cell in self.cells]).astype(dtype)

    def summary(self):
        """What two meshes that are alike have in common."""
        fields = [
            {name: (values.dtype.name, values.tolist()) for name, values in each.items()}
            for each in (self.point_fields, self.cell_fields)
        ]
        return self.coords.tolist(), list(self.types), [list(cell) for cell in self.cells], *fields


def random_values(random, dtype, length):
    shape = (length, random.choice([1, 2, 3, 9]))
    if dtype.startswith("float"):
        return (random.normal(size=shape) * 10.0 ** random.integers(-30, 30, shape)).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def random_mesh(seed, shapes=tuple(SIZES), dtypes=tuple(LEGACY_TYPES), points=23, cells=31):
    random = np.random.default_rng(seed)
    types = random.choice(shapes, cells).tolist()
    fields = [
        {name: random_values(random, dtype, length) for name, dtype in zip(NAMES, random.permutation(dtypes))}  # noqa: B905
        for length in (points, cells)
    ]
    ids = [random.choice(points, SIZES[shape], replace=False).tolist() for shape in types]
    return Mesh(random.normal(size=(points, 3)), types, ids, *fields)


def as_text(values):
    return " ".join(map(repr, values.ravel().tolist()))


def in_order(values, order):
    return values.astype(values.dtype.newbyteorder(order)).tobytes()


def lz4_literals(data):
    """A block with no matches."""
    full, rest = divmod(len(data) - 15, 255)
    return (bytes([len(data) << 4]) if len(data) < 15 else b"\xf0" + b"\xff" * full + bytes([rest])) + data


COMPRESSORS = {"ZLib": zlib.compress, "LZ4": lz4_literals, "LZMA": lambda data: lzma.compress(data, preset=0)}


@dataclass
class XmlWriter:
    form: str = "ascii"  # or binary, or raw or base64 for appended data
    compressor: str = ""
    header: str = "uint32"
    order: str = "<"
    appended: bytes = b""

    def encode(self, values):
        data = in_order(values, self.order)
        words, parts = [len(data)], [data]
        if self.compressor:
            parts = [COMPRESSORS[self.compressor](data[at : at + 96]) for at in range(0, len(data), 96)]
            words = [len(parts), 96, len(data) % 96, *map(len, parts)]
        header, body = in_order(np.array(words, self.header), self.order), b"".join(parts)
        if self.form == "raw":
            return header + body
        return base64.b64encode(header) + base64.b64encode(body) if self.compressor else base64.b64encode(header + body)

    def array(self, name, values):
        kind = values.dtype.name.title().replace("Ui", "UI")
        width = values.shape[1] if values.ndim > 1 else 1
        start = f'<DataArray type="{kind}" Name={quoteattr(name)} NumberOfComponents="{width}" format='
        if self.form in ("ascii", "binary"):
            text = as_text(values) if self.form == "ascii" else self.encode(values).decode()
            return f'{start}"{self.form}"><InformationKey name="k">7</InformationKey>\n{text}\n</DataArray>'
        offset = len(self.appended)
        self.appended += self.encode(values)
        return f'{start}"appended" offset="{offset}"/>'

    def section(self, element, arrays):
        return f"<{element}>\n" + "\n".join(self.array(*item) for item in arrays.items()) + f"\n</{element}>\n"

    def piece(self, attributes, **sections):
        return f"<Piece {attributes}>\n{''.join(self.section(*item) for item in sections.items())}</Piece>\n"

    def file(self, dataset, pieces, attributes=""):
        order = "BigEndian" if self.order == ">" else "LittleEndian"
        options = f'byte_order="{order}"' + ' header_type="UInt64"' * (self.header == "uint64")
        options += f' compressor="vtk{self.compressor}DataCompressor"' * bool(self.compressor)
        text = f'<VTKFile type="{dataset}" {options}>\n<{dataset} {attributes}>\n{"".join(pieces)}</{dataset}>\n'
        tail = f'<AppendedData encoding="{self.form}">\n _'.encode() + self.appended + b"\n</AppendedData>\n"
        return text.encode() + tail * bool(self.appended) + b"</VTKFile>\n"

    def vtu(self, *meshes):
        pieces = [
            self.piece(
                f'NumberOfPoints="{len(mesh.coords)}" NumberOfCells="{len(mesh.cells)}"',
                PointData=mesh.point_fields,
                CellData=mesh.cell_fields,
                Points={"Points": mesh.coords},
                Cells={"connectivity": mesh.ids(np.int64), "offsets": mesh.ends(), "types": np.uint8(mesh.types)},
            )
            for mesh in meshes
        ]
        return self.file("UnstructuredGrid", pieces)


def legacy(mesh, is_binary=False, version="4.2", title="title"):
    def array(heading, values):
        return f"{heading}\n".encode() + (in_order(values, ">") if is_binary else as_text(values).encode()) + b"\n"

    form, count, ids = "BINARY" if is_binary else "ASCII", len(mesh.cells), mesh.ids(np.int64)
    content = f"# vtk DataFile Version {version}\n{title}\n{form}\nDATASET UNSTRUCTURED_GRID\n".encode()
    content += array(f"POINTS {len(mesh.coords)} double", mesh.coords)
    if version == "5.1":
        content += array(f"CELLS {count + 1} {len(ids)}\nOFFSETS vtktypeint64", np.append(0, mesh.ends(np.int64)))
        content += array("CONNECTIVITY vtktypeint64", ids)
    else:
        sized = np.int32([number for cell in mesh.cells for number in [len(cell), *cell]])
        content += array(f"CELLS {count} {len(sized)}", sized)
    content += array(f"CELL_TYPES {count}", np.int32(mesh.types))
    for section, length, fields in [("CELL", count, mesh.cell_fields), ("POINT", len(mesh.coords), mesh.point_fields)]:
        content += f"{section}_DATA {length}\nFIELD FieldData {len(fields)}\n".encode()
        for name, values in fields.items():
            content += array(f"{quote(name)} {values.shape[1]} {len(values)} {LEGACY_TYPES[values.dtype.name]}", values)
            content += b"METADATA\nCOMPONENT_NAMES\n" + b"\n" * values.shape[1] + b"INFORMATION 0\n\n"
    return content


def ply(mesh, order=""):
    """The fields have one component each. With no byte order, it is text."""

    def row(*arrays):
        if order:
            return b"".join(in_order(values, order) for values in arrays)
        return " ".join(map(as_text, arrays)).encode() + b"\n"

    def properties(fields):
        return "".join(f"property {values.dtype.name} {name}\n" for name, values in fields.items())

    form = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    content = (
        f"ply\nformat {form} 1.0\ncomment none\nelement vertex {len(mesh.coords)}\n"
        f"{properties(dict.fromkeys('xyz', mesh.coords) | mesh.point_fields)}element face {len(mesh.cells)}\n"
        f"property list uchar ushort vertex_indices\n{properties(mesh.cell_fields)}property list int float texcoord\n"
        "element material 1\nproperty float shine\nend_header\n"
    ).encode()
    for i, position in enumerate(mesh.coords):
        content += row(position, *(values[i] for values in mesh.point_fields.values()))
    for i, cell in enumerate(mesh.cells):
        fields = (values[i] for values in mesh.cell_fields.values())
        content += row(np.uint8([len(cell)]), np.uint16(cell), *fields, np.int32([2]), np.float32([0.5, 0.25]))
    return content + row(np.float32([1]))


STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])


def stl(corners, is_binary=False):
    if is_binary:
        triangles = np.zeros(len(corners), STL_TRIANGLE)
        triangles["corners"] = corners
        return b"solid in name only".ljust(80) + len(corners).to_bytes(4, "little") + triangles.tobytes()
    loops = ["".join(f"vertex {as_text(corner)}\n" for corner in triangle) for triangle in corners]
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid a part\n{facets}endsolid a part\n".encode()


def obj(mesh):
    points = [f"v {as_text(position)}\n" for position in mesh.coords]
    faces = [f"f {' '.join(str(point + 1) for point in cell)}\n" for cell in mesh.cells]
    return "".join(["# a part\n", *points, *faces]).encode()


def decode_appended(data, compressor):
    count = int.from_bytes(data[:8], "little")
    if not compressor:
        return data[8 : 8 + count]
    ends = 8 * (3 + count) + np.cumsum([0, *np.frombuffer(data, "<i8", count, 24)])
    expand = lzma.decompress if "LZMA" in compressor else zlib.decompress
    return b"".join(expand(data[first:end]) for first, end in pairwise(ends))


def parse_xml(content):
    """The root of a file with little-endian, 64-bit headers, and its arrays by section and name."""
    text, *appended = re.split(rb'<AppendedData encoding="raw">\s*_', content, maxsplit=1)
    root = ElementTree.fromstring(text + b"</VTKFile>" * len(appended))

    def values(array):
        dtype = array.get("type").lower()
        if array.get("format") == "ascii":
            return np.array([(float if "float" in dtype else int)(word) for word in array.text.split()], dtype)
        data = appended[0][int(array.get("offset")) :] if appended else base64.b64decode(array.text)
        return np.frombuffer(decode_appended(data, root.get("compressor")), dtype)

    return root, {
        section.tag: {
            array.get("Name"): values(array).reshape(-1, int(array.get("NumberOfComponents", 1))) for array in section
        }
        for section in root.find("*/Piece")
    }


def parse_vtu(content):
    arrays = parse_xml(content)[1]
    ids, ends, types = (arrays["Cells"][name].ravel().tolist() for name in ["connectivity", "offsets", "types"])
    cells = [ids[first:end] for first, end in pairwise([0, *ends])]
    return Mesh(arrays["Points"]["Points"], types, cells, arrays.get("PointData", {}), arrays.get("CellData", {}))
