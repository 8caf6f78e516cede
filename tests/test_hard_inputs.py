"""Inputs that are known to break other tools. Those of contours, rays and files are with their subjects."""

import numpy as np
import pytest
from libraries import is_sanitized

from support import nrrd_header


def test_a_volume_of_over_2_to_the_31_samples(viz):
    if is_sanitized(viz) or viz.target:
        pytest.skip("it takes too long")
    side = 1300
    path = viz.folder / "vast.nrrd"
    with path.open("wb") as file:
        file.write(nrrd_header(np.broadcast_to(np.uint8(0), (side,) * 3)) + b"\n")
        file.seek(side**3 - 1, 1)  # the zeros take no room
        file.write(b"\7")
    source = """
        input image(3)[] u;
        main {
            int last = size(u)[0] - 1;
            print(u[last, last, last], " ", max(samples(u)), " ");
            print({ (tent ⊛ u)([last - 0.25 * i, last - 0.5, last - 0.5]) | i in 1..2 }, " ");
            print(sum{ (u[p + {1, 0, 0}] + u[p + {0, 0, 1}]) * p[2] | p in voxels(u) });
        }"""
    # Four samples see the 7: the last one twice, through the clamped border, and its neighbours in x and z.
    assert viz.run(source, u=path).stdout == f"7 7 {{1.3125,0.875}} {7 * (3 * 1299 + 1298)}"


def test_a_flat_image_a_nan_an_empty_result_and_cells_inside_out(viz):
    source = """
        import "filters";
        input image(3)[] flat;
        input image(3)[] holed;
        input mesh corner;
        function real aside(image(3)[] u) = u[1, 2, -3] + u[1, 2, 1] + u[1, 2, 4];
        main {
            print(sum{ 1 | c in cells(mesh(flat)) where c.shape == QUAD }, " ");
            print({aside(clamp(flat)), aside(wrap(flat)), aside(mirror(flat)), aside(reflect(flat))}, " ");
            print(length(cells(threshold(mesh(holed), "scalars", 0, 1))), " ", { 6 * v | v in measures(corner) }, " ");
            save(external_faces(contour(holed, 9)), "empty.vtu");
            mesh empty = load_mesh("empty.vtu");
            real[] values = point_field(empty, "scalars");
            print(length(points(empty)), length(cells(empty)), length(values));
        }"""
    holed = np.indices((2, 3, 2), np.float32)[2]
    holed[0, 0, 0] = np.nan
    corner = viz.folder / "corner.vtk"
    corner.write_text(
        "# vtk DataFile Version 2.0\nboth orders\nASCII\nDATASET UNSTRUCTURED_GRID\n"
        "POINTS 4 float 0 0 0 1 0 0 0 1 0 0 0 1 CELLS 2 10 4 0 1 2 3 4 0 2 1 3 CELL_TYPES 2 10 10\n"
    )
    run = viz.run(source, flat=np.arange(16, dtype=np.uint8).reshape(1, 4, 4), holed=holed, corner=corner)
    assert run.stdout == "9 {27,27,27,27} 1 {1,1} 000"


def test_repeated_eigenvalues_and_a_guarded_division(viz):
    source = """
        input mat3[] matrices;
        input int[] divisors;
        output mat3[] frames = { [evecs(m)[0], evecs(m)[1], evecs(m)[2]] | m in matrices };
        output int[] quotients = { 12 / d | d in divisors where d != 0 };"""
    matrices = np.array([np.eye(3), np.diag([0, 0, 1])])
    run = viz.run(source, matrices=matrices.reshape(2, 9), divisors=np.array([0, 3, 0, 4]))
    frames = run["frames"].reshape(2, 3, 3)
    assert np.allclose(frames @ frames.transpose(0, 2, 1), np.eye(3), atol=1e-6)
    assert np.allclose(np.abs(frames[1, 0]), [0, 0, 1])
    assert run["quotients"].tolist() == [4, 3]
