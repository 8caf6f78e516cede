/* Carries all the fields of one mesh over to another, whatever their types, through a map of indices or of weights. */
#include "data/mesh_parts.h"
#include "device/chunks.h"
#include <string.h>

typedef struct Carry Carry;

struct Carry {
    VizChunkTask *task; /* NULL if the fields are shared as they are */
    VizAssociation to, from;
    VizArray *places, *extra; /* the source's elements, and their weights or where those of each result start */
    const VizArray *source;
    VizArray *result;
};

static inline void gather_elements(const Carry *carry, VizChunk chunk, size_t bytes)
{
    const int32_t *places = carry->places->data;
    const char *from = carry->source->data;
    char *to = carry->result->data;
    for (int64_t i = chunk.begin; i < chunk.end; i++) {
        if (places[i] < 0)
            memset(to + (size_t)i * bytes, 0, bytes);
        else
            memcpy(to + (size_t)i * bytes, from + (size_t)places[i] * bytes, bytes);
    }
}

/* The common sizes get loops of their own. */
static void gather(void *context, VizChunk chunk)
{
    size_t bytes = viz_array_element_bytes(((const Carry *)context)->source);
    if (bytes == 1)
        gather_elements(context, chunk, 1);
    else if (bytes == sizeof(float))
        gather_elements(context, chunk, sizeof(float));
    else if (bytes == sizeof(double))
        gather_elements(context, chunk, sizeof(double));
    else if (bytes == 3 * sizeof(float))
        gather_elements(context, chunk, 3 * sizeof(float));
    else
        gather_elements(context, chunk, bytes);
}

static inline double number_of(const VizArray *array, VizSampleType type, int64_t index)
{
    if (type == VIZ_FLOAT)
        return ((const float *)array->data)[index];
    return type == VIZ_DOUBLE ? ((const double *)array->data)[index] : viz_sample_as_double(array->data, type, index);
}

static inline void set_number(VizArray *array, VizSampleType type, int64_t index, double value)
{
    if (type == VIZ_FLOAT)
        ((float *)array->data)[index] = (float)value;
    else if (type == VIZ_DOUBLE)
        ((double *)array->data)[index] = value;
    else
        viz_samples_round((char *)array->data + (size_t)index * viz_sample_bytes(type), type, &value, VIZ_DOUBLE, 1, 1);
}

static inline double blend_number(const Carry *carry, VizSampleType type, int64_t element, int component)
{
    int terms = carry->places->width, width = carry->source->width;
    const int32_t *ends = (const int32_t *)carry->places->data + element * terms;
    double sum = 0, rest = 1;
    if (ends[0] < 0)
        return 0;
    for (int k = 1; k < terms; k++) {
        double weight = number_of(carry->extra, carry->extra->type, element * (terms - 1) + k - 1);
        if (weight != 0)
            sum += weight * number_of(carry->source, type, (int64_t)ends[k] * width + component);
        rest -= weight;
    }
    return rest == 0 ? sum : sum + rest * number_of(carry->source, type, (int64_t)ends[0] * width + component);
}

static inline void blend_elements(const Carry *carry, VizChunk chunk, VizSampleType type)
{
    int width = carry->source->width;
    for (int64_t i = chunk.begin; i < chunk.end; i++)
        for (int component = 0; component < width; component++)
            set_number(carry->result, type, i * width + component, blend_number(carry, type, i, component));
}

static void blend(void *context, VizChunk chunk)
{
    const Carry *carry = context;
    if (carry->source->type == VIZ_FLOAT)
        blend_elements(carry, chunk, VIZ_FLOAT);
    else
        blend_elements(carry, chunk, carry->source->type);
}

static void average(void *context, VizChunk chunk)
{
    const Carry *carry = context;
    const int32_t *members = carry->places->data, *starts = carry->extra->data;
    VizSampleType type = carry->source->type;
    int width = carry->source->width;
    for (int64_t i = chunk.begin; i < chunk.end; i++)
        for (int component = 0; component < width; component++) {
            double sum = 0;
            for (int32_t k = starts[i]; k < starts[i + 1]; k++)
                sum += number_of(carry->source, type, (int64_t)members[k] * width + component);
            set_number(carry->result, type, i * width + component, sum / (starts[i + 1] - starts[i]));
        }
}

static bool carry_field(VizWorld *world, VizMesh *mesh, const VizMeshField *field, Carry *carry)
{
    if (!carry->task)
        return viz_mesh_set_field(mesh, carry->to, field->name, field->values);
    VizDevice *device = viz_device(world);
    int64_t count = viz_mesh_count(mesh, carry->to);
    carry->source = field->values;
    carry->result = device ? viz_array_new(world, field->values->type, field->values->width, count) : NULL;
    if (!carry->result)
        return false;
    viz_parallel_chunks(device, count, carry->task, carry);
    bool ok = viz_mesh_set_field(mesh, carry->to, field->name, carry->result);
    viz_array_release(carry->result);
    return ok;
}

/* It consumes the map's arrays, of which any that is NULL has failed, if there is a task. */
static VizMesh *carry_fields(VizWorld *world, const VizMesh *mesh, const VizMesh *source, Carry carry)
{
    bool has_map = !carry.task || (carry.places && (carry.task == gather || carry.extra));
    VizMesh *result = has_map ? viz_mesh_copy(world, mesh) : NULL;
    bool ok = result != NULL;
    for (int i = 0; ok && i < source->field_count; i++)
        ok = source->fields[i].association != carry.from || carry_field(world, result, &source->fields[i], &carry);
    if (ok && result->orientation.frame == VIZ_FRAME_UNKNOWN)
        result->orientation.frame = source->orientation.frame;
    viz_array_release(carry.places);
    viz_array_release(carry.extra);
    return viz_mesh_if(result, ok);
}

static VizArray *as_indices(VizWorld *world, VizArray *array)
{
    return viz_array_cast(world, viz_array_retain(array), VIZ_INT32);
}

VizMesh *viz_mesh_shared(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizAssociation association)
{
    return carry_fields(world, mesh, source, (Carry){.to = association, .from = association});
}

VizMesh *viz_mesh_gathered(VizWorld *world, const VizMesh *mesh, VizAssociation to, const VizMesh *source,
                           VizAssociation from, VizArray *places)
{
    return carry_fields(world, mesh, source, (Carry){gather, to, from, .places = as_indices(world, places)});
}

VizMesh *viz_mesh_blended(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *ends,
                          VizArray *weights)
{
    return carry_fields(world, mesh, source,
                        (Carry){blend, .places = as_indices(world, ends), .extra = viz_array_retain(weights)});
}

VizMesh *viz_mesh_averaged(VizWorld *world, const VizMesh *mesh, const VizMesh *source, VizArray *starts,
                           VizArray *members)
{
    return carry_fields(world, mesh, source,
                        (Carry){average, .places = as_indices(world, members), .extra = as_indices(world, starts)});
}
