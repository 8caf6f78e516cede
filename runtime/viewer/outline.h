/* What can be seen of a mesh: its cells of up to two dimensions, and the outer faces of the others. */
#pragma once
#include "data/mesh.h"

/* Takes a vertex, a line or a triangle, by the ids of its 1, 2 or 3 points. */
typedef void PieceVisitor(void *data, int64_t cell, const int32_t *points, int count);

/* A mesh with no cells shows its points, as pieces of the cell -1. */
void visit_outline(const VizMesh *mesh, PieceVisitor *visit, void *data);
