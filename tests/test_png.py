"""Reading PNG files, which are made here by the format's specification."""

import struct
import zlib

import numpy as np
import pytest

from support import execute_metered

ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
PALETTE = 3


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def scanline(row, depth):
    bits = (row.reshape(-1, 1) >> np.arange(depth)[::-1]) & 1
    return b"\0" + np.packbits(bits.astype(np.uint8)).tobytes()


def png(pixels, depth, *, colour_type=None, interlaced=False, chunks=b"", sizes=None):
    parts = [pixels[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [pixels]
    data = b"".join(scanline(row, depth) for part in parts if part.size for row in part)
    kind = COLOUR_TYPES[pixels.shape[2]] if colour_type is None else colour_type
    header = struct.pack(">IIBBBBB", *(sizes or pixels.shape[1::-1]), depth, kind, 0, 0, interlaced)
    body = chunk(b"IHDR", header) + chunks + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body


def noise(depth, channels):
    return np.random.default_rng(depth).integers(0, 2**depth, (9, 11, channels))


def read(copier, content, channels):
    """Standard input has no name, so only the first bytes tell the format."""
    program = copier(f"image(2)[{channels if channels > 1 else ''}]")
    return np.atleast_3d(program.run(a="-", stdin=content)["b"])


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(("depth", "channels"), [(2, 1), (4, 1), *((d, c) for d in (8, 16) for c in (1, 2, 3, 4))])
def test_values_arrive_as_stored_whatever_the_gamma(copier, depth, channels, interlaced):
    pixels = noise(depth, channels)
    content = png(pixels, depth, interlaced=interlaced, chunks=chunk(b"gAMA", struct.pack(">I", 45455)))
    result = read(copier, content, channels)
    assert result.dtype == (np.uint16 if depth == 16 else np.uint8)
    assert result.tolist() == pixels.tolist()


def test_one_bit_gives_0_and_255(copier):
    assert read(copier, png(noise(1, 1), 1), 1).tolist() == (255 * noise(1, 1)).tolist()


def test_a_palette_gives_its_colours_and_their_alpha(copier):
    colours, indices = noise(8, 4).reshape(-1, 4)[:16].astype(np.uint8), noise(4, 1)
    tables = chunk(b"PLTE", colours[:, :3].tobytes()) + chunk(b"tRNS", colours[:, 3].tobytes())
    content = png(indices, 4, colour_type=PALETTE, chunks=tables)
    for channels in 3, 4:
        assert read(copier, content, channels).tolist() == colours[indices[..., 0], :channels].tolist()


@pytest.mark.parametrize("depth", [8, 16])
def test_alpha_follows_the_declared_type(copier, depth):
    assert read(copier, png(noise(depth, 4), depth), 3).tolist() == noise(depth, 4)[..., :3].tolist()
    opaque = np.dstack([noise(depth, 3), np.full((9, 11), 2**depth - 1)])
    assert read(copier, png(noise(depth, 3), depth), 4).tolist() == opaque.tolist()


@pytest.mark.parametrize("depth", [2, 4, 8, 16])
def test_a_transparent_gray_has_no_alpha(copier, depth):
    gray = noise(depth, 1)
    content = png(gray, depth, chunks=chunk(b"tRNS", struct.pack(">H", gray[0, 0, 0])))
    assert read(copier, content, 2).tolist() == np.dstack([gray, (gray != gray[0, 0]) * (2**depth - 1)]).tolist()
    assert read(copier, content, 1).tolist() == gray.tolist()


GOOD = png(noise(8, 1), 8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png(noise(8, 3), 8), "in colour, which is read as an image(2)[3]"),
        (GOOD[:60], "cut short"),
        (GOOD[:-20] + b"\1" + GOOD[-19:], "IDAT"),
        (png(noise(8, 1), 8, sizes=(2**30, 2**30)), "too short for its"),
        (png(noise(1, 1), 1, sizes=(400_000_000, 1), interlaced=True) + bytes(60_000), "pixels wide"),
    ],
    ids=["colour", "cut", "corrupt", "vast", "wide"],
)
def test_a_bad_file_is_refused_with_its_cause(copier, content, cause):
    assert cause in copier("image(2)[]").fail(a="-", stdin=content)


@pytest.mark.parametrize("name", [b"sCAL", b"pCAL", b"sPLT", b"tEXt", b"zTXt", b"iTXt"])
def test_the_length_that_a_chunk_claims_takes_no_memory(viz, copier, name):
    claimed = 2_000_000_000
    content = png(noise(8, 1), 8, chunks=struct.pack(">I", claimed) + name)
    run, peak = execute_metered([copier("image(2)[]").path, "-a", "-"], viz.folder, content)
    assert "cut short" in run.refusal()
    assert peak < claimed / 4


def test_a_picture_too_wide_to_read_is_not_written(copier):
    program, row = copier("image(2)[]"), np.zeros((1, 4_000_001), np.uint8)
    assert "4000001 pixels wide" in program.fail("-o", "b.png", a=row)
    written = program.run("-o", "b.png", a=row[:, 1:]).folder / "b.png"
    assert np.array_equal(program.run(a=written)["b"], row[:, 1:])
