#include "io/frames.h"

static const char *const names[] = {[VIZ_FRAME_RAS] = "RAS", [VIZ_FRAME_LAS] = "LAS", [VIZ_FRAME_LPS] = "LPS"};
static const char mark[] = "SPACE=";
enum { NAME_LENGTH = 3 };

const char *viz_frame_name(VizFrame frame)
{
    return names[frame];
}

VizFrame viz_frame_named(VizWord name)
{
    for (VizFrame frame = VIZ_FRAME_RAS; frame <= VIZ_FRAME_LPS; frame++)
        if (viz_word_is(name, names[frame]))
            return frame;
    return VIZ_FRAME_UNKNOWN;
}

VizFrame viz_frame_in_comment(VizWord comment)
{
    const char *found =
        comment.length < NAME_LENGTH ? NULL : memmem(comment.text, comment.length - NAME_LENGTH, mark, strlen(mark));
    return found ? viz_frame_named((VizWord){found + strlen(mark), NAME_LENGTH}) : VIZ_FRAME_UNKNOWN;
}

VizFrame viz_mesh_frame(const VizMesh *mesh)
{
    return mesh->orientation.frame != VIZ_FRAME_UNKNOWN ? mesh->orientation.frame : mesh->handle.world->frame;
}

VizTitle viz_mesh_title(const VizMesh *mesh)
{
    VizTitle title = {"Viz output"};
    if (viz_mesh_frame(mesh) != VIZ_FRAME_UNKNOWN)
        snprintf(title.text, sizeof title.text, "Viz output. %s%s", mark, names[viz_mesh_frame(mesh)]);
    return title;
}

bool viz_field_holds_directions(const VizMeshField *field)
{
    const VizArray *values = field->values;
    return viz_sample_is_real(values->type) && (values->width == 3 || values->width == 9) &&
           strcmp(field->name, "RGB") != 0;
}

bool viz_raster_holds_directions(const VizRaster *raster)
{
    return raster->axis_count == 3 && viz_sample_is_real(raster->type) &&
           (raster->width == 3 || (raster->rank == 2 && raster->width == 9));
}

/* The axes of space that point opposite ways in two frames, as bits. */
static unsigned flipped_axes(VizFrame one, VizFrame other)
{
    static const unsigned against_ras[] = {[VIZ_FRAME_RAS] = 0, [VIZ_FRAME_LAS] = 1, [VIZ_FRAME_LPS] = 3};
    return one != VIZ_FRAME_UNKNOWN && other != VIZ_FRAME_UNKNOWN ? against_ras[one] ^ against_ras[other] : 0;
}

static void flip_rows(double matrix[3][3], unsigned rows)
{
    for (int i = 0; i < 9; i++)
        if (rows >> i / 3 & 1)
            matrix[i / 3][i % 3] = 0 - matrix[i / 3][i % 3];
}

static void flip_orientation(VizOrientation *orientation, unsigned axes)
{
    flip_rows(orientation->to_world, axes);
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1)
            orientation->origin[axis] = 0 - orientation->origin[axis];
}

void viz_adopt_frame_in_contents(VizWorld *world, VizContents *contents, int dimension)
{
    unsigned flipped = flipped_axes(world->frame, contents->orientation.frame);
    if (!flipped)
        return;
    flipped &= (1U << dimension) - 1;
    flip_orientation(&contents->orientation, flipped);
    if (contents->holds_directions)
        flip_rows(contents->sample_frame, flipped);
    contents->orientation.frame = world->frame;
}

/* Replaces an array of reals by one in which the components with those bits are negated. */
static bool negate_components(VizWorld *world, VizArray **home, unsigned components)
{
    const VizArray *from = *home;
    VizArray *to = viz_array_new(world, from->type, from->width, from->length);
    if (!to)
        return false;
    for (int64_t i = 0; i < from->length * from->width; i++) {
        double value = viz_sample_as_double(from->data, from->type, i);
        viz_sample_store(to->data, to->type, i,
                         (VizScalar){.real = components >> i % from->width & 1 ? 0 - value : value});
    }
    viz_array_release(*home);
    *home = to;
    return true;
}

/* A matrix's entry changes sign if just one of its row and its column does. */
static unsigned flipped_entries(unsigned axes)
{
    unsigned entries = 0;
    for (int i = 0; i < 9; i++)
        entries |= ((axes >> i / 3 ^ axes >> i % 3) & 1) << i;
    return entries;
}

bool viz_reframe(VizWorld *world, const VizRaster *raster, VizFrame frame, VizReframed *result)
{
    *result = (VizReframed){*raster, raster->orientation ? *raster->orientation : viz_unit_orientation(), NULL};
    result->raster.orientation = &result->orientation;
    /* A volume that a program places lies in the frame of what it read, but a picture lies in none. */
    VizFrame own = result->orientation.frame;
    if (own == VIZ_FRAME_UNKNOWN && raster->orientation && raster->axis_count == 3)
        own = world->frame;
    unsigned flipped = flipped_axes(own, frame) & ((1U << raster->axis_count) - 1);
    flip_orientation(&result->orientation, flipped);
    result->orientation.frame = frame;
    if (!flipped || !viz_raster_holds_directions(raster))
        return true;
    result->samples = viz_array_adopt(world, raster->type, raster->width, viz_raster_count(raster),
                                      (void *)raster->data, (VizBuffer){0});
    if (!result->samples ||
        !negate_components(world, &result->samples, raster->width == 3 ? flipped : flipped_entries(flipped)))
        return false;
    result->raster.data = result->samples->data;
    return true;
}

bool viz_adopt_frame_in_mesh(VizWorld *world, VizMesh *mesh)
{
    unsigned flipped = flipped_axes(world->frame, mesh->orientation.frame);
    if (!flipped)
        return true;
    mesh->orientation.frame = world->frame;
    if (mesh->kind == VIZ_UNIFORM)
        flip_orientation(&mesh->orientation, flipped);
    bool ok = !mesh->coords || negate_components(world, &mesh->coords, flipped);
    for (int axis = 0; ok && axis < 3; axis++)
        ok = !mesh->axes[axis] || negate_components(world, &mesh->axes[axis], flipped >> axis);
    for (int i = 0; ok && i < mesh->field_count; i++) {
        VizMeshField *field = &mesh->fields[i];
        ok = !viz_field_holds_directions(field) ||
             negate_components(world, &field->values, field->values->width == 3 ? flipped : flipped_entries(flipped));
    }
    return ok;
}
