"""`vizc info`. Each declaration that it gives must read the file."""

import re

import numpy as np
import pytest
from image_formats import nifti, npy, tiff

from support import ROOT, execute, nrrd_header

RAMP = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
TENSORS = np.full((1, 1, 2, 6), [1, 2, 3, 4, 5, np.nan], np.float32)
KEYWORDS = ["inf", *re.findall(r'{"(\w+)", TOKEN_', (ROOT / "compiler/frontend/tokens.c").read_text("utf-8"))]
MESH = b"""# vtk DataFile Version 2.0
two cells
ASCII
DATASET POLYDATA POINTS 3 float 0 0 0 1 0 0 0 2 -3 LINES 1 3 2 0 1 POLYGONS 1 4 3 0 1 2
CELL_DATA 2 SCALARS heat int
LOOKUP_TABLE default 7 -1
"""


def wide_table(width):
    return f"{','.join(f'g{i}' for i in range(width))}\n{','.join('1' * width)}\n".encode()


CASES = {
    "scan.nii": (
        nifti(RAMP, scaling=[0.5, 1], codes=[0, 1], sform=[0, -3, 0, 10, 2, 0, 0, 20, 0, 0, 4, 30]),
        """sizes 4 x 3 x 2
        components 1
        type int16, scaled
        frame RAS
        origin (10, 20, 30)
        spacing 2 x 3 x 4
        axes (0, 2, 0) (-3, 0, 0) (0, 0, 4)
        range 1 to 12.5
        read with input image(3)[] u;""",
    ),
    "tensors.nrrd": (
        nrrd_header(TENSORS, kinds="3D-symmetric-matrix space space space") + b"\n" + TENSORS.tobytes(),
        "components 6\nrange 1 to 5, and 2 NaN\nread with input image(3)[3,3] u;",
    ),
    "photo.tif": (tiff(np.ones((1, 2, 5, 3), np.uint8)), "sizes 5 x 2\nread with input image(2)[3] u;"),
    "points.npy": (npy(np.ones((9, 3))), "read with input vec3[] s;\nread with input image(2)[] u;"),
    "pairs.txt": (b"1 2\n3 4\n5 6\n", "range 1 to 6\nread with input long[2][] s;"),
    "cells.vtk": (
        MESH,
        """points 3
        cells 2: 1 LINE, 1 TRIANGLE
        bounds x 0 to 1, y 0 to 2, z -3 to 0
        cell field heat: 1 x int32, -1 to 7
        read with input mesh m;""",
    ),
    "sheet.csv": (
        b"\xef\xbb\xbfRun 4;;;;\r\n\r\nid;x;seen;label;mass (kg)\r\n1;0,5;yes;a;3\r\n3000000000;-2;no;b, c;4\r\n",
        """column x: real, -2 to 0.5
        column mass (kg): int, 3 to 4
        rows 2
        read with struct Row { long id; real x; bool seen; string label; } input Row[] rows;""",
    ),
    "german.csv": (b"1,5;2,5\r\n3,25;4,5\r\n", "range 1.5 to 4.5\nread with input vec2[] s;"),
    "title.csv": (
        b'"Scan" of 12\n# x (mm),y\n1.5,2\n3,4\n',
        "column x (mm): real, 1.5 to 3\nread with input vec2[] s;",
    ),
    "unicode.txt": ("1.5\t2\r\n3\t4\r\n".encode("utf-16"), "rows 2\nread with input vec2[] s;"),
    "units.csv": (
        b"x,Unit,y,Unit,note\r\n1,mm,2,mm,5 \xb5m\r\n",
        "column note: text that is not UTF-8\nread with struct Row { int x; int y; } input Row[] rows;",
    ),
    "spectra.csv": (
        b"name,400,410\na,1.5,2\nb,3,4\n",
        "column 400: real, 1.5 to 3\nread with struct Row { string name; } input Row[] rows;",
    ),
    "marks.csv": (b'a,b\n1.5,"2,5"\n', "read with struct Row { real a; string b; } input Row[] rows;"),
    "keywords.csv": (f"{','.join(KEYWORDS)}\n{','.join('1' * len(KEYWORDS))}\n".encode(), "column image: int, 1 to 1"),
    "gap.csv": (b'x\n1\n""\n\n2\n', "column x: real, 1 to 2, and 1 NaN\nrows 3"),
    "genes.csv": (wide_table(1100), "note a struct has at most 1024 members, so declare the columns that you need"),
    "bare.csv": (b"1,2.5\n3,4\n", "columns 2, with no names\nrows 2\nread with input vec2[] s;"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_is_described_and_its_declarations_read_it(viz, name):
    content, expected = CASES[name]
    path = viz.folder / name
    path.write_bytes(content)
    lines = [" ".join(line.split()) for line in viz.command("info", name).succeeded().stdout.splitlines()]
    assert {line.strip() for line in expected.splitlines()} <= set(lines)
    declarations = [line.removeprefix("read with ") for line in lines if line.startswith("read with")]
    inputs = {declaration.split()[-1].rstrip(";"): path for declaration in declarations}
    viz.run("\n".join(declarations) + "\nmain { }", **inputs)


def test_a_wide_table_is_described_in_time(viz):
    run = execute(["prlimit", "--cpu=5", viz.path, "info", "-"], viz.folder, wide_table(80_000)).succeeded()
    assert "g79999: int, 1 to 1" in run.stdout


def test_no_declaration_has_too_large_a_tensor(viz):
    (viz.folder / "row.csv").write_text(",".join("1" * 4097))
    for run in [viz.command("info", "row.csv"), viz.command("info", "-", stdin=nifti(np.ones((4097, 1, 1, 1), "u1")))]:
        assert "at most 4096" in run.succeeded().stdout and "read with" not in run.stdout


def test_a_bad_file_does_not_stop_the_others(viz):
    run = viz.command("info", "absent.nii", "-", stdin=nifti(RAMP))
    assert "cannot read absent.nii: No such file" in run.refusal()
    assert "4 x 3 x 2" in run.stdout
    assert "Usage: vizc info FILE" in viz.command("info").refusal()
