"""Meshes as NumPy arrays, with plain models of their geometry, and a way to pass them to programs and back."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

VERTEX, LINE, POLYLINE, TRIANGLE, POLYGON, QUAD, TETRA, HEXAHEDRON, WEDGE, PYRAMID = 1, 3, 4, 5, 7, 9, 10, 12, 13, 14
CUBE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])
FACES = {
    TETRA: [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]],
    PYRAMID: [[0, 1, 2, 3], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]],
    WEDGE: [[0, 1, 2], [3, 4, 5], [0, 1, 4, 3], [1, 2, 5, 4], [2, 0, 3, 5]],
    HEXAHEDRON: [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]],
}

# `given` is the mesh that Mesh.inputs() passes, with the fields "point" and "cell" of its own ids. A file cannot hold
# an empty sequence, so each has one element more.
GIVEN = """
    input vec3[] given_coords;
    input int[] given_shapes;
    input int[] given_offsets;
    input int[] given_ids;
    function auto trimmed(auto s) = s[0..length(s) - 2];
    function mesh numbered(mesh m) =
        with_cell_field(with_point_field(m, "point", indices(points(m))), "cell", indices(cells(m)));
    mesh given = numbered(make_mesh(trimmed(given_coords), trimmed(given_shapes), given_offsets, trimmed(given_ids)));
    function show(mesh m) {
        int[] old_points = point_field(m, "point");
        int[] old_cells = cell_field(m, "cell");
        foreach (p in points(m)) print("point ", old_points[p.id], " ", p.pos[0], " ", p.pos[1], " ", p.pos[2], "\\n");
        foreach (c in cells(m)) {
            print("cell ", old_cells[c.id], " ", c.shape);
            foreach (p in c.points) print(" ", p);
            print("\\n");
        }
    }
"""


@dataclass
class Mesh:
    coords: np.ndarray
    cells: list  # of (shape, point ids)
    old_points: list = None
    old_cells: list = None

    def inputs(self):
        return {
            "given_coords": np.vstack([self.coords, [0, 0, 0]]).astype(np.float32),
            "given_shapes": np.array([*(shape for shape, _ in self.cells), 0], np.int32),
            "given_offsets": np.cumsum([0, *(len(ids) for _, ids in self.cells)]).astype(np.int32),
            "given_ids": np.array([*(p for _, ids in self.cells for p in ids), 0], np.int32),
        }

    def links(self):
        links = [[] for _ in self.coords]
        for cell, (_, ids) in enumerate(self.cells):
            for p in set(ids):
                links[p].append(cell)
        return links

    def single_faces(self):
        """From the points of each face of one 3-D cell only to that cell."""
        owners = {}
        for cell, (shape, ids) in enumerate(self.cells):
            for face in FACES.get(shape, []):
                owners.setdefault(frozenset(ids[k] for k in face), []).append(cell)
        return {face: cells[0] for face, cells in owners.items() if len(cells) == 1 and len(face) > 2}

    def vector_area(self, ids):
        x = self.coords[ids]
        return np.cross(x, np.roll(x, -1, axis=0)).sum(axis=0) / 2

    def enclosed(self):
        """The volume inside a closed surface of flat cells, which is positive if they face out."""
        return sum(self.vector_area(ids) @ self.coords[ids[0]] for _, ids in self.cells) / 3

    def volume(self, cell):
        """Of a convex cell with flat faces."""
        shape, ids = self.cells[cell]
        centre = self.coords[ids].mean(axis=0)
        faces = [[ids[k] for k in face] for face in FACES[shape]]
        return sum(abs(self.vector_area(face) @ (self.coords[face[0]] - centre)) for face in faces) / 3


EMPTY = Mesh(np.zeros((0, 3)), [])


def shown(run):
    """The mesh that `show` printed."""
    rows = [line.split() for line in run.stdout.splitlines()]
    points, cells = ([row[1:] for row in rows if row[0] == kind] for kind in ("point", "cell"))
    return Mesh(
        np.array([row[1:] for row in points], float).reshape(-1, 3),
        [(int(row[1]), [int(p) for p in row[2:]]) for row in cells],
        [int(row[0]) for row in points],
        [int(row[0]) for row in cells],
    )


def cut_cube(kind, corners, centre):
    if kind == WEDGE:
        return [(WEDGE, [corners[k] for k in half]) for half in ([0, 1, 2, 4, 5, 6], [0, 2, 3, 4, 6, 7])]
    if kind == PYRAMID:
        return [(PYRAMID, [*(corners[k] for k in face), centre]) for face in FACES[HEXAHEDRON]]
    if kind == TETRA:
        return [(TETRA, [corners[k] for k in (0, a, b, 6)]) for a, b in itertools.pairwise([1, 2, 3, 7, 4, 5, 1])]
    return [(HEXAHEDRON, corners)]


def block(sizes, kinds, seed, shuffled=True):
    """Sheared cubes, each column cut into one of the kinds, in either handedness. Only pyramids use the cubes' centres.
    TETRA conforms with itself alone. Also gives the matrix of the shear."""
    random = np.random.default_rng(seed)
    lattice = np.indices(np.add(sizes, 1)[::-1]).reshape(3, -1).T[:, ::-1]
    cubes = np.indices(sizes[::-1]).reshape(3, -1).T[:, ::-1]
    strides = np.cumprod([1, sizes[0] + 1, sizes[1] + 1])
    columns = random.choice(kinds, sizes[:2])
    cells = []
    for i, (cube, corners) in enumerate(zip(cubes, ((cubes[:, None] + CUBE) @ strides).tolist(), strict=True)):
        cells += cut_cube(columns[cube[0], cube[1]], corners, len(lattice) + i)
    shear = (np.eye(3) + random.uniform(-0.25, 0.25, (3, 3))) * [(-1) ** seed, 1, 1]
    coords = np.vstack([lattice, cubes + 0.5]) @ shear
    if not shuffled:
        return Mesh(coords, cells), shear
    numbers = random.permutation(len(coords))
    cells = [(cells[i][0], numbers[cells[i][1]].tolist()) for i in random.permutation(len(cells))]
    return Mesh(coords[np.argsort(numbers)], cells), shear


KINDS = {"tetrahedra": [TETRA], "hexahedra": [HEXAHEDRON], "mixed": [HEXAHEDRON, WEDGE, PYRAMID]}
BLOCKS = pytest.mark.parametrize(("kinds", "seed"), list(itertools.product(KINDS, [0, 1])))
SLOPE = np.array([2, -3, 5])
