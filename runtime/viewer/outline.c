#include "viewer/outline.h"
#include "viewer/texts.h"
#include <stdlib.h>
#include <string.h>

/* A face's corners, as places in its cell. A triangle's last is -1. A hexahedron's are in the order -x, +x, -y, ... */
typedef struct {
    int count;
    int corners[6][4];
} Faces;

static const Faces *faces_of(VizShape shape)
{
    static const Faces none = {0};
    static const Faces tetra = {4, {{0, 2, 1, -1}, {0, 1, 3, -1}, {1, 2, 3, -1}, {2, 0, 3, -1}}};
    static const Faces hexahedron = {
        6, {{0, 4, 7, 3}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 7, 6, 2}, {0, 3, 2, 1}, {4, 5, 6, 7}}};
    static const Faces wedge = {5, {{0, 1, 2, -1}, {3, 5, 4, -1}, {0, 3, 4, 1}, {1, 4, 5, 2}, {2, 5, 3, 0}}};
    static const Faces pyramid = {5, {{0, 3, 2, 1}, {0, 1, 4, -1}, {1, 2, 4, -1}, {2, 3, 4, -1}, {3, 0, 4, -1}}};
    return shape == VIZ_TETRA        ? &tetra
           : shape == VIZ_HEXAHEDRON ? &hexahedron
           : shape == VIZ_WEDGE      ? &wedge
           : shape == VIZ_PYRAMID    ? &pyramid
                                     : &none;
}

typedef struct {
    const VizMesh *mesh;
    PieceVisitor *visit;
    void *data;
} Walk;

static void visit_polygon(const Walk *walk, int64_t cell, const int32_t *ids, int count)
{
    for (int i = 2; i < count; i++)
        walk->visit(walk->data, cell, (int32_t[]){ids[0], ids[i - 1], ids[i]}, 3);
}

/* Returns how many points it has. */
static int face_points(const VizMeshCell *cell, const int corners[4], int32_t ids[4])
{
    for (int i = 0; i < 4; i++)
        ids[i] = corners[i] < 0 ? -1 : cell->ids[corners[i]];
    return corners[3] < 0 ? 3 : 4;
}

static void visit_face(const Walk *walk, int64_t cell, int face)
{
    int32_t room[8], ids[4];
    VizMeshCell found = viz_mesh_cell(walk->mesh, cell, room);
    visit_polygon(walk, cell, ids, face_points(&found, faces_of(found.shape)->corners[face], ids));
}

static void visit_sides_of_block(const Walk *walk)
{
    const int32_t *points = walk->mesh->sizes;
    int64_t sizes[] = {points[0] - 1, points[1] - 1, points[2] - 1}, steps[] = {1, sizes[0], sizes[0] * sizes[1]};
    for (int face = 0; face < 6; face++) {
        int normal = face / 2, u = (normal + 1) % 3, v = (normal + 2) % 3;
        for (int64_t j = 0; j < sizes[v]; j++)
            for (int64_t i = 0; i < sizes[u]; i++)
                visit_face(walk, face % 2 * (sizes[normal] - 1) * steps[normal] + i * steps[u] + j * steps[v], face);
    }
}

typedef struct {
    int32_t ids[4]; /* ascending */
    int32_t cell, face;
} Face;

static void list_faces(VizText *list, const VizMeshCell *cell, int32_t number)
{
    for (int i = 0; i < faces_of(cell->shape)->count; i++) {
        Face face = {.cell = number, .face = i};
        int32_t ids[4];
        face_points(cell, faces_of(cell->shape)->corners[i], ids);
        for (int k = 0; k < 4; k++) {
            int place = k;
            for (; place > 0 && face.ids[place - 1] > ids[k]; place--)
                face.ids[place] = face.ids[place - 1];
            face.ids[place] = ids[k];
        }
        append(list, &face, sizeof face);
    }
}

static int by_points(const void *a, const void *b)
{
    return memcmp(((const Face *)a)->ids, ((const Face *)b)->ids, sizeof((const Face *)a)->ids);
}

static void visit_unshared_faces(const Walk *walk, Face *faces, size_t count)
{
    if (count > 0)
        qsort(faces, count, sizeof *faces, by_points);
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || by_points(&faces[i - 1], &faces[i])) && (i + 1 == count || by_points(&faces[i], &faces[i + 1])))
            visit_face(walk, faces[i].cell, faces[i].face);
}

static void visit_cells(const Walk *walk)
{
    VizText faces = {0};
    for (int32_t i = 0, room[8]; i < walk->mesh->cell_count; i++) {
        VizMeshCell cell = viz_mesh_cell(walk->mesh, i, room);
        if (faces_of(cell.shape)->count > 0)
            list_faces(&faces, &cell, i);
        else if (cell.shape == VIZ_VERTEX)
            walk->visit(walk->data, i, cell.ids, 1);
        else if (cell.shape == VIZ_LINE || cell.shape == VIZ_POLYLINE)
            for (int k = 1; k < cell.size; k++)
                walk->visit(walk->data, i, cell.ids + k - 1, 2);
        else
            visit_polygon(walk, i, cell.ids, cell.size);
    }
    visit_unshared_faces(walk, (Face *)faces.bytes, faces.length / sizeof(Face));
    viz_text_free(&faces);
}

void visit_outline(const VizMesh *mesh, PieceVisitor *visit, void *data)
{
    Walk walk = {mesh, visit, data};
    for (int32_t point = 0; mesh->cell_count == 0 && point < mesh->point_count; point++)
        visit(data, -1, &point, 1);
    if (mesh->kind != VIZ_UNSTRUCTURED && mesh->sizes[0] > 1 && mesh->sizes[1] > 1 && mesh->sizes[2] > 1)
        visit_sides_of_block(&walk);
    else
        visit_cells(&walk);
}
