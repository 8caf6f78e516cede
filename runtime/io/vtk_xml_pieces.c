/* One mesh from the several pieces of a file. Pieces with no points, which may lack fields too, count for nothing. */
#include "data/mesh_parts.h"
#include "io/explicit.h"
#include "io/vtk_xml.h"
#include <math.h>
#include <stdlib.h>

/* How many elements a mesh has on each axis, or where a piece's first one lies in the whole. */
typedef struct {
    int64_t on[3];
} Triple;

typedef struct {
    VizWorld *world;
    VizMesh *const *pieces;
    size_t count;
    const VizXmlPiece *extents; /* of structured pieces; or NULL, if they go end to end */
    VizExtent whole;
} Joint;

static Triple sizes_of(const VizMesh *mesh, VizAssociation association)
{
    if (mesh->kind == VIZ_UNSTRUCTURED)
        return (Triple){{association == VIZ_ON_POINTS ? mesh->point_count : mesh->cell_count, 1, 1}};
    Triple sizes;
    for (int axis = 0; axis < 3; axis++)
        sizes.on[axis] = mesh->sizes[axis] - (association == VIZ_ON_CELLS && mesh->sizes[axis] > 1);
    return sizes;
}

static Triple corner_of(const Joint *joint, size_t piece)
{
    Triple corner;
    for (int axis = 0; axis < 3; axis++)
        corner.on[axis] = (int64_t)joint->extents[piece].extent.ends[2 * axis] - joint->whole.ends[2 * axis];
    return corner;
}

static int64_t volume_of(Triple sizes)
{
    return sizes.on[0] * sizes.on[1] * sizes.on[2];
}

/* The element of the whole at which a row of a piece starts. */
static int64_t start_of_row(Triple whole_sizes, Triple sizes, Triple corner, int64_t row)
{
    int64_t y = corner.on[1] + row % sizes.on[1], z = corner.on[2] + row / sizes.on[1];
    return corner.on[0] + whole_sizes.on[0] * (y + whole_sizes.on[1] * z);
}

static void paste(VizArray *whole, Triple whole_sizes, const VizArray *part, Triple sizes, Triple corner)
{
    for (int64_t row = 0; row < sizes.on[1] * sizes.on[2]; row++) {
        int64_t first = start_of_row(whole_sizes, sizes, corner, row);
        viz_samples_cast((char *)whole->data + (size_t)first * viz_array_element_bytes(whole), whole->type,
                         viz_element_at(part, row * sizes.on[0]), part->type, sizes.on[0] * part->width);
    }
}

/* A piece's part of a field, or with no field, its positions. NULL if it has none. */
static const VizArray *part_of(const VizMesh *piece, const VizMeshField *field)
{
    if (!field)
        return piece->coords;
    const VizMeshField *own = viz_mesh_find_field(piece, field->association, field->name);
    return own && own->values->width == field->values->width ? own->values : NULL;
}

/* A structured piece that is flatter than the whole has cells of another shape, which are not the whole's. */
static bool contributes(const VizMesh *piece, const VizMesh *whole, VizAssociation association)
{
    if (association == VIZ_ON_POINTS)
        return piece->point_count > 0;
    return piece->cell_count > 0 && (piece->kind == VIZ_UNSTRUCTURED || piece->shape == whole->shape);
}

static VizArray *zeros(VizWorld *world, VizLayout layout)
{
    VizArray *array = viz_declared_array(world, layout, INFINITY);
    if (array)
        memset(array->data, 0, (size_t)array->length * viz_array_element_bytes(array));
    return array;
}

static bool refuse_gaps(const Joint *joint)
{
    return viz_fail(joint->world, "its pieces leave gaps in their extent");
}

/* Neighbours overlap, so a count that is high enough does not show that no piece is missing. It does show that the
 * marks take less memory than the pieces' values. */
static bool check_cover(const Joint *joint, const VizMesh *grid, VizAssociation association)
{
    Triple whole_sizes = sizes_of(grid, association);
    int64_t total = volume_of(whole_sizes), given = 0;
    for (size_t i = 0; i < joint->count; i++)
        given += contributes(joint->pieces[i], grid, association) ? viz_mesh_count(joint->pieces[i], association) : 0;
    char *marks = given < total ? NULL : calloc((size_t)total + 1, 1);
    if (given >= total && !marks)
        return viz_fail_memory(joint->world);
    for (size_t i = 0; marks && i < joint->count; i++) {
        if (!contributes(joint->pieces[i], grid, association))
            continue;
        Triple sizes = sizes_of(joint->pieces[i], association);
        for (int64_t row = 0; row < sizes.on[1] * sizes.on[2]; row++)
            memset(marks + start_of_row(whole_sizes, sizes, corner_of(joint, i), row), 1, (size_t)sizes.on[0]);
    }
    bool is_covered = marks && (int64_t)strlen(marks) == total;
    free(marks);
    return is_covered || refuse_gaps(joint);
}

/* Pieces that disagree on a field's type give doubles. */
static VizSampleType joined_type(const Joint *joint, const VizMesh *whole, const VizMeshField *field)
{
    for (size_t i = 0; i < joint->count; i++)
        if (contributes(joint->pieces[i], whole, field->association) &&
            part_of(joint->pieces[i], field)->type != field->values->type)
            return VIZ_DOUBLE;
    return field->values->type;
}

static VizArray *join_arrays(const Joint *joint, const VizMesh *whole, Triple whole_sizes, const VizMeshField *field)
{
    VizAssociation association = field ? field->association : VIZ_ON_POINTS;
    VizLayout layout = {field ? joined_type(joint, whole, field) : joint->world->program->real_type,
                        field ? field->values->width : 3, volume_of(whole_sizes)};
    VizArray *array = viz_declared_array(joint->world, layout, INFINITY);
    Triple next = {{0}};
    for (size_t i = 0; array && i < joint->count; i++) {
        const VizMesh *piece = joint->pieces[i];
        if (!contributes(piece, whole, association))
            continue;
        Triple sizes = sizes_of(piece, association);
        paste(array, whole_sizes, part_of(piece, field), sizes, joint->extents ? corner_of(joint, i) : next);
        next.on[0] += sizes.on[0];
    }
    return array;
}

static bool all_have(const Joint *joint, const VizMesh *whole, const VizMeshField *field)
{
    for (size_t i = 0; i < joint->count; i++)
        if (contributes(joint->pieces[i], whole, field->association) && !part_of(joint->pieces[i], field))
            return false;
    return true;
}

/* Consumes `whole`, which may be NULL. */
static VizMesh *with_fields(const Joint *joint, VizMesh *whole)
{
    const VizMesh *model = joint->pieces[0];
    for (size_t i = 1; i < joint->count; i++)
        if (joint->pieces[i]->cell_count > model->cell_count || model->point_count == 0)
            model = joint->pieces[i];
    bool ok = whole, is_checked[VIZ_ON_CELLS + 1] = {false};
    for (int i = 0; ok && i < model->field_count; i++) {
        const VizMeshField *field = &model->fields[i];
        VizAssociation association = field->association;
        if (!all_have(joint, whole, field))
            continue;
        ok = (!joint->extents || is_checked[association] || check_cover(joint, whole, association)) &&
             viz_add_listed_field(whole, &(VizCells){0}, association, field->name,
                                  join_arrays(joint, whole, sizes_of(whole, association), field));
        is_checked[association] = true;
    }
    return viz_mesh_if(whole, ok);
}

static bool append_piece(VizWorld *world, VizCells *cells, const VizMesh *piece, int64_t first_point)
{
    if (first_point + piece->point_count > INT32_MAX)
        return viz_fail(world, "a mesh must have under 2^31 points");
    VizCells own = {0};
    bool ok = viz_explicit_cells(world, piece, VIZ_ANY_DIMENSION, &own) &&
              viz_append_shifted_cells(cells, &own, (int32_t)first_point);
    viz_release_cells(&own);
    return ok;
}

static VizMesh *join_unstructured(VizWorld *world, VizMesh *const *pieces, size_t count)
{
    Joint joint = {world, pieces, count, .extents = NULL};
    VizCells cells;
    bool ok = viz_start_cells(world, &cells);
    int64_t point_count = 0;
    for (size_t i = 0; ok && i < count; point_count += pieces[i++]->point_count)
        ok = append_piece(world, &cells, pieces[i], point_count);
    VizArray *coords = ok ? join_arrays(&joint, NULL, (Triple){{point_count, 1, 1}}, NULL) : NULL;
    VizMesh *whole = coords ? viz_mesh_of_cells(world, coords, &cells) : NULL;
    viz_array_release(coords);
    viz_release_cells(&cells);
    return with_fields(&joint, whole);
}

static VizExtent bounding_extent(const Joint *joint)
{
    VizExtent whole = {{0, -1, 0, -1, 0, -1}};
    bool is_first = true;
    for (size_t i = 0; i < joint->count; i++) {
        const int32_t *ends = joint->extents[i].extent.ends;
        if (joint->pieces[i]->point_count == 0)
            continue;
        for (int end = 0; end < 6; end++)
            if (is_first || (end % 2 ? ends[end] > whole.ends[end] : ends[end] < whole.ends[end]))
                whole.ends[end] = ends[end];
        is_first = false;
    }
    return whole;
}

static VizMesh *join_rectilinear(const Joint *joint, const VizMesh *grid)
{
    VizArray *axes[3] = {0};
    for (int axis = 0; axis < 3 && (axis == 0 || axes[axis - 1]); axis++) {
        axes[axis] = zeros(joint->world, (VizLayout){joint->world->program->real_type, 1, grid->sizes[axis]});
        for (size_t i = 0; axes[axis] && i < joint->count; i++) {
            const VizArray *part = joint->pieces[i]->axes[axis];
            if (joint->pieces[i]->point_count > 0)
                paste(axes[axis], (Triple){{grid->sizes[axis], 1, 1}}, part, (Triple){{part->length, 1, 1}},
                      (Triple){{corner_of(joint, i).on[axis], 0, 0}});
        }
    }
    VizMesh *mesh = axes[2] ? viz_mesh_rectilinear(joint->world, axes) : NULL;
    for (int axis = 0; axis < 3; axis++)
        viz_array_release(axes[axis]);
    return mesh;
}

static VizMesh *join_curvilinear(const Joint *joint, const VizMesh *grid)
{
    Triple sizes = sizes_of(grid, VIZ_ON_POINTS);
    VizArray *coords = check_cover(joint, grid, VIZ_ON_POINTS) ? join_arrays(joint, grid, sizes, NULL) : NULL;
    VizMesh *mesh = coords ? viz_mesh_curvilinear(joint->world, sizes.on, coords) : NULL;
    viz_array_release(coords);
    return mesh;
}

/* A grid with no arrays may be vast, so its points are only counted. */
static bool has_enough_points(const Joint *joint, const VizMesh *grid)
{
    int64_t points = 0;
    for (size_t i = 0; i < joint->count; i++)
        points += joint->pieces[i]->point_count;
    return points >= grid->point_count || refuse_gaps(joint);
}

static VizMesh *join_structured(const VizXmlFile *xml, VizMesh *const *pieces)
{
    Joint joint = {xml->file->world, pieces, xml->piece_count, .extents = xml->pieces};
    joint.whole = bounding_extent(&joint);
    VizMesh *grid = viz_mesh_of_extent(joint.world, &joint.whole, &xml->frame), *whole = NULL;
    if (grid && has_enough_points(&joint, grid))
        whole = xml->dataset == VIZ_XML_IMAGE         ? viz_mesh_retain(grid)
                : xml->dataset == VIZ_XML_RECTILINEAR ? join_rectilinear(&joint, grid)
                                                      : join_curvilinear(&joint, grid);
    viz_mesh_release(grid);
    return with_fields(&joint, whole);
}

VizMesh *viz_read_xml_pieces(const VizXmlFile *xml, VizPieceReader *read, const void *context)
{
    VizWorld *world = xml->file->world;
    if (xml->piece_count <= 1)
        return read(xml, xml->piece_count ? xml->pieces : &(VizXmlPiece){.extent = {{0, -1, 0, -1, 0, -1}}}, context);
    VizMesh **pieces = calloc(xml->piece_count, sizeof(VizMesh *)), *mesh = NULL;
    if (!pieces) {
        viz_fail_memory(world);
        return NULL;
    }
    size_t count = 0;
    while (count < xml->piece_count && (pieces[count] = read(xml, &xml->pieces[count], context)))
        count++;
    if (!pieces[0] || count < xml->piece_count)
        viz_fail_within(world, "piece %zu", count);
    else
        mesh = xml->dataset < VIZ_XML_UNSTRUCTURED ? join_structured(xml, pieces)
                                                   : join_unstructured(world, pieces, xml->piece_count);
    if (mesh)
        mesh->orientation.frame = pieces[0]->orientation.frame;
    for (size_t i = 0; i < count; i++)
        viz_mesh_release(pieces[i]);
    free(pieces);
    return mesh;
}
