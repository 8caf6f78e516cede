"""A NRRD's header, and the places and encodings of its data."""

import bz2
import gzip
from itertools import pairwise

import numpy as np
import pytest

from support import nrrd_header

RAMP = np.arange(24).reshape(2, 3, 4)


ENCODERS = {
    "raw": lambda a: a.tobytes(),
    "ascii": lambda a: " ".join(map(str, a.flat)).encode(),
    "hex": lambda a: a.tobytes().hex().encode(),
    "gzip": lambda a: gzip.compress(a.tobytes()),
    "bzip2": lambda a: bz2.compress(a.tobytes()),
}


@pytest.mark.parametrize("detached", [False, True])
@pytest.mark.parametrize("encoding", ENCODERS)
def test_every_encoding_whole_and_truncated(volume, file, encoding, detached):
    samples = (RAMP * 1001).astype(">i2")
    header = nrrd_header(samples, encoding=encoding, line_skip=1, **({"data_file": "data"} if detached else {}))
    file.write_bytes(header)
    data_file, start = (file.with_name("data"), b"") if detached else (file, header + b"\n")
    data = ENCODERS[encoding](samples)

    data_file.write_bytes(start + b"skipped\n" + data)
    assert np.array_equal(volume.run(a=file)["b"], samples)
    data_file.write_bytes(start + b"skipped\n" + data[: len(data) // 2])
    message = volume.fail(a=file)
    assert "truncated" in message and data_file.name in message and message.count("\n") == 1


@pytest.mark.parametrize("padding", range(4))
def test_raw_data_may_start_anywhere_and_run_long(volume, file, padding):
    samples = RAMP.astype(np.float32)
    file.write_bytes(nrrd_header(samples, content="x" * (5000 + padding)) + b"\n" + samples.tobytes() + b"more")
    run = volume.run(a=file)
    assert np.array_equal(run["b"], samples) and run.stderr == ""


@pytest.mark.parametrize("skip", [3, -1])
def test_byte_skip_and_windows_line_ends(volume, file, skip):
    samples = RAMP.astype(np.int16)
    file.with_name("data").write_bytes(b"abc" + samples.tobytes())
    file.write_bytes(nrrd_header(samples, byte_skip=skip, data_file="data").replace(b"\n", b"\r\n"))
    assert np.array_equal(volume.run(a=file)["b"], samples)


@pytest.mark.parametrize(
    "names",
    [
        "slice%02d 8 10 2",
        "slice%02d 8 11 2 2",
        "slice%02d 8 10 2 3",
        "LIST\nslice08\nslice10",
        "LIST 2\r\nslice08 \r\n./slice10\r\n",
        "SKIPLIST 3\n0 slice08\n-1 slice10",
    ],
)
def test_a_file_for_each_slice(volume, file, names):
    samples = RAMP.astype(np.uint16)
    for name, data in zip(["slice08", "slice10"], samples, strict=True):
        file.with_name(name).write_bytes(data.tobytes())
    file.write_bytes(nrrd_header(samples, data_file=names))
    assert np.array_equal(volume.run(a=file)["b"], samples)
    file.with_name("slice10").unlink()
    assert "slice10" in volume.fail(a=file)


def test_files_may_count_down_to_negative_numbers(volume, file):
    samples = RAMP.astype(np.uint8)
    for number, row in zip(range(7, -9, -3), samples.reshape(6, 4), strict=True):
        file.with_name(f"row {number}.raw").write_bytes(row.tobytes())
    file.write_bytes(nrrd_header(samples, data_file="row %d.raw 7 -9 -3 1"))
    assert np.array_equal(volume.run(a=file)["b"], samples)


@pytest.mark.parametrize("name", ["50%dose.raw", "LISTED.raw", "list", "a%20d%20b"])
def test_a_name_that_only_looks_like_a_series(volume, file, name):
    file.with_name(name).write_bytes(RAMP.tobytes())
    file.write_bytes(nrrd_header(RAMP, data_file=name))
    assert np.array_equal(volume.run(a=file)["b"], RAMP)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("encoding, pack", [("raw", bytes), ("gzip", gzip.compress), ("bzip2", bz2.compress)])
def test_skips_from_either_end_of_several_streams(volume, file, encoding, pack, seed):
    random = np.random.default_rng(seed)
    samples = random.integers(0, 99, (700 if seed == 1 else 3, 30, 40), np.int16)
    before, after = random.bytes(random.integers(400)), random.bytes(random.integers(9) if seed > 3 else 0)
    data = before + samples.tobytes() + after
    cuts = [0, *sorted(random.integers(len(data), size=seed % 3)), len(data)]
    packed = b"".join(pack(data[start:end]) for start, end in pairwise(cuts))

    def put(skip, content):
        file.write_bytes(nrrd_header(samples, encoding=encoding, byte_skip=skip) + b"\n" + content)
        return file

    skip = -1 - len(after) if seed % 2 else len(before)
    assert np.array_equal(volume.run(a=put(skip, packed))["b"], samples)
    assert "truncated" in volume.fail(a=put(skip, packed[: len(packed) // 2]))
    assert "truncated" in volume.fail(a=put(-2 - len(before) - len(after), packed))


@pytest.mark.parametrize(
    "lines",
    [
        'space dimension: 3\nspace units: "mm" "mm" "mm" "microns"',
        'labels: "x" "y\nunits: mm\nthicknesses: thin\nold min: ?',
        "labels: " + '"long" ' * 200,
        "space: RAS\nspace dimension: 3",
        "dimension: 3",
    ],
    ids=range(5),
)
def test_fields_that_change_nothing_are_no_obstacle(volume, file, lines):
    file.write_bytes(nrrd_header(RAMP) + f"{lines}\n\n".encode() + RAMP.tobytes())
    assert np.array_equal(volume.run(a=file)["b"], RAMP)


def test_fields_come_in_any_order(volume, file):
    magic, *lines = nrrd_header(RAMP, kinds="space space space", centers="cell cell cell").splitlines()
    file.write_bytes(b"\n".join([magic, *reversed(lines), b"", RAMP.tobytes()]))
    assert np.array_equal(volume.run(a=file)["b"], RAMP)


HEADER = b"NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\n"


@pytest.mark.parametrize(
    "content, words",
    [
        (b"", "empty"),
        (b"\x89HDF\r\n\x1a\n\0\0", "neither"),
        (HEADER + b"encoding: raw\nflavour: salt\n\nabcd", "flavour"),
        (HEADER + b"encoding: raw\n" + b"x" * 5000, "blank line"),
        (HEADER + b"encoding: raw\n" + b"x" * 760, "blank line"),
        (HEADER + b"encoding: raw\n\xff\xfe:\xfd", "blank line"),
        (HEADER + b"encoding: " + b"x" * 750 + b"\n\nabcd", "bad NRRD header"),
        (HEADER + b"encoding: raw\n", "no data"),
        (HEADER + b"encoding: raw\nkinds: RGB-color space\n\nabcd", "requires size 3"),
        (HEADER.replace(b"uchar", b"short") + b"encoding: raw\n\nabcdefgh", "no 'endian'"),
        (HEADER.replace(b"uchar", b"block") + b"encoding: raw\nblock size: 1\n\nabcd", "opaque"),
        (HEADER.replace(b"0004", b"inf") + b"encoding: raw\n\nabcd", "version"),
        (HEADER.replace(b"2 2", b"2 1,000") + b"encoding: raw\n\nabcd", "not a count"),
        (HEADER.replace(b"2 2", b"-2 -2") + b"encoding: raw\n\nabcd", "not a count"),
        (HEADER + b"encoding: raw\nspacings: 1/2 1\n\nabcd", "'1/2' in its spacings"),
        (HEADER + b"encoding: raw\nspace dimension: 2\nspace origin: (1/2,1)\n\nabcd", "'1/2' in its space origin"),
        (HEADER + b"encoding: raw\nsizes: 4 1\n\nabcd", "another value"),
        (b"NRRD0004\ntype: uchar\nkinds: space\nencoding: raw\n\nabcd", "no 'dimension'"),
        (HEADER.replace(b"2\nsizes: 2 2", b"16\nsizes:" + b" 1" * 17) + b"encoding: raw\n\nabcd", "more than 16"),
        (HEADER + b"encoding: raw\nline skip: -1\n\nabcd", "not a count"),
        (HEADER + b"encoding: raw\nline skip: 4000000000\n\nabcd", "truncated"),
        (HEADER + b"encoding: raw\nbyte skip: -1\n\nabc", "truncated"),
        (HEADER + b"encoding: raw\nbyte skip: %d\n\nabcd" % (2**63 - 1), "truncated"),
        (HEADER + b"encoding: raw\nbyte skip: %d\n\nabcd" % -(2**63), "truncated"),
        (HEADER + b"encoding: hex\nbyte skip: -1\n\n01020304", "negative byte skip"),
        (HEADER + b"encoding: raw\ndata file: s%d 0 2147483647 1\n", "2147483648 data files, and needs 2"),
        (HEADER + b"encoding: raw\ndata file: s%d 0 65536 -65536 2\n", "0 data files"),
        (HEADER + b"encoding: raw\ndata file: s%d 1 2 0\n", "step of 0"),
        (HEADER + b"encoding: raw\ndata file: s%d 1 2\n", "the last, and the step"),
        (HEADER + b"encoding: raw\ndata file: s%d 1 2 1 3\n", "from 1 to 2"),
        (HEADER + b"encoding: raw\ndata file: s%d 1 3 1 2\n", "cannot share 2 slices"),
        (HEADER + b"encoding: raw\ndata file: LIST 2\n\nabcd", "0 data files"),
        (HEADER + b"encoding: raw\ndata file: SKIPLIST\na\nb\n", "skip of data file 1"),
        (HEADER + b"encoding: ascii\n\n1 2 300 4", "'300'"),
        (HEADER + b"encoding: ascii\n\n1 2 3 " + b"9" * 5000, "not a number"),
        (HEADER + b"encoding: gzip\n\n" + gzip.compress(b"abcd")[:10] + b"\xff" * 20, "corrupt"),
        (HEADER + b"encoding: raw\ndata file: absent.raw\n", "absent.raw"),
        (HEADER + b"encoding: raw\ndata file: %d%s%s 1 2 1\n", "pattern"),
        (HEADER + b"encoding: raw\nspace dimension: 2\nspace directions: (1,2) (2,4)\n\nabcd", "singular"),
        (HEADER + b"encoding: raw\nspace dimension: 2\nspace directions: (0,0) (0,1)\n\nabcd", "singular"),
        (HEADER + b"encoding: raw\nspace dimension: 3\nspace directions: (1,0,1) (0,1,0)\n\nabcd", "3-D space"),
        (HEADER.replace(b"2 2", b"900000 900000") + b"encoding: raw\n\nabcd", "truncated"),
        (HEADER.replace(b"2 2", b"900000 900000") + b"encoding: gzip\n\n" + gzip.compress(b"abcd"), "truncated"),
        (HEADER.replace(b"2 2", b"4000000000 4000000000") + b"encoding: raw\n\nabcd", "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_message(copier, file, content, words):
    file.write_bytes(content)
    message = copier("image(2)[]").fail(a=file)
    assert words in message and "'a'" in message and str(file) in message and message.count("\n") == 1
