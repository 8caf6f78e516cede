"""NIfTI, MetaImage and TIFF files, made and read here by the formats' specifications. Arrays are `a[z, y, x]`."""

import gzip
import io
import struct
import zlib

import numpy as np

NIFTI_TYPES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "c8": 32, "f8": 64, "i1": 256, "u2": 512, "u4": 768}
NIFTI_TYPES |= {"i8": 1024, "u8": 1280}
# A field's offset and layout in versions 1 and 2.
NIFTI_FIELDS = {
    "size": [(0, "i"), (0, "i")],
    "magic": [(344, "4s"), (4, "8s")],
    "dim": [(40, "8h"), (16, "8q")],
    "intent": [(68, "h"), (504, "i")],
    "datatype": [(70, "h"), (12, "h")],
    "pixdim": [(76, "8f"), (104, "8d")],
    "offset": [(108, "f"), (168, "q")],
    "scaling": [(112, "2f"), (176, "2d")],
    "codes": [(252, "2h"), (344, "2i")],
    "qform": [(256, "6f"), (352, "6d")],
    "sform": [(280, "12f"), (400, "12d")],
}
META_TYPES = {"i1": "CHAR", "u1": "UCHAR", "i2": "SHORT", "u2": "USHORT", "i4": "INT", "u4": "UINT"}
META_TYPES |= {"i8": "LONG_LONG", "u8": "ULONG_LONG", "f4": "FLOAT", "f8": "DOUBLE"}


def order_of(array):
    return ">" if array.dtype.byteorder == ">" else "<"


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def nifti_header(array, version=1, **fields):
    size = [348, 540][version - 1]
    standard = {
        "size": size,
        "magic": [b"n+1", b"n+2\0\r\n\x1a\n"][version - 1],
        "dim": [array.ndim, *array.shape[::-1]] + [1] * (7 - array.ndim),
        "datatype": NIFTI_TYPES[array.dtype.str[1:]],
        "pixdim": [1] * 8,
        "offset": size + 4,
    }
    header = bytearray(size + 4)
    for name, value in (standard | fields).items():
        offset, layout = NIFTI_FIELDS[name][version - 1]
        values = value if isinstance(value, list) else [value]
        struct.pack_into(order_of(array) + layout, header, offset, *values)
    return bytes(header)


def nifti(array, version=1, **fields):
    return nifti_header(array, version, **fields) + array.tobytes()


def parse_nifti(content):
    """The fields, as lists, and the bytes of the samples."""
    content = gzip.decompress(content) if content[0] == 0x1F else content
    version = {348: 1, 540: 2}[struct.unpack_from("<i", content)[0]]
    places = {name: both[version - 1] for name, both in NIFTI_FIELDS.items()}
    fields = {name: list(struct.unpack_from("<" + layout, content, at)) for name, (at, layout) in places.items()}
    return fields, content[int(fields["offset"][0]) :]


def meta_header(array, data_file="LOCAL", **fields):
    standard = {
        "ObjectType": "Image",
        "NDims": array.ndim,
        "DimSize": " ".join(map(str, array.shape[::-1])),
        "BinaryDataByteOrderMSB": order_of(array) == ">",
        "ElementType": f"MET_{META_TYPES[array.dtype.str[1:]]}",
    }
    lines = (standard | fields | {"ElementDataFile": data_file}).items()
    return "".join(f"{name} = {value}\n" for name, value in lines).encode()


def parse_meta(content):
    header, _, data = content.partition(b"ElementDataFile = LOCAL\n")
    fields = {name: value.split() for name, value in (line.split(" = ") for line in header.decode().splitlines())}
    return fields, zlib.decompress(data) if fields["CompressedData"] == ["True"] else data


TIFF_TYPES = {2: "B", 3: "H", 4: "I", 5: "I"}


def tiff_blocks(page, tile, rows, is_planar):
    """`page` is `a[y, x, sample]`."""
    height, width = tile or (rows, page.shape[1])
    for plane in np.moveaxis(page, 2, 0)[..., None] if is_planar else [page]:
        if tile:
            plane = np.pad(plane, [(0, -len(plane) % height), (0, -plane.shape[1] % width), (0, 0)])
        for y in range(0, len(plane), height):
            for x in range(0, plane.shape[1], width):
                yield plane[y : y + height, x : x + width].astype(page.dtype)


def tiff(pages, *, big=False, tile=None, rows=1000, deflated=False, is_planar=False, bits=None, tags=None, listed=None):
    """`pages` is `a[z, y, x, sample]`. All the data comes first, then directories for the first `listed` pages.

    `tags` gives, by number, a type and a list of values."""
    order, word = order_of(pages[0]), "Q" if big else "I"
    slot = struct.calcsize(word)
    content, directories = bytearray(16), []
    for page in pages:
        offsets, counts = [], []
        for block in tiff_blocks(page, tile, rows, is_planar):
            if bits:
                digits = block[..., None] >> np.arange(bits)[::-1] & 1
                block = np.packbits(digits.reshape(len(block), -1), axis=1)
            data = zlib.compress(block.tobytes()) if deflated else block.tobytes()
            offsets.append(len(content))
            counts.append(len(data))
            content += data
        height, width, samples = page.shape
        entries = {256: (4, [width]), 257: (4, [height]), 258: (3, [bits or 8 * page.itemsize] * samples)}
        entries |= {259: (3, [8 if deflated else 1]), 262: (3, [2 if samples == 3 else 1]), 277: (3, [samples])}
        entries |= {284: (3, [1 + is_planar]), 339: (3, [" uif".index(page.dtype.kind)] * samples)}
        if tile:
            entries |= {322: (4, [tile[1]]), 323: (4, [tile[0]]), 324: (4, offsets), 325: (4, counts)}
        else:
            entries |= {273: (4, offsets), 278: (4, [rows]), 279: (4, counts)}
        directories.append(entries | (tags or {}))

    content[:8] = (b"II" if order == "<" else b"MM") + struct.pack(order + "3H", 42 + big, 8, 0)
    link = slot
    for entries in directories[:listed]:
        table = struct.pack(order + ("Q" if big else "H"), len(entries))
        for tag, (kind, values) in sorted(entries.items()):
            data = struct.pack(f"{order}{len(values)}{TIFF_TYPES[kind]}", *values)
            if len(data) > slot:
                data, content = struct.pack(order + word, len(content)), content + data
            table += struct.pack(f"{order}HH{word}", tag, kind, len(values) // (2 if kind == 5 else 1))
            table += data.ljust(slot, b"\0")
        struct.pack_into(order + word, content, link, len(content))
        content += table + bytes(slot)
        link = len(content) - slot
    return bytes(content)


def description(text):
    """The tag that describes a stack."""
    return {270: (2, list(text.encode() + b"\0"))}


def imagej(**settings):
    return description("ImageJ=1.54f\n" + "".join(f"{name}={value}\n" for name, value in settings.items()))


def ome(*images):
    """Each image is the attributes of its Pixels, and that element's content. The file's UUID is `urn:uuid:1`."""
    body = "".join(f"<Image><Pixels {attributes}>{content}</Pixels></Image>" for attributes, content in images)
    return description(f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1">{body}</OME>')


def parse_tiff(content):
    """For each page of a little-endian file, its tags' values."""
    pages, (at,) = [], struct.unpack_from("<I", content, 4)
    while at:
        (count,), tags = struct.unpack_from("<H", content, at), {}
        for entry in range(at + 2, at + 2 + 12 * count, 12):
            tag, kind, length, offset = struct.unpack_from("<HHII", content, entry)
            layout = f"<{length * (2 if kind == 5 else 1)}{TIFF_TYPES[kind]}"
            tags[tag] = list(struct.unpack_from(layout, content, offset if struct.calcsize(layout) > 4 else entry + 8))
        pages.append(tags)
        (at,) = struct.unpack_from("<I", content, at + 2 + 12 * count)
    return pages
