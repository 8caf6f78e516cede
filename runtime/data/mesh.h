/* Meshes. viz/mesh.h has the rest of their functions.
 *
 * A constructor returns NULL after a message that names what is wrong. It retains the arrays that it is given, or
 * converts them if they are not of the type that the mesh keeps. Only its maker may change a mesh, before sharing it.
 */
#pragma once
#include "data/image.h"
#include "viz/mesh.h"

/* How many points the shape has: 0 if that varies, and -1 if the number is not a shape's. */
int viz_shape_size(int64_t shape);

typedef struct {
    const char *name;
    VizAssociation association;
    VizArray *values;    /* an element for each point or cell, of any type and width */
    VizArray *name_text; /* holds `name` */
} VizMeshField;

/* What programs build when they first need it, and keep with the mesh: point links, a locator, a tree for rays. */
enum { VIZ_MESH_CACHES = 8, VIZ_CACHE_ARRAYS = 32 };

struct VizMesh {
    VizHandle handle; /* its buffer holds `fields` */
    VizMeshKind kind;
    int32_t point_count, cell_count;

    /* A structured mesh has this many points on each axis, and numbers points and cells x fastest. Its cells span the
     * axes with more than 1 point, so they are hexahedra, quads, lines or one vertex. */
    int32_t sizes[3];
    VizOrientation orientation; /* places the points of a uniform mesh. Any kind may have a frame. */
    VizArray *axes[3];          /* of a rectilinear mesh: the points' x, y and z, in the program's real type */
    VizArray *coords;           /* of the other two kinds: 3 such reals for each point */

    /* If all cells have one shape of a fixed size, it is `shape`, and there are no `shapes` and `offsets`. Only an
     * unstructured mesh has any of the arrays, which are VIZ_INT32 of width 1. */
    VizShape shape;
    VizArray *ids; /* the points of each cell in turn */
    VizArray *shapes;
    VizArray *offsets; /* cell i has the ids from offsets[i] up to offsets[i + 1] */

    int field_count;
    VizMeshField *fields;
    VizArray *caches[VIZ_MESH_CACHES][VIZ_CACHE_ARRAYS];
};

/* A size may be 0, for an empty mesh. */
VizMesh *viz_mesh_uniform(VizWorld *world, const int64_t sizes[3], const VizOrientation *orientation);
VizMesh *viz_mesh_rectilinear(VizWorld *world, VizArray *const axes[3]);
VizMesh *viz_mesh_curvilinear(VizWorld *world, const int64_t sizes[3], VizArray *coords);
/* Another mesh of the same arrays, which the caller may change. */
VizMesh *viz_mesh_copy(VizWorld *world, const VizMesh *mesh);

/* Adds a field, or replaces the one of that name and association. It retains `values` and copies `name`. False after a
 * message if the length is wrong. */
bool viz_mesh_set_field(VizMesh *mesh, VizAssociation association, const char *name, VizArray *values);
/* NULL if there is none. */
const VizMeshField *viz_mesh_find_field(const VizMesh *mesh, VizAssociation association, const char *name);
/* For when the points or cells have changed. */
void viz_mesh_drop_caches(VizMesh *mesh);

/* The arrays that hold its points, cells and fields, in no order. Some are NULL. */
int viz_mesh_part_count(const VizMesh *mesh);
VizArray *viz_mesh_part(const VizMesh *mesh, int index);
/* Counts the mesh once more as a holder of each of those, and of its caches. */
void viz_mesh_retain_arrays(const VizMesh *mesh);

/* Single points and cells of any kind of mesh, whose arrays are on the host. */
void viz_mesh_position(const VizMesh *mesh, int64_t point, double position[3]);

typedef struct {
    VizShape shape;
    int32_t size;
    const int32_t *ids; /* in the mesh's array, or in `room` */
} VizMeshCell;
VizMeshCell viz_mesh_cell(const VizMesh *mesh, int64_t cell, int32_t room[8]);
